package disk

import (
	"os"
	"syscall"
)

func allocate(file *os.File, at, length int64) error {
	return syscall.Fallocate(int(file.Fd()), 0, at, length)
}
