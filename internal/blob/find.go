package blob

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

const nameLength = 32

// A Finder finds which of a directory's blobs some texts name, whatever their format.
type Finder struct {
	Found []string // their paths

	dir    Dir
	unseen map[string]bool
}

// Finder knows the blobs that the directory has now.
func (d Dir) Finder() (*Finder, error) {
	entries, err := os.ReadDir(string(d))
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	f := &Finder{dir: d, unseen: map[string]bool{}}
	for _, entry := range entries {
		f.unseen[entry.Name()] = true
	}
	return f, err
}

// Scan looks through one more text.
func (f *Finder) Scan(text []byte) {
	for i, run := 0, 0; i < len(text) && len(f.unseen) > 0; i++ {
		if c := text[i]; (c < '0' || c > '9') && (c < 'a' || c > 'f') {
			run = 0
		} else if run++; run >= nameLength {
			if name := text[i+1-nameLength : i+1]; f.unseen[string(name)] {
				delete(f.unseen, string(name))
				f.Found = append(f.Found, filepath.Join(string(f.dir), string(name)))
			}
		}
	}
}
