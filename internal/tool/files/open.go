package files

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// maxFile is the most that is read, searched or written of one file.
const maxFile = 32 << 20

// onlyDir, after a name, keeps OpenRoot from waiting on a pipe that has taken that name.
const onlyDir = string(filepath.Separator) + "."

// Each of these ends the sentence "x can't be read: ...".
var (
	errPrivate  = errors.New("it is in Tidebreak's own data folder, which is private")
	errChanged  = errors.New("it changed while it was in use. Look at it again first")
	errIsDir    = errors.New("it is a folder. See its files with list_dir")
	errSpecial  = errors.New("it is a pipe, a socket or a device, not a file")
	errTooLarge = fmt.Errorf("it is over the limit of %d MiB a file. Use a command on it", maxFile>>20)
)

// openDir opens p, which is a directory.
func (p place) openDir() (*os.Root, error) { return p.descend(p.reach.enter) }

// makeDir opens p, making whatever directories are missing.
func (p place) makeDir() (*os.Root, error) {
	if p.inWorkspace() {
		if err := os.MkdirAll(p.root, 0o700); err != nil {
			return nil, err
		}
	}
	return p.descend(func(dir *os.Root, name string) (*os.Root, error) {
		if err := dir.Mkdir(name, 0o777); err == nil {
			syncDir(dir)
		} else if !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
		return p.reach.enter(dir, name)
	})
}

func (p place) descend(enter func(dir *os.Root, name string) (*os.Root, error)) (*os.Root, error) {
	dir, err := p.openRoot()
	if err != nil || p.rel == "." {
		return dir, err
	}
	for name := range strings.SplitSeq(p.rel, string(filepath.Separator)) {
		below, err := enter(dir, name)
		_ = dir.Close()
		if err != nil {
			return nil, err
		}
		dir = below
	}
	return dir, nil
}

// openRoot makes sure that a connected folder is still the one that was judged.
func (p place) openRoot() (*os.Root, error) {
	root, err := os.OpenRoot(p.root + onlyDir)
	if err != nil || p.inWorkspace() {
		return root, err
	}
	info, _ := root.Stat(".")
	if !slices.ContainsFunc(p.reach.folders, func(f folder) bool { return f.Path == p.root && os.SameFile(f.info, info) }) {
		return nil, errors.Join(errChanged, root.Close())
	}
	return root, nil
}

// enter opens a directory of dir's own: not a link to one, nor the data folder.
func (r *reach) enter(dir *os.Root, name string) (*os.Root, error) {
	info, err := dir.Lstat(name)
	switch {
	case err != nil:
		return nil, err
	case r.isData(info):
		return nil, errPrivate
	case info.Mode()&fs.ModeSymlink != 0:
		return nil, errChanged
	case !info.IsDir():
		return nil, fmt.Errorf("%s is a file, not a folder", quoted(name))
	}
	below, err := dir.OpenRoot(name + onlyDir)
	if err != nil {
		return nil, err
	}
	if opened, _ := below.Stat("."); !os.SameFile(info, opened) {
		return nil, errors.Join(errChanged, below.Close())
	}
	return below, nil
}

// stat describes p itself, even if it is a link.
func (p place) stat() (fs.FileInfo, error) {
	dir, err := p.parent().openDir()
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return dir.Lstat(p.name())
}

func (p place) read() ([]byte, fs.FileInfo, error) {
	if p.rel == "." {
		return nil, nil, errIsDir
	}
	dir, err := p.parent().openDir()
	if err != nil {
		return nil, nil, err
	}
	defer dir.Close()
	return readFile(dir, p.name())
}

func readFile(dir *os.Root, name string) ([]byte, fs.FileInfo, error) {
	file, info, err := openFile(dir, name)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close() //nolint:errcheck // It was only read.
	data, err := readAll(file, info.Size())
	return data, info, err
}

// openFile opens a regular file of dir's own, and never waits as opening a pipe would.
func openFile(dir *os.Root, name string) (*os.File, fs.FileInfo, error) {
	info, err := dir.Lstat(name)
	if err == nil {
		err = checkRegular(info)
	}
	if err != nil {
		return nil, nil, err
	}
	file, err := dir.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	if opened, _ := file.Stat(); !os.SameFile(info, opened) {
		return nil, nil, errors.Join(errChanged, file.Close())
	}
	return file, info, nil
}

func checkRegular(info fs.FileInfo) error {
	switch {
	case info.IsDir():
		return errIsDir
	case info.Mode()&fs.ModeSymlink != 0:
		return errChanged
	case info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket|fs.ModeDevice) != 0:
		return errSpecial
	}
	return nil
}

func readAll(file io.Reader, size int64) ([]byte, error) {
	if size > maxFile {
		return nil, errTooLarge
	}
	data := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	n, err := data.ReadFrom(io.LimitReader(file, maxFile+1))
	if n > maxFile { // It grew, or its size was untrue.
		return nil, errTooLarge
	}
	return data.Bytes(), err
}

// readDir returns dir's entries in order of name.
func readDir(dir *os.Root) ([]fs.DirEntry, error) { return fs.ReadDir(dir.FS(), ".") }

// syncDir makes new and removed names durable, on the systems that can.
func syncDir(dir *os.Root) {
	if file, err := dir.Open("."); err == nil {
		_ = file.Sync()
		_ = file.Close()
	}
}
