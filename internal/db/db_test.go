package db_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"tidebreak/internal/db"
	"tidebreak/internal/db/dbtest"
	"tidebreak/internal/problem"
)

const insert = `INSERT INTO settings (owner, name, value) VALUES ('owner', $1, $2)`

func count(t *testing.T, database *db.DB) int {
	t.Helper()
	n, err := db.One(t.Context(), database, db.Column[int], `SELECT count(*) FROM settings`)
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func TestWritesThatShareACommitFailAlone(t *testing.T) {
	database := dbtest.Open(t)
	failure := errors.New("changed its mind")
	var writers sync.WaitGroup
	for i := range 200 {
		writers.Go(func() {
			var want error
			if i%4 == 0 {
				want = failure
			}
			write := map[bool]func(context.Context, func(*db.Tx) error) error{true: database.Write, false: database.WriteUnsynced}[i%3 > 0]
			err := write(t.Context(), func(tx *db.Tx) error {
				_, err := tx.Exec(t.Context(), insert, fmt.Sprint(i), "")
				return errors.Join(err, want)
			})
			if !errors.Is(err, want) {
				t.Errorf("write %d: %v", i, err)
			}
		})
	}
	writers.Wait()
	if n := count(t, database); n != 150 {
		t.Errorf("%d rows, want 150", n)
	}
}

func TestManyProcessesOpenANewDatabaseAtOnce(t *testing.T) {
	shared := dbtest.New(t)
	var processes sync.WaitGroup
	for i := range 4 {
		processes.Go(func() {
			database, err := shared.Connect(t.Context())
			if err == nil {
				_, err = database.Exec(t.Context(), insert, fmt.Sprint(i), "")
				err = errors.Join(err, database.Close())
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	processes.Wait()
	if n := count(t, shared.Open(t)); n != 4 {
		t.Errorf("%d rows, want 4", n)
	}
}

func TestANewerFormatIsRefused(t *testing.T) {
	shared := dbtest.New(t)
	if _, err := shared.Open(t).Exec(t.Context(), `INSERT INTO goose_db_version (version_id, is_applied) VALUES (99, true)`); err != nil {
		t.Fatal(err)
	}
	if _, err := shared.Connect(t.Context()); err == nil || !strings.Contains(err.Error(), "Upgrade Tidebreak") {
		t.Errorf("got %v", err)
	}
}

func TestSQLiteSyncsAndSaysWhenItIsFull(t *testing.T) {
	ctx, path := t.Context(), filepath.Join(t.TempDir(), "odd name #1?.db")
	database, err := db.OpenSQLite(ctx, path)
	if err != nil {
		t.Fatal(err)
	}
	defer database.Close() //nolint:errcheck // The test is over.
	if info, err := os.Stat(path); err != nil || info.Mode().Perm()&0o077 != 0 {
		t.Errorf("others can read the database: %v, %v", info, err)
	}
	// An unsynced write must not leave the next one unsynced.
	var setting int
	err = errors.Join(database.WriteUnsynced(ctx, func(*db.Tx) error { return nil }), database.Write(ctx, func(tx *db.Tx) (err error) {
		setting, err = db.One(ctx, tx, db.Column[int], `SELECT synchronous FROM pragma_synchronous`)
		return err
	}))
	if err != nil || setting != 2 {
		t.Errorf("synchronous = %d, want FULL: %v", setting, err)
	}

	for _, step := range []struct {
		query string
		args  []any
		want  problem.Kind
	}{
		{insert, []any{"before", ""}, 0},
		{`PRAGMA max_page_count = 1`, nil, 0},
		{insert, []any{"too big", strings.Repeat("x", 1<<20)}, problem.DiskFull},
		{`PRAGMA max_page_count = 100000`, nil, 0},
		{insert, []any{"after", strings.Repeat("x", 1<<20)}, 0},
	} {
		if _, err := database.Exec(ctx, step.query, step.args...); problem.KindOf(err) != step.want || (err == nil) != (step.want == 0) {
			t.Fatalf("%s: %v", step.query, err)
		}
	}
	if n := count(t, database); n != 2 {
		t.Errorf("%d rows, want 2", n)
	}
}

func TestAFileThatIsNoDatabaseIsLeftAlone(t *testing.T) {
	path, content := filepath.Join(t.TempDir(), "db"), strings.Repeat("Dear diary. ", 100)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := db.OpenSQLite(t.Context(), path)
	if after, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), "damaged") || string(after) != content {
		t.Errorf("got %v", err)
	}
}
