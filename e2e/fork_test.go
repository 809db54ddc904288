package e2e

import (
	"context"
	"database/sql"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"tidebreak/internal/api"
	"tidebreak/internal/model"
	"tidebreak/internal/model/scripted"
)

func TestAForkIsToldWhatStandsAndKeepsOnlyItsOwnBlobs(t *testing.T) {
	var heard atomic.Value
	u := newUser(t, scripted.Model(func(ctx context.Context, req model.Request) (string, error) {
		heard.Store(req.Messages[len(req.Messages)-1].Text)
		return scripted.FromPrompt(ctx, req)
	}))
	for _, name := range []string{"early.txt", "late.txt"} {
		must(t, os.WriteFile(filepath.Join(u.dir, name), []byte("The text of "+name), 0o600))
	}
	u.run(0, "mcp-server", "add", "ledger", "--", self, "ledger", filepath.Join(u.dir, "ledger"))
	id := u.run(0, "chat", "create", "--permission-mode", "allow", "--folder", u.dir)
	write := func(name string) string {
		return fmt.Sprintf(`=> call write_file {"path":%q,"content":"x"} => say Done.`, filepath.Join(u.dir, name))
	}
	u.run(0, "--chat", id, "--file", "early.txt", "-p", write("before.md"))
	u.run(0, "chat", "undo", id)
	u.run(0, "--chat", id, "--file", "late.txt", "-p", write("undone.md"))
	u.run(0, "chat", "undo", id)
	u.run(0, "--chat", id, "-p", `=> call spawn_agent {"mcp_servers":["ledger"],"task":"=\u003e call mcp__ledger__append {\"text\":\"once\"} =\u003e say Done."} + call wait_agents {} => say Done.`)

	fork, again := u.run(0, "chat", "fork", id, "--turn", "1"), u.run(0, "chat", "fork", id, "--turn", "2", "--edit", `=> call search_sources {"query":"late"} => echo`)
	u.run(0, "chat", "delete", id, "--yes")
	u.run(0, "--chat", fork, "-p", "=> say Hello.")
	if told := heard.Load().(string); !strings.Contains(told, "append") || !strings.Contains(told, "Undone since this point: Write") || strings.Contains(told, "undone.md") {
		t.Errorf("the model was told:\n%s", told)
	}
	u.run(3, "--chat", fork, "-p", `=> call mcp__ledger__append {"text":"twice"}`) // It has left Allow all.
	if ledger, _ := os.ReadFile(filepath.Join(u.dir, "ledger")); string(ledger) != "once\n" {
		t.Errorf("the ledger has %q", ledger)
	}
	var kept string
	blobs, _ := filepath.Glob(filepath.Join(u.data, "chats", fork, "blobs", "*"))
	for _, path := range blobs {
		content, _ := os.ReadFile(path)
		kept += string(content)
	}
	if !strings.Contains(kept, "The text of early.txt") || strings.Contains(kept, "The text of late.txt") {
		t.Errorf("the fork's blobs hold %q", kept)
	}
	if answer := u.run(0, "chat", "wait", again); !strings.Contains(answer, "The text of late.txt") {
		t.Errorf("the edited message lost its attachment: %s", answer)
	}
}

// BenchmarkFork forks a chat of over 10,000 events, whose calls each write or read 2 KB, through the API.
func BenchmarkFork(b *testing.B) {
	var steps atomic.Int64
	u := newUser(b, scripted.Model(func(_ context.Context, req model.Request) (string, error) {
		step := steps.Add(1)
		switch {
		case len(req.Tools) == 0, step%250 == 0:
			return "say Done.", nil
		case step%2 == 1:
			return fmt.Sprintf(`call write_file {"path":"%d.txt","content":%q}`, step/2%10, strings.Repeat(fmt.Sprintf("%7d\n", step), 256)), nil
		}
		return fmt.Sprintf(`call read_file {"path":"%d.txt"}`, (step-1)/2%10), nil
	}))
	id, s := u.run(0, "chat", "create", "--permission-mode", "auto"), u.serve()
	s.request(b, "PUT /api/v1/model-overrides?id=openai-compatible/scripted", `{"context":32000}`) // Or the model would take minutes to read its prompts.
	var now api.Chat
	for now.Seq < 10_000 && !b.Failed() {
		u.run(0, "--chat", id, "-p", "Go on")
		now = call[api.Chat](b, s, "GET /api/v1/chats/"+id, "")
	}
	for b.Loop() {
		call[api.Chat](b, s, "POST /api/v1/chats/"+id+"/forks", "{}")
	}
	b.ReportMetric(float64(now.Seq), "events")
}

func TestADeletedChatLeavesNoTextAndFreesItsSpace(t *testing.T) {
	u := newUser(t, scripted.FromPrompt)
	s := u.serve()
	const secret = "zyzzyvas"
	must(t, os.WriteFile(filepath.Join(u.dir, "a.txt"), []byte(secret), 0o600))
	u.run(0, "-p", "=> say Another chat.")
	id := u.run(0, "chat", "create", "--permission-mode", "allow")
	for range 3 {
		u.run(0, "--chat", id, "--file", "a.txt", "-p", `=> call write_file {"path":"output/`+secret+`.txt","content":"`+secret+`"} => say `+secret+" "+strings.Repeat("x", 100_000))
	}
	if !strings.Contains(u.run(0, "chat", "search", secret), id) || !strings.Contains(u.run(0, "activity"), secret) {
		t.Error("it was not indexed")
	}
	survey := func() (size int, holders []string) {
		_ = filepath.WalkDir(u.data, func(path string, _ fs.DirEntry, _ error) error {
			content, _ := os.ReadFile(path)
			if size += len(content); strings.Contains(path+string(content), secret[1:]) { // The index shares a word's start with its neighbour.
				holders = append(holders, path)
			}
			return nil
		})
		return size, holders
	}
	before, _ := survey()
	s.request(t, "DELETE /api/v1/chats/"+id, "")
	database, err := sql.Open("sqlite", filepath.Join(u.data, "tidebreak.db"))
	must(t, err)
	defer database.Close() //nolint:errcheck // It is only read.
	var free int
	must(t, database.QueryRowContext(t.Context(), `PRAGMA freelist_count`).Scan(&free))
	if after, holders := survey(); holders != nil || free > 0 || after > before-600_000 {
		t.Errorf("from %d bytes to %d, with %d free pages, and its text is in %q", before, after, free, holders)
	}
}

func TestDeletingAChatRemovesWhatAWithdrawnMessageHadAttached(t *testing.T) {
	u := newUser(t, scripted.FromPrompt)
	must(t, os.WriteFile(filepath.Join(u.dir, "a.txt"), []byte("Yuzu"), 0o600))
	id := u.run(0, "chat", "create")
	u.run(3, "--chat", id, "-p", `=> call write_file {"path":"a","content":""}`)
	u.run(0, "queue", "remove", u.run(0, "chat", "send", id, "--queue", "--file", "a.txt", "Later"))
	stored := filepath.Join(u.data, "sources", "*", strings.Repeat("[0-9a-f]", 7)+"*")
	before, _ := filepath.Glob(stored)
	u.run(0, "chat", "delete", id, "--yes")
	if after, _ := filepath.Glob(stored); before == nil || after != nil {
		t.Errorf("of %q, there stay %q", before, after)
	}
}
