package export

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"
	"pgregory.net/rapid"

	"tidebreak/internal/problem"
	"tidebreak/internal/turn/chat"
	"tidebreak/internal/turn/transcript"
)

var markup = rapid.Custom(func(t *rapid.T) string {
	pieces := []string{"`", "```", "~~~", "\n", "\n\n", "\r", "    ", "> ", "- ", "\\", "!", "[", "]", "![a](http://example.com/a)", "![r]", "[r]: http://example.com/a", "<img src=a>", "<", "<!--", "<pre>", " ", "word", "*"}
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 12).Draw(t, "pieces"), "")
})

func TestNothingInTheMarkdownLoadsOrSwallowsWhatFollows(t *testing.T) {
	viewer := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe()))
	rapid.Check(t, func(t *rapid.T) {
		arguments, _ := json.Marshal(map[string]string{"a": markup.Draw(t, "argument")})
		document := New(markup.Draw(t, "title"), []transcript.Item{
			{Kind: transcript.User, Text: markup.Draw(t, "message")},
			{Kind: transcript.Assistant, Text: markup.Draw(t, "answer")},
			{Kind: transcript.Assistant, Text: markup.Draw(t, "more")},
			{Kind: transcript.ToolCall, Call: &transcript.Call{Tool: "exec", Summary: "Run " + markup.Draw(t, "summary"), Arguments: arguments, Status: chat.OK, Result: markup.Draw(t, "result")}},
			{Kind: transcript.Notice, Text: markup.Draw(t, "notice")},
			{Kind: transcript.User, Text: "The end"},
		}, time.Now())
		var page bytes.Buffer
		if err := viewer.Convert(document.Markdown(), &page); err != nil || strings.Contains(page.String(), "<img") || !strings.HasSuffix(page.String(), "<h2>You</h2>\n<p>The end</p>\n") {
			t.Fatalf("%v\n%s\nbecomes\n%s", err, document.Markdown(), &page)
		}
	})
}

func TestWhatIsCodeOnlyInPlainMarkdownLoadsNothingOnGitHub(t *testing.T) {
	viewer := goldmark.New(goldmark.WithExtensions(extension.GFM, extension.Footnote))
	for _, answer := range []string{"http://example.com/`\n![a](b)`", "a|b\n-|-\n`|![a](b)`", "So[^1].\n\n[^1]: a b\n\n    ![a](b)"} {
		var page bytes.Buffer
		if err := viewer.Convert([]byte(contained(answer)), &page); err != nil || strings.Contains(page.String(), "<img") {
			t.Errorf("%q becomes %s (%v)", answer, &page, err)
		}
	}
}

func TestOrdinaryMarkdownIsKept(t *testing.T) {
	const answer = "**Yes**, if 1 < 2: see [this](https://example.com) and `<b>`.\n\n```html\n<img src=a>\n```\n\na|b\n-|-\n`<b>`|c[^1]\n\n[^1]: a.md, line 1"
	if got := contained(answer); got != answer {
		t.Errorf("it became %q", got)
	}
}

func TestAnImportSurvivesBeingExportedAgain(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		items := []transcript.Item{{Kind: transcript.User, Text: "Hello"}}
		for _, kind := range rapid.SliceOfN(rapid.SampledFrom([]transcript.Kind{"user", "assistant", "call", "end", "notice", "other"}), 0, 8).Draw(t, "kinds") {
			item := transcript.Item{Kind: kind, Text: rapid.String().Draw(t, "text")}
			if kind == transcript.ToolCall {
				item.Call = &transcript.Call{Tool: "exec", Status: rapid.SampledFrom([]chat.Status{"ok", "waiting", "running", "?"}).Draw(t, "status"), Undoable: true, Blob: "ab"}
			}
			items = append(items, item)
		}
		var rounds [2][]chat.Imported
		for i := range rounds {
			text, err := New("A title", items, time.Now()).JSON()
			if err == nil {
				_, rounds[i], err = Read(text)
			}
			if err != nil {
				t.Fatal(err)
			}
			var page transcript.Page
			for n, row := range rounds[i] {
				page.Apply(chat.Entry{Seq: int64(n), Event: row})
			}
			for _, item := range page.Items {
				if c := item.Call; !item.Imported || c != nil && (c.Undoable || c.Blob != "" || c.Status == "waiting" || c.Status == "running") {
					t.Fatalf("not inert: %+v", item)
				}
			}
			items = page.Items
		}
		if !reflect.DeepEqual(rounds[0], rounds[1]) {
			t.Fatalf("%+v became %+v", rounds[0], rounds[1])
		}
	})
}

func TestWhatIsNoExportIsRefusedWithItsCause(t *testing.T) {
	for text, want := range map[string]string{
		"# A chat":                             "not JSON",
		`{"format":"tidebreak-chat","items":[`: "cut short",
		`[{"role":"user"}]`:                    "not a chat of Tidebreak's",
		`{"format":"tidebreak-chat","version":2,"items":{}}`: "newer Tidebreak",
		`{"format":"tidebreak-chat","items":[{"text":1}]}`:   "damaged",
		`{"format":"tidebreak-chat","items":[]}`:             "no messages",
		`{"format":"tidebreak-chat","items":[{"call":{"arguments":{"a":1,"a":` + strings.Repeat("[", 64) + strings.Repeat("]", 64) + `}}}]}`: "nested",
	} {
		if _, _, err := Read([]byte(text)); problem.KindOf(err) != problem.Invalid || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestAnyTimeThatIsReadCanBeStored(t *testing.T) {
	for at, want := range map[string]string{
		"2020-01-02T00:00:00+24:00": `"at":"2020-01-01T00:00:00Z",`,
		"9999-12-31T23:59:59-23:00": "",
		"0000-01-01T00:00:00+23:00": "",
	} {
		_, rows, err := Read([]byte(`{"format":"tidebreak-chat","items":[{"kind":"user","text":"Hi","at":"` + at + `"}]}`))
		if stored, failure := json.Marshal(rows); err != nil || string(stored) != `[{"kind":"user",`+want+`"text":"Hi"}]` {
			t.Errorf("%s: %s, %v, %v", at, stored, err, failure)
		}
	}
}
