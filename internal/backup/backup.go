// Package backup writes all that users have stored to one zip file, while Tidebreak runs, and restores it.
//
// The database is copied first, as of one moment. Files are written before anything refers to them,
// so all that it names is there to be copied afterwards. The key that seals secrets is left out.
package backup

import (
	"archive/zip"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/klauspost/compress/flate"

	"tidebreak/internal/db"
	"tidebreak/internal/snapshot"
)

const (
	manifestName = "backup.json"
	databaseDir  = "database"
	product      = "tidebreak-backup"
)

// kept is what a data folder holds of users' besides the database. The rest is caches, logs, locks and credentials.
var kept = []string{"chats", "projects", "sources", "samples", "volume"}

// A Manifest describes a backup.
type Manifest struct {
	Product  string    `json:"product"`
	Format   int       `json:"format"`
	Postgres bool      `json:"postgres"`
	Made     time.Time `json:"made"`
	Entries  int       `json:"entries"`
	// Deleted names the chats that were deleted while it was made, whose files it may lack.
	Deleted []string `json:"deleted,omitempty"`
}

// Scratch makes a private directory beside the data, where there is likeliest to be room, for the caller to remove.
func Scratch(dataDir string) (string, error) {
	parent := filepath.Join(dataDir, "cache", "backups")
	left, _ := os.ReadDir(parent) // At first there is none.
	for _, entry := range left {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > 24*time.Hour {
			_ = os.RemoveAll(filepath.Join(parent, entry.Name())) // A crash left it.
		}
	}
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return "", err
	}
	return os.MkdirTemp(parent, "")
}

// Write writes a backup.
func Write(ctx context.Context, database *db.DB, dataDir string, to io.Writer) error {
	scratch, err := Scratch(dataDir)
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // The next backup tries again.
	const chats = `SELECT id FROM chats`
	before, err := db.All(ctx, database, db.Column[string], chats)
	if err != nil {
		return err
	}
	w := &writer{Writer: zip.NewWriter(to), buffer: make([]byte, 128<<10)}
	w.RegisterCompressor(zip.Deflate, w.compressor)
	m := Manifest{Product: product, Format: db.Version(), Postgres: database.Postgres() != nil, Made: time.Now().UTC().Truncate(time.Second)}
	if err := errors.Join(os.Mkdir(filepath.Join(scratch, databaseDir), 0o700), database.Dump(ctx, filepath.Join(scratch, databaseDir))); err != nil {
		return err
	}
	meanwhile, err := db.All(ctx, database, db.Column[string], chats)
	if err != nil {
		return err
	}
	if err := errors.Join(w.addAll(ctx, scratch, databaseDir), w.addAll(ctx, dataDir, kept...)); err != nil {
		return err
	}
	after, err := db.All(ctx, database, db.Column[string], chats)
	if err != nil {
		return err
	}
	slices.Sort(after)
	m.Entries, m.Deleted = w.entries, slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(append(before, meanwhile...)))), func(id string) bool {
		_, stays := slices.BinarySearch(after, id)
		return stays
	})
	manifest, err := w.Create(manifestName)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(manifest).Encode(m), w.Close())
}

type writer struct {
	*zip.Writer
	deflate *flate.Writer
	buffer  []byte
	entries int
}

func (w *writer) compressor(to io.Writer) (_ io.WriteCloser, err error) {
	if w.deflate == nil {
		w.deflate, err = flate.NewWriter(to, flate.BestSpeed)
	} else {
		w.deflate.Reset(to)
	}
	return w.deflate, err
}

func (w *writer) addAll(ctx context.Context, dir string, names ...string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return w.addEach(ctx, root, "", names)
}

// addEach passes over what goes away meanwhile. It opens each name within its own
// directory, so a link that a running command makes can't lead it to the key.
func (w *writer) addEach(ctx context.Context, dir *os.Root, prefix string, names []string) error {
	for _, name := range names {
		if err := errors.Join(ctx.Err(), w.add(ctx, dir, prefix, name)); err != nil && (ctx.Err() != nil || !errors.Is(err, fs.ErrNotExist)) {
			return err
		}
	}
	return nil
}

func (w *writer) add(ctx context.Context, dir *os.Root, prefix, name string) error {
	info, err := dir.Lstat(name)
	if err != nil {
		return err
	}
	header := &zip.FileHeader{Name: path.Join(prefix, name), Method: zip.Deflate, Modified: info.ModTime()}
	header.SetMode(info.Mode())
	begin := func() (io.Writer, error) {
		w.entries++
		return w.CreateHeader(header)
	}
	switch {
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := dir.Readlink(name)
		if err != nil {
			return err
		}
		entry, err := begin()
		if err == nil {
			_, err = io.WriteString(entry, target)
		}
		return err
	case !info.IsDir() && !info.Mode().IsRegular():
		return nil
	}
	defer snapshot.Unlock(dir, info)()
	file, err := dir.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // It is only read.
	if !info.IsDir() {
		entry, err := begin()
		if err == nil {
			_, err = io.CopyBuffer(entry, io.LimitReader(file, info.Size()), w.buffer)
		}
		return err
	}
	names, err := file.Readdirnames(0)
	if err != nil {
		return err
	}
	below, err := dir.OpenRoot(name)
	if err != nil {
		return err
	}
	defer below.Close()
	header.Name += "/"
	if _, err := begin(); err != nil {
		return err
	}
	return w.addEach(ctx, below, header.Name, names)
}
