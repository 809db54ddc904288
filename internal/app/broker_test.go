package app

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"golang.org/x/time/rate"

	"tidebreak/internal/problem"
	"tidebreak/internal/tool"
)

func TestAWriteIsLoggedBeforeItRunsAndRunsOnce(t *testing.T) {
	f := setUp(t)
	id, runs := f.grant(f.publish("", writing).ID), 0
	f.crm.run = func(Call) (Result, error) {
		if runs++; len(f.calls(id)) != 1 || f.calls(id)[0].Outcome != Unknown {
			t.Errorf("while it runs, the log has %+v", f.calls(id))
		}
		return Result{}, fmt.Errorf("%w: the connection broke", tool.ErrOutcomeUnknown)
	}
	_, err := f.call(id, "crm", "put", "")
	f.refused(err, "outcome unknown")
	_, err = f.call(id, "crm", "erase\x00", "")
	f.refused(err, "doesn't allow")
	_, err = f.call(id, "other", "get", "")
	f.refused(err, "names no connection")
	if log := f.calls(id); runs != 1 || len(log) != 3 || log[0].Outcome != Refused || log[1].Outcome != Refused || log[2].Outcome != Unknown || !log[2].Writes {
		t.Errorf("%d runs, and the log has %+v", runs, log)
	}
}

func TestCallsThatWaitedThroughARevocationAreRefused(t *testing.T) {
	f := setUp(t)
	id := f.grant(f.publish("", writing).ID)
	began, release := make(chan bool, 2*callsAtOnce), make(chan bool)
	f.crm.run = func(Call) (Result, error) { began <- true; <-release; return Result{}, nil }
	var calls sync.WaitGroup
	for range 2 * callsAtOnce {
		calls.Go(func() { _, _ = f.call(id, "crm", "put", "") })
	}
	for range callsAtOnce {
		<-began
	}
	f.check(f.Revoke(f.Context(), owner, id))
	close(release)
	if calls.Wait(); len(began) != 0 || len(f.calls(id)) != 2*callsAtOnce {
		t.Errorf("%d more began, and %d are logged", len(began), len(f.calls(id)))
	}
}

func TestLimits(t *testing.T) {
	f := setUp(t)
	id, calm := f.grant(f.publish("", reading).ID), f.grant(f.publish("", reading).ID)
	large := `"` + strings.Repeat("a", maxMessage) + `"`
	_, err := f.call(id, "crm", "get", large)
	f.refused(err, "arguments are over the limit of 8 MiB")
	f.crm.run = func(call Call) (Result, error) {
		return Result{Body: []byte(large)[:len(call.Arguments)/3*len(large)]}, nil
	}
	_, err = f.call(id, "crm", "get", "{ }")
	f.refused(err, "reply is over the limit of 8 MiB")

	f.throttle(owner, id).rate = rate.NewLimiter(0, burst) // No time passes.
	refused := 0
	for range 2 * burst {
		if _, err := f.call(id, "crm", "get", ""); problem.KindOf(err) == problem.TooMany {
			refused++
		}
	}
	if log := f.calls(id); refused != burst || !strings.Contains(log[0].Detail, "50 calls a second") || len(log) > burst+100 {
		t.Errorf("%d were refused; %d logged, the last %+v", refused, len(log), log[0])
	}
	_, err = f.call(calm, "crm", "get", "")
	f.check(err)
}

func TestNoFloodPushesAWriteOutOfTheLog(t *testing.T) {
	f := setUp(t)
	id := f.grant(f.publish("", writing).ID)
	for _, operation := range []string{"put", "get", "get"} {
		_, err := f.call(id, "crm", operation, "")
		f.check(err)
	}
	_, err := f.db.Exec(f.Context(), `UPDATE app_calls SET number = $1 WHERE number = 3`, keptCalls)
	f.check(err)
	for range 2 {
		_, err = f.call(id, "crm", "get", "")
		f.check(err)
	}
	if log := f.calls(id); len(log) != 4 || log[3].Operation != "put" {
		t.Errorf("%+v", log)
	}
}

