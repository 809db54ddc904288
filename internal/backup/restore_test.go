package backup

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestASwapCutShortAnywhereIsFinishedByTheNext(t *testing.T) {
	old := fstest.MapFS{"tidebreak.db": {Data: []byte("old")}, "tidebreak.db-wal": {Data: []byte("old")}, "chats/a/file": {Data: []byte("old")}, "sources/a": {Data: []byte("old")}}
	restored := fstest.MapFS{"tidebreak.db": {Data: []byte("new")}, "chats/b/file": {Data: []byte("new")}, "sources/b": {Data: []byte("new")}}
	killed := errors.New("killed")
	for survives, cut := 0, true; cut; survives++ {
		dir := t.TempDir()
		staging := filepath.Join(dir, stagingDir)
		must(t, errors.Join(os.CopyFS(dir, old), os.CopyFS(staging, restored)))
		left := survives
		aside, err := swap(dir, staging, func(from, to string) error {
			if left--; left < 0 {
				return killed
			}
			return os.Rename(from, to)
		})
		if cut = errors.Is(err, killed); cut {
			if _, err := Hold(dir); err == nil || !strings.Contains(err.Error(), "cut short") {
				t.Fatalf("after %d moves, opening gave %v", survives, err)
			}
			must(t, errors.Join(os.RemoveAll(staging), os.CopyFS(staging, restored)))
			aside, err = swap(dir, staging, os.Rename)
		}
		must(t, err)
		for in, want := range map[string]fstest.MapFS{dir: restored, aside: old} {
			all := maps.Clone(old)
			maps.Copy(all, restored)
			for name := range all {
				if got, err := os.ReadFile(filepath.Join(in, name)); (err == nil) != (want[name] != nil) || err == nil && string(got) != string(want[name].Data) {
					t.Errorf("cut after %d moves, %s in %s is %q, %v", survives, name, in, got, err)
				}
			}
		}
		hold, err := Hold(dir)
		must(t, err)
		must(t, hold.Close())
		if _, err := os.Stat(staging); err == nil {
			t.Error("what was unpacked is still there")
		}
	}
}
