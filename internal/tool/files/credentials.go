package files

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"tidebreak/internal/permit"
)

var errCredentials = errors.New("it is where keys or sign-ins are kept. Only connecting that very folder puts it within reach")

// findCredentials describes those that exist and aren't connected, under the names that their links lead to.
func (r *reach) findCredentials() (found []fs.FileInfo) {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil
	}
	for _, path := range permit.Credentials(home) {
		info, err := os.Lstat(path)
		if err == nil && info.Mode()&fs.ModeSymlink != 0 {
			path, _ = filepath.EvalSymlinks(path) // Then Lstat fails too.
			info, err = os.Lstat(path)
		}
		if err == nil && !slices.ContainsFunc(r.folders, func(f folder) bool { return os.SameFile(f.info, info) }) {
			found = append(found, info)
		}
	}
	return found
}

func (r *reach) isCredential(info fs.FileInfo) bool {
	return slices.ContainsFunc(r.credentials(), func(c fs.FileInfo) bool { return os.SameFile(c, info) })
}

// listsCredential spares a walk from asking the system about every file.
func (r *reach) listsCredential(entry fs.DirEntry) bool {
	if !slices.ContainsFunc(r.credentials(), func(c fs.FileInfo) bool { return c.Name() == entry.Name() }) {
		return false
	}
	info, _ := entry.Info() // One that has gone can't be read either.
	return r.isCredential(info)
}

// holdsCredential keeps a move from carrying one off to where it wouldn't be known.
func (p place) holdsCredential() bool {
	home, _ := os.UserHomeDir() // Without one, there are none to find.
	home, _ = filepath.EvalSymlinks(home)
	return slices.ContainsFunc(permit.Credentials(home), func(path string) bool {
		if resolved, _ := filepath.EvalSymlinks(path); !permit.Inside(p.path(), path) && !permit.Inside(p.path(), resolved) {
			return false
		}
		info, _ := os.Stat(path)
		return p.reach.isCredential(info)
	})
}
