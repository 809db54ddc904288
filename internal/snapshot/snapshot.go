// Package snapshot keeps a workspace as it stood before each turn that changed it.
//
// A snapshot is a list of entries, and a pack with the bytes of the files that differ from
// the snapshot before. Neither changes once the list is on disk, so chats can share them.
package snapshot

import (
	"compress/gzip"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"tidebreak/internal/blob"
)

// The most that one snapshot takes.
const (
	maxEntries = 200_000
	maxBytes   = 2 << 30 // that have changed
)

// Settling is the coarsest tick of a file system's clock. Within it, a file could change again and keep its times.
const Settling = 2 * time.Second

// A Dir holds one chat's snapshots, each numbered by the event that began its turn.
type Dir string

// A list is stored as gzipped gob, which goes by the names of these fields and of an entry's: never rename one.
type list struct {
	Entries []entry // parents first
	Lost    string  // why there are none
}

type entry struct {
	Path, Target   string
	Mode           fs.FileMode
	Size, Modified int64
	Changed        int64 // 0 if it can't be relied on
	Pack, Offset   int64
}

func (d Dir) path(number int64, kind string) string {
	return filepath.Join(string(d), strconv.FormatInt(number, 10)+kind)
}

// numbers returns those of the snapshots, in order.
func (d Dir) numbers() (numbers []int64, err error) {
	files, err := os.ReadDir(string(d))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, file := range files {
		if name, isList := strings.CutSuffix(file.Name(), ".list"); isList {
			number, _ := strconv.ParseInt(name, 10, 64) // We named it.
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	return numbers, err
}

func (d Dir) read(number int64) (l list, err error) {
	file, err := os.Open(d.path(number, ".list"))
	if err != nil {
		return l, err
	}
	defer file.Close() //nolint:errcheck // It is only read.
	unzipped, err := gzip.NewReader(file)
	if err == nil {
		err = gob.NewDecoder(unzipped).Decode(&l)
	}
	return l, err
}

// Take keeps a workspace under a number, unless that has been done. If the workspace
// can't be kept, the reason is, so that no later state passes for this one.
func (d Dir) Take(ctx context.Context, number int64, workspace string) error {
	if _, err := os.Stat(d.path(number, ".list")); err == nil {
		return nil
	}
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return err
	}
	p := &packer{number: number, path: d.path(number, ".pack"), began: time.Now(), before: map[string]entry{}}
	earlier, _ := d.numbers() // Without them, every file is packed anew.
	var err error
	for _, n := range slices.Backward(earlier) {
		last, _ := d.read(n)
		for _, e := range last.Entries {
			p.before[e.Path] = e
		}
		if last.Lost == "" {
			break
		}
		p.measures = true
	}
	if p.measures { // What was too large last time is not copied up to the limit again.
		err = p.pack(ctx, workspace)
		p.measures, p.entries, p.size = false, nil, 0
	}
	if err == nil {
		err = p.pack(ctx, workspace)
	}
	var l list
	if err == nil {
		l.Entries = p.entries
	} else if l.Lost = err.Error(); os.RemoveAll(p.path) != nil || ctx.Err() != nil {
		return err
	}
	return d.write(number, l)
}

func (d Dir) write(number int64, l list) error {
	file, err := os.OpenFile(d.path(number, ".partial"), os.O_CREATE|os.O_TRUNC|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	zipped, _ := gzip.NewWriterLevel(file, gzip.BestSpeed) // The level is valid.
	if err = errors.Join(gob.NewEncoder(zipped).Encode(l), zipped.Close(), file.Sync(), file.Close()); err == nil {
		err = os.Rename(file.Name(), d.path(number, ".list"))
	}
	return errors.Join(err, blob.Dir(d).Sync())
}

type packer struct {
	number   int64
	path     string
	began    time.Time
	before   map[string]entry
	entries  []entry
	file     *os.File // once there is something to pack
	size     int64
	measures bool // and copies nothing
}

func (p *packer) pack(ctx context.Context, workspace string) error {
	root, err := os.OpenRoot(workspace)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer root.Close()
	err = p.folder(ctx, root, "")
	if p.file != nil {
		err = errors.Join(err, p.file.Sync(), p.file.Close())
	}
	return err
}

// folder follows no link, and leaves out pipes and sockets.
func (p *packer) folder(ctx context.Context, dir *os.Root, path string) error {
	listing, err := dir.Open(".")
	if err != nil {
		return err
	}
	names, err := listing.Readdirnames(0)
	if err = errors.Join(err, listing.Close(), ctx.Err()); err != nil {
		return err
	}
	if len(p.entries)+len(names) > maxEntries {
		return fmt.Errorf("it had over %d files", maxEntries)
	}
	for _, name := range names {
		info, err := dir.Lstat(name)
		if err != nil {
			return err
		}
		e := entry{Path: filepath.Join(path, name), Mode: info.Mode(), Modified: info.ModTime().UnixNano()}
		shut := Unlock(dir, info)
		switch {
		case info.IsDir():
			var below *os.Root
			if below, err = dir.OpenRoot(name); err == nil {
				p.entries = append(p.entries, e)
				err = errors.Join(p.folder(ctx, below, e.Path), below.Close())
			}
		case info.Mode()&fs.ModeSymlink != 0:
			e.Target, err = dir.Readlink(name)
			p.entries = append(p.entries, e)
		case info.Mode().IsRegular():
			err = p.add(dir, info, e)
		}
		if shut(); err != nil {
			return err
		}
	}
	return nil
}

// Unlock makes a file or folder in dir readable until shut is called. A command
// may have made its own unreadable, which must not keep all the rest from being copied.
func Unlock(dir *os.Root, info fs.FileInfo) (shut func()) {
	needed := map[fs.FileMode]fs.FileMode{0: 0o400, fs.ModeDir: 0o500}[info.Mode().Type()]
	if info.Mode()&needed == needed || dir.Chmod(info.Name(), info.Mode()|needed) != nil { // Reading it names the fault.
		return func() {}
	}
	return func() { _ = dir.Chmod(info.Name(), info.Mode()) } // It only stays readable.
}

func (p *packer) add(dir *os.Root, info fs.FileInfo, e entry) (err error) {
	if e.Size = info.Size(); p.began.Sub(ChangeTime(info)) > Settling {
		e.Changed = ChangeTime(info).UnixNano()
	}
	if old := p.before[e.Path]; e.Changed != 0 && old.Changed == e.Changed && old.Size == e.Size {
		p.entries = append(p.entries, old)
		return nil
	}
	if p.size+e.Size > maxBytes {
		return fmt.Errorf("over %d GiB of it had changed", maxBytes>>30)
	}
	if p.measures {
		p.size, p.entries = p.size+e.Size, append(p.entries, e)
		return nil
	}
	if p.file == nil {
		if p.file, err = os.OpenFile(p.path, os.O_CREATE|os.O_TRUNC|os.O_WRONLY, 0o600); err != nil {
			return err
		}
	}
	content, err := dir.OpenFile(info.Name(), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer content.Close() //nolint:errcheck // It is only read.
	e.Pack, e.Offset = p.number, p.size
	_, err = io.CopyN(p.file, content, e.Size)
	p.size, p.entries = p.size+e.Size, append(p.entries, e)
	return err
}
