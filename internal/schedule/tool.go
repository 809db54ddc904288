package schedule

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"tidebreak/internal/blob"
	"tidebreak/internal/line"
	"tidebreak/internal/permit"
	"tidebreak/internal/tool"
	"tidebreak/internal/turn/chat"
)

// Tool returns the agent's way to make a schedule. The other forms of `when` are in its errors, where only a chat that needs them pays.
func (st *Store) Tool() tool.Tool {
	return tool.New("schedule", "Run a prompt later in a new chat. when: e.g. weekdays 9:00, in 2 hours, 2030-01-31 14:00",
		`{"type":"object","properties":{"name":{"type":"string"},"prompt":{"type":"string"},"when":{"type":"string"}},"required":["prompt","when"],"additionalProperties":false}`, st.prepare)
}

type toolArgs struct{ Name, Prompt, When string }

// A card is what the user approves.
type card struct {
	When    string `json:"when"`
	Next    string `json:"next"`
	Project string `json:"project"`
	Folders string `json:"folders,omitempty"`
	Model   string `json:"model"`
	Prompt  string `json:"prompt"`
}

func (st *Store) prepare(ctx context.Context, env tool.Env, args toolArgs) (tool.Prepared, error) {
	p := Proposal{Name: args.Name, Prompt: args.Prompt, When: args.When, Mode: permit.Ask}
	var inRun bool
	read := func(c *chat.State) { p.Project, p.Model, inRun = c.Project, c.Model, c.Scheduled }
	if err := st.Journal.Chat(env.Owner, env.Chat).View(ctx, read); err != nil {
		return tool.Prepared{}, err
	}
	if p.Project == "" { // What was asked for beside a folder is likely to need it.
		p.Folders = env.Folders
	}
	s, err := st.draft(ctx, env.Owner, p)
	if err != nil {
		return tool.Prepared{}, fmt.Errorf("Nothing was scheduled. %w", err)
	}
	c := card{When: s.When + " (" + s.Zone + ")", Next: Spell(s.Next), Project: "A new one, with no grants", Folders: spellFolders(p.Folders), Model: s.Model, Prompt: s.Prompt}
	if !s.Recurrence.exact.IsZero() { // It has no fixed time to bind until it runs.
		c.When = "Once, " + line.Of(args.When) + ", counted from when you approve"
	}
	if s.Project != "" {
		c.Project = "This chat's, with its folders and grants"
	}
	return tool.Prepared{
		Summary: "Schedule “" + s.Name + "”",
		// A run asks even in Allow all, or schedules could multiply with nobody watching.
		Action: permit.Action{Class: permit.Sensitive, AlwaysAsks: inRun, Binding: blob.Name(fmt.Appendf(nil, "%q %q %q%s", c.When, s.Project, s.Model, c.Folders))},
		Preview: func() *tool.Preview {
			fields, _ := json.Marshal(c) // It holds only strings.
			return &tool.Preview{Arguments: fields, Effect: "Each run is a new chat in Ask mode, whose approvals wait in the Inbox. " + MustBeRunning}
		},
		Run: func(ctx context.Context) (tool.Result, error) {
			made, err := st.Create(context.WithoutCancel(ctx), env.Owner, p)
			if err != nil {
				return tool.Result{}, err
			}
			return tool.Result{View: &tool.View{Schedule: made.ID}, Text: fmt.Sprintf("Scheduled %q as %s: %s (%s). Next: %s. Each run is a new chat in the project %q, in Ask mode, with that project's folders, and sees nothing of this chat. "+
				"Tell the user: %s Results and approvals arrive in the Inbox. Under Schedules they can edit or delete it, and use Run now to give grants beforehand.",
				made.Name, made.ID, made.When, made.Zone, Spell(made.Next), made.ProjectName, MustBeRunning)}, nil
		},
	}, nil
}

func spellFolders(folders []permit.Folder) string {
	var lines []string
	for _, folder := range folders {
		lines = append(lines, folder.Path+map[bool]string{false: " (read only)"}[folder.Writable])
	}
	return strings.Join(lines, "\n")
}
