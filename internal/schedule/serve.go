package schedule

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"tidebreak/internal/db"
)

const (
	// timetable is the topic that wakes every scheduler.
	timetable = "the timetable"
	// glance bounds a wait, since timers stop while the machine sleeps and know nothing of its clock being set.
	glance = 30 * time.Second
	// wrongClock is how far the clock must go back to show that it had been wrong. Less than that is waited out.
	wrongClock = 24 * time.Hour
)

// Serve fires runs as they fall due, until ctx ends. With nothing to come it sets no timer.
func (st *Store) Serve(ctx context.Context, log *slog.Logger) {
	changed := st.Journal.Listen(timetable)
	defer changed.Close()
	for sc := (scheduler{Store: st}); ctx.Err() == nil; {
		next, err := sc.look(ctx)
		var timer <-chan time.Time
		if err != nil && ctx.Err() == nil {
			log.Error("A schedule could not be started. It will be tried again.", "error", err)
			timer = time.After(glance)
		} else if !next.IsZero() {
			timer = time.After(min(next.Sub(st.Now()), glance))
		}
		select {
		case <-timer:
		case <-changed.C:
		case <-ctx.Done():
		}
	}
}

// A scheduler is one process's watch on the clock.
type scheduler struct {
	*Store
	looked time.Time
}

// look fires all that is due, and returns when the next run is, if one is to come.
func (sc *scheduler) look(ctx context.Context) (next time.Time, failures error) {
	now := sc.Now().Round(0) // The monotonic reading would hide a change of the clock.
	// Not at every look: a node whose clock stays behind would undo the others' work for ever.
	if sc.looked.IsZero() || now.Before(sc.looked) {
		failures = sc.replan(ctx, now)
	}
	if failures == nil {
		sc.looked = now
	}
	due, err := db.All(ctx, sc.DB, readSchedule, selectSchedule+`WHERE due > 0 AND due <= $1 ORDER BY due`, now.UnixMilli())
	failures = errors.Join(failures, err)
	for _, s := range due {
		if err := sc.fire(ctx, s, sc.Now()); err != nil {
			failures = errors.Join(failures, fmt.Errorf("schedule %s: %w", s.ID, err))
		}
	}
	soonest, err := db.One(ctx, sc.DB, db.Column[int64], `SELECT COALESCE(MIN(due), 0) FROM schedules WHERE due > 0`)
	return instant(soonest), errors.Join(failures, err)
}

// replan brings back the due times that a clock far ahead had put out of reach. A time in the history is not repeated.
func (sc *scheduler) replan(ctx context.Context, now time.Time) error {
	stranded, err := db.All(ctx, sc.DB, readSchedule, selectSchedule+`WHERE due > 0 AND planned > $1`, now.Add(wrongClock).UnixMilli())
	for _, s := range stranded {
		if s.Recurrence.Repeat == Once {
			continue
		}
		failure := sc.DB.Write(ctx, func(tx *db.Tx) error {
			done, err := db.All(ctx, tx, db.Column[int64], `SELECT due FROM schedule_runs WHERE schedule = $1`, s.ID)
			if err != nil {
				return err
			}
			next := s.Recurrence.Next(s.zone, time.Time{}, now)
			for slices.Contains(done, millis(next)) {
				next = s.Recurrence.Next(s.zone, next, next)
			}
			return s.move(ctx, tx, next, now)
		})
		if sc.Journal.ListsChanged(s.owner); !errors.Is(failure, errOvertaken) {
			err = errors.Join(err, failure)
		}
	}
	return err
}
