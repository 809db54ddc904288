package export

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"tidebreak/internal/turn/chat"
	"tidebreak/internal/turn/transcript"
)

// Markdown returns the document for people to read. No viewer fetches anything
// for it: images and HTML in a message stay text, and so does all that a tool said.
func (d Document) Markdown() []byte {
	var out bytes.Buffer
	fmt.Fprintf(&out, "# %s\n", literal(cmp.Or(d.Title, "Untitled")))
	speaker := ""
	say := func(who string) {
		if who != speaker {
			fmt.Fprintf(&out, "\n## %s\n", who)
		}
		speaker = who
	}
	for i, item := range d.Items {
		row, shown := rowOf(item)
		switch kind := transcript.Kind(row.Kind); {
		case !shown, row.Text == "":
		case kind == transcript.User:
			say("You")
			fmt.Fprintf(&out, "\n%s\n", contained(row.Text))
		case kind == transcript.Assistant:
			say("Tidebreak")
			for n := range item.Citations { // Each answer numbers its own from 1.
				row.Text = strings.ReplaceAll(row.Text, fmt.Sprintf("[^%d]", n+1), fmt.Sprintf("[^%d-%d]", i, n+1))
			}
			fmt.Fprintf(&out, "\n%s\n", contained(row.Text))
		case kind == transcript.ToolCall:
			say("Tidebreak")
			writeCall(&out, item, row)
		default:
			fmt.Fprintf(&out, "\n*%s*\n", literal(row.Text))
		}
	}
	return out.Bytes()
}

func writeCall(out *bytes.Buffer, item transcript.Item, row chat.Imported) {
	allowed := map[chat.Authority]string{chat.ByUser: ", approved by you", chat.ByGrant: ", allowed by a grant"}[item.Call.By]
	var arguments bytes.Buffer
	_ = json.Indent(&arguments, row.Arguments, "", "  ") // They were decoded as JSON.
	fmt.Fprintf(out, "\n**%s** (%s%s)\n\n%s\n", literal(row.Text), literal(string(item.Call.Status)), allowed, fenced("json", arguments.String()))
	if row.Result != "" {
		fmt.Fprintf(out, "\n%s\n", fenced("text", row.Result))
	}
}

// literal makes one line that means nothing to Markdown.
func literal(words string) string {
	var out strings.Builder
	for _, r := range strings.Join(strings.Fields(words), " ") {
		if strings.ContainsRune("\\`*_[]<>&#~|$", r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}

func fenced(language, code string) string {
	longest, run := 2, 0
	for i := range len(code) {
		if run++; code[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return fence + language + "\n" + strings.TrimRight(code, "\n") + "\n" + fence
}

// contained keeps a message's Markdown, but for what could load something or run on into the next message.
func contained(message string) string {
	message = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.Trim(message, "\r\n"))
	code, _ := parse(dialects()[0], message)
	var out strings.Builder
	for i := 0; i < len(message); i++ {
		switch rest := message[i:]; {
		case code[i]:
		case rest[0] == '\\' && len(rest) > 1 && !code[i+1]:
			out.WriteByte('\\')
			i++
		case strings.HasPrefix(rest, "!["):
			out.WriteString(`!\`)
			continue
		case rest[0] == '<' && !strings.HasPrefix(rest, "< "):
			out.WriteByte('\\')
		}
		out.WriteByte(message[i])
	}
	for _, dialect := range dialects() {
		if _, safe := parse(dialect, out.String()); !safe {
			return fenced("text", message)
		}
	}
	return out.String()
}

// dialects differ on what is code: a bare link or a table's cell may cut a span short, and a footnote takes in an indented block.
var dialects = sync.OnceValue(func() []parser.Parser {
	return []parser.Parser{
		goldmark.DefaultParser(),
		goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser(),
		goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithParserOptions(parser.WithBlockParsers(util.Prioritized(extension.NewFootnoteBlockParser(), 999)))).Parser(),
	}
})

// parse marks a message's bytes that are code, and reports whether it has no image or HTML and leaves no block open.
func parse(dialect parser.Parser, message string) (code []bool, safe bool) {
	whole := []byte(message + "\n\n---\n")
	code, safe = make([]bool, len(whole)), true
	mark := func(segment text.Segment) {
		for i := segment.Start; i < segment.Stop; i++ {
			code[i] = true
		}
	}
	document := dialect.Parse(text.NewReader(whole))
	_ = ast.Walk(document, func(node ast.Node, _ bool) (ast.WalkStatus, error) { // It returns no error.
		switch n := node.(type) {
		case *ast.Image, *ast.RawHTML, *ast.HTMLBlock:
			safe = false
		case *ast.FencedCodeBlock, *ast.CodeBlock:
			for i := range n.Lines().Len() {
				mark(n.Lines().At(i))
			}
		case *ast.Text:
			if n.Parent().Kind() == ast.KindCodeSpan {
				mark(n.Segment)
			}
		}
		return ast.WalkContinue, nil
	})
	return code, safe && document.LastChild().Kind() == ast.KindThematicBreak
}
