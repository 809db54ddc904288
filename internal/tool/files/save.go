package files

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
)

var errReadOnly = errors.New("the file is marked read-only. Ask the user to change that, or write another file")

// save gives p new content in one step, provided that it is still the file
// old, or with a nil old that there is none.
func (p place) save(data []byte, old fs.FileInfo) error {
	if old != nil {
		if err := checkRegular(old); err != nil {
			return err
		} else if old.Mode().Perm()&0o222 == 0 { // A rename would pay it no heed.
			return errReadOnly
		}
	}
	dir, err := p.parent().makeDir()
	if err != nil {
		return err
	}
	defer dir.Close()
	temp := tempName()
	if err = createFile(dir, temp, bytes.NewReader(data), old); err == nil {
		err = install(dir, temp, p.name(), old)
	}
	if err != nil {
		_ = dir.Remove(temp)
		return err
	}
	syncDir(dir)
	return nil
}

func install(dir *os.Root, temp, name string, old fs.FileInfo) error {
	if old == nil {
		err := renameNoReplace(dir, temp, dir, name)
		if errors.Is(err, fs.ErrExist) {
			return errChanged
		}
		return err
	}
	if now, err := dir.Lstat(name); err != nil || !unchanged(old, now) {
		return errChanged
	}
	return dir.Rename(temp, name)
}

// createFile writes and syncs a new file, with the permissions and owner of like, if any.
func createFile(dir *os.Root, name string, content io.Reader, like fs.FileInfo) (err error) {
	perm := fs.FileMode(0o666)
	if like != nil {
		perm = like.Mode().Perm()
	}
	file, err := dir.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if like != nil {
		// Both fail on file systems that have no owners or modes to keep.
		copyOwner(file, like)
		_ = file.Chmod(perm)
	}
	if _, err := io.Copy(file, content); err != nil {
		return err
	}
	return file.Sync()
}

func unchanged(before, now fs.FileInfo) bool {
	return os.SameFile(before, now) && before.Size() == now.Size() && before.ModTime().Equal(now.ModTime())
}

func tempName() string { return ".tidebreak-" + rand.Text() + ".tmp" }
