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

func (w walk) through(ctx context.Context, dir *os.Root, here place, rules *gitignore.Matcher) error {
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
		case entry.Name() == ".git", rules.MatchPath(filepath.ToSlash(p.rel), entry.IsDir()):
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

func (w walk) into(ctx context.Context, parent *os.Root, p place, rules *gitignore.Matcher) error {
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

// rulesAbove gathers the rules that the directories above start lay on it.
// Whoever names an ignored directory wants to see inside, so it gets none.
func rulesAbove(start place) *gitignore.Matcher {
	rules := gitignore.New("")
	for _, rel := range slices.Backward(slices.Collect(lineage(start.rel))[1:]) {
		above := start
		above.rel = rel
		if dir, err := above.openDir(); err == nil {
			rules = withRulesOf(dir, above, rules)
			_ = dir.Close()
		}
	}
	if start.rel != "." && rules.MatchPath(filepath.ToSlash(start.rel), true) {
		return gitignore.New("")
	}
	return rules
}

// withRulesOf adds dir's .gitignore, whose rules hold only below it. A repository starts afresh.
func withRulesOf(dir *os.Root, here place, rules *gitignore.Matcher) *gitignore.Matcher {
	if _, err := dir.Lstat(".git"); err == nil {
		rules = gitignore.New("")
	}
	if patterns, _, err := readFile(dir, ".gitignore"); err == nil {
		scope := filepath.ToSlash(here.rel)
		if scope == "." {
			scope = ""
		}
		rules.AddPatterns([]byte(plainUTF8.decodeLeniently(patterns)), scope)
	}
	return rules
}
