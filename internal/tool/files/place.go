package files

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"unicode/utf8"

	"tidebreak/internal/permit"
)

// A place is a path within reach, with no link in it. It need not exist.
type place struct {
	reach    *reach
	root     string // the workspace or a connected folder
	rel      string // "." for the root itself
	writable bool
}

func (p place) path() string      { return filepath.Join(p.root, p.rel) }
func (p place) name() string      { return filepath.Base(p.rel) }
func (p place) inWorkspace() bool { return p.root == p.reach.workspace }

func (p place) join(name string) place {
	p.rel = filepath.Join(p.rel, name)
	return p
}

func (p place) parent() place {
	p.rel = filepath.Dir(p.rel)
	return p
}

// spelling is the path by which the model can name p.
func (p place) spelling() string {
	if p.inWorkspace() {
		return p.rel
	}
	return p.path()
}

// argument is that path, fit for a sentence.
func (p place) argument() string { return quoted(p.spelling()) }

// String names p in a sentence.
func (p place) String() string {
	switch {
	case !p.inWorkspace():
		return p.argument()
	case p.rel == ".":
		return "the workspace"
	}
	return p.argument() + " in the workspace"
}

// label names p for people, who know a connected folder by its own name.
func (p place) label() string {
	if p.inWorkspace() {
		return p.String()
	}
	return quoted(filepath.Join(filepath.Base(p.root), p.rel))
}

func (p place) checkWritable() error {
	if p.writable {
		return nil
	}
	return fmt.Errorf("%s can't be changed: %s is connected read-only. Write to the workspace with a relative path, or ask the user to connect it for writing. %s",
		p, quoted(p.root), p.reach.describeFolders())
}

// changing returns the action that changes these places.
func changing(places ...place) permit.Action {
	action := permit.Action{Class: permit.Sensitive}
	for _, p := range places {
		if p.inWorkspace() {
			action.AlsoWorkspace = true
		} else {
			action.Writes = append(action.Writes, p.path())
		}
	}
	if action.Writes == nil {
		return permit.Action{Class: permit.Workspace}
	}
	slices.Sort(action.Writes)
	action.Writes = slices.Compact(action.Writes)
	return action
}

// failed tells the model why p could not be read, written or moved.
func (p place) failed(done string, err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("There is no %s. %s", p, p.whereElse())
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("%s can't be %s: the system denies access. Tell the user.", p, done)
	case errors.Is(err, syscall.EROFS):
		return fmt.Errorf("%s can't be %s: its disk is read-only. Tell the user, or write to the workspace.", p, done)
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return fmt.Errorf("%s can't be %s: its disk is full. Ask the user to free some space.", p, done)
	}
	// The system's own error names only the last part of the path, or a temporary file.
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	}
	return fmt.Errorf("%s can't be %s: %w.", p, done, err)
}

// whereElse helps a model that gave a relative path for a file in a connected folder.
func (p place) whereElse() string {
	const look = "Look for it with list_dir or search_files."
	if !p.inWorkspace() || len(p.reach.folders) == 0 {
		return look
	}
	for _, f := range p.reach.folders {
		for _, base := range []string{f.Path, filepath.Dir(f.Path)} {
			other, err := p.reach.locate(filepath.Join(base, p.rel))
			if err != nil {
				continue
			}
			if _, err := other.stat(); err == nil {
				return fmt.Sprintf("A connected folder has it: use the absolute path %s", other.argument())
			}
		}
	}
	return look + " " + p.reach.describeFolders()
}

// quoted escapes a name that could hide a character, or pass for two lines or a move.
func quoted(name string) string {
	if !utf8.ValidString(name) || strings.ContainsFunc(name, func(r rune) bool { return !strconv.IsPrint(r) || r == '→' || r == '"' }) {
		return strconv.Quote(name)
	}
	return name
}

func endsInSlash(name string) bool { return name != "" && os.IsPathSeparator(name[len(name)-1]) }

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
