package files

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"tidebreak/internal/blob"
	"tidebreak/internal/permit"
	"tidebreak/internal/tool"
)

const (
	maxPath  = 4096
	maxLinks = 40
)

// A reach is what one call may touch.
type reach struct {
	workspace   string // link-free
	folders     []folder
	dataDir     string
	data        fs.FileInfo
	changing    func(tool.Changes) error // nil outside a turn
	blobs       blob.Dir
	credentials func() []fs.FileInfo
}

type folder struct {
	permit.Folder
	info fs.FileInfo // nil if it has gone, or a link has taken its place
}

func newReach(dataDir string, env tool.Env) (r *reach, err error) {
	if !filepath.IsAbs(dataDir) || !filepath.IsAbs(env.Workspace) {
		return nil, fmt.Errorf("the data folder %q and the workspace %q must be absolute paths", dataDir, env.Workspace)
	}
	r = &reach{dataDir: filepath.Clean(dataDir), blobs: env.Blobs, changing: env.Changing}
	r.credentials = sync.OnceValue(r.findCredentials)
	if r.data, err = os.Stat(dataDir); err != nil {
		return nil, fmt.Errorf("Tidebreak's data folder can't be found, so no file can be used. Tell the user: %w", err)
	}
	if r.workspace, err = resolve(filepath.Clean(env.Workspace)); err != nil {
		return nil, err
	}
	for _, connected := range env.Folders {
		f := folder{Folder: connected}
		if resolved, _ := filepath.EvalSymlinks(f.Path); resolved == f.Path {
			f.info, _ = os.Stat(f.Path)
		}
		r.folders = append(r.folders, f)
	}
	return r, nil
}

// locate finds where a path of the model's leads.
func (r *reach) locate(name string) (place, error) { return r.locateBy(resolve, name) }

// locateEntry is locate, except that a link at the end stands for itself.
func (r *reach) locateEntry(name string) (place, error) {
	return r.locateBy(func(path string) (string, error) {
		dir, err := resolve(filepath.Dir(path))
		return filepath.Join(dir, filepath.Base(path)), err
	}, name)
}

func (r *reach) locateBy(resolve func(string) (string, error), name string) (place, error) {
	spelled, err := r.absolute(name)
	if err != nil {
		return place{}, err
	}
	path, err := resolve(spelled)
	if err != nil {
		return place{}, fmt.Errorf("%s can't be used: %w.", quoted(name), err)
	}
	// Folders are told by identity, since a file system may take many spellings.
	var found place
	var passed []fs.FileInfo // on the way up to it
	for dir := range lineage(path) {
		below, _ := filepath.Rel(dir, path)
		if dir == r.workspace {
			found = place{reach: r, root: dir, rel: below, writable: true}
			break
		}
		info, _ := os.Lstat(dir)
		if r.isData(info) {
			return place{}, fmt.Errorf("%s can't be used: %w.", quoted(name), errPrivate)
		}
		i := slices.IndexFunc(r.folders, func(f folder) bool { return os.SameFile(f.info, info) })
		if i >= 0 && found.reach == nil { // The innermost folder decides.
			found = place{reach: r, root: r.folders[i].Path, rel: below, writable: r.folders[i].Writable}
		} else if found.reach == nil {
			passed = append(passed, info)
		}
	}
	if found.reach == nil {
		return place{}, r.outOfReach(name)
	} else if !permit.Inside(r.dataDir, found.root) && slices.ContainsFunc(passed, r.isCredential) {
		return place{}, fmt.Errorf("%s can't be used: %w.", quoted(name), errCredentials)
	}
	return found, nil
}

func (r *reach) absolute(name string) (string, error) {
	if len(name) > maxPath || strings.ContainsRune(name, 0) {
		return "", fmt.Errorf("A path can't be over %d bytes long, or hold a NUL character.", maxPath)
	}
	path := filepath.Clean(name)
	if first, rest, _ := strings.Cut(filepath.ToSlash(name), "/"); first == "~" {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", r.outOfReach(name)
		}
		path = filepath.Join(home, rest)
	}
	switch {
	case filepath.IsLocal(path):
		return filepath.Join(r.workspace, path), nil
	case filepath.IsAbs(path) && r.hasVolumeOf(path):
		return path, nil
	}
	return "", r.outOfReach(name)
}

// hasVolumeOf keeps Windows from contacting a host that the model named in a path.
func (r *reach) hasVolumeOf(path string) bool {
	same := func(other string) bool {
		return strings.EqualFold(filepath.VolumeName(path), filepath.VolumeName(other))
	}
	return same(r.workspace) || slices.ContainsFunc(r.folders, func(f folder) bool { return same(f.Path) })
}

func (r *reach) isData(info fs.FileInfo) bool { return os.SameFile(r.data, info) }

func (r *reach) outOfReach(name string) error {
	return fmt.Errorf("%s leads outside the workspace and the connected folders. Use a relative path for the workspace, or ask the user to connect the folder. %s",
		quoted(name), r.describeFolders())
}

func (r *reach) describeFolders() string {
	if len(r.folders) == 0 {
		return "No folder is connected."
	}
	paths := make([]string, len(r.folders))
	for i, f := range r.folders {
		paths[i] = quoted(f.Path)
		if f.info == nil {
			paths[i] += " (no longer there)"
		} else if !f.Writable {
			paths[i] += " (read-only)"
		}
	}
	return "Connected folders, used by absolute path: " + strings.Join(paths, ", ")
}

// resolve removes the links from an absolute path whose end need not exist.
func resolve(path string) (string, error) {
	for range maxLinks {
		var existing string
		for existing = range lineage(path) {
			if _, err := os.Lstat(existing); err == nil {
				break
			}
		}
		rest := path[len(existing):]
		if resolved, err := filepath.EvalSymlinks(existing); err == nil {
			return filepath.Join(resolved, rest), nil
		}
		// It ends in a link to nothing yet, which a write would create.
		target, err := os.Readlink(existing)
		if err != nil {
			return path, nil //nolint:nilerr // No link after all: opening it will name the fault.
		}
		if !filepath.IsAbs(target) {
			dir, err := filepath.EvalSymlinks(filepath.Dir(existing))
			if err != nil {
				return "", err
			}
			target = filepath.Join(dir, target)
		}
		path = filepath.Join(target, rest)
	}
	return "", errors.New("its symbolic links go round in a loop")
}

// lineage yields a clean path, and then each directory above it.
func lineage(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(path) && filepath.Dir(path) != path {
			path = filepath.Dir(path)
		}
	}
}
