package backup

import (
	"archive/zip"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	"tidebreak/internal/blob"
	"tidebreak/internal/db"
	"tidebreak/internal/disk"
	"tidebreak/internal/problem"
	"tidebreak/internal/project"
	"tidebreak/internal/turn/journal"
)

const (
	stagingDir = "restoring"
	// swappingMark is there for as long as the data folder is part old and part new. It is the folder that gathers the old.
	swappingMark = "restore-unfinished"
)

func useLock(dataDir string) *flock.Flock { return flock.New(filepath.Join(dataDir, "use.lock")) }

// Hold keeps a data folder from being restored, until it is closed.
func Hold(dataDir string) (io.Closer, error) {
	lock := useLock(dataDir)
	held, err := lock.TryRLock()
	if !held && err == nil { // Opening the database names any other fault.
		return nil, problem.Conflict.Errorf("A backup is being restored into %s. Try again when that has ended.", dataDir)
	}
	if _, err := os.Lstat(filepath.Join(dataDir, swappingMark)); err == nil {
		return nil, errors.Join(problem.Conflict.Errorf("Restoring a backup into %s was cut short. Run `tidebreak restore` again.", dataDir), lock.Close())
	}
	if held {
		_ = blob.RemoveAll(filepath.Join(dataDir, stagingDir)) // A restore that was killed left it.
	}
	return lock, nil
}

// An Archive is an open backup, whose manifest has been read.
type Archive struct {
	Manifest
	*zip.ReadCloser
	name string
}

// Open reads a backup's manifest.
func Open(name string) (*Archive, error) {
	reader, err := zip.OpenReader(name)
	if _, unreadable := errors.AsType[*fs.PathError](err); unreadable {
		return nil, problem.Invalid.Errorf("The backup can't be read: %w.", err)
	} else if err != nil {
		return nil, problem.Invalid.Errorf("%s is not a backup, or is cut short. Name a file that `tidebreak backup` made. Nothing was changed.", name)
	}
	a := &Archive{ReadCloser: reader, name: name}
	var text []byte
	if i := slices.IndexFunc(a.File, func(f *zip.File) bool { return f.Name == manifestName }); i >= 0 {
		text, err = readSmall(a.File[i], 16<<20)
	}
	switch {
	case err != nil:
		err = a.damaged(err)
	case json.Unmarshal(text, &a.Manifest) != nil || a.Product != product:
		err = problem.Invalid.Errorf("%s is a zip file, but no backup of Tidebreak's. Name a file that `tidebreak backup` made. Nothing was changed.", name)
	case len(a.File) != a.Entries+1:
		err = a.damaged(errors.New("files were added or taken out"))
	default:
		err = db.CheckVersion(a.Format)
	}
	if err != nil {
		return nil, errors.Join(err, a.Close())
	}
	return a, nil
}

func (a *Archive) damaged(cause error) error {
	return problem.Invalid.Errorf("%s is damaged (%w). Restore another backup. Nothing was changed.", a.name, cause)
}

func readSmall(f *zip.File, limit int64) ([]byte, error) {
	content, err := f.Open()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return io.ReadAll(io.LimitReader(content, limit))
}

// Restore checks all of the backup, and only then puts it in place of a data folder's contents.
// With a URL, the database goes there. It returns where the old contents are, if there were any.
func (a *Archive) Restore(ctx context.Context, dataDir, url string) (aside string, err error) {
	switch {
	case a.Postgres && url == "":
		return "", problem.Invalid.Errorf("This is a backup of a team's server. Set TIDEBREAK_DATABASE_URL to an empty PostgreSQL database, and restore it again.")
	case !a.Postgres && url != "":
		return "", problem.Invalid.Errorf("This is a backup of one person's Tidebreak, which can't be restored to PostgreSQL. Unset TIDEBREAK_DATABASE_URL.")
	}
	lock := useLock(dataDir)
	if locked, err := lock.TryLock(); err != nil {
		return "", unwritable(dataDir, err)
	} else if !locked {
		return "", problem.Conflict.Errorf("Tidebreak is using %s. Quit it, and any of its commands, and try again. Nothing was changed.", dataDir)
	}
	defer lock.Close() //nolint:errcheck // The lock goes with the process anyway.
	staging := filepath.Join(dataDir, stagingDir)
	if err := blob.RemoveAll(staging); err != nil {
		return "", unwritable(dataDir, err)
	}
	defer func() { err = errors.Join(err, blob.RemoveAll(staging)) }()
	if err := a.extract(ctx, staging); err != nil {
		if problem.KindOf(err) != problem.Invalid && ctx.Err() == nil {
			err = unwritable(dataDir, err)
		}
		return "", err
	}
	if err := a.loadDatabase(ctx, staging, url); err != nil {
		return "", err
	}
	return swap(dataDir, staging, os.Rename)
}

func unwritable(dataDir string, cause error) error {
	return problem.Unavailable.Errorf("The backup can't be unpacked in %s (%w). Give that folder room and let it be written, or set TIDEBREAK_DATA_DIR to another. Nothing was changed.", dataDir, cause)
}

