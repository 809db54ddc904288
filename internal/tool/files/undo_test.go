package files

import (
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tidebreak/internal/tool"
)

// change runs a call, and returns what it changed, if anything.
func (w *world) change(name string, a args) []tool.Changes {
	prepared, err := w.tryPrepare(name, a)
	if err != nil {
		return nil
	}
	if result, _ := prepared.Run(w.Context()); result.Changes != nil {
		return []tool.Changes{*result.Changes}
	}
	return nil
}

func (w *world) undo(changes []tool.Changes) (warnings []string) {
	u, err := NewUndoing(w.data, w.env)
	check(w, err)
	warnings = u.Warnings(changes)
	for _, c := range changes {
		_, err := u.Undo(w.Context(), c, warnings != nil)
		check(w, err)
	}
	return warnings
}

func TestUndoingEverythingRestoresTheFolder(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		w, before := newWorld(t), tree{"a": "one", "b": "two", "d/a": "three", "empty": ""}
		w.plant(w.notes, before)
		paths := rapid.Map(rapid.SampledFrom([]string{"a", "b", "c", "d", "d/a", "d/b", "e", "e/a", "e/f/a", "empty"}), w.note)
		var changes []tool.Changes
		for range rapid.IntRange(1, 8).Draw(r, "calls") {
			x, y := paths.Draw(r, "x"), paths.Draw(r, "y")
			name, a := "move_files", moves(x, y)
			switch rapid.IntRange(0, 4).Draw(r, "kind") {
			case 0:
				name, a = "write_file", args{"path": x, "content": y}
			case 1:
				name, a = "edit_file", args{"path": x, "old_string": "e", "new_string": "ee", "replace_all": true}
			case 2:
				a = moves(x, y, y, paths.Draw(r, "z"))
			}
			changes = append(w.change(name, a), changes...)
		}
		warnings := w.undo(changes)
		dirs := 0
		check(t, fs.WalkDir(os.DirFS(w.notes), ".", func(_ string, entry fs.DirEntry, err error) error {
			if entry.IsDir() {
				dirs++
			}
			return err
		}))
		if after := w.snapshot(w.notes); warnings != nil || !maps.Equal(after, before) || dirs != 2 {
			r.Fatalf("got %q in %d folders, with warnings %q", after, dirs, warnings)
		}
	})
}

func TestUndoingLosesNothingOfTheUsers(t *testing.T) {
	w := newWorld(t)
	w.plant(w.notes, tree{"edited.md": "old", "edited (before undo).md": "earlier", "a": "a", "b": "b", "c": "c"})
	changes := slices.Concat(
		w.change("write_file", args{"path": w.note("edited.md"), "content": "agent"}),
		w.change("write_file", args{"path": w.note("new/made"), "content": "agent"}),
		w.change("move_files", moves(w.note("a"), w.note("to/a"), w.note("b"), w.note("to/b"), w.note("c"), w.note("to/c"))))
	w.plant(w.notes, tree{"edited.md": "user", "new/made": "user", "a": "user"})
	check(t, os.Remove(w.note("to/b")))

	warnings := strings.Join(w.undo(changes), "\n")
	for _, want := range []string{"edited.md has changed", "made has changed", "a is taken", "b is no longer there"} {
		if !strings.Contains(warnings, want) {
			t.Errorf("no %q in:\n%s", want, warnings)
		}
	}
	w.wantTree(w.notes, tree{
		"edited.md": "old", "edited (before undo).md": "earlier", "edited (before undo 2).md": "user",
		"new/made (before undo)": "user", "a": "user", "to/a": "a", "c": "c",
	})
}
