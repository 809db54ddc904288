package db

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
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

func TestAReleasedMigrationNeverChanges(t *testing.T) {
	data, err := fs.ReadFile(migrations, "0001_schema.sql")
	if sum := sha256.Sum256(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))); hex.EncodeToString(sum[:]) != "d10d26620a3fe9c8f610d686819242ffd31c58b38829ee5f5bda06d54c4cc6e6" {
		t.Errorf("Format 1 is frozen. Add a migration instead. %v", err)
	}
}
