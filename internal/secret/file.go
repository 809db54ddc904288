package secret

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"tidebreak/internal/problem"
)

// A fileStore is a folder in which each key is a file that only its owner can read.
type fileStore string

func (dir fileStore) String() string { return "a file, " + dir.path("*") }

func (dir fileStore) path(fingerprint string) string {
	return filepath.Join(string(dir), "secret-"+fingerprint+".key")
}

func (dir fileStore) get(_ context.Context, fingerprint string) (string, error) {
	text, err := os.ReadFile(dir.path(fingerprint))
	if errors.Is(err, fs.ErrNotExist) {
		return "", errMissing
	}
	if err != nil {
		return "", problem.Unavailable.Errorf("The key that seals your stored secrets can't be read (%w). Mend the file's permissions.", err)
	}
	return string(text), nil
}

func (dir fileStore) put(_ context.Context, fingerprint, text string) error {
	if err := writeSynced(dir.path(fingerprint), text+"\n"); err != nil {
		return problem.Unavailable.Errorf("The key that seals secrets can't be saved (%w). Check the disk's space and the folder's permissions.", err)
	}
	return nil
}

func (dir fileStore) remove(_ context.Context, fingerprint string) error {
	return os.Remove(dir.path(fingerprint))
}

// writeSynced puts the file and its name on disk, since secrets that outlived
// their key in a power cut would be lost.
func writeSynced(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	if runtime.GOOS == "windows" {
		return nil // It can't sync a folder.
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
