package files

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"tidebreak/internal/permit"
)

func moves(paths ...string) args {
	var list []args
	for pair := range slices.Chunk(paths, 2) {
		list = append(list, args{"from": pair[0], "to": pair[1]})
	}
	return args{"moves": list}
}

func TestMove(t *testing.T) {
	w := newWorld(t)
	w.plant(w.notes, tree{"a": "a", "dir/b": "b", "link": "-> a", "case": "c", "d": "d"})
	w.plant(w.env.Workspace, tree{"mine": "m"})
	w.call("move_files", moves(
		w.note("a"), w.note("x/y/a"), w.note("dir"), "taken", w.note("link"), w.note("x/link"),
		w.note("case"), w.note("CASE"), w.note("d"), w.note("x")+"/", "mine", w.note("mine")))
	w.wantTree(w.notes, tree{"x/y/a": "a", "x/link": "-> a", "CASE": "c", "x/d": "d", "mine": "m"})
	w.want("move_files", moves("taken/b", "b"), "Moved 1 file:\ntaken/b → b")
}

func TestABadBatchMovesNothing(t *testing.T) {
	w := newWorld(t)
	before := tree{"ok": "ok", "a": "a", "b": "b", "dir/c": "c", "dangling": "-> nowhere"}
	w.plant(w.env.Workspace, before)
	for refusal, paths := range map[string][]string{
		"There is no ghost":             {"ghost", "x"},
		"b in the workspace already":    {"a", "b"},
		"dangling in the workspace alr": {"a", "dangling"},
		"full new path: dir/a":          {"a", "dir"},
		"b is a file, not a folder":     {"a", "b/a"},
		"is moved twice":                {"a", "x", "./a", "y"},
		"Two files would move to x":     {"a", "x", "b", "x"},
		"onto itself":                   {"a", "a"},
		"dir/sub in the workspace lies": {"dir", "dir/sub"},
		"dir/c in the workspace lies":   {"dir", "x", "dir/c", "y"},
		"x/b in the workspace lies":     {"a", "x", "b", "x/b"},
		"connected folder itself":       {w.notes, "x"},
	} {
		w.refuse("move_files", moves(append([]string{"ok", "new/ok"}, paths...)...), "Nothing was moved", refusal)
		w.wantTree(w.env.Workspace, before)
	}
}

func TestChainsAndRingsMoveAsIfAtOnce(t *testing.T) {
	w := newWorld(t)
	names := []string{"a", "b", "c", "d/e", "d/f", "g"}
	rapid.Check(t, func(t *rapid.T) {
		dir := w.note("case")
		check(w, os.RemoveAll(dir))
		sources := rapid.Permutation(names).Draw(t, "sources")[:rapid.IntRange(1, len(names)).Draw(t, "files")]
		targets := rapid.Permutation(names).Draw(t, "targets")
		want := tree{}
		var paths []string
		for i, source := range sources {
			w.plant(dir, tree{source: source})
			want[targets[i]] = source
			if source != targets[i] {
				paths = append(paths, filepath.Join(dir, source), filepath.Join(dir, targets[i]))
			}
		}
		if paths != nil {
			w.call("move_files", moves(paths...))
		}
		w.wantTree(dir, want)
	})
}

func TestAFailureMidwaySaysWhatMoved(t *testing.T) {
	w := newWorld(t)
	w.plant(w.env.Workspace, tree{"a": "a", "b": "b", "c": "c"})
	r, err := newReach(w.data, w.env)
	check(t, err)
	var batch []move
	for _, name := range []string{"a", "b", "c"} {
		m, err := r.locateMove(name, name+"2")
		check(t, err)
		batch = append(batch, m)
	}
	steps, err := planBatch(t.Context(), batch)
	check(t, err)
	w.plant(w.env.Workspace, tree{"b2": "the user's"})
	const want = "The batch stopped partway. b2 in the workspace already exists, and is never overwritten. Choose another name.\nOnly these moved:\na → a2"
	if _, err := runSteps(t.Context(), steps); err == nil || err.Error() != want {
		t.Errorf("got %v", err)
	}
	w.wantTree(w.env.Workspace, tree{"a2": "a", "b": "b", "b2": "the user's", "c": "c"})
}

func TestRacingMovesNeverOverwrite(t *testing.T) {
	w := newWorld(t)
	for round := range 20 {
		var racers sync.WaitGroup
		var winners atomic.Int32
		for i := range 8 {
			name := fmt.Sprint(round, "-", i)
			w.plant(w.env.Workspace, tree{name: name})
			racers.Go(func() {
				if _, err := w.try("move_files", moves(name, fmt.Sprint(round))); err == nil {
					winners.Add(1)
				}
			})
		}
		racers.Wait()
		if files := len(w.snapshot(w.env.Workspace)); winners.Load() != 1 || files != 8*(round+1) {
			t.Fatalf("%d won, and %d files are left", winners.Load(), files)
		}
	}
}

func TestNoGrantCoversADirectoryThatCarriesGit(t *testing.T) {
	w := newWorld(t)
	w.plant(w.env.Workspace, tree{"plain/sub/a.md": "", "repo/sub/.git/hooks/pre-commit": "", "agent/AGENTS.md": ""})
	grants := []permit.Grant{{Kind: permit.FolderWrites, Path: w.notes}}
	for name, want := range map[string]permit.Verdict{"plain": permit.RunsByGrant, "repo": permit.Asks, "agent": permit.Asks} {
		if action := w.prepare("move_files", moves(name, w.note(name))).Action; permit.Decide(permit.Auto, grants, action) != want {
			t.Errorf("the gate misjudges %+v", action)
		}
	}
}
