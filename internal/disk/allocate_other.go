//go:build !linux

package disk

import (
	"crypto/rand"
	"io"
	"os"
)

// allocate writes what no file system can compress.
func allocate(file *os.File, at, length int64) error {
	_, err := io.CopyN(io.NewOffsetWriter(file, at), rand.Reader, length)
	return err
}
