package files

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // The command line may choose another.
	m.Run()
}

func TestSpellingsWithinReach(t *testing.T) {
	w := newWorld(t)
	t.Setenv("HOME", w.home)
	w.plant(w.home, tree{"alias": "-> notes", "notes/a": "note", "notes/absolute": "-> " + w.note("a")})
	w.plant(w.env.Workspace, tree{"b": "mine"})
	for _, path := range []string{w.note("a"), "~/notes/a", w.home + "/alias/a", w.notes + "/x/../a", w.note("absolute")} {
		w.want("read_file", args{"path": path}, "note")
	}
	for _, path := range []string{"b", "./b", "x/../b", filepath.Join(w.env.Workspace, "b")} {
		w.want("read_file", args{"path": path}, "mine")
	}
}

func TestPathsOutOfReach(t *testing.T) {
	w := newWorld(t)
	w.plant(w.home, tree{"diary": "secret", "notes2/a": "secret", "notes/out": "-> ../diary", "notes/unborn": "-> ../new", "notes/loop": "-> loop"})
	for _, path := range []string{w.home + "/diary", w.home + "/notes2/a", w.notes + "/../diary", "../other/theirs.txt", w.note("out"), w.note("unborn")} {
		w.refuse("read_file", args{"path": path}, "leads outside", w.notes)
		w.refuse("write_file", args{"path": path, "content": "x"}, "leads outside", w.notes)
	}
	w.refuse("read_file", args{"path": w.note("loop")}, "loop")
	w.refuse("read_file", args{"path": "a\x00"}, "NUL")
}

func TestAMissingRelativeFileIsFoundInAFolder(t *testing.T) {
	w := newWorld(t)
	w.plant(w.notes, tree{"a.md": "note"})
	w.refuse("read_file", args{"path": "a.md"}, "There is no a.md in the workspace", "absolute path "+w.note("a.md"))
	w.refuse("read_file", args{"path": "notes/a.md"}, "absolute path "+w.note("a.md"))
	w.refuse("list_dir", args{"path": "notes"}, "absolute path "+w.notes)
	w.refuse("read_file", args{"path": "b.md"}, "Connected folders, used by absolute path: "+w.notes)
}

func TestTheInnermostFolderDecidesAccess(t *testing.T) {
	w := newWorld(t)
	w.connect(w.note("in/locked"), false)
	w.connect(w.note("in/locked/open"), true)
	w.plant(w.notes, tree{"in/locked/a": "a", "door": "-> in/locked/a"})
	w.refuse("write_file", args{"path": w.note("in/locked/a"), "content": "x"}, "connected read-only")
	w.refuse("edit_file", args{"path": w.note("door"), "old_string": "a", "new_string": "x"}, "connected read-only")
	w.refuse("move_files", moves(w.note("in/locked/a"), "a"), "connected read-only")
	w.refuse("move_files", moves(w.note("in"), w.note("out")), "holds a connected folder")
	w.call("write_file", args{"path": w.note("in/locked/open/b"), "content": "b"})
	w.wantTree(w.note("in"), tree{"locked/a": "a", "locked/open/b": "b"})
}

func TestTheDataFolderIsPrivate(t *testing.T) {
	w := newWorld(t)
	w.connect(w.home, true)
	w.connect(w.data+"/workspaces/other", true)
	w.plant(w.notes, tree{"link": "-> ../share/data"})
	w.plant(w.env.Workspace, tree{"up": "-> ..", "mine.txt": "no secret"})
	for _, path := range []string{w.data + "/key", w.note("link/key"), "up/other/theirs.txt", w.data + "/workspaces/other/theirs.txt", w.data + "/new"} {
		w.refuse("read_file", args{"path": path}, "private")
		w.refuse("write_file", args{"path": path, "content": "x"}, "private")
		w.refuse("move_files", moves(path, "x"), "private")
		w.refuse("move_files", moves("mine.txt", path), "private")
	}
	w.refuse("list_dir", args{"path": w.data}, "private")
	w.refuse("move_files", moves(w.home+"/share", w.home+"/moved"), "data folder")
	w.want("list_dir", args{"path": w.home + "/share"}, "[There is nothing in "+w.home+"/share.]")
	w.want("search_files", args{"pattern": "secret"}, "mine.txt:1: no secret")
}

func TestALinkPutInAfterPreparingIsNotFollowed(t *testing.T) {
	w := newWorld(t)
	w.connect(w.home, true)
	read := w.prepare("read_file", args{"path": w.home + "/dir/key"})
	write := w.prepare("write_file", args{"path": w.note("dir/hook"), "content": "x"})
	w.plant(w.home, tree{"dir": "-> share/data", "notes/dir": "-> .git", "notes/.git/HEAD": "ref"})
	_, err := read.Run(t.Context())
	wantError(t, err, "changed")
	_, err = write.Run(t.Context())
	wantError(t, err, "changed")
	w.wantTree(w.note(".git"), tree{"HEAD": "ref"})
}

func TestAFolderReplacedByALinkIsNoLongerConnected(t *testing.T) {
	w := newWorld(t)
	read := w.prepare("read_file", args{"path": w.note("a")})
	w.plant(w.home, tree{"elsewhere/a": "secret"})
	check(t, os.Remove(w.notes))
	w.plant(w.home, tree{"notes": "-> elsewhere"})
	w.refuse("read_file", args{"path": w.note("a")}, "no longer there")
	_, err := read.Run(t.Context())
	wantError(t, err, "changed")
}

// The system is the oracle: a path gives what it names if that is in reach, and nothing otherwise.
func TestAnyPathReadsExactlyWhatIsInReach(t *testing.T) {
	w := newWorld(t)
	w.connect(w.home+"/share", true)
	w.plant(w.home, tree{"key": "secret", "notes/key": "open 1", "notes/d/key": "open 2", "share/key": "open 3"})
	w.plant(w.env.Workspace, tree{"key": "open 4"})
	for _, dir := range []string{w.home, w.notes, w.note("d"), w.data, w.env.Workspace} {
		w.plant(dir, tree{"up": "-> ..", "n": "-> " + w.notes, "w": "-> " + w.env.Workspace, "p": "-> " + w.data, "gone": "-> nowhere/x"})
	}
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			start := rapid.SampledFrom([]string{w.home, w.notes, w.data, w.env.Workspace}).Draw(t, "start")
			names := rapid.SliceOfN(rapid.SampledFrom([]string{"up", "n", "w", "p", "d", "..", ".", "", "gone", "share", "data", "notes"}), 0, 5).Draw(t, "names")
			path := start + "/" + strings.Join(append(names, "key"), "/")
			want, _ := os.ReadFile(filepath.Clean(path))
			if !strings.HasPrefix(string(want), "open") {
				want = nil
			}
			if got, err := w.try("read_file", args{"path": path}); got != string(want) {
				t.Fatalf("%s gave %q, %v; want %q", path, got, err, want)
			}
		}
	})
}