func TestFolderAccessStaysInTheFolder(t *testing.T) {
	f := setUp(t)
	f.write("private.txt", "secret")
	f.write("notes/.git/config", "")
	f.write("notes/latin.txt", "caf\xe9")
	for name, target := range map[string]string{"out": f.home, "leak": "../private.txt", "new": "../planted", "git": ".git"} {
		f.check(os.Symlink(target, filepath.Join(f.notes, name)))
	}
	id := f.grant(f.publish("", `{"folder":"notes","access":"read-write"}`).ID)
	for _, path := range []string{"../private.txt", filepath.Join(f.home, "private.txt"), "out/private.txt", "leak", "new", "a/../../private.txt", "out/data/token"} {
		for _, operation := range []string{"list", "read", "write", "remove"} {
			_, err := f.call(id, "notes", operation, encode(map[string]string{"path": path, "content": "x"}))
			f.refused(err, "leads outside the folder")
		}
	}
	for _, path := range []string{"", ".git/config", "git/hooks/pre-commit", "AGENTS.md", ".bashrc"} {
		_, err := f.call(id, "notes", "write", encode(map[string]string{"path": path, "content": "x"}))
		f.refused(err, "can't be changed by an app")
	}
	for _, step := range [][3]string{
		{"write", `{"path":"sub/b.bin","content":"AP8=","encoding":"base64"}`, "null"},
		{"read", `{"path":"sub/b.bin","encoding":"base64"}`, `"AP8="`},
		{"write", `{"path":"a.md","content":"<é>"}`, "null"},
		{"read", `{"path":"./a.md"}`, `"<é>"`},
		{"read", `{"path":"latin.txt","encoding":"latin1"}`, `"café"`},
		{"remove", `{"path":"sub/b.bin"}`, "null"},
		{"list", `{"path":"sub"}`, "[]"},
	} {
		if got, err := f.call(id, "notes", step[0], step[1]); got != step[2] {
			t.Errorf("%s %s: %s, %v", step[0], step[1], got, err)
		}
	}
	_, err := f.call(id, "notes", "write", `{"path":"a.md"}`)
	f.refused(err, `needs a "content"`)

	f.grant(f.publish(id, notes).ID)
	_, err = f.call(id, "notes", "write", `{"path":"a.md","content":""}`)
	f.refused(err, "doesn't allow")

	// A folder that holds our data gives none of it away, and a link in a folder's place is not that folder.
	f.check(f.ChooseFolder(f.Context(), owner, id, "notes", f.home))
	if listing, _ := f.call(f.grant(id), "notes", "list", ""); strings.Contains(listing, "data") || !strings.Contains(listing, "private.txt") {
		t.Error(listing)
	}
	_, err = f.call(id, "notes", "read", `{"path":"data/token"}`)
	f.refused(err, "leads outside")
	f.check(f.ChooseFolder(f.Context(), owner, id, "notes", f.notes))
	f.check(os.RemoveAll(f.notes))
	f.check(os.Symlink(f.home, f.notes))
	_, err = f.call(f.grant(id), "notes", "read", `{"path":"private.txt"}`)
	f.refused(err, "no longer where it was")
}

func TestStorageHasAQuota(t *testing.T) {
	f := setUp(t)
	id, other := f.publish("", "").ID, f.publish("", "").ID
	store := func(change StorageChange) error { return f.Store(f.Context(), owner, id, change) }
	f.check(store(StorageChange{Set: map[string]string{"": "", "\x00": "\x00", "big": strings.Repeat("a", storageQuota-5)}}))
	f.refused(store(StorageChange{Remove: []string{"\x00"}, Set: map[string]string{"a": "bc"}}), "can store 5 MiB")
	f.check(store(StorageChange{Remove: []string{"big"}, Set: map[string]string{"a": "bc"}}))
	for app, want := range map[string]string{id: `{"":"","\u0000":"\u0000","a":"bc"}`, other: "{}"} {
		if stored, err := f.Storage(f.Context(), owner, app); encode(stored) != want {
			t.Errorf("%q, %v", stored, err)
		}
	}
}
