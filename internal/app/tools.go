package app

import (
	"context"
	_ "embed" // for the guide
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tidebreak/internal/blob"
	"tidebreak/internal/frame"
	"tidebreak/internal/permit"
	"tidebreak/internal/tool"
)

//go:embed guide.md
var guide string

// Tools returns the agent's tools. The guide is behind one of them, so that only a chat that builds an app pays for it.
func (l *Library) Tools() []tool.Tool {
	return []tool.Tool{
		tool.New("read_app", "With no arguments: how to build a local app, and which exist. With an app: its manifest, files and failed calls.",
			`{"type":"object","properties":{"app":{"type":"string"},"path":{"type":"string","description":"Only this file"}},"additionalProperties":false}`, l.prepareRead),
		tool.New("publish_app", "Publish or revise a local app, a small web tool in the user's sidebar. First call read_app with no arguments.",
			`{"type":"object","properties":{"app":{"type":"string","description":"The id, to revise it"},"manifest":{"type":"object"},`+
				`"files":{"type":"array","items":{"type":"object","properties":{"path":{"type":"string"},"content":{"type":"string"},`+
				`"old_string":{"type":"string","description":"If given, content replaces just this"},"delete":{"type":"boolean"}},"required":["path"],"additionalProperties":false}},`+
				`"note":{"type":"string"}},"additionalProperties":false}`, l.preparePublish),
	}
}

func (l *Library) find(ctx context.Context, owner, reference string) (record, error) {
	all, err := l.loadAll(ctx, owner)
	if found := named(all, reference); err != nil || len(found) == 1 {
		return append(found, record{})[0], err
	}
	return record{}, fmt.Errorf("%.100q is not one app. Use an id.\n%s", reference, listing(all))
}

func listing(all []record) string {
	if len(all) == 0 {
		return "The user has no app yet."
	}
	lines := []string{"The user's apps:"}
	for _, r := range all {
		lines = append(lines, fmt.Sprintf("- %s: %q, revision %d", r.id, r.manifest.Name, r.revision))
	}
	return strings.Join(lines, "\n")
}

type readArgs struct{ App, Path string }

func (l *Library) prepareRead(ctx context.Context, env tool.Env, args readArgs) (tool.Prepared, error) {
	prepared := tool.Prepared{Summary: "Read how to build an app", Action: permit.Action{Class: permit.Read}}
	if args.App == "" {
		prepared.Run = func(ctx context.Context) (tool.Result, error) {
			all, err := l.loadAll(ctx, env.Owner)
			return tool.Result{Text: guide + "\n" + frame.Guide + "\n" + listing(all)}, err
		}
		return prepared, nil
	}
	r, err := l.find(ctx, env.Owner, args.App)
	prepared.Summary = "Read the app " + r.manifest.Name
	prepared.Run = func(ctx context.Context) (tool.Result, error) {
		text, err := l.source(ctx, r, args.Path)
		return tool.Result{Text: text}, err
	}
	return prepared, err
}

func (l *Library) source(ctx context.Context, r record, only string) (string, error) {
	bundle, err := l.Files(ctx, r.owner, r.id, r.revision)
	if err != nil {
		return "", err
	}
	names := slices.Sorted(maps.Keys(bundle))
	if only != "" {
		if !slices.Contains(names, only) {
			return "", fmt.Errorf("The app has no file %.200q. Its files are %q.", only, names)
		}
		names = []string{only}
	}
	var text strings.Builder
	fmt.Fprintf(&text, "App %s, revision %d. To learn its kit, call read_app with no arguments.\n", r.id, r.revision)
	calls, err := l.Log(ctx, r.owner, r.id, 0, 20)
	for _, e := range calls {
		if e.Revision == r.revision && e.Outcome != Done {
			fmt.Fprintf(&text, "A recent call, %q of %q: %s (status %d). %s\n", e.Operation, e.Connection, e.Outcome, e.Status, e.Detail)
		}
	}
	for _, name := range names {
		if content := bundle[name]; isText(content) {
			fmt.Fprintf(&text, "\n=== %s\n%s\n", name, content)
		} else {
			fmt.Fprintf(&text, "\n=== %s (%d bytes, not text)\n", name, len(content))
		}
	}
	return text.String(), err
}

