package files

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"time"

	"tidebreak/internal/permit"
	"tidebreak/internal/problem"
	"tidebreak/internal/tool"
)

const maxEntries = 10_000

// A Path is a file or directory in one folder, for a program that was granted that folder and
// nothing else. Its errors don't say where the folder is.
type Path struct {
	place
	given string
}

// InFolder finds where a slash-separated path leads. A folder that is ours may lie in the data folder.
func InFolder(dataDir, folder string, ours bool, name string) (Path, error) {
	env := tool.Env{Workspace: folder}
	if !ours {
		env = tool.Env{Workspace: filepath.Join(dataDir, "no workspace"), Folders: []permit.Folder{{Path: folder, Writable: true}}}
	}
	r, err := newReach(dataDir, env)
	if err != nil {
		return Path{}, err
	}
	if !ours && r.folders[0].info == nil {
		return Path{}, problem.Conflict.Errorf("The folder is no longer where it was. Choose it again under the app's Access.")
	}
	below := filepath.Clean(filepath.FromSlash(name))
	p, err := r.locate(filepath.Join(folder, below))
	if !filepath.IsLocal(below) || err != nil || p.inWorkspace() != ours {
		return Path{}, problem.Invalid.Errorf("%.200q leads outside the folder. Give a path below it, such as notes/today.md.", name)
	}
	return Path{p, filepath.ToSlash(below)}, nil
}

// CheckChange refuses what a standing grant would: files from which other programs take orders.
func (p Path) CheckChange() error {
	grant := permit.Grant{Kind: permit.FolderWrites, Path: p.root}
	if p.rel == "." || permit.Decide(permit.Ask, []permit.Grant{grant}, permit.Action{Class: permit.Sensitive, Writes: []string{p.path()}}) != permit.RunsByGrant {
		return problem.Invalid.Errorf("%q can't be changed by an app: it is the folder itself, hidden, or a file that steers other programs. Use another name.", p.given)
	}
	return nil
}

// An Entry is one name in a directory.
type Entry struct {
	Name     string    `json:"name"`
	Kind     string    `json:"kind"` // file or folder
	Size     int64     `json:"size"`
	Modified time.Time `json:"modified"`
}

// List returns a directory's files and directories by name, without links or special files.
func (p Path) List() ([]Entry, error) {
	dir, err := p.openDir()
	if err != nil {
		return nil, p.explain("listed", err)
	}
	defer dir.Close()
	found, err := readDir(dir)
	if err == nil && len(found) > maxEntries {
		err = fmt.Errorf("it holds more than %d entries. Sort them into subfolders", maxEntries)
	}
	if err != nil {
		return nil, p.explain("listed", err)
	}
	entries := []Entry{}
	for _, entry := range found {
		switch info, err := entry.Info(); {
		case err != nil, p.reach.isData(info):
		case info.IsDir():
			entries = append(entries, Entry{info.Name(), "folder", 0, info.ModTime()})
		case checkRegular(info) == nil:
			entries = append(entries, Entry{info.Name(), "file", info.Size(), info.ModTime()})
		}
	}
	return entries, nil
}

// IsFile reports whether a regular file is there.
func (p Path) IsFile() bool {
	info, err := p.stat()
	return err == nil && info.Mode().IsRegular()
}

// Bytes returns a file's content.
func (p Path) Bytes() ([]byte, error) {
	data, _, err := p.read()
	return data, p.explain("read", err)
}

// Text returns a file's text. Without a name, its encoding is UTF-8 or what its byte order mark says.
func (p Path) Text(encoding string) (string, error) {
	set, err := charsetNamed(encoding)
	if err != nil {
		return "", problem.Invalid.Errorf("%w", err)
	}
	data, err := p.Bytes()
	if err != nil {
		return "", err
	}
	text, err := set.decode(data)
	return text, p.explain("read", err)
}

// Save replaces a file whole or not at all, making the directories that it needs.
func (p Path) Save(data []byte) error {
	old, _ := p.stat() // Saving meets any fault again.
	return p.explain("written", p.save(data, old))
}

// Remove removes a file, or a directory that is empty.
func (p Path) Remove() error { return p.explain("removed", p.remove()) }

func (p Path) explain(done string, err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	}
	switch {
	case err == nil:
		return nil
	case errors.Is(err, fs.ErrNotExist):
		return problem.NotFound.Errorf("There is no %q in the folder.", p.given)
	case errors.Is(err, errIsDir):
		err = errors.New("it is a folder")
	case errors.Is(err, errBinary):
		err = errors.New(`it is not text. Ask for the encoding "base64"`)
	}
	return problem.Invalid.Errorf("%q can't be %s: %w.", p.given, done, err)
}
