package files

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

var errOriginalLeft = errors.New("the original changed meanwhile or could not be removed, so all or part of it is still there")

// transfer moves a file, link or directory. If to exists it fails with [fs.ErrExist].
func transfer(ctx context.Context, from, to place) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	source, err := from.parent().openDir()
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := to.parent().makeDir()
	if err != nil {
		return err
	}
	defer target.Close()
	if err := renameNoReplace(source, from.name(), target, to.name()); !errors.Is(err, errCrossDevice) {
		return err
	}

	// Across file systems, the copy is whole and synced before the original goes.
	c := copier{source: source, target: target}
	temp := tempName()
	if err = c.copy(ctx, from.name(), temp); err == nil {
		err = renameNoReplace(target, temp, target, to.name())
	}
	if err != nil {
		_ = target.RemoveAll(temp)
		return err
	}
	syncDir(target)
	return c.removeOriginals()
}

// A copier copies a tree, and remembers what it copied.
type copier struct {
	source, target *os.Root
	originals      []original // each directory before its contents
}

type original struct {
	path string
	info fs.FileInfo
}

func (c *copier) copy(ctx context.Context, from, to string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	info, err := c.source.Lstat(from)
	if err != nil {
		return err
	}
	c.originals = append(c.originals, original{from, info})
	switch {
	case info.Mode()&fs.ModeSymlink != 0:
		link, err := c.source.Readlink(from)
		if err != nil {
			return err
		}
		return c.target.Symlink(link, to)
	case info.IsDir():
		err = c.copyDir(ctx, from, to, info)
	default:
		err = c.copyFile(ctx, from, to)
	}
	if err == nil {
		_ = c.target.Chtimes(to, time.Time{}, info.ModTime()) // Not worth failing a move for.
	}
	return err
}

func (c *copier) copyFile(ctx context.Context, from, to string) error {
	file, info, err := openFile(c.source, from)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // It was only read.
	return createFile(c.target, to, stoppable{ctx, file}, info)
}

func (c *copier) copyDir(ctx context.Context, from, to string, info fs.FileInfo) error {
	source, err := c.source.OpenRoot(from + onlyDir)
	if err != nil {
		return err
	}
	defer source.Close()
	entries, err := readDir(source)
	if err != nil {
		return err
	}
	if err := c.target.Mkdir(to, 0o700); err != nil {
		return err
	}
	for _, entry := range entries {
		if err := c.copy(ctx, filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())); err != nil {
			return err
		}
	}
	dir, err := c.target.OpenRoot(to + onlyDir)
	if err != nil {
		return err
	}
	syncDir(dir)
	_ = c.target.Chmod(to, info.Mode().Perm()) // It fails on file systems without modes.
	return dir.Close()
}

// removeOriginals spares whatever was changed or added during the copy.
func (c *copier) removeOriginals() (err error) {
	for _, o := range slices.Backward(c.originals) {
		now, statErr := c.source.Lstat(o.path)
		if statErr != nil || !o.info.IsDir() && !unchanged(o.info, now) || c.source.Remove(o.path) != nil {
			err = errOriginalLeft
		}
	}
	return err
}

// A stoppable lets Stop interrupt the copy of a large file.
type stoppable struct {
	ctx  context.Context
	from io.Reader
}

func (s stoppable) Read(p []byte) (int, error) {
	if err := s.ctx.Err(); err != nil {
		return 0, err
	}
	return s.from.Read(p)
}
