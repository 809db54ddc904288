// Package index answers two questions across an owner's chats: where was this said, and what was done?
//
// Both tables are computed from the journal, and never by a turn. A query first takes in
// whatever is new, so it misses nothing. A server does that ahead of time, for chats at rest.
package index

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	"tidebreak/internal/db"
	"tidebreak/internal/problem"
	"tidebreak/internal/sleep"
	"tidebreak/internal/turn/chat"
	"tidebreak/internal/turn/journal"
	"tidebreak/internal/turn/transcript"
)

const (
	// batchSize bounds the statements of one transaction, which may share a commit with a turn's.
	batchSize = 200
	// restTime gathers changes, and keeps indexing out of the way of whoever is reading an answer.
	restTime = 2 * time.Second
)

// An Index is safe for concurrent use, also by several processes.
type Index struct {
	db      *db.DB
	journal *journal.Journal
}

// New starts nothing.
func New(database *db.DB, j *journal.Journal) *Index { return &Index{database, j} }

// KeepUp indexes chats once they have come to rest, until ctx ends.
func (x *Index) KeepUp(ctx context.Context) {
	changed := x.journal.ListChanges(journal.Everyone)
	defer changed.Close()
	for changed.Raise(); ; {
		select {
		case <-ctx.Done():
			return
		case <-changed.C:
		}
		if sleep.For(ctx, restTime) {
			_ = x.takeIn(ctx, `status <> $1`, string(chat.Running)) // A query tries again, and reports it.
		}
	}
}

func (x *Index) catchUp(ctx context.Context, owner string) error {
	return x.takeIn(ctx, `owner = $1`, owner)
}

func (x *Index) takeIn(ctx context.Context, where, arg string) error {
	behind, err := db.All(ctx, x.db, func(scan db.Scan) (c journal.Chat, err error) {
		var owner, id string
		err = scan(&owner, &id)
		return x.journal.Chat(owner, id), err
	}, `SELECT owner, id FROM chats WHERE NOT indexed AND `+where, arg)
	for _, c := range behind {
		failure := errOvertaken
		for errors.Is(failure, errOvertaken) {
			failure = (&reader{Index: x, chat: c}).read(ctx)
		}
		if problem.KindOf(failure) != problem.NotFound && !errors.Is(failure, sql.ErrNoRows) { // It may have been deleted.
			err = errors.Join(err, failure)
		}
		if ctx.Err() != nil || errors.Is(failure, db.ErrAway) {
			break
		}
	}
	return err
}

var errOvertaken = errors.New("another has indexed it meanwhile")

// A reader takes in one chat's new events.
type reader struct {
	*Index
	chat         journal.Chat
	stored, seen int64 // sequence numbers
	writes       []func(*db.Tx) error
	lastID       int64
}

func (r *reader) read(ctx context.Context) (err error) {
	if r.stored, err = db.One(ctx, r.db, db.Column[int64], `SELECT indexed_seq FROM chats WHERE id = $1`, r.chat.ID); err != nil {
		return err
	}
	// A new event may end a call from before, so the fold starts earlier.
	start, err := r.chat.Boundary(ctx, r.stored, 1)
	if err != nil {
		return err
	}
	var fold transcript.Fold
	var failure error
	r.seen = r.stored
	err = r.chat.Read(ctx, start, func(row journal.Row) bool {
		if items := fold.Apply(row.Entry); row.Seq > r.seen {
			r.seen = row.Seq
			r.noteMessage(ctx, row, items)
			r.noteEffects(ctx, row, items)
		}
		if len(r.writes) >= batchSize {
			failure = r.commit(ctx)
		}
		return failure == nil
	})
	if err = errors.Join(err, failure); err != nil {
		return err
	}
	return r.commit(ctx)
}

func (r *reader) queue(ctx context.Context, statement string, args ...any) {
	r.writes = append(r.writes, func(tx *db.Tx) error { return tx.Queue(ctx, statement, args...) })
}

// commit leaves a running chat marked as behind, which spares each of its steps a write.
func (r *reader) commit(ctx context.Context) error {
	err := r.db.WriteUnsynced(ctx, func(tx *db.Tx) error {
		stored, err := db.One(ctx, tx, db.Column[int64], `SELECT indexed_seq FROM chats WHERE id = $1`+tx.ForUpdate, r.chat.ID)
		if err == nil && stored != r.stored {
			return errOvertaken
		}
		for i := 0; i < len(r.writes) && err == nil; i++ {
			err = r.writes[i](tx)
		}
		if err != nil {
			return err
		}
		return tx.Queue(ctx, `UPDATE chats SET indexed_seq = $2, indexed = (status <> $3 AND NOT EXISTS (SELECT 1 FROM events WHERE chat = $1 AND seq > $2)) WHERE id = $1`,
			r.chat.ID, r.seen, string(chat.Running))
	})
	r.stored, r.writes = r.seen, nil
	return err
}

func isMessage(item transcript.Item) bool {
	return (item.Kind == transcript.User || item.Kind == transcript.Assistant) && item.Text != ""
}

// noteMessage leaves out what a background agent says, which is a tool's result to its parent.
func (r *reader) noteMessage(ctx context.Context, row journal.Row, items []transcript.Item) {
	var text strings.Builder
	for _, item := range items {
		if isMessage(item) {
			fmt.Fprintln(&text, item.Text)
		}
	}
	words := indexWords(text.String())
	if words == "" || chat.ParentOf(r.chat.ID) != "" {
		return
	}
	r.writes = append(r.writes, func(tx *db.Tx) (err error) {
		for added := int64(0); added == 0 && err == nil; {
			r.lastID = max(r.lastID+1, row.At.UnixMilli()<<10)
			added, err = tx.Exec(ctx, `INSERT INTO messages (id, chat, owner, seq, words) VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING`,
				r.lastID, r.chat.ID, r.chat.Owner, row.Seq, words)
			if added == 0 && err == nil { // An import's messages share one moment, so pass all that are in.
				r.lastID, err = db.One(ctx, tx, db.Column[int64], `SELECT COALESCE(max(id), $2) FROM messages WHERE chat = $1 AND id > $2`, r.chat.ID, r.lastID)
			}
		}
		return err
	})
}
