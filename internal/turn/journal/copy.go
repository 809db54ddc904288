package journal

import (
	"context"
	"errors"
	"path/filepath"

	"tidebreak/internal/blob"
	"tidebreak/internal/db"
	"tidebreak/internal/problem"
	"tidebreak/internal/snapshot"
	"tidebreak/internal/turn/chat"
)

// Files is the chat's workspace, with how it stood before.
func (c Chat) Files() snapshot.Workspace {
	return snapshot.Workspace{Path: c.Workspace(), Snapshots: snapshot.Dir(filepath.Join(c.dir(), "snapshots"))}
}

// A Landmark is an event that begins a turn with a message or, if not, after which no turn is under way.
type Landmark struct {
	Seq    int64
	Begins bool
}

// Landmarks returns the chat's, in order.
func (c Chat) Landmarks(ctx context.Context) ([]Landmark, error) {
	return db.All(ctx, c.journal.db, func(scan db.Scan) (l Landmark, err error) {
		err = scan(&l.Seq, &l.Begins)
		return l, err
	}, `SELECT seq, type = 'turn_started' FROM events WHERE chat = $1 AND owner = $2
		AND (type IN ('turn_ended', 'forked', 'import_ended') OR type = 'turn_started' AND body LIKE '{"message":%') ORDER BY seq`, db.Text(c.ID), c.Owner)
}

// Copy makes a chat out of the first events of this one, all or nothing. prepare gives the new chat its
// files and folds those events into its state. It returns the event that ends them, and what to do then.
func (c Chat) Copy(ctx context.Context, prepare func(Chat, *chat.State) (chat.Forked, []Command, error)) (made Chat, err error) {
	made = c.journal.Chat(c.Owner, newID())
	state := chat.New(made.ID)
	forked, commands, err := prepare(made, state)
	if err == nil {
		t := &transaction{create: true}
		t.inherit = func(tx *db.Tx) error {
			copied, err := tx.Exec(ctx, `INSERT INTO events (chat, seq, owner, at, type, status, body)
				SELECT $1, seq, owner, at, type, status, body FROM events WHERE chat = $2 AND seq <= $3`, made.ID, c.ID, state.Seq)
			if err == nil && copied != state.Seq {
				err = problem.Conflict.Errorf("Chat %s was deleted while it was being forked.", c.ID)
			}
			*t.self.state = *state
			return errors.Join(err, t.self.record([]chat.Event{forked}))
		}
		err = made.append(ctx, t, commands)
	}
	if err != nil && !errors.Is(err, db.ErrAway) { // Then it may exist after all.
		_ = blob.RemoveAll(made.dir()) // The first error says more.
	}
	return made, err
}
