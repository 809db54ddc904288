package shell

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tidebreak/internal/permit"
	"tidebreak/internal/tool"
)

const maxFolders = 32

// reach returns the folders that a call asks for, link-free and in order, and where it starts.
func (s *shell) reach(env tool.Env, args arguments) (folders []permit.Folder, dir string, err error) {
	if len(args.Read)+len(args.Write) > maxFolders {
		return nil, "", fmt.Errorf("Name at most %d folders. One covers all that is below it.", maxFolders)
	}
	writable := map[string]bool{}
	for i, name := range slices.Concat(args.Read, args.Write) {
		if _, ours := inWorkspace(env, name); ours {
			continue
		}
		writes := i >= len(args.Read)
		path, err := s.locate(env, name, writes)
		if err != nil {
			return nil, "", err
		}
		writable[path] = writes
	}
	dir, ours := inWorkspace(env, args.Dir)
	if !ours {
		if dir, err = s.locate(env, args.Dir, false); err != nil {
			return nil, "", err
		}
		// Starting in a folder is asking to read it.
		if !slices.ContainsFunc(slices.Collect(maps.Keys(writable)), func(path string) bool { return permit.Inside(path, dir) }) {
			writable[dir] = false
		}
	}
	// The innermost connection decides, so one that is read-only stays so inside a folder to change.
	for _, connected := range env.Folders {
		for path, writes := range writable {
			if writes && !connected.Writable && permit.Inside(path, connected.Path) && isThere(connected.Path) {
				writable[connected.Path] = false
			}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(writable)) {
		folders = append(folders, permit.Folder{Path: path, Writable: writable[path]})
	}
	return folders, dir, nil
}

// inWorkspace returns a path from the top of the workspace, which is "". Any link in it is followed only inside the sandbox.
func inWorkspace(env tool.Env, name string) (string, bool) {
	if below, err := filepath.Rel(env.Workspace, name); err == nil {
		name = below
	}
	if name = filepath.Clean(name); name == "." {
		return "", true
	}
	return name, filepath.IsLocal(name) && !strings.HasPrefix(name, "~")
}

func isThere(path string) bool {
	resolved, _ := filepath.EvalSymlinks(path)
	return resolved == path
}

// locate resolves a path, and checks that the chat has it with that access.
func (s *shell) locate(env tool.Env, name string, writes bool) (string, error) {
	path := filepath.Clean(name)
	if home, err := os.UserHomeDir(); err == nil && (name == "~" || strings.HasPrefix(name, "~/")) {
		path = filepath.Join(home, name[1:])
	}
	// Checking the volume keeps Windows from contacting a host that the model named.
	if !filepath.IsAbs(path) || !slices.ContainsFunc(env.Folders, func(f permit.Folder) bool { return filepath.VolumeName(f.Path) == filepath.VolumeName(path) }) {
		return "", notConnected(env, name)
	}
	resolved, err := filepath.EvalSymlinks(path)
	if err == nil {
		path = resolved
	}
	holder, _ := permit.Innermost(env.Folders, path)
	switch {
	case holder.Path == "":
		return "", notConnected(env, name)
	case s.isPrivate(path):
		return "", fmt.Errorf("%.300q is part of Tidebreak's own data, which no command may reach.", name)
	case isCredential(path, holder.Path):
		return "", fmt.Errorf("%.300q is where keys or sign-ins are kept. Only connecting that very folder puts it within reach.", name)
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("%.300q doesn't exist. Name the folder above it.", name)
	case err != nil:
		return "", fmt.Errorf("%.300q can't be used: %w.", name, err)
	case path == "/", permit.Inside("/proc", path), permit.Inside("/sys", path), permit.Inside("/dev", path):
		return "", fmt.Errorf("%q would open the sandbox to the whole system. Name only the folders that the command needs.", name)
	case writes && !holder.Writable:
		return "", fmt.Errorf("%.300q is connected for reading only. Name it in read and write to the workspace, or ask the user for more.", name)
	}
	return path, nil
}

func (s *shell) isPrivate(path string) bool {
	data, err := os.Stat(s.DataDir)
	return err != nil || liesIn(path, data)
}

func isCredential(path, connected string) bool {
	home, _ := os.UserHomeDir() // Without one, there are none to find.
	return slices.ContainsFunc(permit.Credentials(home), func(place string) bool {
		info, err := os.Stat(place)
		return err == nil && liesIn(path, info) && !liesIn(connected, info)
	})
}

// liesIn goes by identity, since a file system may take many spellings.
func liesIn(path string, place fs.FileInfo) bool {
	for ; ; path = filepath.Dir(path) {
		if info, _ := os.Stat(path); os.SameFile(place, info) {
			return true
		} else if path == filepath.Dir(path) {
			return false
		}
	}
}

func notConnected(env tool.Env, name string) error {
	connected := make([]string, len(env.Folders))
	for i, folder := range env.Folders {
		connected[i] = folder.Path
	}
	return fmt.Errorf("%.300q is not in the workspace or a connected folder. Ask the user to connect it. Connected now: %q.", name, connected)
}
