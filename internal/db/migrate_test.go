package db

import (
	"io/fs"
	"testing"
	"testing/fstest"
)

// AddMigration gives this Tidebreak a later format, until the test ends.
func AddMigration(t *testing.T, statement string) {
	before, version := migrations, schemaVersion
	t.Cleanup(func() { migrations, schemaVersion = before, version })
	files := fstest.MapFS{"9999_later.sql": {Data: []byte("-- +goose Up\n" + statement)}}
	names, _ := fs.Glob(before, "*.sql")
	for _, name := range names {
		data, _ := fs.ReadFile(before, name)
		files[name] = &fstest.MapFile{Data: data}
	}
	migrations, schemaVersion = files, 9999
}
