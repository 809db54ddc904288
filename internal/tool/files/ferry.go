package files

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tidebreak/internal/permit"
	"tidebreak/internal/tool"
)

// The limits of one trip.
const (
	maxFerried      = 1000
	maxFerriedBytes = 1 << 30
)

var errFerryFull = fmt.Errorf("at most %d files and %d GiB are copied. Use a folder, or an archive", maxFerried, maxFerriedBytes>>30)

// A Ferry copies files between a chat and its background agents. It is the data folder's path.
type Ferry string

// File returns the link-free name by which a chat can hand a file or directory down.
func (dataDir Ferry) File(env tool.Env, name string) (string, error) {
	p, err := dataDir.locate(env, name)
	if err == nil && !p.inWorkspace() { // One in the workspace may be written by an earlier call of the step.
		if _, err := p.stat(); err != nil {
			return "", p.failed("read", err)
		}
	}
	if err != nil {
		return "", err
	}
	return p.spelling(), nil
}

// Folder returns a connected folder, or a directory in one, if the chat has that access to it.
func (dataDir Ferry) Folder(env tool.Env, name string, writable bool) (permit.Folder, error) {
	p, err := dataDir.locate(env, name)
	if err != nil {
		return permit.Folder{}, err
	}
	if p.inWorkspace() {
		return permit.Folder{}, fmt.Errorf("%s is not in a connected folder. Pass it among the files, to be copied. %s", p, p.reach.describeFolders())
	}
	dir, err := p.openDir()
	if err != nil {
		return permit.Folder{}, p.failed("passed down", err)
	}
	if _ = dir.Close(); writable {
		err = p.checkWritable()
	}
	return permit.Folder{Path: p.path(), Writable: writable}, err
}

func (dataDir Ferry) locate(env tool.Env, name string) (place, error) {
	r, err := newReach(string(dataDir), env)
	if err != nil {
		return place{}, err
	}
	return r.locate(name)
}

// manifest lists the copies that a job was given, as they arrived, since their originals may
// change or go out of reach. It lies beside the workspace, where the job can't get at it.
func manifest(job tool.Env) string { return job.Workspace + ".given" }

// HandDown implements turn.Ferry.
func (dataDir Ferry) HandDown(ctx context.Context, parent, job tool.Env, names []string) error {
	t := trip{arrived: map[string]string{}}
	defer func() { // Without the list, the copies merely come back too.
		list, _ := json.Marshal(t.arrived)
		_ = os.WriteFile(manifest(job), list, 0o600)
	}()
	for _, name := range names {
		from, err := dataDir.locate(parent, name)
		if err != nil {
			return err
		}
		to, err := dataDir.locate(job, tool.CopyName(name))
		if err != nil {
			return err
		}
		if from.spelling() != name { // A link has been put in its way since it was shown.
			err = errChanged
		} else {
			err = t.copy(ctx, from, to)
		}
		if err = cmp.Or(err, t.missed); err != nil {
			return from.failed("copied", err)
		}
	}
	return nil
}

// HandBack implements turn.Ferry.
func (dataDir Ferry) HandBack(ctx context.Context, job, parent tool.Env, dir, answer string) ([]string, error) {
	r, err := newReach(string(dataDir), parent)
	if err != nil {
		return nil, err
	}
	// Not located, so that no link in the parent's workspace can lead the copy elsewhere.
	to := place{reach: r, root: r.workspace, rel: filepath.FromSlash(dir)}
	if info, err := to.parent().stat(); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is a file or a link. Move it away before another agent ends.", to.parent())
	}
	if note := to.parent().join(to.name() + ".md"); answer != "" {
		old, _ := note.stat() // Saving meets any fault again.
		if err := note.save([]byte(answer), old); err != nil {
			return nil, note.failed("written", err)
		}
	}
	from, err := dataDir.locate(job, ".")
	if err != nil {
		return nil, err
	}
	t := trip{arrived: map[string]string{}}
	if list, err := os.ReadFile(manifest(job)); err == nil {
		_ = json.Unmarshal(list, &t.given) // A torn list is as good as none.
	}
	if err = t.copy(ctx, from, to); errors.Is(err, fs.ErrNotExist) { // It may never have written.
		err = nil
	}
	if err = cmp.Or(err, t.missed); err != nil {
		return t.copied, to.failed("filled", err)
	}
	return t.copied, nil
}

// A trip copies regular files. Within directories it leaves out links, hidden files and installed packages.
type trip struct {
	given   map[string]string // the stamps of files that stay behind unless they have changed
	arrived map[string]string // the stamps of the copies
	copied  []string
	bytes   int64
	missed  error // about the first file that there was no room for
}

func stamp(info fs.FileInfo) string { return fmt.Sprint(info.Size(), " ", info.ModTime().UnixNano()) }

func (t *trip) copy(ctx context.Context, from, to place) error {
	if info, err := from.stat(); err != nil {
		return err
	} else if !info.IsDir() {
		return t.copyFile(ctx, from, to)
	}
	dir, err := from.openDir()
	if err != nil {
		return err
	}
	entries, err := readDir(dir)
	if _ = dir.Close(); err != nil || slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == "pyvenv.cfg" }) {
		return err
	}
	// What was meant as the result goes first, in case not all fits.
	if i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return e.Name() == "output" }); i > 0 {
		entries = slices.Concat(entries[i:i+1], entries[:i], entries[i+1:])
	}
	for _, entry := range entries {
		name := entry.Name()
		if strings.HasPrefix(name, ".") || name == "node_modules" || name == "__pycache__" || !entry.IsDir() && !entry.Type().IsRegular() || from.reach.listsCredential(entry) {
			continue
		}
		if err := t.copy(ctx, from.join(name), to.join(name)); err != nil && !errors.Is(err, errPrivate) {
			return err
		}
	}
	return nil
}

func (t *trip) copyFile(ctx context.Context, from, to place) error {
	source, err := from.parent().openDir()
	if err != nil {
		return err
	}
	defer source.Close()
	file, info, err := openFile(source, from.name())
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // It was only read.
	switch {
	case t.given[from.rel] == stamp(info):
		return nil
	case len(t.copied) == maxFerried:
		return errFerryFull
	case info.Size() > maxFerriedBytes-t.bytes: // Smaller ones may still fit.
		t.missed = cmp.Or(t.missed, fmt.Errorf("there is no room for %s, since %w", quoted(from.name()), errFerryFull))
		return nil
	}
	t.bytes += info.Size()
	target, err := to.parent().makeDir()
	if err != nil {
		return err
	}
	defer target.Close()
	if err := placeCopy(target, to.name(), stoppable{ctx, file}, info); err != nil {
		return err
	}
	t.copied = append(t.copied, filepath.ToSlash(from.rel))
	if placed, err := target.Lstat(to.name()); err == nil {
		t.arrived[to.rel] = stamp(placed)
	}
	return nil
}

// placeCopy keeps the time of change, so that even an edit within the same tick of the clock shows.
func placeCopy(dir *os.Root, name string, content stoppable, like fs.FileInfo) error {
	temp := tempName()
	err := createFile(dir, temp, content, nil)
	if err == nil {
		err = errors.Join(dir.Chmod(temp, like.Mode().Perm()|0o600), dir.Chtimes(temp, time.Time{}, like.ModTime()), dir.Rename(temp, name))
	}
	if err != nil {
		_ = dir.Remove(temp)
	}
	syncDir(dir)
	return err
}
