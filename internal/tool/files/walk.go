package files

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/git-pkgs/gitignore"
)

// A walk visits the files that git would not ignore, in order of name. It follows no link.
type walk struct {
	visit      func(dir *os.Root, p place, entry fs.DirEntry) error
	leaveOut   func(dir place) bool
	unreadable func()
}

func (w walk) from(ctx context.Context, start place) error {
	dir, err := start.openDir()
	if err != nil {
		return err
	}
	defer dir.Close()
	return w.through(ctx, dir, start, rulesAbove(start))
}

func (w walk) through(ctx context.Context, dir *os.Root, here place, rules ignores) error {
	entries, err := readDir(dir)
	if err != nil {
		w.unreadable()
	}
	rules = withRulesOf(dir, here, rules)
	for _, entry := range entries {
		p := here.join(entry.Name())
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case entry.Name() == ".git", rules.ignore(p, entry.IsDir()), p.reach.listsCredential(entry):
			continue
		case entry.IsDir():
			err = w.into(ctx, dir, p, rules)
		default:
			err = w.visit(dir, p, entry)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w walk) into(ctx context.Context, parent *os.Root, p place, rules ignores) error {
	if w.leaveOut(p) {
		return nil
	}
	dir, err := p.reach.enter(parent, p.name())
	if err != nil {
		if !errors.Is(err, errPrivate) {
			w.unreadable()
		}
		return nil
	}
	defer dir.Close()
	return w.through(ctx, dir, p, rules)
}

// ignores are the rules of the .gitignore files above a place, and of no others, so that matching costs the same however many a tree has.
type ignores struct {
	files   []ignoreFile
	matcher *gitignore.Matcher // nil without any
}

type ignoreFile struct{ scope, patterns string }

func (rules ignores) ignore(p place, isDir bool) bool {
	return rules.matcher != nil && rules.matcher.MatchPath(filepath.ToSlash(p.rel), isDir)
}

// rulesAbove gathers the rules that the directories above start lay on it.
// Whoever names an ignored directory wants to see inside, so it gets none.
func rulesAbove(start place) (rules ignores) {
	for _, rel := range slices.Backward(slices.Collect(lineage(start.rel))[1:]) {
		above := start
		above.rel = rel
		if dir, err := above.openDir(); err == nil {
			rules = withRulesOf(dir, above, rules)
			_ = dir.Close()
		}
	}
	if start.rel != "." && rules.ignore(start, true) {
		return ignores{}
	}
	return rules
}

// withRulesOf adds dir's .gitignore, whose rules hold only below it. A repository starts afresh.
func withRulesOf(dir *os.Root, here place, rules ignores) ignores {
	if _, err := dir.Lstat(".git"); err == nil {
		rules = ignores{}
	}
	patterns, _, err := readFile(dir, ".gitignore")
	if err != nil {
		return rules
	}
	scope := filepath.ToSlash(here.rel)
	if scope == "." {
		scope = ""
	}
	rules = ignores{append(slices.Clip(rules.files), ignoreFile{scope, plainUTF8.decodeLeniently(patterns)}), gitignore.New("")}
	for _, file := range rules.files {
		rules.matcher.AddPatterns([]byte(file.patterns), file.scope)
	}
	return rules
}
