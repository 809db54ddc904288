//go:build unix

package sandbox

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"tidebreak/internal/permit"
)

type access int

const (
	hidden access = iota
	readable
	writable
)

// A place is a path with what a command may do at and below it.
type place struct {
	path   string
	access access
	// exposed marks a path that another command could swap for a link.
	exposed bool
}

// maxGuards keeps a folder of many repositories from slowing every command.
const maxGuards = 200

type layout map[string]place

// layOut returns all that a command can see, each place after those that hold it.
func layOut(c Command, t toolchains, system []string) ([]place, error) {
	l := layout{}
	for _, path := range slices.Concat(system, t.readable, c.Registries.files) {
		given := slices.ContainsFunc(c.Folders, func(f permit.Folder) bool { return permit.Inside(f.Path, path) })
		if _, covered := l.holder(path); !covered && !given && exists(path) && !permit.Inside(c.Private, path) {
			l[path] = place{path: path, access: readable}
		}
	}
	for _, folder := range c.Folders {
		l[folder.Path] = place{folder.Path, map[bool]access{false: readable, true: writable}[folder.Writable], true}
	}
	for _, folder := range c.Folders {
		unguards := func(f permit.Folder) bool {
			below, err := filepath.Rel(folder.Path, f.Path)
			return f.Writable && err == nil && below != "." && filepath.IsLocal(below) && permit.Guarded(below)
		}
		if !folder.Writable || slices.ContainsFunc(c.Folders, unguards) {
			continue
		}
		guarded := guardedIn(folder.Path)
		if len(guarded) > maxGuards {
			return nil, fmt.Errorf("%s holds more than %d repositories and hidden entries, which is too many to keep read-only. Name a folder further down", folder.Path, maxGuards)
		}
		for _, path := range guarded {
			l[path] = place{path, readable, true}
		}
	}
	for _, path := range slices.Concat([]string{c.Private}, t.secret, permit.Credentials(t.home)) {
		l.hide(path)
	}
	l[c.Workspace] = place{path: c.Workspace, access: writable}
	return slices.SortedFunc(maps.Values(l), func(a, b place) int { return slices.Compare([]byte(a.path), []byte(b.path)) }), nil
}

// holder returns the innermost place above a path.
func (l layout) holder(path string) (place, bool) {
	for path != filepath.Dir(path) {
		path = filepath.Dir(path)
		if p, ok := l[path]; ok {
			return p, true
		}
	}
	return place{}, false
}

// hide also makes a place of each writable folder on the way. A place can't be
// renamed, which would carry the secret out from under the next command's mask.
func (l layout) hide(path string) {
	path, err := filepath.EvalSymlinks(path)
	holder, visible := l.holder(path)
	if err != nil || !visible || holder.access == hidden {
		return
	}
	l[path] = place{path: path, access: hidden}
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if above, _ := l.holder(dir); above.access == writable && l[dir].path == "" {
			l[dir] = place{dir, writable, true}
		}
	}
}

// guardedIn lists what programs take orders from at the top of a folder, and the repositories just below it.
func guardedIn(folder string) (paths []string) {
	entries, _ := os.ReadDir(folder) // A file has none.
	var nested []string
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		if entry.IsDir() && !permit.Guarded(entry.Name()) {
			if info, err := os.Lstat(filepath.Join(path, ".git")); err == nil && (info.IsDir() || info.Mode().IsRegular()) {
				nested = append(nested, filepath.Join(path, ".git"))
			}
		} else if permit.Guarded(entry.Name()) && (entry.IsDir() || entry.Type().IsRegular()) { // A link would show what it leads to.
			paths = append(paths, path)
		}
	}
	return append(paths, nested...)
}
