package db

import (
	"bytes"
	"context"
	"database/sql"
	"embed"
	"io/fs"
	"testing/fstest"

	"github.com/pressly/goose/v3"

	"tidebreak/internal/problem"
)

//go:embed migrations/*.sql
var embedded embed.FS

// Tests add a migration.
var (
	migrations, _ = fs.Sub(embedded, "migrations") // It fails only for a bad name.
	schemaVersion = 1                              // the number of the last one
)

// Version is the number of the format in which this Tidebreak stores data.
func Version() int { return schemaVersion }

// storedVersion is 0 for a new database, and for one whose fault migrating will name.
func storedVersion(ctx context.Context, pool *sql.DB) (version int) {
	_ = pool.QueryRowContext(ctx, `SELECT max(version_id) FROM goose_db_version`).Scan(&version)
	return version
}

// CheckVersion refuses data that a newer Tidebreak has stored.
func CheckVersion(version int) error {
	if version <= schemaVersion {
		return nil
	}
	return problem.Unavailable.Errorf(
		"This data was stored by a newer Tidebreak (format %d; this one reads up to %d). Upgrade Tidebreak to open it. Nothing was changed.", version, schemaVersion)
}

// needsMigrating has keep make a copy of the data first, if there is any. It writes nothing else.
func needsMigrating(ctx context.Context, pool *sql.DB, keep func(version int) error) (bool, error) {
	switch version := storedVersion(ctx, pool); {
	case version >= schemaVersion:
		return false, CheckVersion(version)
	case version > 0:
		if err := keep(version); err != nil {
			return false, problem.Unavailable.Errorf("Your data needs converting for this version, and no copy of it could be made first (%w). Free some space, and try again. Nothing was changed.", err)
		}
	}
	return true, nil
}

func migrate(ctx context.Context, dialect goose.Dialect, pool *sql.DB, version int, options ...goose.ProviderOption) error {
	files, _ := fs.Glob(migrations, "*.sql") // It fails only for a bad pattern.
	spoken := fstest.MapFS{}
	for _, name := range files {
		text, err := fs.ReadFile(migrations, name)
		if err != nil {
			return err
		}
		spoken[name] = &fstest.MapFile{Data: bytes.ReplaceAll(text, []byte("\n-- on "+dialect+": "), []byte("\n"))}
	}
	provider, err := goose.NewProvider(dialect, pool, spoken, options...)
	if err != nil {
		return err
	}
	_, err = provider.UpTo(ctx, int64(version))
	return err
}
