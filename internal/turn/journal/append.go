package journal

import (
	"context"
	"fmt"
	"time"

	"tidebreak/internal/db"
	"tidebreak/internal/turn/chat"
)

// An appender is one transaction on one chat.
type appender struct {
	create bool
	// then, which only a claim sets, is given the worker's next task with its intent recorded.
	then func(chat.Task, *chat.State)

	Chat
	state        *chat.State
	now          time.Time
	rows         []Row
	listsChanged bool
}

func (c Chat) append(ctx context.Context, a *appender, commands []Command) error {
	j := c.journal
	cached := j.states.acquire(c.ID)
	defer j.states.release(cached)
	a.Chat, a.state = c, cached.state
	if a.state.Seq == 0 && !a.create {
		// A long journal is folded before the transaction, where it holds nobody up.
		if err := c.catchUp(ctx, j.db, a.state); err != nil {
			return err
		}
	}
	if err := j.db.Write(ctx, func(tx *db.Tx) error { return a.run(ctx, tx, commands) }); err != nil {
		if len(a.rows) > 0 {
			cached.state = chat.New(c.ID) // It has events that the database lacks.
		}
		return err
	}
	if len(a.rows) > 0 {
		j.signals.raise(readers(c.ID))
		if a.then == nil {
			j.signals.raise(worker(c.ID))
		}
	}
	if a.listsChanged {
		j.signals.raise(lists)
	}
	return nil
}

func (a *appender) run(ctx context.Context, tx *db.Tx, commands []Command) error {
	a.now = time.Now()
	if a.listsChanged = a.create; a.create {
		if _, err := tx.Exec(ctx, `INSERT INTO chats (id, owner, title, status, archived, created, updated) VALUES ($1, $2, '', $3, false, $4, $4)`,
			a.ID, a.Owner, string(chat.Idle), a.now.UnixMilli()); err != nil {
			return err
		}
	}
	summary, err := a.summary(ctx, tx, tx.ForUpdate)
	if err != nil {
		return err
	}
	if err := a.catchUp(ctx, tx, a.state); err != nil {
		return err
	}
	before := listingsOf(a.state)
	if err := a.decide(commands); err != nil || len(a.rows) == 0 {
		return err
	}
	if err := a.updateSummary(ctx, tx, summary); err != nil {
		return err
	}
	if err := a.updateListings(ctx, tx, before); err != nil {
		return err
	}
	return a.insertRows(ctx, tx)
}

// decide applies the commands, all that follows from each, and a worker's next intent.
func (a *appender) decide(commands []Command) error {
	for _, command := range commands {
		events, err := command(a.state)
		if err != nil {
			return err
		}
		for {
			if err := a.record(events); err != nil {
				return err
			}
			step := a.state.Next()
			if step.Task != chat.Record {
				break
			}
			events = step.Events
		}
	}
	if a.then != nil {
		step := a.state.Next()
		if err := a.record(step.Events); err != nil {
			return err
		}
		a.then(step.Task, a.state)
	}
	return nil
}

func (a *appender) record(events []chat.Event) error {
	for _, event := range events {
		row := Row{Entry: chat.Entry{Seq: a.state.Seq + 1, At: a.now}, Type: chat.Name(event)}
		var err error
		if row.Body, err = chat.Encode(event); err != nil {
			return fmt.Errorf("encoding a %s event: %w", row.Type, err)
		}
		// Applying the stored form makes this state the one that a replay reaches.
		if row.Event, err = chat.Decode(row.Type, row.Body); err != nil {
			return fmt.Errorf("decoding a %s event: %w", row.Type, err)
		}
		a.rows = append(a.rows, row)
		a.state.Apply(row.Event)
	}
	return nil
}

// updateSummary is also what marks a chat as needing a worker.
func (a *appender) updateSummary(ctx context.Context, tx *db.Tx, before Summary) error {
	now := before
	if now.Title, now.Status, now.Archived = a.state.Title, a.state.Activity(), a.state.Archived; now == before {
		return nil
	}
	if a.listsChanged = true; now.Status != before.Status {
		now.Updated, a.rows[len(a.rows)-1].Status = a.now, now.Status
	}
	_, err := tx.Exec(ctx, `UPDATE chats SET title = $2, status = $3, archived = $4, updated = $5 WHERE id = $1`,
		a.ID, now.Title, string(now.Status), now.Archived, now.Updated.UnixMilli())
	return err
}

func (a *appender) insertRows(ctx context.Context, tx *db.Tx) error {
	for _, row := range a.rows {
		if fault := a.journal.Fault; fault != nil {
			if err := fault(row.Entry); err != nil {
				return err
			}
		}
		if _, err := tx.Exec(ctx, `INSERT INTO events (chat, seq, owner, at, type, status, body) VALUES ($1, $2, $3, $4, $5, $6, $7)`,
			a.ID, row.Seq, a.Owner, row.At.UnixMilli(), row.Type, string(row.Status), string(row.Body)); err != nil {
			return err
		}
		if EndsDraft(row.Event) {
			if _, err := tx.Exec(ctx, `DELETE FROM drafts WHERE chat = $1`, a.ID); err != nil {
				return err
			}
		}
	}
	return nil
}
