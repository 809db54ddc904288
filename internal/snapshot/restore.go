package snapshot

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"tidebreak/internal/blob"
	"tidebreak/internal/problem"
)

// A Workspace is a chat's files, now and before.
type Workspace struct {
	Path      string
	Snapshots Dir
}

// Fork fills a new workspace as this one stood after an event between two turns, and gives it the snapshots until then.
func (w Workspace) Fork(ctx context.Context, after int64, to Workspace) error {
	// The first snapshot after the event shows how things stood. Without one, nothing has changed since.
	later := func(number int64) bool { return number > after }
	numbers, err := w.Snapshots.numbers()
	if err != nil {
		return err
	}
	scratch := Dir(to.Path + "-scratch")
	defer os.RemoveAll(string(scratch)) //nolint:errcheck // At worst it goes with the chat.
	if !slices.ContainsFunc(numbers, later) {
		if err := scratch.Take(ctx, after, w.Path); err != nil {
			return err
		}
		if numbers, err = w.Snapshots.numbers(); err != nil { // A turn may have begun to change it meanwhile.
			return err
		}
	}
	from, number := scratch, after
	if i := slices.IndexFunc(numbers, later); i >= 0 {
		from, number, numbers = w.Snapshots, numbers[i], numbers[:i]
	}
	if err := from.restore(ctx, number, to.Path); err != nil {
		return err
	}
	var files []string
	for _, number := range numbers {
		files = append(files, w.Snapshots.path(number, ".list"))
		if _, err := os.Stat(w.Snapshots.path(number, ".pack")); err == nil {
			files = append(files, w.Snapshots.path(number, ".pack"))
		}
	}
	return blob.Dir(to.Snapshots).Link(files...)
}

func (d Dir) restore(ctx context.Context, number int64, workspace string) error {
	l, err := d.read(number)
	switch {
	case err != nil:
		return err
	case l.Lost != "":
		return problem.Conflict.Errorf("The workspace could not be kept as it stood then: %s. Fork at another turn, or start a new chat.", l.Lost)
	case len(l.Entries) == 0:
		return nil
	}
	if err := os.MkdirAll(workspace, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(workspace)
	if err != nil {
		return err
	}
	defer root.Close()
	writing, ctx := errgroup.WithContext(ctx)
	writing.SetLimit(16) // Their syncs share the disk's commits.
	for i := 0; i < len(l.Entries) && err == nil; i++ {
		switch e := l.Entries[i]; {
		case ctx.Err() != nil:
			err = ctx.Err()
		case e.Mode.IsDir():
			err = root.Mkdir(e.Path, 0o700)
		case e.Mode&fs.ModeSymlink != 0:
			err = root.Symlink(e.Target, e.Path)
		default:
			writing.Go(func() error { return d.unpack(root, e) })
		}
	}
	if failure := writing.Wait(); failure != nil {
		return failure
	}
	for _, e := range slices.Backward(l.Entries) { // Last, since a folder may be read-only.
		if e.Mode.IsDir() && err == nil {
			err = root.Chmod(e.Path, e.Mode.Perm())
		}
	}
	return errors.Join(err, blob.Dir(workspace).Sync())
}

func (d Dir) unpack(root *os.Root, e entry) error {
	pack, err := os.Open(d.path(e.Pack, ".pack"))
	if err != nil {
		return err
	}
	defer pack.Close() //nolint:errcheck // It is only read.
	file, err := root.OpenFile(e.Path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	if _, err = pack.Seek(e.Offset, io.SeekStart); err == nil {
		_, err = io.CopyN(file, pack, e.Size)
	}
	return errors.Join(err, file.Chmod(e.Mode.Perm()), file.Sync(), file.Close(), root.Chtimes(e.Path, time.Time{}, time.Unix(0, e.Modified)))
}
