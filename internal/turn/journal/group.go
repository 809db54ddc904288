package journal

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"tidebreak/internal/db"
	"tidebreak/internal/problem"
	"tidebreak/internal/project"
)

// On PostgreSQL, workers' steps share transactions, as all writes do on SQLite. A group
// takes a few round trips and statements, whatever its size. Its members hold
// their states already, so no two are of one family.
const groupLanes, groupSize = 2, 128

// errGroupFailed says that nothing was recorded, maybe through another's fault, and that a try alone will tell.
var errGroupFailed = errors.New("the group has failed")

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
			err = fmt.Errorf("%w: %w", errGroupFailed, err)
		}
		for _, s := range group {
			s.err = cmp.Or(s.err, err)
		}
	})
	return mine.err
}

func (j *Journal) runGroup(ctx context.Context, tx *db.Tx, group []*step) error {
	tips, projects, err := lockAll(ctx, tx, group)
	if err != nil {
		return err
	}
	var spent []spending
	for _, s := range group {
		// One that is gone or lost has written nothing, so the rest go on.
		if err := s.openAt(ctx, tx, tips); errors.Is(err, ErrLost) || problem.KindOf(err) == problem.NotFound {
			s.err = err
			continue
		} else if err != nil {
			return err
		}
		s.projects = projects
		if err := s.decide(ctx, tx, s.commands); err != nil {
			return err
		}
		spent = append(spent, s.self.spent...)
	}
	return j.updateLedger(ctx, tx, spent)
}

// lockAll takes chats in the order of their ids, in which a parent comes before its jobs, and then their projects.
func lockAll(ctx context.Context, tx *db.Tx, group []*step) (tips []tip, projects map[string]project.Access, err error) {
	var ids, projectIDs []string
	for _, s := range group {
		if ids = append(ids, s.head.ID, s.self.ID); s.head.state.Project != "" {
			projectIDs = append(projectIDs, s.head.state.Project)
		}
	}
	// A row that a paused node holds must keep only its own chat waiting.
	err = errors.Join(tx.Queue(ctx, `SET LOCAL lock_timeout = 500`), tx.Queue(ctx, `SELECT FROM chats WHERE id = ANY($1) ORDER BY id FOR UPDATE`, ids))
	if err == nil {
		tips, err = db.All(ctx, tx, readTip, selectTip+`WHERE id = ANY($1)`, ids)
	}
	if err == nil && projectIDs != nil {
		projects, err = project.AccessOfAll(ctx, tx, projectIDs)
	}
	return tips, projects, err
}

func (s *step) openAt(ctx context.Context, tx *db.Tx, tips []tip) error {
	for _, a := range s.members {
		i := slices.IndexFunc(tips, func(t tip) bool { return t.ID == a.ID })
		if i < 0 {
			return a.orMissing(sql.ErrNoRows)
		}
		if err := a.reach(ctx, tx, tips[i]); err != nil {
			return err
		}
	}
	return s.checkClaim(ctx, tx)
}
