// Package dbtest gives tests an empty database: SQLite, or PostgreSQL when
// TIDEBREAK_TEST_POSTGRES holds a server's URL. `make test` runs both.
package dbtest

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"tidebreak/internal/db"
)

// Open returns an empty database, which is closed and removed after the test.
func Open(t testing.TB) *db.DB {
	t.Helper()
	return New(t).Open(t)
}

// A Database can be opened many times, as separate processes would.
type Database struct{ path, url string }

// New makes an empty database, which is removed after the test.
func New(t testing.TB) Database {
	t.Helper()
	server := os.Getenv("TIDEBREAK_TEST_POSTGRES")
	if server == "" {
		return Database{path: filepath.Join(t.TempDir(), "test.db")}
	}
	address, err := url.Parse(server)
	if err != nil {
		t.Fatal(err)
	}
	name := "test_" + strings.ToLower(rand.Text())
	administer(t, server, "CREATE DATABASE "+name)
	t.Cleanup(func() { administer(t, server, "DROP DATABASE "+name+" WITH (FORCE)") })
	address.Path = "/" + name
	return Database{url: address.String()}
}

// Path is the database's file, if it is SQLite.
func (d Database) Path() string { return d.path }

// URL is the database's address, if it is PostgreSQL.
func (d Database) URL() string { return d.url }

// Connect opens the database, for the caller to close.
func (d Database) Connect(ctx context.Context) (*db.DB, error) {
	if d.url != "" {
		return db.OpenPostgres(ctx, d.url)
	}
	return db.OpenSQLite(ctx, d.path)
}

// Open opens the database until the test ends.
func (d Database) Open(t testing.TB) *db.DB {
	t.Helper()
	database, err := d.Connect(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := database.Close(); err != nil {
			t.Error(err)
		}
	})
	return database
}

func administer(t testing.TB, server, statement string) {
	t.Helper()
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, server)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(ctx) //nolint:errcheck // Nothing is left to lose.
	if _, err := conn.Exec(ctx, statement); err != nil {
		t.Fatal(err)
	}
}
