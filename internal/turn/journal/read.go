package journal

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"tidebreak/internal/db"
	"tidebreak/internal/problem"
	"tidebreak/internal/turn/chat"
)

// A Row is an entry with its stored form.
type Row struct {
	chat.Entry
	Type   string
	Body   []byte
	Status chat.Activity // the chat's, if it became so with this event
}

// batch is how many rows are read at a time.
const batch = 256

// Read calls each for the events after a sequence number, in order, until it returns false.
func (c Chat) Read(ctx context.Context, after int64, each func(Row) bool) error {
	if _, err := c.Summary(ctx); err != nil {
		return err
	}
	return c.read(ctx, c.journal.db, after, each)
}

func (c Chat) read(ctx context.Context, q db.Querier, after int64, each func(Row) bool) error {
	for {
		rows, err := db.All(ctx, q, readRow,
			`SELECT seq, at, type, status, body FROM events WHERE chat = $1 AND owner = $2 AND seq > $3 ORDER BY seq LIMIT $4`,
			db.Text(c.ID), c.Owner, after, batch)
		if err != nil {
			return err
		}
		for _, row := range rows {
			if row.Event, err = chat.Decode(row.Type, row.Body); err != nil {
				return fmt.Errorf("chat %s, event %d: %w", c.ID, row.Seq, err)
			}
			if after = row.Seq; !each(row) {
				return nil
			}
		}
		if len(rows) < batch {
			return nil
		}
	}
}

func readRow(scan db.Scan) (row Row, err error) {
	var at int64
	err = scan(&row.Seq, &at, &row.Type, &row.Status, &row.Body)
	row.At = time.UnixMilli(at)
	return row, err
}

func (c Chat) catchUp(ctx context.Context, q db.Querier, state *chat.State) error {
	return c.read(ctx, q, state.Seq, func(row Row) bool {
		state.Apply(row.Event)
		return true
	})
}

// Boundary returns the nth last point, at or before seq, at which no call or
// card was open, or 0 if there are fewer. A transcript can start after it.
func (c Chat) Boundary(ctx context.Context, seq int64, n int) (int64, error) {
	found, err := db.All(ctx, c.journal.db, db.Column[int64], `SELECT seq - 1 FROM events
		WHERE chat = $1 AND owner = $2 AND seq <= $3 AND type IN ('turn_started', 'prompted', 'imported')
		ORDER BY seq DESC LIMIT 1 OFFSET $4`, db.Text(c.ID), c.Owner, seq, n-1)
	if len(found) == 0 {
		return 0, err
	}
	return found[0], nil
}

// Event returns the one with a sequence number.
func (c Chat) Event(ctx context.Context, seq int64) (Row, error) {
	row, err := db.One(ctx, c.journal.db, readRow, `SELECT seq, at, type, status, body FROM events WHERE chat = $1 AND owner = $2 AND seq = $3`, c.ID, c.Owner, seq)
	if errors.Is(err, sql.ErrNoRows) {
		return row, problem.NotFound.Errorf("Chat %s has no event %d.", c.ID, seq)
	} else if err == nil {
		row.Event, err = chat.Decode(row.Type, row.Body)
	}
	return row, err
}
