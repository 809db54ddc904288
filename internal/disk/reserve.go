package disk

import (
	"os"
	"path/filepath"
)

const (
	// reserveSize bounds the chat that can be deleted from a full disk, since its rows are overwritten through the database's log.
	reserveSize = 16 << 20
	reserveStep = 64 << 10
)

// A Reserve is a folder that keeps some room in a file. It does what it can, and nothing fails for its sake.
type Reserve string

func (r Reserve) path() string { return filepath.Join(string(r), "reserve") }

func (r Reserve) size() int64 {
	info, err := os.Stat(r.path())
	if err != nil {
		return 0
	}
	return info.Size()
}

// Fill tops the reserve up, unless that would take what little room the user has just made.
func (r Reserve) Fill() {
	if r.size() >= reserveSize {
		return
	}
	if free, err := Free(string(r)); err == nil && free >= 2*reserveSize {
		r.grow(reserveSize)
	}
}

// Lend frees the reserve if the disk is nearly full, until takeBack is called.
func (r Reserve) Lend() (takeBack func()) {
	if free, err := Free(string(r)); err != nil || free >= reserveSize {
		return func() {}
	}
	lent := r.size()
	_ = os.Truncate(r.path(), 0)
	return func() { r.grow(lent) }
}

// grow gets as near to a size as there is room for.
func (r Reserve) grow(to int64) {
	file, err := os.OpenFile(r.path(), os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return
	}
	defer file.Close() //nolint:errcheck // Its content means nothing.
	for size, step := r.size(), to; size < to && step >= reserveStep; {
		if step = min(step, to-size); allocate(file, size, step) == nil {
			size += step
		} else {
			step /= 2
		}
	}
}
