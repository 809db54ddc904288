package journal

import (
	"context"
	"errors"
	"slices"

	"tidebreak/internal/blob"
	"tidebreak/internal/db"
	"tidebreak/internal/problem"
	"tidebreak/internal/turn/chat"
)

// Delete removes an idle or waiting chat, with its jobs and their files.
func (c Chat) Delete(ctx context.Context) error {
	var family []string
	err := c.journal.db.Write(ctx, func(tx *db.Tx) error {
		row, err := c.summary(ctx, tx, tx.ForUpdate)
		switch {
		case err != nil:
			return err
		case c.head() != c:
			return problem.Invalid.Errorf("Chat %s is a background agent, and goes with its parent. Delete chat %s.", c.ID, c.head().ID)
		case row.Status == chat.Running:
			return problem.Conflict.Errorf("Chat %s is running. Stop it first.", c.ID)
		}
		family, err = Drop(ctx, tx, c.ID)
		for i := 0; err == nil && i < len(family); i++ {
			err = tx.Queue(ctx, `INSERT INTO deleted_chats (id) VALUES ($1)`, family[i])
		}
		return err
	})
	if err != nil {
		return err
	}
	for _, id := range family {
		c.journal.states.forget(id)
		c.journal.tell(readers(id), worker(id), lists(c.Owner))
	}
	return c.journal.FinishDeleting(context.WithoutCancel(ctx))
}

// Drop deletes the rows of a chat and its jobs, whatever they are doing, and returns their ids.
func Drop(ctx context.Context, tx *db.Tx, id string) (family []string, err error) {
	family, err = db.All(ctx, tx, db.Column[string], `DELETE FROM chats WHERE id = $1 OR parent = $1 RETURNING id`, id)
	for i := 0; err == nil && i < len(family); i++ {
		err = tx.Queue(ctx, `DELETE FROM events WHERE chat = $1`, family[i])
	}
	return family, err
}

// FinishDeleting removes the files of deleted chats, also after a crash came between, and frees their rows' space.
func (j *Journal) FinishDeleting(ctx context.Context) error {
	ids, err := db.All(ctx, j.db, db.Column[string], `SELECT id FROM deleted_chats`)
	if len(ids) == 0 {
		return err
	}
	ids = slices.DeleteFunc(ids, func(id string) bool {
		failure := blob.RemoveAll(j.Chat("", id).dir())
		err = errors.Join(err, failure)
		return failure != nil
	})
	return errors.Join(err, j.db.WriteUnsynced(ctx, func(tx *db.Tx) (err error) {
		for _, id := range ids {
			err = errors.Join(err, tx.Queue(ctx, `DELETE FROM deleted_chats WHERE id = $1`, id))
		}
		return err
	}), j.db.Reclaim(ctx))
}
