// Package disk keeps Tidebreak usable on a full disk, on which even opening the database or deleting from it takes room.
package disk

import (
	"errors"
	"slices"
	"strings"
	"syscall"

	"tidebreak/internal/problem"
)

// Explain gives a remedy to a failure to write, unless it has one.
func Explain(err error) error {
	switch kind := problem.KindOf(err); {
	case kind == problem.DiskFull: // Each of several writes may have said so.
		return problem.Reword(err, strings.Join(slices.Compact(strings.Split(err.Error(), "\n")), "\n"))
	case kind != problem.Unexpected:
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return problem.DiskFull.Errorf("The disk is full (%w). Free some space and try again: all that was accepted before is safe.", err)
	case errors.Is(err, syscall.EROFS):
		return problem.Unavailable.Errorf("The disk is read-only (%w). Check it, mount it for writing and try again: all that was accepted before is safe.", err)
	}
	return err
}
