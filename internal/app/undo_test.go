package app

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
)

func TestWhatAnAppDestroysCanBePutBack(t *testing.T) {
	f := setUp(t)
	id := f.grant(f.publish("", `{"folder":"notes","access":"read-write"}`).ID)
	for _, step := range [][2]string{{"write", `{"path":"a.md","content":"second"}`}, {"remove", `{"path":"a.md"}`}, {"write", `{"path":"b.md","content":"new"}`}} {
		_, err := f.call(id, "notes", step[0], step[1])
		f.check(err)
	}
	if log := f.calls(id); log[0].Undoable || !log[1].Undoable || !log[2].Undoable {
		t.Errorf("the log is %+v", log)
	}
	f.check(f.Revoke(t.Context(), owner, id))
	for _, step := range []struct {
		call int64
		want string
	}{{2, "second"}, {1, "first"}, {5, "second"}} {
		_, err := f.Undo(t.Context(), owner, id, step.call)
		if now, _ := os.ReadFile(filepath.Join(f.notes, "a.md")); err != nil || string(now) != step.want {
			t.Errorf("undoing call %d left %q: %v", step.call, now, err)
		}
	}
	_, err := f.Undo(t.Context(), owner, id, 3)
	f.refused(err, "No file is kept")
	_, err = f.Undo(t.Context(), "another", id, 1)
	f.refused(err, "no app")

	_, err = f.db.Exec(t.Context(), `UPDATE app_old_files SET at = 0 WHERE number = 1`)
	f.check(err)
	ctx, stop := context.WithCancel(t.Context())
	var tidying sync.WaitGroup
	tidying.Go(func() { f.KeepTidy(ctx) })
	for log := f.calls(id); log[len(log)-1].Undoable; log = f.calls(id) {
		runtime.Gosched()
	}
	stop()
	tidying.Wait()

	f.grant(id)
	_, err = f.db.Exec(t.Context(), `UPDATE app_old_files SET total = total + $1 WHERE number > 2`, int64(keptBytes))
	f.check(err)
	_, err = f.call(id, "notes", "remove", `{"path":"b.md"}`)
	f.check(err)
	if log := f.calls(id); !log[0].Undoable || !log[1].Undoable || log[len(log)-2].Undoable {
		t.Errorf("past the limit, the log is %+v", log)
	}
}
