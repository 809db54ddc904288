//go:build unix

package snapshot

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"
)

func in(dir string) Workspace {
	return Workspace{filepath.Join(dir, "workspace"), Dir(filepath.Join(dir, "snapshots"))}
}

func contents(dir string) map[string]string {
	all := map[string]string{}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if path != dir {
			info, _ := entry.Info()
			text, _ := os.Readlink(path)
			if info.Mode().IsRegular() {
				content, _ := os.ReadFile(path)
				text = string(content)
			}
			all[path[len(dir):]] = fmt.Sprint(info.Mode(), " ", text)
		}
		return nil
	})
	return all
}

func TestAForkOfAnyForkHasTheWorkspaceAsItStood(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		fresh := func() Workspace { return in(t.TempDir()) }
		w, after := fresh(), []map[string]string{{}} // by turn; a turn's events are 10 times its number
		for range rapid.IntRange(1, 8).Draw(r, "steps") {
			if turn := rapid.IntRange(0, 2*len(after)).Draw(r, "turn"); turn < len(after) {
				forked := fresh()
				if err := w.Fork(t.Context(), int64(10*turn+9), forked); err != nil || !maps.Equal(contents(forked.Path), after[turn]) {
					r.Fatalf("%v: after turn %d it has %q, not %q", err, turn, contents(forked.Path), after[turn])
				}
				_ = os.RemoveAll(filepath.Dir(w.Path))
				w, after = forked, after[:turn+1]
				continue
			}
			for range rapid.IntRange(0, 3).Draw(r, "changes") {
				if err := w.Snapshots.Take(t.Context(), int64(10*len(after)), w.Path); err != nil {
					r.Fatal(err)
				}
				path := filepath.Join(w.Path, rapid.SampledFrom([]string{"a", "b\xff", "d", "d/a", "d/e/a"}).Draw(r, "path"))
				_, _ = os.MkdirAll(filepath.Dir(path), 0o750), os.RemoveAll(path)
				switch text := rapid.SampledFrom([]string{"", "one", "two", "link", "gone"}).Draw(r, "text"); text {
				case "link":
					_ = os.Symlink("../../outside/nothing", path)
				case "gone":
				default:
					_ = os.WriteFile(path, []byte(text), rapid.SampledFrom([]fs.FileMode{0o600, 0o755}).Draw(r, "mode"))
				}
			}
			after = append(after, contents(w.Path))
		}
	})
}

func TestAFileThatHasNotChangedIsKeptOnce(t *testing.T) {
	w, forked := in(t.TempDir()), in(t.TempDir())
	write := func(name, text string) { _ = os.WriteFile(filepath.Join(w.Path, name), []byte(text), 0o600) }
	_ = os.Mkdir(w.Path, 0o700)
	write("large", strings.Repeat("x", 1000))
	write("small", "one")
	if err := syscall.Mkfifo(filepath.Join(w.Path, "pipe"), 0o600); err != nil {
		t.Fatal(err)
	}
	later := time.Now().Add(time.Hour)
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(later)) // The files have settled.
		_ = w.Snapshots.Take(t.Context(), 10, w.Path)
		write("small", "two!")
		_ = w.Snapshots.Take(t.Context(), 20, w.Path)
	})
	write("large", "")
	pack, _ := os.ReadFile(w.Snapshots.path(20, ".pack"))
	err := w.Fork(t.Context(), 19, forked)
	if now := contents(forked.Path); err != nil || string(pack) != "two!" || len(now) != 2 || len(now["/large"]) < 1000 {
		t.Errorf("%v: the second pack is %q, and the fork has %.40q", err, pack, now)
	}
}

func TestWhatACommandMadeUnreadableIsKeptAsItIs(t *testing.T) {
	dir := t.TempDir()
	if os.Geteuid() == 0 { // No permission binds root.
		if err := errors.Join(os.Chmod(filepath.Dir(dir), 0o711), os.Chown(dir, 65534, -1), syscall.Seteuid(65534)); err != nil {
			t.Fatal(err)
		}
		defer syscall.Seteuid(0) //nolint:errcheck // It was ours.
	}
	w, forked := in(filepath.Join(dir, "a")), in(filepath.Join(dir, "b"))
	shut := filepath.Join(w.Path, "shut")
	if err := errors.Join(os.MkdirAll(shut, 0o700), os.WriteFile(filepath.Join(shut, "secret"), []byte("kept"), 0), os.Chmod(shut, 0), w.Fork(t.Context(), 9, forked)); err != nil {
		t.Error(err)
	}
	for _, path := range []string{w.Path, forked.Path} {
		for _, name := range []string{"shut", "shut/secret"} {
			if info, err := os.Stat(filepath.Join(path, name)); err != nil || info.Mode().Perm() != 0 || os.Chmod(filepath.Join(path, name), 0o700) != nil {
				t.Errorf("%s in %s: %v, %v", name, path, info, err)
			}
		}
	}
	if text, _ := os.ReadFile(filepath.Join(forked.Path, "shut/secret")); string(text) != "kept" {
		t.Errorf("the fork has %q", text)
	}
}

func TestAWorkspaceThatIsTooLargeIsNotPassedOffAsAnother(t *testing.T) {
	w := in(t.TempDir())
	sparse := filepath.Join(w.Path, "sparse")
	_, _, _ = os.Mkdir(w.Path, 0o700), os.WriteFile(sparse, nil, 0o600), os.Truncate(sparse, maxBytes+1)
	if err := w.Snapshots.Take(t.Context(), 10, w.Path); err != nil {
		t.Fatal(err)
	}
	_ = os.Remove(sparse)
	if err := w.Fork(t.Context(), 9, in(t.TempDir())); err == nil || !strings.Contains(err.Error(), "over 2 GiB") {
		t.Errorf("forking gave %v", err)
	}
	_ = os.WriteFile(sparse, []byte("small"), 0o600)
	forked := in(t.TempDir())
	if err := errors.Join(w.Snapshots.Take(t.Context(), 20, w.Path), os.Remove(sparse), w.Fork(t.Context(), 19, forked)); err != nil || contents(forked.Path)["/sparse"] != "-rw------- small" {
		t.Errorf("once it has shrunk: %v, with %q", err, contents(forked.Path))
	}
}