func (a *Archive) extract(ctx context.Context, staging string) error {
	if err := os.Mkdir(staging, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(staging)
	if err != nil {
		return err
	}
	defer root.Close()
	writing, stopped := errgroup.WithContext(ctx)
	writing.SetLimit(16) // Their syncs share the disk's commits.
	var last []*zip.File
	for _, f := range a.File {
		top, _, _ := strings.Cut(f.Name, "/")
		switch {
		case f.Name == manifestName, stopped.Err() != nil, err != nil:
		case !filepath.IsLocal(f.Name) || path.Clean(f.Name) != strings.TrimSuffix(f.Name, "/") || top != databaseDir && !slices.Contains(kept, top):
			err = a.damaged(errors.New("it has a file that no backup has"))
		case f.Mode().IsDir():
			last, err = append(last, f), a.blame(root.MkdirAll(f.Name, 0o700))
		case f.Mode()&fs.ModeSymlink != 0:
			last = append(last, f)
		default:
			writing.Go(func() error { return a.unpack(root, f) })
		}
	}
	if err = errors.Join(err, writing.Wait(), ctx.Err()); err != nil {
		return err
	}
	// Links come last, so that nothing is written through one. A folder comes after its contents, as it may be read-only.
	for _, f := range slices.Backward(last) {
		if f.Mode().IsDir() {
			err = root.Chmod(f.Name, f.Mode().Perm())
		} else if target, failure := readSmall(f, 1<<16); failure != nil {
			err = a.damaged(failure)
		} else if parts := strings.Split(f.Name, "/"); len(parts) < 4 || parts[2] != "workspace" && parts[0] != "samples" {
			err = a.damaged(errors.New("it has a link where no backup has one"))
		} else {
			err = root.Symlink(string(target), f.Name)
		}
		if err != nil {
			return a.blame(err)
		}
	}
	return nil
}

// blame takes a file that can't be made for the backup's fault, unless it is the disk's.
func (a *Archive) blame(err error) error {
	if err == nil || problem.KindOf(disk.Explain(err)) != problem.Unexpected || errors.Is(err, syscall.EIO) || errors.Is(err, syscall.EPERM) {
		return err
	}
	return a.damaged(err)
}

func (a *Archive) unpack(root *os.Root, f *zip.File) error {
	content, err := f.Open()
	if err != nil {
		return a.damaged(err)
	}
	defer content.Close()
	file, err := root.OpenFile(f.Name, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return a.blame(err)
	}
	_, err = io.Copy(file, content)
	if _, ours := errors.AsType[*fs.PathError](err); err != nil && !ours {
		err = a.damaged(err)
	}
	return errors.Join(err, file.Chmod(f.Mode().Perm()), file.Sync(), file.Close(), root.Chtimes(f.Name, time.Time{}, f.Modified))
}

func (a *Archive) loadDatabase(ctx context.Context, staging, url string) (err error) {
	dump, file := filepath.Join(staging, databaseDir), filepath.Join(staging, db.SQLiteName)
	var database *db.DB
	if a.Postgres {
		if err := db.LoadPostgres(ctx, url, dump, a.Format); err != nil {
			return err
		}
		database, err = db.OpenPostgres(ctx, url)
	} else if err = os.Rename(filepath.Join(dump, db.SQLiteName), file); err != nil {
		return a.damaged(errors.New("it has no database"))
	} else {
		database, err = db.OpenSQLite(ctx, file)
	}
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, database.Close()) }()
	if database.CheckIntegrity(ctx) != nil {
		return a.damaged(errors.New("its database fails the check"))
	}
	return errors.Join(a.dropDeleted(ctx, database, staging), beCautious(ctx, database, journal.New(database, filepath.Join(staging, "chats")), project.New(database, staging)))
}

func (a *Archive) dropDeleted(ctx context.Context, database *db.DB, staging string) error {
	return database.Write(ctx, func(tx *db.Tx) (err error) {
		for _, id := range a.Deleted {
			if filepath.IsLocal(id) {
				_, dropping := journal.Drop(ctx, tx, id)
				err = errors.Join(err, dropping, blob.RemoveAll(filepath.Join(staging, "chats", filepath.Base(id))))
			}
		}
		return err
	})
}

// swap leaves the key and the token where they are. However often it is cut short, the old data ends up in one folder.
func swap(dataDir, staging string, rename func(from, to string) error) (aside string, err error) {
	old := filepath.Join(dataDir, swappingMark)
	if err := errors.Join(os.MkdirAll(old, 0o700), blob.Dir(dataDir).Sync()); err != nil {
		return "", err
	}
	move := func(from, to, name string) error {
		if err := rename(filepath.Join(from, name), filepath.Join(to, name)); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	for _, name := range append([]string{db.SQLiteName, db.SQLiteName + "-wal", db.SQLiteName + "-shm"}, kept...) {
		if _, err = os.Lstat(filepath.Join(old, name)); err == nil {
			err = blob.RemoveAll(filepath.Join(dataDir, name)) // An earlier try took it from a backup.
		} else if errors.Is(err, fs.ErrNotExist) {
			err = move(dataDir, old, name)
		}
		if err == nil {
			err = move(staging, dataDir, name)
		}
		if err != nil {
			return "", err
		}
	}
	if err := errors.Join(blob.Dir(old).Sync(), blob.Dir(dataDir).Sync()); err != nil || os.Remove(old) == nil { // That is if it is empty.
		return "", err
	}
	aside = filepath.Join(dataDir, time.Now().Format("before-restore-2006-01-02-")+strings.ToLower(rand.Text()[:8]))
	if err := rename(old, aside); err != nil {
		return "", err
	}
	return aside, nil
}
