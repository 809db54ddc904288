package backup

import (
	"archive/zip"
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tidebreak/internal/problem"
)

// A backup is unpacked within its folder and to the places that a backup has, or else it is called damaged.
func FuzzArchive(f *testing.F) {
	f.Add("chats/a/workspace/", "chats/a/workspace/link", "chats/a/workspace/file", "../../../../outside", uint16(0))
	f.Add("chats/../token/", "samples/a/b/c", "samples/a/b/c/d", "..", uint16(0))
	f.Add("sources/", "chats/../a/workspace/b", "sources/../token", "a", uint16(200))
	f.Fuzz(func(t *testing.T, folder, link, file, target string, flipped uint16) {
		var archive bytes.Buffer
		writer := zip.NewWriter(&archive)
		for _, entry := range []struct {
			name, content string
			mode          fs.FileMode
		}{{folder, "", fs.ModeDir}, {link, target, fs.ModeSymlink}, {file, "text", 0}, {manifestName, `{"product":"tidebreak-backup","format":1,"entries":3}`, 0}} {
			header := &zip.FileHeader{Name: entry.name}
			header.SetMode(entry.mode | 0o700)
			if part, err := writer.CreateHeader(header); err == nil { // A name can be too long.
				_, _ = part.Write([]byte(entry.content))
			}
		}
		must(t, writer.Close())
		if flipped > 0 {
			archive.Bytes()[int(flipped)%archive.Len()] ^= 0x10
		}
		dir := t.TempDir()
		must(t, os.WriteFile(filepath.Join(dir, "backup.zip"), archive.Bytes(), 0o600))
		opened, err := Open(filepath.Join(dir, "backup.zip"))
		if err == nil {
			err = errors.Join(opened.extract(t.Context(), filepath.Join(dir, stagingDir)), opened.Close())
		}
		if err != nil && problem.KindOf(err) != problem.Invalid {
			t.Fatalf("the disk is blamed: %v", err)
		}
		for in, allowed := range map[string]string{dir: "backup.zip restoring", filepath.Join(dir, stagingDir): databaseDir + " " + strings.Join(kept, " ")} {
			entries, _ := os.ReadDir(in)
			for _, entry := range entries {
				if !strings.Contains(" "+allowed+" ", " "+entry.Name()+" ") || entry.Type()&fs.ModeSymlink != 0 {
					t.Fatalf("it made %s in %s", entry.Name(), in)
				}
			}
		}
	})
}
