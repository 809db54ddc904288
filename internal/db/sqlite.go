package db

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"tidebreak/internal/problem"
)

const (
	readerOptions = "_busy_timeout=60000&_query_only=1&_pragma=cache_size(-512)"
	// Without fullfsync, macOS leaves a commit in the drive's cache.
	writerOptions = "_busy_timeout=60000&_foreign_keys=1&_synchronous=FULL&_pragma=fullfsync(1)" +
		"&_pragma=temp_store(MEMORY)&_pragma=secure_delete(1)&_pragma=wal_autocheckpoint(256)&_pragma=journal_size_limit(8388608)"
)

// OpenSQLite opens the database file at an absolute path, making it if need be.
// Any number of processes may do so at once.
func OpenSQLite(ctx context.Context, path string) (_ *DB, err error) {
	defer func() { err = explain(path, err) }()
	_, _ = sqlite.Fdatasync(true) // As durable as fsync and quicker, on the systems that have it.

	writes, err := sql.Open("sqlite", dataSource(path, writerOptions))
	if err != nil {
		return nil, err
	}
	writes.SetMaxOpenConns(1)
	if err := prepareSQLite(ctx, path, writes); err != nil {
		return nil, errors.Join(err, writes.Close())
	}
	conn, err := writes.Conn(ctx)
	if err != nil {
		return nil, errors.Join(err, writes.Close())
	}
	w := newWriter(path, writes, conn)
	reads, err := sql.Open("sqlite", dataSource(path, readerOptions))
	if err != nil {
		return nil, errors.Join(err, w.close())
	}
	reads.SetMaxOpenConns(4)
	reads.SetMaxIdleConns(4)
	return &DB{&sqliteFile{w, reads, statements{prepare: reads.PrepareContext}}}, nil
}

type sqliteFile struct {
	*writer
	readers *sql.DB
	reads   statements
}

func (f *sqliteFile) query(ctx context.Context, query string, args []any, each func(Scan) error) error {
	return f.reads.query(ctx, query, args, each)
}

func (*sqliteFile) announce([]string) {} // Watchers see each commit by themselves.

func (f *sqliteFile) close() error {
	return errors.Join(f.reads.close(), f.readers.Close(), f.writer.close())
}

func dataSource(path, options string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options}).String()
}

func prepareSQLite(ctx context.Context, path string, pool *sql.DB) (err error) {
	// Switching to WAL fails outright, without waiting, if another process has the file open.
	lock := flock.New(path + "-setup")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Close()) }()
	// SQLite would let other users read a file that it made itself.
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600); err == nil {
		_ = file.Close() // Nothing was written.
	}
	needed, err := needsMigrating(ctx, pool, func(version int) error { return copySQLite(ctx, pool, fmt.Sprint(path, ".format-", version)) })
	if err != nil {
		return err
	}
	setUp := `PRAGMA journal_mode = WAL` // A copy that has been put back is current, and lacks it.
	if needed {
		setUp = `PRAGMA page_size = 16384; PRAGMA auto_vacuum = INCREMENTAL; ` + setUp
	}
	if _, err := pool.ExecContext(ctx, setUp); err != nil || !needed {
		return err
	}
	return migrate(ctx, goose.DialectSQLite3, pool, schemaVersion)
}

// explain gives a remedy to the failures that a user can mend.
func explain(path string, err error) error {
	code := 0
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		code = e.Code()
	}
	switch primary := code & 0xff; {
	case primary == sqlite3.SQLITE_FULL, code == sqlite3.SQLITE_IOERR_SHMSIZE, errors.Is(err, syscall.ENOSPC):
		return problem.DiskFull.Errorf("The disk that holds %s is full. Free some space and try again: all that was accepted before is safe.", path)
	case primary == sqlite3.SQLITE_IOERR:
		return problem.Unavailable.Errorf("%s could not be written (%w). Check the disk, and any quota or file size limit: all that was accepted before is safe.", path, err)
	case primary == sqlite3.SQLITE_READONLY, primary == sqlite3.SQLITE_CANTOPEN, errors.Is(err, syscall.EACCES), errors.Is(err, syscall.EROFS):
		return problem.Unavailable.Errorf("%s can't be opened for writing (%w). Mend its permissions, see that its disk isn't read-only, or set TIDEBREAK_DATA_DIR to another folder.", path, err)
	case primary == sqlite3.SQLITE_NOTADB, primary == sqlite3.SQLITE_CORRUPT:
		return problem.Unavailable.Errorf("%s is damaged, or is not Tidebreak's (%w). Put a backup in its place with `tidebreak restore`, or move it aside to start afresh.", path, err)
	case primary == sqlite3.SQLITE_BUSY:
		return problem.Unavailable.Errorf("Another program has kept %s locked for a minute. Close it and try again.", path)
	case code != 0:
		return fmt.Errorf("%s: %w", path, err)
	}
	return err
}

// CheckIntegrity reads all of a SQLite database, and says if it is damaged. PostgreSQL only has to answer.
func (d *DB) CheckIntegrity(ctx context.Context) error {
	if d.Postgres() != nil {
		return d.Ping(ctx)
	}
	verdict, err := One(ctx, d, Column[string], `PRAGMA integrity_check(1)`)
	if failure, ok := errors.AsType[*sqlite.Error](err); ok && failure.Code()&0xff == sqlite3.SQLITE_CORRUPT {
		verdict, err = failure.Error(), nil
	}
	if err == nil && verdict != "ok" {
		err = problem.Unavailable.Errorf("The database is damaged (%s). Restore a backup with `tidebreak restore`, or move tidebreak.db aside to start afresh.", strings.Join(strings.Fields(verdict), " "))
	}
	return err
}
