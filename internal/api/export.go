package api

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"strings"
	"time"
	"unicode"

	"tidebreak/internal/problem"
	"tidebreak/internal/turn/chat"
	"tidebreak/internal/turn/export"
	"tidebreak/internal/turn/journal"
	"tidebreak/internal/turn/transcript"
)

// The operations that take a chat out and bring one in.
var (
	ExportChat = defineDownload("export-chat", "/chats/{chat}/export", "Download a chat's transcript", exportChat)
	ImportChat = define("import-chat", "POST /chat-imports", "Make a chat of an exported JSON file, as history in which nothing runs", importChat)
)

// MaxImport is the most bytes that an imported chat's JSON may have.
const MaxImport = maxBody

// ExportRef names a chat and a format.
type ExportRef struct {
	Chat   string `path:"chat"`
	Format string `query:"format" enum:"markdown,json" default:"markdown"`
}

func exportChat(ctx context.Context, s session, in ExportRef) (file attachment, err error) {
	c := s.chat(in.Chat)
	line, err := c.Summary(ctx)
	if err != nil {
		return file, err
	}
	var page transcript.Page
	if err := c.Read(ctx, 0, func(row journal.Row) bool { page.Apply(row.Entry); return true }); err != nil {
		return file, err
	}
	document, name := export.New(line.Title, page.Items, time.Now()), fileName(line.Title, "chat")
	var content []byte
	switch in.Format {
	case "markdown", "":
		name, content = name+".md", document.Markdown()
	case "json":
		name += ".json"
		content, err = document.JSON()
	default:
		err = problem.Invalid.Errorf("A chat is exported as markdown or json, not as %q.", in.Format)
	}
	return attachment{name, int64(len(content)), io.NopCloser(bytes.NewReader(content))}, err
}

// fileName is a title's first words, in characters that every system takes.
func fileName(title, otherwise string) string {
	words := strings.FieldsFunc(title, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) })
	return cmp.Or(strings.Join(words[:min(len(words), 8)], "-"), otherwise)
}

// ChatImport is the request to import a chat. Its body is the exported file.
type ChatImport struct{ Body json.RawMessage }

func importChat(ctx context.Context, s session, in ChatImport) (Chat, error) {
	title, rows, err := export.Read(in.Body)
	if err == nil {
		err = s.checkRoom(ctx, int64(len(in.Body)))
	}
	if err != nil {
		return Chat{}, err
	}
	c, err := s.Journal.Create(ctx, s.owner,
		func(state *chat.State) ([]chat.Event, error) { return state.Rename(title) },
		func(*chat.State) ([]chat.Event, error) { return chat.Import(rows), nil })
	if err != nil {
		return Chat{}, err
	}
	return getChat(context.WithoutCancel(ctx), s, ChatRef{c.ID})
}
