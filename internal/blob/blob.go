// Package blob keeps large things as files named by their hash. Each chat has
// a directory of its own, so a blob is reachable only through its chat's owner
// and goes when the chat does.
package blob

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

// A Dir holds one chat's blobs. It is made on first use.
type Dir string

// Name returns the name under which data is stored.
func Name(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:16])
}

// NameOf returns the name under which all that content yields would be stored.
func NameOf(content io.Reader) (name string, size int64, err error) {
	hash := sha256.New()
	size, err = io.Copy(hash, content)
	return hex.EncodeToString(hash.Sum(nil)[:16]), size, err
}

// Put stores data and returns its name, which is safe to record: the blob is on disk.
func (d Dir) Put(data []byte) (string, error) {
	name, _, err := d.PutFrom(bytes.NewReader(data))
	return name, err
}

// PutFrom is Put for content that need not fit in memory.
func (d Dir) PutFrom(content io.Reader) (name string, size int64, err error) {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return "", 0, err
	}
	file, err := os.CreateTemp(string(d), "partial-")
	if err != nil {
		return "", 0, err
	}
	name, size, err = NameOf(io.TeeReader(content, file))
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		if err = os.Rename(file.Name(), filepath.Join(string(d), name)); err == nil {
			return name, size, d.Sync()
		}
	}
	return "", 0, errors.Join(err, os.Remove(file.Name()))
}

// Adopt makes another directory's blob one of this one's too, without a copy where the system allows.
func (d Dir) Adopt(from Dir, name string) error {
	file, err := from.Open(name)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // It is only read.
	return d.Link(file.Name())
}

// Link gives the directory some files that never change, under the same names.
func (d Dir) Link(paths ...string) error {
	if len(paths) == 0 {
		return nil
	}
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return err
	}
	for _, path := range paths {
		to := filepath.Join(string(d), filepath.Base(path))
		if err := os.Link(path, to); err != nil && !errors.Is(err, fs.ErrExist) {
			if err := d.copyFile(path, to); err != nil {
				return err
			}
		}
	}
	return d.Sync()
}

func (d Dir) copyFile(from, to string) error {
	file, err := os.Open(from)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // It is only read.
	name, _, err := d.PutFrom(file)
	if err != nil {
		return err
	}
	return os.Rename(filepath.Join(string(d), name), to)
}

// Sync makes the names in the directory durable, and those of the directories that may be as new.
func (d Dir) Sync() error {
	if runtime.GOOS == "windows" {
		return nil // a directory can't be synced there
	}
	for path, depth := string(d), 0; depth < 3; path, depth = filepath.Dir(path), depth+1 {
		dir, err := os.Open(path)
		if err != nil {
			return err
		}
		if err := errors.Join(dir.Sync(), dir.Close()); err != nil {
			return err
		}
	}
	return nil
}

// Read returns the whole of a blob.
func (d Dir) Read(name string) ([]byte, error) {
	file, err := d.Open(name)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(file)
	return data, errors.Join(err, file.Close())
}

// Open opens a blob. Any name but a stored one is [fs.ErrNotExist].
func (d Dir) Open(name string) (*os.File, error) {
	if _, err := hex.DecodeString(name); err != nil || name == "" {
		return nil, fs.ErrNotExist
	}
	return os.Open(filepath.Join(string(d), name))
}

// SizeOf returns how many bytes the files under a directory have, as far as they can be seen.
func SizeOf(dir string) (size int64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				size += info.Size()
			}
		}
		return nil
	})
	return size
}

// RemoveAll also removes the read-only directories that a command may leave, as Go's module cache does.
func RemoveAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // Removing reports what this can't mend.
		}
		return nil
	})
	return os.RemoveAll(dir)
}
