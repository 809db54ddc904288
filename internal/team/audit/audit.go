// Package audit keeps the record of who did what on a team's server, for its admins.
// An entry names a person, a target and an outcome, and never holds what was said or sent.
package audit

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"tidebreak/internal/db"
	"tidebreak/internal/team/users"
)

// Retention is how long an entry is kept.
const Retention = 400 * 24 * time.Hour

const maxPage = 1000

// An Action is a kind of entry.
type Action string

// The actions.
const (
	Model    Action = "model" // a relayed request for a reply
	Call     Action = "call"  // a relayed operation
	Grant    Action = "grant"
	Withdraw Action = "withdraw"
	Share    Action = "share"
	Unshare  Action = "unshare"
	SignIn   Action = "sign-in"
	User     Action = "user"
	Token    Action = "token"
)

// An Outcome is how an action ended.
type Outcome string

// The outcomes.
const (
	Done    Outcome = "done"
	Failed  Outcome = "failed"
	Refused Outcome = "refused"
	Stopped Outcome = "stopped"
	Unknown Outcome = "unknown"
)

// An Entry is one thing that someone did, or tried.
type Entry struct {
	ID      string    `json:"id"`
	At      time.Time `json:"at"`
	User    string    `json:"user" doc:"Their address at the time"`
	Action  Action    `json:"action" enum:"model,call,grant,withdraw,share,unshare,sign-in,user,token"`
	Target  string    `json:"target"`
	Outcome Outcome   `json:"outcome" enum:"done,failed,refused,stopped,unknown" doc:"unknown: a write is still running, or was cut off and not repeated"`
	Detail  string    `json:"detail,omitempty"`
}

// A Log is a server's. It is safe for concurrent use.
type Log struct {
	db      *db.DB
	pruning rate.Sometimes
}

// New starts nothing.
func New(database *db.DB) *Log {
	return &Log{db: database, pruning: rate.Sometimes{Interval: time.Minute}}
}

// idAt returns the start of the ids of a moment, which sort as time does.
func idAt(t time.Time) string { return fmt.Sprintf("%019d", t.UnixNano()) }

func short(text string) string { return db.Text(fmt.Sprintf("%.500s", text)) }

// Append adds an entry with the change that it tells of, and returns its id. Its outcome is Done unless it has one.
func (l *Log) Append(ctx context.Context, tx *db.Tx, by users.User, e Entry) (id string, err error) {
	now := time.Now()
	l.pruning.Do(func() { err = tx.Queue(ctx, `DELETE FROM audit WHERE id < $1`, idAt(now.Add(-Retention))) })
	if id = idAt(now) + db.NewID(8); err != nil {
		return id, err
	}
	return id, tx.Queue(ctx, `INSERT INTO audit (id, at, owner, actor, action, target, outcome, detail) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
		id, now.UnixMilli(), by.ID, short(by.Label()), string(e.Action), short(e.Target), string(cmp.Or(e.Outcome, Done)), short(e.Detail))
}

// Record is Append in a synced commit of its own, which goes ahead though the caller has gone.
func (l *Log) Record(ctx context.Context, by users.User, e Entry) (id string, err error) {
	ctx = context.WithoutCancel(ctx)
	err = l.db.Write(ctx, func(tx *db.Tx) (err error) {
		id, err = l.Append(ctx, tx, by, e)
		return err
	})
	return id, err
}

// Conclude gives its outcome to an entry that was recorded as Unknown.
func (l *Log) Conclude(ctx context.Context, id string, outcome Outcome, detail string) error {
	_, err := l.db.Exec(ctx, `UPDATE audit SET outcome = $2, detail = $3 WHERE id = $1`, id, string(outcome), short(detail))
	return err
}

// A Filter picks entries. An empty field picks all.
type Filter struct {
	User    string `query:"user" doc:"An email address or an id"`
	Action  string `query:"action" enum:"model,call,grant,withdraw,share,unshare,sign-in,user,token"`
	Outcome string `query:"outcome" enum:"done,failed,refused,stopped,unknown"`
	Before  string `query:"before" doc:"The id of the last entry on the page before"`
	Limit   int    `query:"limit" minimum:"1" maximum:"1000" default:"100"`
}

// List returns a page of entries, the newest first.
func (l *Log) List(ctx context.Context, f Filter) ([]Entry, error) {
	where, args := `id >= $2`, []any{min(cmp.Or(max(f.Limit, 0), 100), maxPage), idAt(time.Now().Add(-Retention))}
	for _, filter := range [][2]string{
		{`(actor = $? OR owner = $?)`, strings.ToLower(strings.TrimSpace(f.User))}, {`action = $?`, f.Action}, {`outcome = $?`, f.Outcome}, {`id < $?`, f.Before},
	} {
		if filter[1] != "" {
			args = append(args, db.Text(filter[1]))
			where += " AND " + strings.ReplaceAll(filter[0], "?", fmt.Sprint(len(args)))
		}
	}
	return db.All(ctx, l.db, func(scan db.Scan) (e Entry, err error) {
		var at int64
		err = scan(&e.ID, &at, &e.User, &e.Action, &e.Target, &e.Outcome, &e.Detail)
		e.At = time.UnixMilli(at)
		return e, err
	}, `SELECT id, at, actor, action, target, outcome, detail FROM audit WHERE `+where+` ORDER BY id DESC LIMIT $1`, args...)
}
