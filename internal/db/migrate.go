package db

import (
	"context"
	"database/sql"
	"embed"
	"io/fs"

	"github.com/pressly/goose/v3"

	"tidebreak/internal/problem"
)

//go:embed migrations/*.sql
var migrations embed.FS

// schemaVersion is the number of the last migration.
const schemaVersion = 1

// isCurrent reports whether the schema needs no migration. It writes nothing,
// so a database from a newer Tidebreak is refused untouched.
func isCurrent(ctx context.Context, pool *sql.DB) (bool, error) {
	var version int
	if err := pool.QueryRowContext(ctx, `SELECT max(version_id) FROM goose_db_version`).Scan(&version); err != nil {
		return false, nil //nolint:nilerr // The database is new, or migrating will name its fault.
	}
	if version > schemaVersion {
		return false, problem.Unavailable.Errorf(
			"This data was stored by a newer Tidebreak (format %d; this one reads up to %d). Upgrade Tidebreak to open it. Nothing was changed.",
			version, schemaVersion)
	}
	return version == schemaVersion, nil
}

func migrate(ctx context.Context, dialect goose.Dialect, pool *sql.DB, options ...goose.ProviderOption) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(dialect, pool, files, options...)
	if err != nil {
		return err
	}
	_, err = provider.Up(ctx)
	return err
}
