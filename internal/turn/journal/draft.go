package journal

import (
	"context"
	"errors"

	"tidebreak/internal/db"
	"tidebreak/internal/model"
	"tidebreak/internal/turn/chat"
)

// A Piece is part of a reply in progress, or a report of a call's progress. The event
// that ends either replaces its pieces, so they are never synced and nothing is stored twice.
type Piece struct {
	Intent int64 // the sequence number of the Prompted or Started event
	Number int64 // from 0
	model.Delta
}

// EndsDraft reports whether an event replaces the pieces before it.
func EndsDraft(e chat.Event) bool {
	switch e.(type) {
	case chat.Replied, chat.AttemptFailed, chat.Finished, chat.Postponed, chat.Resumed, chat.TurnEnded:
		return true
	}
	return false
}

// Draft records the next piece of the reply in flight.
func (c *Claim) Draft(ctx context.Context, p Piece) error { return c.draft(ctx, p, false) }

// Redraft records a piece in place of those before it, so a call that reports for hours still takes one row.
func (c *Claim) Redraft(ctx context.Context, p Piece) error { return c.draft(ctx, p, true) }

// draftsAtOnce keeps pieces from crowding out appends. Under load they grow longer instead.
const draftsAtOnce = 4

var errBusy = errors.New("too many pieces are being written")

func (c *Claim) draft(ctx context.Context, p Piece, replace bool) error {
	select {
	case c.journal.drafts <- struct{}{}:
		defer func() { <-c.journal.drafts }()
	default:
		return errBusy
	}
	c.undrafted.Store(false)
	defer c.journal.tell(readers(c.ID))
	const ours = `EXISTS (SELECT 1 FROM chats WHERE id = $1 AND epoch = $2)`
	epoch := c.epoch.Load()
	return c.journal.db.WriteUnsynced(ctx, func(tx *db.Tx) error {
		if replace {
			if err := tx.Queue(ctx, `DELETE FROM drafts WHERE chat = $1 AND intent = $3 AND `+ours, c.ID, epoch, p.Intent); err != nil {
				return err
			}
		}
		// After a commit of unknown outcome, the same piece comes again, and may have grown.
		return tx.Queue(ctx, `INSERT INTO drafts (chat, intent, piece, owner, text, reasoning) SELECT $1, $3, $4, $5, $6, $7 WHERE `+ours+`
			ON CONFLICT (chat, intent, piece) DO UPDATE SET text = excluded.text, reasoning = excluded.reasoning`,
			c.ID, epoch, p.Intent, p.Number, c.Owner, []byte(p.Text), []byte(p.Reasoning))
	})
}

func (c Chat) pieces(ctx context.Context, from Piece) ([]Piece, error) {
	return db.All(ctx, c.journal.db, func(scan db.Scan) (p Piece, err error) {
		var text, reasoning []byte
		err = scan(&p.Intent, &p.Number, &text, &reasoning)
		p.Text, p.Reasoning = string(text), string(reasoning)
		return p, err
	}, `SELECT intent, piece, text, reasoning FROM drafts WHERE chat = $1 AND intent = $2 AND piece >= $3 ORDER BY piece`,
		c.ID, from.Intent, from.Number)
}
