package schedule

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"tidebreak/internal/db"
	"tidebreak/internal/problem"
	"tidebreak/internal/turn/chat"
)

const (
	keptRuns    = 100 // in each schedule's history
	keptNotices = 5   // of each schedule, in the Inbox
	// quotedNotices stays well within the journal's cache, since the Inbox is read at every change.
	quotedNotices = 10
	answerLength  = 300 // characters
	// lateAfter is more than a scheduler that was running all along can take.
	lateAfter = 2 * time.Minute
)

// An Outcome is how a run stands.
type Outcome string

// The outcomes.
const (
	Running  Outcome = "running"
	Waiting  Outcome = "waiting"
	Finished Outcome = "finished"
	Failed   Outcome = "failed"
	Stopped  Outcome = "stopped"
	Skipped  Outcome = "skipped"
)

// A Run is the first turn of a chat that a schedule made, or a time at which it made none.
type Run struct {
	ID       string    `json:"id"`
	Schedule string    `json:"schedule"`
	Name     string    `json:"name" doc:"The schedule's"`
	Chat     string    `json:"chat,omitempty" doc:"None if it was skipped"`
	Due      time.Time `json:"due,omitzero" doc:"None if it was started by hand"`
	At       time.Time `json:"at"`
	Late     bool      `json:"late,omitzero" doc:"It made up for the time when Tidebreak was closed or asleep"`
	Outcome  Outcome   `json:"outcome" enum:"running,waiting,finished,failed,stopped,skipped"`
	Detail   string    `json:"detail,omitempty" doc:"Why it failed or was skipped"`
	Times    int       `json:"times" doc:"Skips in a row for one reason are one entry"`
}

const (
	firstEnd = `(SELECT body FROM events e WHERE e.chat = r.chat AND e.type = 'turn_ended' ORDER BY e.seq LIMIT 1)`
	// Cards, and not the chat's status, since it stays running while a call or one of its agents asks.
	selectRun = `SELECT r.id, r.schedule, s.name, COALESCE(r.chat, ''), r.due, r.at, r.skipped, r.times, COALESCE(` + firstEnd + `, ''),
		EXISTS (SELECT 1 FROM listings l WHERE l.list = 'cards' AND l.chat IN (SELECT id FROM chats WHERE id = r.chat OR parent = r.chat))
		FROM schedule_runs r JOIN schedules s ON s.id = r.schedule `
)

func readRun(scan db.Scan) (r Run, err error) {
	var (
		due, at int64
		ending  string
		asks    bool
	)
	if err := scan(&r.ID, &r.Schedule, &r.Name, &r.Chat, &due, &at, &r.Detail, &r.Times, &ending, &asks); err != nil {
		return r, err
	}
	r.Due, r.At = instant(due), instant(at)
	r.Late = due != 0 && r.At.Sub(r.Due) > lateAfter
	switch {
	case r.Chat == "":
		r.Outcome = Skipped
	case ending != "":
		var end chat.TurnEnded
		err = json.Unmarshal([]byte(ending), &end)
		r.Outcome, r.Detail = map[chat.Outcome]Outcome{chat.Answered: Finished, chat.Failed: Failed, chat.Stopped: Stopped}[end.Outcome], end.Error
	case asks:
		r.Outcome = Waiting
	default:
		r.Outcome = Running
	}
	return r, err
}

// Runs returns a schedule's history, the newest first.
func (st *Store) Runs(ctx context.Context, owner, id string) ([]Run, error) {
	if _, err := st.Get(ctx, owner, id); err != nil {
		return nil, err
	}
	return db.All(ctx, st.DB, readRun, selectRun+`WHERE r.schedule = $1 ORDER BY r.number DESC`, id)
}

// History is Runs, with what each left.
func (st *Store) History(ctx context.Context, owner, id string) ([]Notice, error) {
	runs, err := st.Runs(ctx, owner, id)
	if err != nil {
		return nil, err
	}
	return st.quote(ctx, owner, runs)
}

// A Notice is a run with what it left.
type Notice struct {
	Run
	Answer  string   `json:"answer,omitempty" doc:"The start of its chat's latest answer. Only the ten newest have it."`
	Outputs []string `json:"outputs" doc:"The paths of its chat's outputs, likewise"`
}

// Notices returns an owner's runs that wait, or have ended and not been dismissed, the newest first.
func (st *Store) Notices(ctx context.Context, owner string) ([]Notice, error) {
	runs, err := db.All(ctx, st.DB, readRun, selectRun+`WHERE r.owner = $1 AND NOT r.dismissed ORDER BY r.at DESC, r.number DESC`, owner)
	if err != nil {
		return nil, err
	}
	return st.quote(ctx, owner, slices.DeleteFunc(runs, func(r Run) bool { return r.Outcome == Running }))
}

func (st *Store) quote(ctx context.Context, owner string, runs []Run) ([]Notice, error) {
	notices := []Notice{}
	for _, run := range runs {
		n := Notice{Run: run, Outputs: []string{}}
		if run.Chat != "" && len(notices) < quotedNotices {
			if err := st.Journal.Chat(owner, run.Chat).View(ctx, n.readFrom); problem.KindOf(err) == problem.NotFound {
				continue
			} else if err != nil {
				return nil, err
			}
		}
		notices = append(notices, n)
	}
	return notices, nil
}

func (n *Notice) readFrom(c *chat.State) {
	n.Outputs = append(n.Outputs, slices.Sorted(maps.Keys(c.Shelf().Latest))...)
	if n.Outcome != Finished || c.Last == nil {
		return
	}
	answer, _, _ := strings.Cut(c.Last.Answer, "\n\n[^1]: ") // Its footnotes would fill so short an excerpt.
	n.Answer = strings.TrimSpace(answer)
	if runes := []rune(n.Answer); len(runes) > answerLength {
		n.Answer = string(runes[:answerLength]) + "…"
	}
}

// Dismiss takes notices out of the Inbox, all or none. A run that has yet to end keeps its own, so that its end is told.
func (st *Store) Dismiss(ctx context.Context, owner string, ids ...string) error {
	return st.DB.Write(ctx, func(tx *db.Tx) error {
		for _, id := range slices.Sorted(slices.Values(ids)) { // In one order, so that no two wait for each other.
			found, err := db.All(ctx, tx, readRun, selectRun+`WHERE r.owner = $1 AND r.id = $2`, owner, db.Text(id))
			switch {
			case err != nil:
				return err
			case len(found) == 0:
				return problem.NotFound.Errorf("There is no notice %.100q. See `tidebreak inbox notices`.", id)
			case found[0].Outcome == Running || found[0].Outcome == Waiting:
				return problem.Conflict.Errorf("Run %s has not ended. Answer it, or stop it with `tidebreak chat stop %s`.", id, found[0].Chat)
			}
			if _, err := tx.Exec(ctx, `UPDATE schedule_runs SET dismissed = true WHERE id = $1`, id); err != nil {
				return err
			}
		}
		return nil
	})
}
