package journal

import (
	"context"

	"tidebreak/internal/db"
	"tidebreak/internal/model"
	"tidebreak/internal/turn/chat"
)

// A Piece is part of a reply in progress. The event that ends the model call
// replaces its pieces, so they are never synced and nothing is stored twice.
type Piece struct {
	Prompt int64 // the sequence number of the Prompted event
	Number int64 // from 0
	model.Delta
}

// EndsDraft reports whether an event replaces the pieces before it.
func EndsDraft(e chat.Event) bool {
	switch e.(type) {
	case chat.Replied, chat.AttemptFailed, chat.Resumed, chat.TurnEnded:
		return true
	}
	return false
}

// Draft records the next piece of the reply in flight.
func (c *Claim) Draft(ctx context.Context, p Piece) error {
	defer c.journal.signals.raise(readers(c.ID))
	return c.journal.db.WriteUnsynced(ctx, func(tx *db.Tx) error {
		_, err := tx.Exec(ctx, `INSERT INTO drafts (chat, prompt, piece, owner, text, reasoning) VALUES ($1, $2, $3, $4, $5, $6)`,
			c.ID, p.Prompt, p.Number, c.Owner, []byte(p.Text), []byte(p.Reasoning))
		return err
	})
}

func (c Chat) pieces(ctx context.Context, from Piece) ([]Piece, error) {
	return db.All(ctx, c.journal.db, func(scan db.Scan) (p Piece, err error) {
		err = scan(&p.Prompt, &p.Number, &p.Text, &p.Reasoning)
		return p, err
	}, `SELECT prompt, piece, text, reasoning FROM drafts WHERE chat = $1 AND prompt = $2 AND piece >= $3 ORDER BY piece`,
		c.ID, from.Prompt, from.Number)
}
