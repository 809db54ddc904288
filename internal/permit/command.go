package permit

import (
	"path/filepath"
	"slices"
	"strings"
)

// A Command is a command line, with all that it can reach beside the workspace.
type Command struct {
	Text    string   `json:"text"`
	Dir     string   `json:"dir,omitempty" doc:"Where it starts, if not at the top of the workspace"`
	Folders []Folder `json:"folders,omitempty"`
	Network Network  `json:"network"`
	Seconds int      `json:"seconds,omitzero" doc:"How long it may run"`

	Unconfined string `json:"unconfined,omitempty" doc:"If there is no sandbox: why, and how to get one"`
}

func (c *Command) equal(other *Command) bool {
	if c == nil || other == nil {
		return c == other
	}
	return c.Text == other.Text && c.Dir == other.Dir && slices.Equal(c.Folders, other.Folders) && c.Network.Equal(other.Network) &&
		c.Seconds == other.Seconds && c.Unconfined == other.Unconfined
}

// Action returns what running the command amounts to.
func (c Command) Action() Action {
	if c.Unconfined == "" && c.Network.Reach == NoNetwork && !slices.ContainsFunc(c.Folders, func(f Folder) bool { return f.Writable }) {
		return Action{Class: Workspace, Command: &c}
	}
	return Action{Class: Sensitive, AlsoWorkspace: true, Command: &c}
}

func (c *Command) describeReach() string {
	var text strings.Builder
	if c.Dir != "" {
		text.WriteString(" in " + c.Dir)
	}
	for _, folder := range c.Folders {
		text.WriteString(map[bool]string{false: ", reading ", true: ", changing "}[folder.Writable] + folder.Path)
	}
	if c.Network.Reach != NoNetwork {
		text.WriteString(", reaching " + c.Network.String())
	}
	return text.String()
}

func offerCommand(kind GrantKind, text string, action Action) []Grant {
	c := action.Command
	grant := Grant{Kind: kind, Command: &Command{Text: text, Dir: c.Dir, Folders: c.Folders, Network: c.Network}}
	if !grant.coversCommand(c) {
		return nil
	}
	return []Grant{grant}
}

func (g Grant) coversCommand(c *Command) bool {
	if g.Command == nil || c.Unconfined != "" || c.Dir != g.Command.Dir || !c.Network.Within(g.Command.Network).Equal(c.Network) {
		return false
	}
	for _, folder := range c.Folders {
		had := func(f Folder) bool { return f.Path == folder.Path && (f.Writable || !folder.Writable) }
		if !slices.ContainsFunc(g.Command.Folders, had) || folder.Writable && Guarded(folder.Path) {
			return false
		}
	}
	if g.Kind == OneCommand {
		return c.Text == g.Command.Text && parse(c.Text) != nil
	}
	prefix, given := strings.Fields(g.Command.Text), plainWords(c.Text)
	return g.Kind == CommandPrefix && len(prefix) > 0 && len(given) >= len(prefix) && slices.Equal(given[:len(prefix)], prefix)
}

// Guarded reports whether programs take orders from a path. In a folder that a command may change,
// such entries stay read-only unless the call names one, and then no grant covers it.
func Guarded(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	built := strings.HasSuffix(name, "cache") || slices.Contains([]string{".venv", ".tox", ".next", ".nuxt", ".gradle", ".build", ".coverage", ".ds_store"}, name)
	return strings.HasPrefix(name, ".") && !built || slices.ContainsFunc(names(path), steersPrograms)
}
