package journal

import (
	"context"
	"fmt"
	"os"

	"tidebreak/internal/db"
	"tidebreak/internal/turn/checkpoint"
)

// checkpointEvery is about the most events that opening a long chat folds, beside those of its last turn.
const checkpointEvery = 2000

// thisBuild tells this program from one that might fold the same events into another state. It is empty if that can't be told.
func thisBuild() string {
	path, _ := os.Executable() // Then Stat fails too.
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), " ", info.ModTime().UnixNano())
}

// load brings a cached state up to date, from the chat's checkpoint if it is empty.
func (c Chat) load(ctx context.Context, entry *cached) error {
	if entry.state.Seq == 0 {
		entry.checkpointed = 0
		kept, err := db.All(ctx, c.journal.db, db.Column[[]byte], `SELECT state FROM checkpoints WHERE chat = $1 AND owner = $2 AND build = $3`, db.Text(c.ID), c.Owner, c.journal.build)
		if err != nil {
			return err
		}
		for _, data := range kept {
			if state, err := checkpoint.State(data); err == nil { // The journal has it all.
				*entry.state, entry.checkpointed = *state, state.Seq
			}
		}
	}
	return c.catchUp(ctx, c.journal.db, entry.state)
}

func (a *appender) updateCheckpoint(ctx context.Context, tx *db.Tx) error {
	if a.state.Seq < a.cached.checkpointed+checkpointEvery || !a.state.WorthCheckpointing() || a.journal.build == "" {
		return nil
	}
	a.cached.checkpointed = a.state.Seq
	data, err := checkpoint.Of(a.state)
	if err != nil {
		return nil //nolint:nilerr // Text that isn't UTF-8 would not come back the same, so such a chat goes without.
	}
	return tx.Queue(ctx, `INSERT INTO checkpoints (chat, owner, build, state) VALUES ($1, $2, $3, $4)
		ON CONFLICT (chat) DO UPDATE SET build = excluded.build, state = excluded.state`, a.ID, a.Owner, a.journal.build, data)
}
