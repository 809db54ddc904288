//go:build unix

package disk

import "golang.org/x/sys/unix"

// Free returns how many more bytes fit on the disk that holds dir.
func Free(dir string) (uint64, error) {
	var stat unix.Statfs_t
	err := unix.Statfs(dir, &stat)
	return stat.Bavail * uint64(stat.Bsize), err
}
