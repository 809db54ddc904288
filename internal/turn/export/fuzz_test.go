package export

import (
	"testing"
	"time"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"tidebreak/internal/problem"
	"tidebreak/internal/turn/chat"
	"tidebreak/internal/turn/transcript"
)

// What is accepted can be stored, and leaves nothing to run.
func FuzzImport(f *testing.F) {
	f.Add([]byte(`{"format":"tidebreak-chat","version":1,"title":"Tides","items":[{"kind":"user","text":"Go","at":"2030-01-01T00:00:00+01:00","sources":[{"name":"a"}]},
		{"kind":"call","call":{"tool":"exec","arguments":{"a":"\ud83d"},"status":"running","result":"b"}},{"kind":"assistant","text":"So[^1]","citations":[{"quote":"c"}]},{"kind":"end","outcome":"failed"}]}`))
	f.Fuzz(func(t *testing.T, file []byte) {
		title, rows, err := Read(file)
		if err != nil {
			if problem.KindOf(err) != problem.Invalid {
				t.Fatal(err)
			}
			return
		}
		state := chat.New("a")
		for _, event := range chat.Import(rows) {
			body, err := chat.Encode(event)
			if err == nil {
				event, err = chat.Decode(chat.Name(event), body)
			}
			if err != nil {
				t.Fatal(err)
			}
			state.Apply(event)
		}
		if title == "" || state.Next().Task != chat.Wait || state.Activity() != chat.Idle {
			t.Fatalf("%q is %s", title, state.Activity())
		}
	})
}

func FuzzMarkdownFetchesNothing(f *testing.F) {
	f.Add("![a](https://example.com/b) `<img>`\n```\n<c>", "| `d|<img src=e>` |\n|-|\n\n[f]: https://example.com\n\\![f]")
	f.Fuzz(func(t *testing.T, asked, answered string) {
		file := New(asked, []transcript.Item{
			{Kind: transcript.User, Text: asked}, {Kind: transcript.ToolCall, Call: &transcript.Call{Tool: "exec", Summary: asked, Result: answered}}, {Kind: transcript.Assistant, Text: answered},
		}, time.Time{}).Markdown()
		for _, dialect := range dialects() {
			_ = ast.Walk(dialect.Parse(text.NewReader(file)), func(n ast.Node, _ bool) (ast.WalkStatus, error) {
				if kind := n.Kind(); kind == ast.KindImage || kind == ast.KindRawHTML || kind == ast.KindHTMLBlock {
					t.Fatalf("%s in\n%s", kind, file)
				}
				return ast.WalkContinue, nil
			})
		}
	})
}
