package journal

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"tidebreak/internal/db"
	"tidebreak/internal/turn/chat"
)

// A Claim is the sole right to call a chat's model and tools. On one machine it is
// a file lock. Among many it is a lease, and records nothing once that has passed to another.
type Claim struct {
	Chat
	// Disturbed signals appends by anyone but this claim.
	Disturbed *Signal

	pinned *cached
	epoch  atomic.Int64 // of the lease; 0 without one
	doubt  *Row         // the last row of an Advance whose commit may have landed
	lost   atomic.Bool
	// undrafted is set from when its pieces, and any of an earlier claim, are deleted until it writes another.
	undrafted atomic.Bool
}

// Leases share out chats among the machines on one database.
type Leases interface {
	// Want asks, in the transaction that makes one of an owner's chats runnable, for a worker for it.
	Want(ctx context.Context, tx *db.Tx, owner string) error
	// Take returns the epoch of a new lease, or 0 if there is none to be had now.
	Take(ctx context.Context, c Chat) (int64, error)
	// Return ends a lease, and asks for another worker if one is needed.
	Return(c Chat, epoch int64) error
}

// ErrLost says that another node has taken a chat over.
var ErrLost = errors.New("another node has taken the chat over")

// TryClaim claims the chat, or returns nil if it has a worker, or another process works on its family.
func (c Chat) TryClaim(ctx context.Context) (*Claim, error) {
	if _, err := c.Summary(ctx); err != nil {
		return nil, err
	}
	if leases := c.journal.Leases; leases != nil {
		epoch, err := leases.Take(ctx, c)
		if epoch == 0 {
			return nil, err
		}
		return c.Leased(epoch), nil
	}
	if taken, err := c.journal.holds.take(c); !taken {
		return nil, err
	}
	return c.Leased(0), nil
}

// Leased returns the claim of a lease that has been taken.
func (c Chat) Leased(epoch int64) *Claim {
	claim := &Claim{Chat: c, Disturbed: c.journal.signals.listen(worker(c.ID)), pinned: c.journal.states.pin(c.ID)}
	claim.epoch.Store(epoch)
	return claim
}

// Release gives the chat up. Unless it was lost, Update goes on working, as anyone's does.
func (c *Claim) Release() error {
	c.Disturbed.Close()
	c.journal.states.unpin(c.pinned)
	switch {
	case c.journal.Leases == nil:
		return c.journal.holds.release(c.Chat)
	case c.lost.Load():
		return nil
	}
	return c.journal.Leases.Return(c.Chat, c.epoch.Swap(0))
}

// Lost reports whether the lease is known to have passed to another.
func (c *Claim) Lost(ctx context.Context) bool {
	epoch := c.epoch.Load()
	if epoch == 0 {
		return false
	}
	row, err := c.Summary(ctx)
	return err == nil && row.epoch != epoch
}

// Glance is [Chat.View] for a worker that views the chat whenever it is disturbed.
// Among many machines it spares the database, and may miss the last moment's appends.
func (c *Claim) Glance(ctx context.Context, look func(*chat.State)) error {
	if c.journal.Leases == nil {
		return c.View(ctx, look)
	}
	c.pinned.mu.Lock()
	defer c.pinned.mu.Unlock()
	if c.pinned.state.Seq > 0 { // A failed append empties it.
		look(c.pinned.state)
	}
	return nil
}

// Update is [Chat.Update] for as long as the claim holds.
func (c *Claim) Update(ctx context.Context, commands ...Command) error {
	return c.note(c.update(ctx, &transaction{epoch: c.epoch.Load()}, commands))
}

// Advance records a worker's facts, what follows from them, and the intent of
// its next task, in one commit. then sees that task and the state before the
// commit, so it only takes notes: the worker acts once Advance has returned nil.
// Without then, no task is begun.
//
// After [db.ErrAway], call it again with the same facts. If the commit had landed
// after all, that records nothing, and the notes of then's last call stand.
func (c *Claim) Advance(ctx context.Context, facts Command, then func(chat.Task, *chat.State)) error {
	try := func(grouped bool) (*transaction, error) {
		t := &transaction{then: then, epoch: c.epoch.Load(), doubt: c.doubt, undrafted: c.undrafted.Load(), grouped: grouped}
		return t, c.append(ctx, t, []Command{facts})
	}
	t, err := try(c.journal.groups != nil && c.doubt == nil)
	if errors.Is(err, errGroupFailed) {
		t, err = try(false)
	}
	switch rows := t.self.rows; {
	case errors.Is(err, errLanded):
		c.doubt = nil
		c.journal.Refresh()
		return nil
	case err == nil:
		if c.doubt = nil; slices.ContainsFunc(rows, func(row Row) bool { return EndsDraft(row.Event) }) {
			c.undrafted.Store(true)
		}
	case errors.Is(err, db.ErrAway) && len(rows) > 0:
		c.doubt = &rows[len(rows)-1]
	}
	return c.note(err)
}

func (c *Claim) note(err error) error {
	if errors.Is(err, ErrLost) {
		c.lost.Store(true)
	}
	return err
}

var errLanded = errors.New("it has been recorded already")

// checkClaim runs with the chat's row locked, so any earlier try has ended.
func (t *transaction) checkClaim(ctx context.Context, tx *db.Tx) error {
	if t.epoch != 0 && t.epoch != t.self.before.epoch {
		return ErrLost
	}
	if t.doubt == nil {
		return nil
	}
	landed, err := db.One(ctx, tx, db.Column[bool], `SELECT EXISTS (SELECT 1 FROM events WHERE chat = $1 AND seq = $2 AND at = $3 AND type = $4 AND body = $5)`,
		t.self.ID, t.doubt.Seq, t.doubt.At.UnixMilli(), t.doubt.Type, string(t.doubt.Body))
	if landed {
		return errLanded
	}
	return err
}
