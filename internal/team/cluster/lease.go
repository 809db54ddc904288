package cluster

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"tidebreak/internal/db"
	"tidebreak/internal/sleep"
	"tidebreak/internal/turn/journal"
)

// Take is part of [journal.Leases].
func (c *Cluster) Take(ctx context.Context, chat journal.Chat) (int64, error) {
	_, epoch, err := c.take(ctx, chat.Owner, `SELECT id FROM chats WHERE id = $4 AND owner = $1 AND worker = '' FOR NO KEY UPDATE`, chat.ID)
	return epoch, err
}

// take leases the chat that a query picks, if the owner is below the limit. It is
// synced, or a restart of the database could give two workers the same epoch.
func (c *Cluster) take(ctx context.Context, owner, pick string, args ...any) (chat journal.Chat, epoch int64, err error) {
	err = c.db.Write(ctx, func(tx *db.Tx) error {
		if err := tx.Queue(ctx, `SELECT pg_advisory_xact_lock(hashtext($1))`, owner); err != nil {
			return err
		}
		chat, err = db.One(ctx, tx, func(scan db.Scan) (journal.Chat, error) {
			var id string
			err := scan(&id, &epoch)
			return c.Journal.Chat(owner, id), err
		}, `UPDATE chats SET worker = $2, epoch = epoch + 1 WHERE id = (`+pick+`) AND EXISTS (SELECT FROM nodes WHERE id = $2)
			AND (SELECT count(*) FROM chats WHERE owner = $1 AND worker > '' AND runnable) < $3 RETURNING id, epoch`,
			append([]any{owner, c.id, c.TurnsPerOwner}, args...)...)
		return err
	})
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return chat, 0, nil
	case err != nil && epoch != 0: // The commit may have landed.
		return chat, 0, errors.Join(err, c.Return(chat, epoch))
	}
	return chat, epoch, err
}

// Return is part of [journal.Leases]. It tries for as long as this node is a member, since the lease lasts as long.
func (c *Cluster) Return(chat journal.Chat, epoch int64) error {
	ctx := context.WithoutCancel(c.member)
	for {
		err := c.db.Write(ctx, func(tx *db.Tx) error {
			if err := tx.Queue(ctx, `UPDATE chats SET worker = '' WHERE id = $1 AND worker = $2 AND epoch = $3`, chat.ID, c.id, epoch); err != nil {
				return err
			}
			// This chat may have become runnable meanwhile, and another may be waiting for its place.
			wanted, err := db.One(ctx, tx, db.Column[bool], `SELECT EXISTS (SELECT FROM chats WHERE owner = $1 AND worker = '' AND runnable)`, chat.Owner)
			if wanted {
				return c.Want(ctx, tx, chat.Owner)
			}
			return err
		})
		if err == nil || !sleep.For(c.member, 250*time.Millisecond) {
			return err
		}
	}
}
