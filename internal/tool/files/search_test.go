package files

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"
)

func TestSearch(t *testing.T) {
	w := newWorld(t)
	w.env.Folders = nil
	w.want("search_files", args{"glob": "*"}, "[Nothing matches in the workspace.]")
	w.plant(w.env.Workspace, tree{
		"a.md": "one\r\nTide (high)\r\n", "src/b.go": "tide\n", "src/deep/c.go": "ebb", "wide.txt": "\xff\xfee\x00b\x00b\x00",
		"latin.txt": "caf\xe9 ebb", "photo.png": "tide\x00", ".git/config": "tide", "link.md": "-> a.md",
	})
	w.want("search_files", args{"pattern": "tide"}, "src/b.go:1: tide")
	w.want("search_files", args{"pattern": `^tide.*\)$`, "ignore_case": true}, "a.md:2: Tide (high)")
	w.want("search_files", args{"pattern": "(high", "literal": true, "path": "a.md"}, "a.md:2: Tide (high)")
	w.want("search_files", args{"pattern": "ebb", "glob": "*.txt"}, "latin.txt:1: caf\uFFFD ebb\nwide.txt:1: ebb")
	w.want("search_files", args{"glob": "*.{go,png}"}, "photo.png\nsrc/b.go\nsrc/deep/c.go")
	w.want("search_files", args{"glob": "deep/*", "path": "src"}, "src/deep/c.go")
	w.refuse("search_files", args{}, "Give a pattern")
	w.refuse("search_files", args{"pattern": "(high"}, "set literal")
	w.refuse("search_files", args{"glob": "[a"}, "not a valid glob")
	w.refuse("search_files", args{"glob": "*", "path": "nowhere"}, "There is no nowhere")
}

func TestSearchWithoutAPathLooksEverywhereOnce(t *testing.T) {
	w := newWorld(t)
	w.connect(w.note("inner"), false)
	w.plant(w.notes, tree{"a": "x", "inner/b": "x"})
	w.plant(w.env.Workspace, tree{"c": "x"})
	w.want("search_files", args{"pattern": "x"}, "c:1: x\n"+w.note("a")+":1: x\n"+w.note("inner/b")+":1: x")
}

func TestSearchSaysWhatItLeftOut(t *testing.T) {
	w := newWorld(t)
	w.plant(w.env.Workspace, tree{
		"exact": strings.Repeat("x\n", maxResults), "many": strings.Repeat("x\n", maxResults+1),
		"long": strings.Repeat("é", 9000) + "needle" + strings.Repeat("é", 9000), "huge": strings.Repeat("a", sniffBytes),
	})
	check(t, os.Truncate(w.env.Workspace+"/huge", maxFile+1))
	w.want("search_files", args{"pattern": "needle", "path": "."},
		"long:1: …"+strings.Repeat("é", 50)+"needle"+strings.Repeat("é", 97)+"…\n[Not searched: 1 file over 32 MiB.]")
	for name, end := range (tree{"exact": "exact:200: x", "many": "many:200: x\n" + errEnough.Error()}) {
		if got := w.call("search_files", args{"pattern": "x", "path": name}); !strings.HasSuffix(got, end) {
			t.Errorf("got %q, want it to end in %q", got, end)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := w.prepare("search_files", args{"glob": "*"}).Run(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("a stopped search gave %v", err)
	}
}

func TestSearchIgnoresFromAboveUnlessAskedToLookInside(t *testing.T) {
	w := newWorld(t)
	w.plant(w.env.Workspace, tree{".gitignore": "*.log\nbuild/\n", "src/a.log": "", "src/a.go": "", "build/b.log": "", "repo/.git/HEAD": "", "repo/c.log": ""})
	w.want("search_files", args{"glob": "*", "path": "src"}, "src/a.go")
	w.want("search_files", args{"glob": "*", "path": "build"}, "build/b.log")
	w.want("search_files", args{"glob": "*.log", "path": "."}, "repo/c.log")
}
