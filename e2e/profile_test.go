//go:build unix

package e2e

import (
	"archive/zip"
	"context"
	"errors"
	"flag"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tidebreak/internal/api"
	"tidebreak/internal/model"
	"tidebreak/internal/model/scripted"
)

var newProfile = flag.String("new-profile", "", "store a profile of this build's format in this zip `FILE`")

// recounting answers "Recount" with all that the model has been told.
var recounting scripted.Model = func(ctx context.Context, req model.Request) (string, error) {
	if strings.HasSuffix(req.Messages[len(req.Messages)-1].Text, "Recount") {
		return "say " + strings.ReplaceAll(fmt.Sprint(req.Instructions, req.Messages), " + ", " "), nil
	}
	return scripted.FromPrompt(ctx, req)
}

// newKeeper has the MCP server that a profile names on its PATH.
func newKeeper(t *testing.T) *user {
	u := newUser(t, recounting)
	must(t, os.WriteFile(filepath.Join(u.dir, "ledger-server"), fmt.Appendf(nil, "#!/bin/sh\nexec %q ledger %q/\"$BOOK\"\n", self, u.dir), 0o700)) //nolint:gosec // It is a program.
	u.env = append(u.env, "PATH="+u.dir+":"+os.Getenv("PATH"))
	return u
}

// use leaves a little of everything in the data folder, and a backup of it beside that.
func (u *user) use() {
	for name, content := range map[string]string{
		"brief.txt": "The depot opens in March.", "app/index.html": "<h1>Tides</h1>", "app/manifest.json": `{"name":"Tides","capabilities":[{"api":"tracker","operations":["list"]}]}`,
		"api.json":     `{"openapi":"3.1.0","paths":{"/issues":{"get":{"operationId":"list"}}}}`,
		"servers.json": `{"mcpServers":{"ledger":{"command":"ledger-server","env":{"BOOK":"sealed-book"}}}}`,
	} {
		path := filepath.Join(u.dir, name)
		must(u.t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)))
	}
	u.run(0, "settings", "set", "agents-at-once", "7")
	u.run(0, "mcp-server", "import", "servers.json", "--yes")
	u.run(0, "api", "add", "tracker", "--openapi", "api.json", "--base-url", "http://127.0.0.1:9")
	u.run(0, "app", "grant", u.run(0, "app", "import", "app"), "--yes")
	u.run(0, "project", "create", "Launch", "--instructions", "Write for the board.", "--file", "brief.txt")
	u.run(0, "schedule", "create", "2099-01-31 9:00", "Send the centenary report", "--project", "Launch")
	work := u.run(0, "chat", "create", "--project", "Launch", "--permission-mode", "allow")
	u.run(0, "chat", "rename", work, "Work")
	for _, prompt := range []string{
		`Zurich => call write_file {"path":"output/report.md","content":"First draft"} => say Drafted. + use 120 30`,
		`=> call write_file {"path":"output/report.md","content":"Second draft"} + call spawn_agent {"task":"Count","name":"Counter"} => call wait_agents {} => say ` + strings.Repeat("Revised. ", 600),
	} {
		u.run(0, "--chat", work, "-p", prompt)
	}
	u.run(0, "chat", "compact", work)
	waiting := u.run(0, "chat", "create")
	u.run(0, "chat", "rename", waiting, "Waiting")
	u.run(3, "--chat", waiting, "-p", `=> call mcp__ledger__append {"text":"one"} => echo`)
	u.run(0, "chat", "send", waiting, "--queue", "=> say The queue went on.")
	u.run(0, "backup", "backup.zip")
}

func (u *user) holds(text string, args ...string) {
	u.t.Helper()
	if out := u.run(0, args...); !strings.Contains(out, text) {
		u.t.Errorf("tidebreak %q lacks %q:\n%.2000s", args, text, out)
	}
}

// findsAllAgain returns the chat that waited.
func (u *user) findsAllAgain() (waiting api.Chat) {
	s := u.serve()
	defer s.kill()
	named := func(title string) api.Chat {
		return call[api.Chat](u.t, s, "GET /api/v1/chats/"+call[api.ChatsPage](u.t, s, "GET /api/v1/chats?title="+url.QueryEscape(title), "").Chats[0].ID, "")
	}
	work, waiting := named("Work"), named("Waiting")
	if len(work.Jobs) != 1 || work.Usage.Output < 30 || len(waiting.Queue) != 1 || waiting.Mode != "ask" || waiting.Network.Reach != "registries" {
		u.t.Errorf("got\n%+v\n%+v", work, waiting)
	}
	u.holds("Drafted.", "chat", "show", work.ID)
	u.holds(work.ID, "chat", "search", "zurich")
	u.holds("report.md", "activity")
	u.holds("openai-compatible/scripted", "usage")
	u.holds("First draft", "output", "show", work.ID, "report.md", "--version", "1")
	u.holds("opens in March", "source", "search", work.ID, "depot")
	u.holds("centenary", "schedule", "list", "--json")
	u.holds("Tides", "app", "list")
	u.holds("/issues", "api", "operations", "tracker")
	u.holds("7", "settings", "list")
	u.holds("Write for the board.", "--chat", work.ID, "-p", "Recount")
	u.holds("Zurich", "--chat", work.ID, "-p", "Recount")
	u.holds("First draft", "--chat", u.run(0, "chat", "fork", work.ID, "--turn", "1"), "-p", `=> call read_file {"path":"output/report.md"} => echo`)
	return waiting
}

func TestStoredProfilesOpenWhole(t *testing.T) {
	if *newProfile != "" {
		u := newKeeper(t)
		u.use()
		kept := filepath.Join(u.dir, "kept")
		must(t, errors.Join(os.Mkdir(kept, 0o700), os.RemoveAll(u.data+"/logs"), os.Rename(u.data, kept+"/data"), os.Rename(u.dir+"/backup.zip", kept+"/backup.zip")))
		file, err := os.OpenFile(*newProfile, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600) // A stored profile is never made again.
		must(t, err)
		zipped := zip.NewWriter(file)
		must(t, errors.Join(zipped.AddFS(os.DirFS(kept)), zipped.Close(), file.Close()))
	}
	profiles, _ := filepath.Glob("testdata/profile-*.zip") // The pattern is sound.
	if len(profiles) == 0 {
		t.Fatal("there is none")
	}
	for _, profile := range profiles {
		stored, err := zip.OpenReader(profile)
		must(t, err)
		t.Cleanup(func() { _ = stored.Close() })
		t.Run(filepath.Base(profile), func(t *testing.T) {
			u := newKeeper(t)
			must(t, os.CopyFS(u.dir, stored))
			waiting := u.findsAllAgain()
			u.holds(`"granted":true`, "app", "list", "--json")
			u.run(0, "inbox", "approve", waiting.Cards[0].ID)
			u.holds("The queue went on.", "chat", "wait", waiting.ID)
			if book, err := os.ReadFile(filepath.Join(u.dir, "sealed-book")); string(book) != "one\n" {
				t.Errorf("the server with the sealed variable wrote %q: %v", book, err)
			}
			must(t, os.RemoveAll(u.data))
			u.run(0, "restore", "backup.zip", "--yes")
			if stopped := u.findsAllAgain(); len(stopped.Cards) > 0 {
				t.Errorf("a card that has been approved since waits again: %+v", stopped.Cards)
			}
			u.holds(`"granted":false`, "app", "list", "--json")
		})
	}
}
