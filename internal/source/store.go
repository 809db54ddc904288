package source

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"tidebreak/internal/blob"
	"tidebreak/internal/extract"
	"tidebreak/internal/problem"
)

const (
	// MaxFile is the size of the largest source.
	MaxFile = 512 << 20
	// keptFor is how long the store has what no one has asked for again. Chats have their own copies.
	keptFor = 14 * 24 * time.Hour
)

// ErrTooLarge refuses a file over MaxFile.
var ErrTooLarge = problem.Invalid.Errorf("The file is over the limit of %d MiB. Split it, or connect its folder and have the agent work on it with a command.", MaxFile>>20)

// A Store reads each content once, and holds sources until a chat or a project takes them. It is the data folder's path.
type Store string

func (st Store) dir(owner string) string { return filepath.Join(string(st), "sources", owner) }

func (st Store) options(o Origin) extract.Options {
	return extract.Options{Name: o.Name, URL: o.URL, Encoding: o.Encoding, Cache: filepath.Join(string(st), "cache")}
}

// Add reads a document. The progress function is optional.
func (st Store) Add(ctx context.Context, owner string, content io.Reader, origin Origin, progress func(string)) (Source, error) {
	dir := st.dir(owner)
	st.prune(dir)
	file, size, err := blob.Dir(dir).PutFrom(io.LimitReader(content, MaxFile+1))
	if err != nil {
		return Source{}, err
	}
	// How a content reads depends on these, and not on what it is called.
	reading := file + "-" + blob.Name([]byte(strings.ToLower(filepath.Ext(origin.Name)+" "+origin.Encoding)+origin.URL))
	s, err := st.record(dir, reading)
	if size > MaxFile {
		err = ErrTooLarge
	} else if err != nil {
		if s, err = st.extract(ctx, dir, file, origin, progress); err == nil {
			err = putRecord(dir, reading, s)
		}
	}
	if err != nil {
		if readings, _ := filepath.Glob(filepath.Join(dir, file+"-*.json")); readings == nil { // Another may have succeeded.
			_ = os.Remove(filepath.Join(dir, file)) // Pruning would, later.
		}
		return Source{}, err
	}
	s.ID, s.Origin, s.Size = "s"+blob.Name([]byte(reading + origin.Name + origin.Path))[:10], origin, size
	return s, putRecord(dir, s.ID, s)
}

func (st Store) extract(ctx context.Context, dir, file string, origin Origin, progress func(string)) (s Source, err error) {
	s.Blob = file
	options := st.options(origin)
	options.Progress = progress
	parts, into := io.Pipe()
	var storing errgroup.Group
	storing.Go(func() (err error) {
		s.Text, s.TextSize, err = blob.Dir(dir).PutFrom(parts)
		return errors.Join(err, parts.CloseWithError(err))
	})
	info, err := extract.Document(ctx, filepath.Join(dir, file), into, options)
	_ = into.CloseWithError(err) // It never fails.
	if stored := storing.Wait(); err == nil {
		err = stored
	}
	s.Info = info
	return s, err
}

// record returns a source only if both its blobs are still there, and keeps them a while longer.
func (Store) record(dir, name string) (s Source, err error) {
	encoded, err := os.ReadFile(filepath.Join(dir, name+".json"))
	if err == nil {
		err = json.Unmarshal(encoded, &s)
	}
	for _, kept := range []string{name + ".json", s.Blob, s.Text} {
		if err == nil {
			err = os.Chtimes(filepath.Join(dir, kept), time.Time{}, time.Now())
		}
	}
	return s, err
}

// putRecord need not be atomic: a record that can't be read is made again.
func putRecord(dir, name string, s Source) error {
	encoded, _ := json.Marshal(s) // It holds only plain values.
	return os.WriteFile(filepath.Join(dir, name+".json"), encoded, 0o600)
}

// Get returns a source that was added lately.
func (st Store) Get(owner, id string) (Source, error) {
	s, err := Source{}, fs.ErrNotExist
	if IsID(id) {
		s, err = st.record(st.dir(owner), id)
	}
	if err != nil {
		return s, problem.NotFound.Errorf("The attachment %.20q is no longer here. Attach its file again.", id)
	}
	return s, nil
}

// IsID reports whether a word has the form of a source's id.
func IsID(word string) bool {
	return len(word) == 11 && word[0] == 's' && strings.Trim(word[1:], "0123456789abcdef") == ""
}

// Keep gives a chat or a project its own copy of a source that was added lately.
func (st Store) Keep(owner string, s Source, to blob.Dir) error {
	return Copy(s, blob.Dir(st.dir(owner)), to)
}

// Copy shares a source's blobs, which are on disk when it returns.
func Copy(s Source, from, to blob.Dir) error {
	return errors.Join(to.Adopt(from, s.Blob), to.Adopt(from, s.Text))
}

// Forget drops the store's copies of sources, so that nothing stays of a deleted chat's.
func (st Store) Forget(owner string, sources []Source) {
	dir := st.dir(owner)
	for _, s := range sources {
		readings, _ := filepath.Glob(filepath.Join(dir, s.Blob+"-*.json"))
		for _, path := range append(readings, filepath.Join(dir, s.ID+".json"), filepath.Join(dir, s.Blob), filepath.Join(dir, s.Text)) {
			_ = os.Remove(path) // It may have been pruned.
		}
	}
}

// prune looks once a day.
func (Store) prune(dir string) {
	stamp := filepath.Join(dir, "pruned")
	if info, err := os.Stat(stamp); err == nil && time.Since(info.ModTime()).Abs() < 24*time.Hour {
		return
	}
	entries, _ := os.ReadDir(dir) // At first there is no directory.
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keptFor {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
	_ = os.WriteFile(stamp, nil, 0o600)
}

// Size returns how many bytes an owner's uploads take.
func (st Store) Size(owner string) int64 { return blob.SizeOf(st.dir(owner)) }