type publishArgs struct {
	App, Note string
	Manifest  json.RawMessage
	Files     []fileEdit
}

type fileEdit struct {
	Path    string
	Content *string
	Old     string `json:"old_string"`
	Delete  bool
}

func (e fileEdit) applyTo(bundle frame.Files) error {
	name := strings.TrimPrefix(strings.TrimPrefix(e.Path, "./"), "/")
	old, exists := bundle[name]
	switch found := strings.Count(string(old), e.Old); {
	case !exists && (e.Delete || e.Old != ""):
		return fmt.Errorf("Nothing was published: the app has no file %.200q to change.", name)
	case e.Delete:
		delete(bundle, name)
	case e.Content == nil:
		return fmt.Errorf("Nothing was published: %.200q has no content.", name)
	case e.Old == "":
		bundle[name] = []byte(*e.Content)
	case found != 1:
		return fmt.Errorf("Nothing was published: old_string occurs %d times in %s, and must occur once. Copy it exactly from read_app.", found, name)
	default:
		bundle[name] = []byte(strings.Replace(string(old), e.Old, *e.Content, 1))
	}
	return nil
}

func (l *Library) preparePublish(ctx context.Context, env tool.Env, args publishArgs) (_ tool.Prepared, err error) {
	base, before := record{owner: env.Owner}, frame.Files{}
	if args.App != "" {
		if base, err = l.find(ctx, env.Owner, args.App); err == nil {
			before, err = l.Files(ctx, env.Owner, base.id, base.revision)
		}
		if err != nil {
			return tool.Prepared{}, err
		}
	}
	draft := Draft{Files: maps.Clone(before), Note: args.Note, Connected: env.Folders, chat: env.Chat}
	for _, edit := range args.Files {
		if err := edit.applyTo(draft.Files); err != nil {
			return tool.Prepared{}, err
		}
	}
	if args.Manifest != nil {
		draft.Files[manifestFile] = args.Manifest
	}
	c, err := l.check(ctx, base, draft)
	if err != nil {
		return tool.Prepared{}, err
	}
	summary := fmt.Sprintf("Publish revision %d of the app %s", base.revision+1, c.manifest.Name)
	if base.id == "" {
		summary = "Publish the app " + c.manifest.Name
		all, err := l.loadAll(ctx, env.Owner)
		if twins := named(all, c.manifest.Name); err != nil || twins != nil {
			return tool.Prepared{}, errors.Join(err, fmt.Errorf("Nothing was published: that name is taken. To revise the app, pass its id as app. Otherwise choose another name.\n%s", listing(twins)))
		}
	}
	return tool.Prepared{
		Summary: summary,
		Action:  permit.Action{Class: permit.Sensitive, Binding: blob.Name([]byte(encode([]any{base.id, base.revision, c.folders})))},
		Preview: func() *tool.Preview {
			var text strings.Builder
			for _, change := range compare(before, c.Files) {
				fmt.Fprintf(&text, "=== %s (%s)\n%s", change.Path, change.Kind, change.Diff)
			}
			effect := "This only adds it to Apps. It doesn't run, or reach anything, without your consent to its access."
			if base.id != "" {
				effect = "This replaces the app's code. Any access that you have granted it stays, unless it asks for something else."
			}
			return &tool.Preview{Text: text.String(), Effect: effect}
		},
		Run: func(ctx context.Context) (tool.Result, error) {
			d, err := l.append(context.WithoutCancel(ctx), c)
			if err != nil {
				return tool.Result{}, err
			}
			consent := "It opens beside this chat and under Apps, once the user grants its access there."
			if d.Granted {
				consent = "Its access is the same, so the user's grant stands."
			}
			return tool.Result{View: &tool.View{App: d.ID},
				Text: fmt.Sprintf("Published %q as app %s, revision %d. %s You have not seen it run.", d.Name, d.ID, d.Revisions, consent)}, nil
		},
	}, nil
}
