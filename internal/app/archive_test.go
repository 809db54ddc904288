package app

import (
	"maps"
	"slices"
	"testing"

	"tidebreak/internal/frame"
)

func TestAnArchiveGivesOnlyItsApp(t *testing.T) {
	f := setUp(t)
	unzip := func(bundle frame.Files) (frame.Files, error) {
		archive, err := Zip("Board-1", bundle)
		f.check(err)
		return Unzip(archive)
	}
	got, err := unzip(frame.Files{"manifest.json": nil, "data/manifest.json": nil, ".env": nil, "../out.js": nil})
	if names := slices.Sorted(maps.Keys(got)); !slices.Equal(names, []string{"data/manifest.json", "manifest.json"}) {
		t.Errorf("%q, %v", names, err)
	}
	_, err = unzip(frame.Files{"manifest.json": {'1'}, "zeros": make([]byte, MaxBytes)})
	f.refused(err, "at most 500 files and 8 MiB")
	_, err = Unzip([]byte("<h1>"))
	f.refused(err, "can't be read as a zip file")
}

func TestAnAppFromElsewhereWaitsForItsConnectedApp(t *testing.T) {
	f := setUp(t)
	draft := Draft{Files: bundleWith(`{"api":"tracker","operations":["a"]}`)}
	_, err := f.Publish(f.Context(), owner, draft)
	f.refused(err, `no connected app "tracker"`)
	draft.Foreign = true
	made, err := f.Publish(f.Context(), owner, draft)
	f.check(err)
	_, err = f.Grant(f.Context(), owner, made.ID, made.Terms)
	f.refused(err, `no connected app "tracker"`)
}
