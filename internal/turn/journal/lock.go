package journal

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"tidebreak/internal/problem"
)

// holds are the file locks that this process has, by the id of each family's head. A crash frees them
// at once. A chat shares its lock with its jobs, so one process runs them all, in one environment.
type holds struct {
	mu     sync.Mutex
	byHead map[string]hold
}

type hold struct {
	lock    *flock.Flock
	claimed map[string]bool
}

func (hs *holds) take(c Chat) (bool, error) {
	hs.mu.Lock()
	defer hs.mu.Unlock()
	head := c.head()
	h, held := hs.byHead[head.ID]
	if !held {
		h = hold{flock.New(filepath.Join(head.dir(), "claim")), map[string]bool{}}
		err := os.MkdirAll(head.dir(), 0o700)
		if err == nil {
			held, err = h.lock.TryLock()
		}
		if errors.Is(err, syscall.ENOSPC) {
			err = problem.DiskFull.Errorf("The disk that holds %s is full. Free some space and try again.", c.journal.dir)
		}
		if !held {
			return false, err
		}
		hs.byHead[head.ID] = h
	}
	free := !h.claimed[c.ID]
	h.claimed[c.ID] = true
	return free, nil
}

func (hs *holds) release(c Chat) error {
	hs.mu.Lock()
	defer hs.mu.Unlock()
	head := c.head().ID
	h := hs.byHead[head]
	if delete(h.claimed, c.ID); len(h.claimed) > 0 {
		return nil
	}
	delete(hs.byHead, head)
	return h.lock.Close()
}

// LockUndoing keeps two clicks, in any processes, from reversing one swap twice.
func (c Chat) LockUndoing(ctx context.Context) (io.Closer, error) {
	if _, err := c.Summary(ctx); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(c.dir(), "undoing"))
	err := os.MkdirAll(c.dir(), 0o700)
	if err == nil {
		_, err = lock.TryLockContext(ctx, 20*time.Millisecond)
	}
	return lock, err
}
