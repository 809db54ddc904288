// Package schedule sends a message at set times, each time in a fresh chat.
//
// A run's chat is made in the transaction that moves its schedule on, and only
// if the due time is still the one that was read, so a run fires exactly once
// however many processes try. How a run went is not stored: it is read from its chat.
package schedule

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"tidebreak/internal/db"
	"tidebreak/internal/permit"
	"tidebreak/internal/problem"
	"tidebreak/internal/setting"
	"tidebreak/internal/turn/journal"
)

// MustBeRunning is said wherever a schedule is made.
const MustBeRunning = "Schedules run only while Tidebreak is running. If it was closed or asleep, a missed schedule runs once when it is back."

const projectGone = "Its project was deleted. Edit the schedule to give it another."

// A Schedule is a message, and when and how it is sent.
type Schedule struct {
	ID          string      `json:"id"`
	Name        string      `json:"name"`
	Prompt      string      `json:"prompt"`
	Project     string      `json:"project"`
	ProjectName string      `json:"project_name"`
	Model       string      `json:"model"`
	Mode        permit.Mode `json:"mode" enum:"plan,ask,auto,allow"`
	Paused      bool        `json:"paused"`
	Forecast
	Problem string    `json:"problem,omitempty" doc:"Why its runs will be skipped"`
	Created time.Time `json:"created"`

	owner    string
	revision int64     // counts its edits
	due      time.Time // zero if it is paused or over
	zone     *time.Location
	folders  []permit.Folder // for a project that is yet to be made
}

// A Forecast says when a schedule runs.
type Forecast struct {
	When       string      `json:"when" doc:"In plain words, which can be sent back"`
	Recurrence Recurrence  `json:"recurrence"`
	Zone       string      `json:"zone"`
	Next       []time.Time `json:"next" doc:"The next few runs, in the zone's offset. None if it is paused or over."`
}

// A Store holds every owner's schedules. Nothing of them is kept in memory.
type Store struct {
	DB      *db.DB
	Journal *journal.Journal
	// Admit says why an owner may not add so many bytes of work now, if they may not.
	Admit func(ctx context.Context, owner string, bytes int64) error
	Now   func() time.Time
}

const selectSchedule = `SELECT id, owner, name, prompt, project, COALESCE((SELECT name FROM projects p WHERE p.id = schedules.project), ''),
	model, mode, paused, recurrence, zone, due, revision, created FROM schedules `

func readSchedule(scan db.Scan) (s Schedule, err error) {
	var due, created int64
	if err := scan(&s.ID, &s.owner, &s.Name, &s.Prompt, &s.Project, &s.ProjectName, &s.Model, &s.Mode, &s.Paused, &s.When, &s.Zone, &due, &s.revision, &created); err != nil {
		return s, err
	}
	if s.due, s.Created = instant(due), instant(created); s.ProjectName == "" {
		s.Problem = projectGone
	}
	if s.zone, err = setting.Zone(s.Zone); err != nil {
		return s, err
	}
	if s.Recurrence, err = Parse(s.When, s.Created); err == nil {
		s.Next = s.Recurrence.upcoming(s.zone, s.due)
	}
	return s, err
}

// instant and millis store the zero time as 0.
func instant(ms int64) time.Time {
	if ms == 0 {
		return time.Time{}
	}
	return time.UnixMilli(ms)
}

func millis(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}

// List returns an owner's schedules, the newest first.
func (st *Store) List(ctx context.Context, owner string) ([]Schedule, error) {
	return db.All(ctx, st.DB, readSchedule, selectSchedule+`WHERE owner = $1 ORDER BY created DESC, id`, owner)
}

// Get finds one of an owner's schedules.
func (st *Store) Get(ctx context.Context, owner, id string) (Schedule, error) {
	return get(ctx, st.DB, owner, id, "")
}

func get(ctx context.Context, q db.Querier, owner, id, lock string) (Schedule, error) {
	s, err := db.One(ctx, q, readSchedule, selectSchedule+`WHERE owner = $1 AND id = $2`+lock, owner, db.Text(id))
	if errors.Is(err, sql.ErrNoRows) {
		err = problem.NotFound.Errorf("There is no schedule %.100q. See `tidebreak schedule list`.", id)
	}
	return s, err
}

// Delete removes a schedule, with its history and notices. Its chats and its project stay.
func (st *Store) Delete(ctx context.Context, owner, id string) error {
	return st.DB.Write(ctx, func(tx *db.Tx) error {
		_, err := get(ctx, tx, owner, id, tx.ForUpdate)
		if err == nil {
			_, err = tx.Exec(ctx, `DELETE FROM schedules WHERE id = $1`, id)
		}
		return err
	})
}
