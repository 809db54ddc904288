package journal

import (
	"context"
	"fmt"
	"strings"
	"time"

	"tidebreak/internal/db"
	"tidebreak/internal/model"
	"tidebreak/internal/turn/chat"
)

// An appender is one chat's part in a transaction.
type appender struct {
	Chat
	cached *cached
	state  *chat.State
	now    time.Time

	before       Summary
	listed       map[listingKey]listing
	rows         []Row
	spent        []spending
	relayed      int // of the rows
	listsChanged bool
	undrafted    bool // it is known to have no pieces
}

// open makes the chat if asked to, locks its row, and brings its state up to date.
func (a *appender) open(ctx context.Context, tx *db.Tx, create bool) error {
	if a.listsChanged = create; create {
		if err := tx.Queue(ctx, `INSERT INTO chats (id, owner, parent, title, status, runnable, archived, created, updated) VALUES ($1, $2, $3, '', $4, false, false, $5, $5)`,
			a.ID, a.Owner, chat.ParentOf(a.ID), string(chat.Idle), time.Now().UnixMilli()); err != nil {
			return err
		}
	}
	// The lock is a statement of its own, so that the next one sees what its last holder committed.
	if tx.ForUpdate != "" {
		if err := tx.Queue(ctx, `SELECT 1 FROM chats WHERE id = $1 AND owner = $2`+tx.ForUpdate, db.Text(a.ID), a.Owner); err != nil {
			return err
		}
	}
	stored, err := db.One(ctx, tx, readTip, selectTip+`WHERE id = $1 AND owner = $2`, db.Text(a.ID), a.Owner)
	if err != nil {
		return a.orMissing(err)
	}
	return a.reach(ctx, tx, stored)
}

// A tip is a chat's row, and the number of its last event.
type tip struct {
	Summary
	seq int64
}

const selectTip = `SELECT ` + summaryColumns + `, COALESCE((SELECT max(seq) FROM events WHERE chat = chats.id), 0) FROM chats `

func readTip(scan db.Scan) (t tip, err error) {
	t.Summary, err = readSummary(func(columns ...any) error { return scan(append(columns, &t.seq)...) })
	return t, err
}

// reach brings the state up to what is stored, with the row locked.
func (a *appender) reach(ctx context.Context, tx *db.Tx, stored tip) (err error) {
	if a.before, a.now = stored.Summary, time.Now(); stored.seq > a.state.Seq {
		err = a.catchUp(ctx, tx, a.state)
	}
	a.listed = listingsOf(a.state)
	return err
}

// settle records events, and all that follows from them.
func (a *appender) settle(events []chat.Event) error {
	for {
		if err := a.record(events); err != nil {
			return err
		}
		step := a.state.Next()
		if step.Task != chat.Record {
			return nil
		}
		events = step.Events
	}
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
		if ref, usage := a.state.Spent(row.Event); usage != (model.Usage{}) {
			a.spent = append(a.spent, spending{a.Owner, ref, usage})
		}
		a.state.Apply(row.Event)
	}
	return nil
}

func (a *appender) write(ctx context.Context, tx *db.Tx) error {
	if len(a.rows) == 0 {
		return nil
	}
	if err := a.updateSummary(ctx, tx); err != nil {
		return err
	}
	if err := a.updateListings(ctx, tx, a.listed); err != nil {
		return err
	}
	if err := a.updateCheckpoint(ctx, tx); err != nil {
		return err
	}
	return a.insertRows(ctx, tx)
}

// updateSummary is also what marks a chat as needing a worker.
func (a *appender) updateSummary(ctx context.Context, tx *db.Tx) error {
	now, s := a.before, a.state
	now.Project, now.indexed = s.Project, false
	if now.Title, now.Status, now.runnable, now.Archived = s.Title, s.Activity(), s.Next().Task != chat.Wait, s.Archived; now == a.before {
		return nil
	}
	if a.listsChanged = true; now.Status != a.before.Status {
		now.Updated, a.rows[len(a.rows)-1].Status = a.now, now.Status
	}
	if leases := a.journal.Leases; leases != nil && now.runnable && !a.before.runnable && !now.leased {
		if err := leases.Want(ctx, tx, a.Owner); err != nil {
			return err
		}
	}
	return tx.Queue(ctx, `UPDATE chats SET title = $2, status = $3, runnable = $4, archived = $5, updated = $6, project = $7, folded = $8, indexed = FALSE WHERE id = $1`,
		a.ID, now.Title, string(now.Status), now.runnable, now.Archived, now.Updated.UnixMilli(), now.Project, strings.ToLower(now.Title))
}

func (a *appender) insertRows(ctx context.Context, tx *db.Tx) error {
	for _, row := range a.rows {
		if fault := a.journal.Fault; fault != nil {
			if err := fault(row.Entry); err != nil {
				return err
			}
		}
		if err := tx.Insert(ctx, `events (chat, seq, owner, at, type, status, body)`,
			a.ID, row.Seq, a.Owner, row.At.UnixMilli(), row.Type, string(row.Status), string(row.Body)); err != nil {
			return err
		}
		if EndsDraft(row.Event) && !a.undrafted {
			if err := tx.Queue(ctx, `DELETE FROM drafts WHERE chat = $1`, a.ID); err != nil {
				return err
			}
		}
	}
	return nil
}

// reportEnds follows a commit, so of all processes only the one that recorded an end reports it.
func (a *appender) reportEnds() {
	for _, row := range a.rows {
		if end, ok := row.Event.(chat.TurnEnded); ok && a.journal.Ended != nil {
			a.journal.Ended(a.ID, a.state.Model, end)
		}
	}
}
