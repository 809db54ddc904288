//go:build linux || darwin

package files

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

const errCrossDevice = unix.EXDEV

// renameNoReplace fails with [fs.ErrExist] if the new name is taken, even in a race.
func renameNoReplace(source *os.Root, from string, target *os.Root, to string) error {
	sourceDir, err := source.Open(".")
	if err != nil {
		return err
	}
	defer sourceDir.Close() //nolint:errcheck // It was only read.
	targetDir, err := target.Open(".")
	if err != nil {
		return err
	}
	defer targetDir.Close() //nolint:errcheck // It was only read.
	sourceFD, targetFD := int(sourceDir.Fd()), int(targetDir.Fd())
	err = renameExclusive(sourceFD, from, targetFD, to)
	if errors.Is(err, unix.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		return renameByClaim(sourceFD, from, targetFD, to)
	}
	return err
}

// renameByClaim serves file systems with no exclusive rename, such as NFS, by
// first taking the new name with a call that fails if it is taken.
func renameByClaim(source int, from string, target int, to string) error {
	err := unix.Linkat(source, from, target, to, 0)
	if err == nil {
		if err = unix.Unlinkat(source, from, 0); err != nil {
			_ = unix.Unlinkat(target, to, 0)
		}
		return err
	}
	// A directory, or a file system without hard links: rename over an empty one of our own.
	var stat unix.Stat_t
	if err := unix.Fstatat(source, from, &stat, unix.AT_SYMLINK_NOFOLLOW); err != nil {
		return err
	}
	removeFlag := 0
	if stat.Mode&unix.S_IFMT == unix.S_IFDIR {
		removeFlag, err = unix.AT_REMOVEDIR, unix.Mkdirat(target, to, 0o700)
	} else {
		var fd int
		if fd, err = unix.Openat(target, to, unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC, 0o600); err == nil {
			_ = unix.Close(fd)
		}
	}
	if err != nil {
		return err
	}
	if err = unix.Renameat(source, from, target, to); err != nil {
		_ = unix.Unlinkat(target, to, removeFlag)
	}
	return err
}

func copyOwner(file *os.File, like fs.FileInfo) {
	if stat, ok := like.Sys().(*syscall.Stat_t); ok && file.Chown(int(stat.Uid), int(stat.Gid)) != nil {
		_ = file.Chown(-1, int(stat.Gid)) // Only root gives a file away, but a member may keep its group.
	}
}
