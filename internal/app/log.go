package app

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"time"

	"tidebreak/internal/db"
)

// keptCalls bounds the log. Writes that ran are kept beyond it, so that no flood can push one out.
const keptCalls = 10_000

// An Outcome is how a call ended.
type Outcome string

// The outcomes.
const (
	Done    Outcome = "done"
	Failed  Outcome = "failed"
	Refused Outcome = "refused"
	Unknown Outcome = "unknown"
)

// A LogEntry is one call that an app made.
type LogEntry struct {
	Number     int64     `json:"number"`
	At         time.Time `json:"at"`
	Revision   int       `json:"revision"`
	Connection string    `json:"connection"`
	Operation  string    `json:"operation"`
	Target     string    `json:"target,omitempty" doc:"The request's method and path, or the file"`
	Writes     bool      `json:"writes"`
	Outcome    Outcome   `json:"outcome" enum:"done,failed,refused,unknown" doc:"unknown: it is still running, or was cut off and not repeated"`
	Status     int       `json:"status,omitzero"`
	Detail     string    `json:"detail,omitempty"`
	Undoable   bool      `json:"undoable,omitzero" doc:"The file that it wrote over or removed is kept"`

	replaces *oldFile
}

func entryFor(r record, call Call) LogEntry {
	return LogEntry{At: time.Now(), Revision: r.revision, Connection: call.Connection, Operation: call.Operation, Outcome: Unknown}
}

func (e LogEntry) ended(outcome Outcome, err error) LogEntry {
	if e.Outcome = outcome; err != nil {
		e.Detail = err.Error()
	}
	return e
}

// log adds an entry and numbers it, or completes one that has a number. An entry without an outcome
// announces a write: it is synced, and refused if the app's grant has changed since r.
func (l *Library) log(ctx context.Context, r record, e *LogEntry) error {
	ctx = context.WithoutCancel(ctx)
	short := func(text string) string { return db.Text(fmt.Sprintf("%.500s", text)) }
	write, announces := l.db.WriteUnsynced, e.Number == 0 && e.Outcome == Unknown
	if announces {
		write = l.db.Write
	}
	return write(ctx, func(tx *db.Tx) error {
		if e.Number != 0 {
			_, err := tx.Exec(ctx, `UPDATE app_calls SET outcome = $3, status = $4, detail = $5 WHERE app = $1 AND number = $2 AND owner = $6`,
				r.id, e.Number, string(e.Outcome), e.Status, short(e.Detail), r.owner)
			return err
		}
		now, err := lock(ctx, tx, r.owner, r.id)
		if err != nil {
			return err
		} else if announces && now.granted != r.granted {
			return r.notGranted()
		}
		if e.Number, err = db.One(ctx, tx, db.Column[int64], `INSERT INTO app_calls
			(app, number, owner, at, revision, connection, operation, target, writes, outcome, status, detail)
			VALUES ($1, (SELECT COALESCE(MAX(number), 0) + 1 FROM app_calls WHERE app = $1 AND owner = $2), $2, $3, $4, $5, $6, $7, $8, $9, $10, $11) RETURNING number`,
			r.id, r.owner, e.At.UnixMilli(), e.Revision, short(e.Connection), short(e.Operation), short(e.Target), e.Writes, string(e.Outcome), e.Status, short(e.Detail)); err != nil {
			return err
		}
		if e.replaces != nil {
			if err := e.replaces.keep(ctx, tx, r, e); err != nil {
				return err
			}
		}
		_, err = tx.Exec(ctx, `DELETE FROM app_calls WHERE app = $1 AND owner = $3 AND number = $2 AND (NOT writes OR outcome = 'refused')`, r.id, e.Number-keptCalls, r.owner)
		return err
	})
}

// Log returns an app's calls, the newest first: up to limit of them, with numbers below before, unless that is zero.
func (l *Library) Log(ctx context.Context, owner, id string, before int64, limit int) ([]LogEntry, error) {
	if _, err := l.load(ctx, owner, id); err != nil {
		return nil, err
	}
	return db.All(ctx, l.db, func(scan db.Scan) (e LogEntry, err error) {
		var at int64
		err = scan(&e.Number, &at, &e.Revision, &e.Connection, &e.Operation, &e.Target, &e.Writes, &e.Outcome, &e.Status, &e.Detail, &e.Undoable)
		e.At = time.UnixMilli(at)
		return e, err
	}, `SELECT number, at, revision, connection, operation, target, writes, outcome, status, detail,
		EXISTS (SELECT 1 FROM app_old_files o WHERE o.app = c.app AND o.owner = c.owner AND o.number = c.number) FROM app_calls c
		WHERE app = $1 AND owner = $4 AND number < $2 ORDER BY number DESC LIMIT $3`, id, cmp.Or(before, math.MaxInt64), limit, owner)
}
