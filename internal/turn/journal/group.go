package journal

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"tidebreak/internal/db"
)

// On PostgreSQL, workers' steps share transactions, as all writes do on SQLite. A group
// takes two round trips and a few statements, whatever its size. Its members hold
// their states already, so no two are of one family.
const groupLanes, groupSize = 2, 128

// errAlone says that nothing was recorded, maybe through another's fault, and that a try of its own will tell.
var errAlone = errors.New("the group has failed")

type step struct {
	*transaction
	commands []Command
	err      error
}

func (j *Journal) commitInGroup(ctx context.Context, t *transaction, commands []Command) error {
	mine := &step{transaction: t, commands: commands}
	j.groups.Join(mine, func(group []*step) {
		err := j.db.Write(ctx, func(tx *db.Tx) error { return j.runGroup(ctx, tx, group) })
		if err != nil && !errors.Is(err, db.ErrAway) {
			err = fmt.Errorf("%w: %w", errAlone, err)
		}
		for _, s := range group {
			s.err = err
		}
	})
	return mine.err
}

func (j *Journal) runGroup(ctx context.Context, tx *db.Tx, group []*step) error {
	var members []*appender
	for _, s := range group {
		members = append(members, s.members...)
	}
	if err := openAll(ctx, tx, members); err != nil {
		return err
	}
	var spent []spending
	for _, s := range group {
		if err := s.decide(ctx, tx, s.commands); err != nil {
			return err
		}
		spent = append(spent, s.self.spent...)
	}
	return j.updateLedger(ctx, tx, spent)
}

// openAll is [appender.open] for many. It locks in the order of ids, in which a parent comes before its jobs.
func openAll(ctx context.Context, tx *db.Tx, members []*appender) error {
	var ids, projects []string
	for _, a := range members {
		if ids = append(ids, a.ID); a.state.Project != "" {
			projects = append(projects, a.state.Project)
		}
	}
	// A row that a paused node holds must keep only its own chat waiting.
	err := errors.Join(tx.Queue(ctx, `SET LOCAL lock_timeout = 500`), tx.Queue(ctx, `SELECT FROM chats WHERE id = ANY($1) ORDER BY id FOR UPDATE`, ids))
	if projects != nil {
		err = errors.Join(err, tx.Queue(ctx, `SELECT FROM projects WHERE id = ANY($1) ORDER BY id FOR UPDATE`, projects))
	}
	if err != nil {
		return err
	}
	tips, err := db.All(ctx, tx, readTip, selectTip+`WHERE id = ANY($1)`, ids)
	if err != nil {
		return err
	}
	for _, a := range members {
		i := slices.IndexFunc(tips, func(t tip) bool { return t.ID == a.ID })
		if i < 0 {
			return fmt.Errorf("chat %s is gone", a.ID)
		}
		if err := a.reach(ctx, tx, tips[i]); err != nil {
			return err
		}
	}
	return nil
}
