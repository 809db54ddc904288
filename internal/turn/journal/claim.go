package journal

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"syscall"

	"github.com/gofrs/flock"

	"tidebreak/internal/problem"
	"tidebreak/internal/turn/chat"
)

// A Claim is the sole right to call a chat's model and tools. It is an OS file
// lock, so a crash frees it at once.
type Claim struct {
	Chat
	// Disturbed signals appends by anyone but this claim.
	Disturbed *Signal

	lock   *flock.Flock
	pinned *cached
}

// TryClaim claims the chat, or returns nil if it has a worker.
func (c Chat) TryClaim(ctx context.Context) (_ *Claim, err error) {
	defer func() {
		if errors.Is(err, syscall.ENOSPC) {
			err = problem.DiskFull.Errorf("The disk that holds %s is full. Free some space and try again.", c.journal.dir)
		}
	}()
	if _, err := c.Summary(ctx); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(c.dir(), 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(c.dir(), "claim"))
	if locked, err := lock.TryLock(); !locked {
		return nil, err
	}
	return &Claim{c, c.journal.signals.listen(worker(c.ID)), lock, c.journal.states.pin(c.ID)}, nil
}

// Release gives the chat up.
func (c *Claim) Release() error {
	c.Disturbed.Close()
	c.journal.states.unpin(c.pinned)
	return c.lock.Close()
}

// Advance records a worker's facts, what follows from them, and the intent of
// its next task, in one commit. then sees that task and the state before the
// commit, so it only takes notes: the worker acts once Advance has returned nil.
func (c *Claim) Advance(ctx context.Context, facts Command, then func(chat.Task, *chat.State)) error {
	return c.append(ctx, &appender{then: then}, []Command{facts})
}
