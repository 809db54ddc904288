package journal

import (
	"context"

	"tidebreak/internal/db"
	"tidebreak/internal/turn/chat"
)

// Follow passes on every event after a sequence number, once and in order,
// and between them the pieces of each model or tool call that it saw begin. It reads
// from the database at the follower's pace, until that fails, ctx ends or the
// chat is deleted.
func (c Chat) Follow(ctx context.Context, after int64, onEvent func(Row) error, onPiece func(Piece) error) error {
	ctx = db.Patient(ctx)
	changed := c.journal.signals.listen(readers(c.ID))
	defer changed.Close()
	var next Piece // of what is in flight, if there is one
	for {
		var stopped error
		err := c.Read(ctx, after, func(row Row) bool {
			switch row.Event.(type) {
			case chat.Prompted, chat.Started:
				next = Piece{Intent: row.Seq}
			}
			if EndsDraft(row.Event) {
				next = Piece{}
			}
			after, stopped = row.Seq, onEvent(row)
			return stopped == nil
		})
		if err != nil {
			return err
		}
		if stopped != nil {
			return stopped
		}
		if next.Intent != 0 {
			pieces, err := c.pieces(ctx, next)
			if err != nil {
				return err
			}
			for _, piece := range pieces {
				if err := onPiece(piece); err != nil {
					return err
				}
				next.Number = piece.Number + 1
			}
		}
		select {
		case <-changed.C:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}
