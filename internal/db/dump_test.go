package db_test

import (
	"database/sql"
	"fmt"
	"testing"

	"golang.org/x/sync/errgroup"

	"tidebreak/internal/db"
	"tidebreak/internal/db/dbtest"
)

func TestACopyIsMadeBeforeAMigration(t *testing.T) {
	stored, version := dbtest.New(t), db.Version()
	old, err := stored.Connect(t.Context())
	if err == nil {
		_, err = old.Exec(t.Context(), `INSERT INTO settings (owner, name, value) VALUES ('local', 'model', 'before')`)
	}
	if err != nil || old.Close() != nil {
		t.Fatal(err)
	}

	db.AddMigration(t, `UPDATE settings SET value = value || ' and after';`)
	var starts errgroup.Group
	for range 3 {
		starts.Go(func() error {
			database, err := stored.Connect(t.Context())
			if err != nil {
				return err
			}
			return database.Close()
		})
	}
	if err := starts.Wait(); err != nil {
		t.Fatal(err)
	}

	database := stored.Open(t)
	now, err := db.One(t.Context(), database, db.Column[string], `SELECT value FROM settings`)
	if err != nil {
		t.Fatal(err)
	}
	var kept string
	if stored.URL() != "" {
		kept, err = db.One(t.Context(), database, db.Column[string], fmt.Sprintf(`SELECT value FROM tidebreak_format_%d.settings`, version))
	} else {
		copied, _ := sql.Open("sqlite", fmt.Sprintf("%s.format-%d", stored.Path(), version))
		defer copied.Close() //nolint:errcheck // It is only read.
		err = copied.QueryRowContext(t.Context(), `SELECT value FROM settings`).Scan(&kept)
	}
	if err != nil || now != "before and after" || kept != "before" {
		t.Errorf("%v: it is %q, and the copy has %q", err, now, kept)
	}
}
