//go:build unix

package e2e

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"tidebreak/internal/api"
	"tidebreak/internal/model/scripted"
	"tidebreak/internal/turn/chat"
	"tidebreak/internal/turn/journal"
)

// elsewhere is the same person on a new data folder.
func (u *user) elsewhere(env ...string) *user {
	data := filepath.Join(u.t.TempDir(), "data")
	return &user{u.t, u.dir, data, slices.Concat(u.env, []string{"TIDEBREAK_DATA_DIR=" + data}, env)}
}

func (u *user) refuses(want string, args ...string) {
	u.t.Helper()
	if out, err := u.command(args...).CombinedOutput(); err == nil || !strings.Contains(string(out), want) {
		u.t.Errorf("tidebreak %q: %v, want %q\n%s", args, err, want, out)
	}
}

// backUpUnderLoad takes a backup while chats are made, run and deleted, and checks all of it in another place.
func backUpUnderLoad(t *testing.T, u, restored *user) {
	ledger := filepath.Join(u.dir, "ledger")
	u.run(0, "mcp-server", "add", "ledger", "--", self, "ledger", ledger)
	u.run(0, "schedule", "create", "hourly", "Report")
	s := u.serve()
	var enough atomic.Bool
	var working sync.WaitGroup
	finished := make(chan string, 10_000)
	for range 3 {
		working.Go(func() {
			for n := 0; !enough.Load() && !t.Failed(); n++ {
				id := call[api.Chat](t, s, "POST /api/v1/chats", `{"mode":"allow"}`).ID
				u.run(0, "--chat", id, "-p", fmt.Sprintf(`=> call write_file {"path":"output/a.txt","content":%[1]q} => call mcp__ledger__append {"text":%[1]q} => say Done.`, id))
				if n%2 == 1 {
					u.run(0, "chat", "delete", id, "--yes")
				} else {
					finished <- id
				}
			}
		})
	}
	midTurn := call[api.Chat](t, s, "POST /api/v1/chats", `{"mode":"allow"}`).ID
	s.send(t, midTurn, "=> hang")
	promised := []string{<-finished, <-finished, <-finished, <-finished, <-finished, <-finished}
	u.run(0, "backup", "backup.zip")
	enough.Store(true)
	working.Wait()
	effects, _ := os.ReadFile(ledger)

	restored.run(0, "restore", "backup.zip", "--yes")
	if schedules := restored.run(0, "schedule", "list", "--json"); !strings.Contains(schedules, `"paused":true`) {
		t.Errorf("the schedules: %s", schedules)
	}
	var chats []journal.Summary
	must(t, json.Unmarshal([]byte(restored.run(0, "chat", "list", "--json")), &chats))
	s.kill()
	s = restored.serve()
	for _, c := range chats {
		if c.Status != chat.Idle {
			restored.run(1, "chat", "wait", c.ID)
		}
		promised = slices.DeleteFunc(promised, func(id string) bool { return id == c.ID })
		for range call[[]any](t, s, "GET /api/v1/chats/"+c.ID+"/outputs", "") {
			_, output := s.request(t, "GET /api/v1/chats/"+c.ID+"/outputs/content?path=a.txt", "")
			if file, _ := os.ReadFile(filepath.Join(restored.data, "chats", c.ID, "workspace", "output", "a.txt")); output != c.ID || string(file) != c.ID {
				t.Errorf("chat %s has the output %q and the file %q", c.ID, output, file)
			}
		}
	}
	after, _ := os.ReadFile(ledger)
	if last := call[api.Chat](t, s, "GET /api/v1/chats/"+midTurn, "").LastTurn; len(promised) > 0 || !bytes.Equal(after, effects) || last.Outcome != chat.Stopped {
		t.Errorf("lost: %v; effects after the restore: %q; the turn under way: %+v", promised, after[len(effects):], last)
	}
	if answer := restored.run(0, "--permission-mode", "allow", "-p", `=> call mcp__ledger__append {"text":"anew"} => echo`); answer != "Appended anew" {
		t.Errorf("a new turn answered %q", answer)
	}
}

func TestABackupTakenUnderLoadRestoresWhole(t *testing.T) {
	u := newUser(t, scripted.FromPrompt)
	backUpUnderLoad(t, u, u.elsewhere())
}

