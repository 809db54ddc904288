package schedule

import (
	"context"
	"errors"
	"time"

	"tidebreak/internal/db"
	"tidebreak/internal/problem"
	"tidebreak/internal/project"
	"tidebreak/internal/turn/chat"
	"tidebreak/internal/turn/journal"
)

// errOvertaken says that the schedule was fired, edited or deleted since it was read.
var errOvertaken = problem.Conflict.Errorf("The schedule has just changed. Look at it, and try again.")

// retryAfter is how long a schedule for once waits, when its run is refused.
const retryAfter = time.Minute

// A refusal is a reason to skip a run. Any other error leaves it due.
type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

// RunNow starts a run beside the timetable, which stays as it is.
func (st *Store) RunNow(ctx context.Context, owner, id string) (Run, error) {
	s, err := st.Get(ctx, owner, id)
	if err != nil {
		return Run{}, err
	}
	run, err := st.start(ctx, s, time.Time{}, func(tx *db.Tx) error {
		return guarded(tx.Exec(ctx, `UPDATE schedules SET revision = revision WHERE id = $1 AND revision = $2`, s.ID, s.revision))
	})
	if err != nil {
		return Run{}, err
	}
	return db.One(context.WithoutCancel(ctx), st.DB, readRun, selectRun+`WHERE r.id = $1`, run)
}

// fire starts or skips a due run. The next is the first after now, so however many were missed, one is made up.
func (st *Store) fire(ctx context.Context, s Schedule, now time.Time) error {
	var next time.Time
	if s.Recurrence.Repeat != Once {
		next = s.Recurrence.Next(s.zone, s.due, now)
	}
	advance := func(tx *db.Tx) error { return s.move(ctx, tx, next, now) }
	_, err := st.start(ctx, s, s.due, advance)
	if why, refused := errors.AsType[refusal](err); refused {
		if s.Recurrence.Repeat == Once { // No later run would stand in for it.
			next = now.Add(retryAfter)
		}
		err = st.DB.Write(ctx, func(tx *db.Tx) error {
			if err := advance(tx); err != nil {
				return err
			}
			return st.skip(ctx, tx, s, db.Text(why.Error()))
		})
		st.Journal.ListsChanged(s.owner)
	}
	if errors.Is(err, errOvertaken) {
		return nil
	}
	return err
}

// move succeeds for only one of all who read the same due time, and holds the row until the commit.
func (s Schedule) move(ctx context.Context, tx *db.Tx, next, now time.Time) error {
	return guarded(tx.Exec(ctx, `UPDATE schedules SET due = $4, planned = $5 WHERE id = $1 AND revision = $2 AND due = $3`,
		s.ID, s.revision, millis(s.due), millis(next), now.UnixMilli()))
}

func guarded(changed int64, err error) error {
	if err == nil && changed == 0 {
		return errOvertaken
	}
	return err
}

// start makes a run's chat and sends its message, in one transaction with claim.
func (st *Store) start(ctx context.Context, s Schedule, due time.Time, claim func(*db.Tx) error) (run string, err error) {
	if err := st.Admit(ctx, s.owner, int64(len(s.Prompt))); err != nil {
		if kind := problem.KindOf(err); kind != problem.Unexpected && kind != problem.Unavailable {
			err = refusal{err}
		}
		return "", err
	}
	_, err = st.Journal.CreateWith(ctx, s.owner, func(tx *db.Tx, c journal.Chat) (err error) {
		if err = claim(tx); err == nil {
			err = checkFree(ctx, tx, s)
		}
		if err == nil {
			run, err = st.record(ctx, tx, s, due, &c.ID, "")
		}
		return err
	},
		func(c *chat.State) ([]chat.Event, error) { return c.Configure(s.Model, s.Mode) },
		func(c *chat.State) ([]chat.Event, error) { return c.Move(s.Project) },
		func(c *chat.State) ([]chat.Event, error) {
			return c.Rename(s.Name + st.Now().In(s.zone).Format(", 2 Jan 15:04"))
		},
		func(c *chat.State) ([]chat.Event, error) {
			_, events, err := c.Send(chat.Sending{Text: s.Prompt, Scheduled: true})
			return events, err
		})
	if problem.KindOf(err) == problem.Invalid { // Trying again would end the same way.
		err = refusal{err}
	}
	return run, err
}

// checkFree refuses a run that would lack its project, or pile on the last.
func checkFree(ctx context.Context, tx *db.Tx, s Schedule) error {
	if access, err := project.AccessOf(ctx, tx, s.owner, s.Project); err != nil {
		return err
	} else if access.Revision == 0 {
		return refusal{problem.Conflict.Errorf(projectGone)}
	}
	last, err := db.All(ctx, tx, readRun, selectRun+`WHERE r.schedule = $1 AND r.chat IS NOT NULL ORDER BY r.number DESC LIMIT 1`, s.ID)
	switch {
	case len(last) == 0:
		return err
	case last[0].Outcome == Waiting:
		return refusal{problem.Conflict.Errorf("The run before was still waiting for you. Answer it in the Inbox, or stop it.")}
	case last[0].Outcome == Running:
		return refusal{problem.Conflict.Errorf("The run before was still running. Let it finish, or stop it.")}
	}
	return nil
}

// skip counts like skips in a row as one entry, so that a long wait fills neither the history nor the Inbox.
func (st *Store) skip(ctx context.Context, tx *db.Tx, s Schedule, why string) (err error) {
	const alike = ` WHERE schedule = $1 AND skipped = $2 AND number = (SELECT MAX(number) FROM schedule_runs WHERE schedule = $1)`
	var counted int64
	if s.Recurrence.Repeat == Once { // It is the same run again, of which the user has been told.
		why += " This run starts once it can."
		counted, err = db.One(ctx, tx, db.Column[int64], `SELECT COUNT(*) FROM schedule_runs`+alike, s.ID, why)
	} else {
		counted, err = tx.Exec(ctx, `UPDATE schedule_runs SET times = times + 1, due = $3, at = $4, dismissed = false`+alike, s.ID, why, millis(s.due), st.Now().UnixMilli())
	}
	if err == nil && counted == 0 {
		_, err = st.record(ctx, tx, s, s.due, nil, why)
	}
	return err
}

// record adds to the history, and keeps that and the notices within bounds. The last run with a chat always stays.
func (st *Store) record(ctx context.Context, tx *db.Tx, s Schedule, due time.Time, chatID *string, skipped string) (id string, err error) {
	number, err := db.One(ctx, tx, db.Column[int64], `SELECT COALESCE(MAX(number), 0) + 1 FROM schedule_runs WHERE schedule = $1`, s.ID)
	if err != nil {
		return "", err
	}
	id = "r" + db.NewID(11)
	const older = ` WHERE schedule = $1 AND number <= $2 AND number <> (SELECT COALESCE(MAX(number), 0) FROM schedule_runs WHERE schedule = $1 AND chat IS NOT NULL)`
	return id, errors.Join(
		tx.Queue(ctx, `INSERT INTO schedule_runs (id, schedule, number, owner, due, at, chat, skipped) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
			id, s.ID, number, s.owner, millis(due), st.Now().UnixMilli(), chatID, skipped),
		tx.Queue(ctx, `DELETE FROM schedule_runs`+older, s.ID, number-keptRuns),
		tx.Queue(ctx, `UPDATE schedule_runs SET dismissed = true`+older+` AND NOT dismissed`, s.ID, number-keptNotices))
}
