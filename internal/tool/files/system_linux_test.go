package files

import (
	"errors"
	"io/fs"
	"os"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func TestAPipeNeverHangsACall(t *testing.T) {
	w := newWorld(t)
	pipe := w.note("pipe")
	check(t, unix.Mkfifo(pipe, 0o600))
	check(t, unix.Mkfifo(w.note(".gitignore"), 0o600))
	w.refuse("read_file", args{"path": pipe}, "a pipe")
	w.refuse("write_file", args{"path": pipe, "content": "x"}, "a pipe")
	w.refuse("edit_file", args{"path": pipe, "old_string": "a", "new_string": "b"}, "a pipe")
	w.refuse("list_dir", args{"path": pipe}, "not a folder")
	w.want("search_files", args{"pattern": "x", "path": w.notes}, "[Nothing matches in "+w.notes+".]")

	dir, err := os.OpenRoot(w.notes)
	check(t, err)
	defer dir.Close()
	if _, err := dir.OpenRoot("pipe" + onlyDir); !errors.Is(err, unix.ENOTDIR) {
		t.Errorf("opening a pipe as a directory gave %v", err)
	}
}

func TestMoveAcrossFileSystems(t *testing.T) {
	w := newWorld(t)
	disk, err := os.MkdirTemp("/dev/shm", "tidebreak") //nolint:usetesting // It must be on another file system.
	check(t, err)
	t.Cleanup(func() { check(t, os.RemoveAll(disk)) })
	w.connect(disk, true)
	files := tree{"a": "a", "dir/caf\xe9/b": "b", "dir/link": "-> ../a"}
	w.plant(w.notes, files)
	then := time.Unix(1e9, 0)
	check(t, os.Chmod(w.note("a"), 0o750))
	check(t, os.Chtimes(w.note("a"), then, then))
	if err := os.Link(w.note("a"), disk+"/a"); !errors.Is(err, unix.EXDEV) {
		t.Skip("the temporary directory is on /dev/shm")
	}

	w.call("move_files", moves(w.note("a"), disk+"/a", w.note("dir"), disk+"/dir"))
	w.wantTree(disk, files)
	w.want("list_dir", args{"path": w.notes}, "[There is nothing in "+w.notes+".]")
	w.wantMode(disk+"/a", 0o750)
	if info, err := os.Stat(disk + "/a"); err != nil || !info.ModTime().Equal(then) {
		t.Errorf("the time was not kept: %v, %v", info, err)
	}

	// A copy that fails leaves the original whole, and nothing of itself.
	check(t, unix.Mkfifo(disk+"/dir/pipe", 0o600))
	w.refuse("move_files", moves(disk+"/dir", w.note("dir")), "Nothing was moved", "a pipe")
	check(t, os.Remove(disk+"/dir/pipe"))
	w.wantTree(disk, files)
	w.wantTree(w.notes, tree{})
}

func TestRenameByClaim(t *testing.T) {
	w := newWorld(t)
	w.plant(w.notes, tree{"a": "a", "b": "b", "dir/c": "c"})
	check(t, os.Mkdir(w.note("empty"), 0o700))
	rename := func(from, to string) error {
		return renameByClaim(unix.AT_FDCWD, w.note(from), unix.AT_FDCWD, w.note(to))
	}
	for from, to := range (tree{"a": "b", "dir": "empty"}) {
		if err := rename(from, to); !errors.Is(err, fs.ErrExist) {
			t.Errorf("%s onto %s gave %v", from, to, err)
		}
		check(t, rename(from, from+"2"))
	}
	w.wantTree(w.notes, tree{"a2": "a", "b": "b", "dir2/c": "c"})
}