func TestADamagedBackupChangesNothing(t *testing.T) {
	u := newUser(t, scripted.FromPrompt)
	old := u.run(0, "chat", "create")
	u.run(0, "backup", "good.zip")
	u.refuses("Replace good.zip?", "backup", "good.zip")
	newer := u.run(0, "chat", "create")
	good, err := os.ReadFile(filepath.Join(u.dir, "good.zip"))
	must(t, err)
	flipped := slices.Clone(good)
	clear(flipped[len(flipped)/3:][:64])
	zipped := func(files ...string) []byte {
		var archive bytes.Buffer
		writer := zip.NewWriter(&archive)
		for i := 0; i < len(files); i += 2 {
			file, _ := writer.Create(files[i])
			_, _ = file.Write([]byte(files[i+1]))
		}
		must(t, writer.Close())
		return archive.Bytes()
	}
	const manifest = `{"product":"tidebreak-backup","format":1,"entries":1}`
	for want, content := range map[string][]byte{
		"cut short":             good[:len(good)-30],
		"is damaged":            flipped,
		"no backup of":          zipped("notes.txt", ""),
		"newer Tidebreak":       zipped("backup.json", `{"product":"tidebreak-backup","format":99}`),
		"taken out":             zipped("backup.json", manifest),
		"no backup has":         zipped("backup.json", manifest, "token", "stolen"),
		"it has no database":    zipped("backup.json", manifest, "volume", ""),
		"a team's server. Set ": zipped("backup.json", `{"product":"tidebreak-backup","format":1,"postgres":true}`),
	} {
		must(t, os.WriteFile(filepath.Join(u.dir, "bad.zip"), content, 0o600))
		u.refuses(want, "restore", "bad.zip", "--yes")
	}
	blocked := u.elsewhere()
	must(t, os.MkdirAll(filepath.Join(blocked.data, "use.lock"), 0o700))
	blocked.refuses("can't be unpacked in", "restore", "good.zip", "--yes")
	s := u.serve()
	u.refuses("Quit it", "restore", "good.zip", "--yes")
	s.kill()
	u.refuses("--yes", "restore", "good.zip")
	u.run(0, "chat", "show", newer)

	u.run(0, "restore", "good.zip", "--yes")
	u.run(0, "chat", "show", old)
	u.run(1, "chat", "show", newer)
	aside, _ := filepath.Glob(filepath.Join(u.data, "before-restore-*"))
	u.elsewhere("TIDEBREAK_DATA_DIR="+aside[0]).run(0, "chat", "show", newer)
}

func TestABackupHasNoKeyAndALostOneCanBeGivenUp(t *testing.T) {
	u := newUser(t, scripted.FromPrompt).elsewhere("TIDEBREAK_SECRET_KEY=", "DBUS_SESSION_BUS_ADDRESS=disabled:")
	setKey := func(u *user) error {
		cmd := u.command("provider", "set", "anthropic", "--key-stdin")
		cmd.Stdin = strings.NewReader("sk-planted-0123456789")
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, out)
		}
		return nil
	}
	must(t, setKey(u))
	u.refuses("No key is lost", "doctor", "--forget-key", "--yes")
	u.serve().kill()
	u.run(0, "backup", "backup.zip")
	archive, err := zip.OpenReader(filepath.Join(u.dir, "backup.zip"))
	must(t, err)
	defer archive.Close() //nolint:errcheck // It is only read.
	for _, file := range archive.File {
		if !strings.HasPrefix(file.Name, "database/") && file.Name != "backup.json" {
			t.Errorf("the backup has %s", file.Name)
		}
	}

	other := u.elsewhere()
	if out, err := other.command("restore", "backup.zip", "--yes").CombinedOutput(); err != nil || !strings.Contains(string(out), "--forget-key") || setKey(other) == nil {
		t.Errorf("%v: %s", err, out)
	}
	other.run(0, "doctor", "--forget-key", "--yes")
	must(t, setKey(other))
}

func TestARestoreBringsNoRevokedGrantBack(t *testing.T) {
	u := newUser(t, scripted.FromPrompt)
	u.run(0, "project", "create", "Launch")
	for _, flags := range [][]string{{"--grant"}, {"--grant", "--for-project"}} {
		id := u.run(0, "chat", "create", "--project", "Launch")
		u.run(3, "--chat", id, "-p", `=> call write_file {"path":"a","content":""} => say Done.`)
		var cards []api.InboxCard
		must(t, json.Unmarshal([]byte(u.run(0, "inbox", "list", "--json")), &cards))
		u.run(0, append([]string{"inbox", "approve", "--yes", cards[0].ID}, flags...)...)
	}
	before := u.run(0, "grant", "list", "--json")
	u.run(0, "backup", "backup.zip")
	u.run(0, "restore", "backup.zip", "--yes")
	if after := u.run(0, "grant", "list", "--json"); strings.Count(before, `"kind"`) != 2 || after != "[]" {
		t.Errorf("of %s, there stay %s", before, after)
	}
}
