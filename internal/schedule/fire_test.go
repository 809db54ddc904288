package schedule

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"tidebreak/internal/db"
	"tidebreak/internal/db/dbtest"
	"tidebreak/internal/permit"
	"tidebreak/internal/problem"
	"tidebreak/internal/turn/chat"
	"tidebreak/internal/turn/journal"
)

const newYork, owner = "America/New_York", "ada"

func inNewYork(text string) time.Time {
	zone, _ := time.LoadLocation(newYork)
	at, _ := time.ParseInLocation("2006-01-02 15:04", text, zone)
	return at
}

// A world is a database, a clock that the test sets, and one schedule.
type world struct {
	*testing.T
	*scheduler
	database dbtest.Database
	now      time.Time
	refusal  error
	made     Schedule
}

func newWorld(t *testing.T, start, when string) *world {
	w := &world{T: t, database: dbtest.New(t), now: inNewYork(start)}
	w.scheduler = w.process()
	var err error
	w.made, err = w.Create(t.Context(), owner, Proposal{Prompt: "Check the tides", When: when, Zone: newYork, Model: "some/model", Mode: permit.Auto})
	w.must(err)
	return w
}

func (w *world) must(err error) {
	if w.Helper(); err != nil {
		w.Fatal(err)
	}
}

func (w *world) process() *scheduler {
	database := w.database.Open(w.T)
	return &scheduler{Store: &Store{DB: database, Journal: journal.New(database, w.TempDir()),
		Admit: func(context.Context, string, int64) error { return w.refusal }, Now: func() time.Time { return w.now }}}
}

func (w *world) runs() []Run {
	runs, err := w.Runs(w.Context(), owner, w.made.ID)
	w.must(err)
	return runs
}

func (w *world) lookAt(now time.Time) {
	w.now = now
	_, err := w.look(w.Context())
	w.must(err)
}

// endRun stands in for the worker, by stopping the turn that is under way.
func (w *world) endRun() {
	for _, run := range w.runs() {
		if run.Outcome == Running {
			w.must(w.Journal.Chat(owner, run.Chat).Update(w.Context(), (*chat.State).Stop))
		}
	}
}

// live sets the clock to one time, and lets it run to another.
func (w *world) live(from, to string) {
	for now := inNewYork(from); !now.After(inNewYork(to)); now = now.Add(15 * time.Minute) {
		w.lookAt(now)
		w.endRun()
	}
}

func (w *world) expectChats(want ...string) {
	w.Helper()
	var got []string
	for _, run := range slices.Backward(w.runs()) {
		if run.Chat != "" {
			got = append(got, run.At.In(w.made.zone).Format("Jan 2 15:04 MST"))
		}
	}
	chats, err := w.Journal.Chats(w.Context(), owner, journal.Query{Limit: 1000})
	if !slices.Equal(got, want) || len(chats) != len(want) {
		w.Fatalf("it ran at %q in %d chats (%v), want %q", got, len(chats), err, want)
	}
}

func TestATimeThatIsSkippedRunsOnce(t *testing.T) {
	w := newWorld(t, "2027-03-13 00:00", "daily 2:30")
	w.live("2027-03-13 00:00", "2027-03-15 04:00")
	w.expectChats("Mar 13 02:30 EST", "Mar 14 03:30 EDT", "Mar 15 02:30 EDT")
}

func TestATimeThatComesTwiceRunsOnce(t *testing.T) {
	w := newWorld(t, "2027-11-06 00:00", "daily 1:30")
	w.live("2027-11-06 00:00", "2027-11-08 04:00")
	w.expectChats("Nov 6 01:30 EDT", "Nov 7 01:30 EDT", "Nov 8 01:30 EST")
}

func TestAnIntervalIsElapsedTime(t *testing.T) {
	w := newWorld(t, "2027-11-07 00:00", "hourly")
	w.live("2027-11-07 00:00", "2027-11-07 02:00")
	w.expectChats("Nov 7 01:00 EDT", "Nov 7 01:00 EST", "Nov 7 02:00 EST")
}

func TestASleepIsMadeUpOnce(t *testing.T) {
	w := newWorld(t, "2027-05-01 08:00", "daily 9:00")
	w.live("2027-05-09 14:00", "2027-05-10 10:00")
	w.expectChats("May 9 14:00 EDT", "May 10 09:00 EDT")
	if runs := w.runs(); runs[0].Late || !runs[1].Late {
		t.Errorf("%+v", runs)
	}
}

func TestAClockSetBackRepeatsNothing(t *testing.T) {
	for _, when := range []string{"daily 9:00", "2027-05-05 9:00"} {
		w := newWorld(t, "2027-05-05 08:00", when)
		w.live("2027-05-05 08:00", "2027-05-05 10:00")
		w.live("2027-05-05 07:00", "2027-05-05 10:00")
		w.scheduler = w.process()
		w.live("2027-05-04 09:15", "2027-05-05 10:00")
		w.expectChats("May 5 09:00 EDT")
	}
}

func TestAClockThatWasFarAheadStrandsNothing(t *testing.T) {
	w := newWorld(t, "2027-05-05 08:00", "daily 9:00")
	w.live("2031-01-01 12:00", "2031-01-01 13:00") // This is the run of 5 May.
	w.live("2027-05-05 08:00", "2027-05-06 10:00")
	w.expectChats("Jan 1 12:00 EST", "May 6 09:00 EDT")
}

func TestProcessesThatRaceFireOnce(t *testing.T) {
	w := newWorld(t, "2027-05-05 08:00", "hourly")
	processes := []*scheduler{w.scheduler, w.process(), w.process()}
	var want []string
	for range 20 {
		w.now = w.now.Add(time.Hour)
		var racing sync.WaitGroup
		for _, p := range processes {
			racing.Go(func() {
				if _, err := p.look(t.Context()); err != nil {
					t.Error(err)
				}
			})
		}
		racing.Wait()
		w.endRun()
		want = append(want, w.now.Format("Jan 2 15:04 MST"))
	}
	if w.expectChats(want...); len(w.runs()) != len(want) {
		t.Errorf("a loser recorded a skip: %+v", w.runs())
	}
}

func TestACrashWhileFiringLeavesTheRunDue(t *testing.T) {
	w := newWorld(t, "2027-05-05 08:00", "2027-05-05 9:00")
	crash := errors.New("crash")
	w.Journal.Fault, w.now = func(chat.Entry) error { return crash }, inNewYork("2027-05-05 09:00")
	if _, err := w.look(t.Context()); !errors.Is(err, crash) {
		t.Fatal(err)
	}
	w.expectChats()
	w.scheduler = w.process()
	w.live("2027-05-05 09:15", "2027-05-05 10:00")
	w.expectChats("May 5 09:15 EDT")
	w.must(w.Journal.Chat(owner, w.runs()[0].Chat).View(t.Context(), func(c *chat.State) {
		if c.Project != w.made.Project || c.Model != "some/model" || c.Mode != permit.Auto || c.Title != "Check the tides, 5 May 09:15" {
			t.Errorf("%+v", c)
		}
	}))
}

func TestAPauseBeatsAFiringThatWasReadBeforeIt(t *testing.T) {
	w := newWorld(t, "2027-05-05 08:00", "daily 9:00")
	_, err := w.Change(t.Context(), owner, w.made.ID, Amendment{Paused: new(true)})
	w.must(errors.Join(err, w.fire(t.Context(), w.made, inNewYork("2027-05-05 09:00"))))
	w.live("2027-05-06 09:00", "2027-05-06 10:00")
	_, err = w.Change(t.Context(), owner, w.made.ID, Amendment{Paused: new(false)})
	w.must(err)
	w.live("2027-05-06 10:00", "2027-05-07 10:00")
	w.expectChats("May 7 09:00 EDT")
}

func TestRunsAndNoticesDontPileUp(t *testing.T) {
	w := newWorld(t, "2027-05-05 08:00", "hourly")
	for range keptRuns + 10 {
		w.lookAt(w.now.Add(time.Hour))
	}
	if runs := w.runs(); len(runs) != 2 || runs[0].Times != keptRuns+9 || !strings.Contains(runs[0].Detail, "still running") {
		t.Fatalf("%+v", runs)
	}
	for range keptRuns + 10 {
		w.endRun()
		w.lookAt(w.now.Add(time.Hour))
	}
	w.endRun()
	if notices, err := w.Notices(t.Context(), owner); len(notices) != keptNotices || len(w.runs()) != keptRuns {
		t.Errorf("%d notices (%v) of %d runs", len(notices), err, len(w.runs()))
	}
}

func TestARunThatCantStartSaysWhy(t *testing.T) {
	w := newWorld(t, "2027-05-05 08:00", "hourly")
	w.refusal = problem.DiskFull.Errorf("No room.")
	w.lookAt(w.now.Add(time.Hour))
	w.refusal = nil
	_, err := w.DB.Exec(t.Context(), `DELETE FROM projects`)
	w.must(err)
	w.lookAt(w.now.Add(time.Hour))
	w.expectChats()
	if notices, err := w.Notices(t.Context(), owner); len(notices) != 2 || notices[0].Detail != projectGone || notices[1].Detail != "No room." {
		t.Errorf("%+v %v", notices, err)
	}
}

func TestARunForOnceWaitsUntilItCanStart(t *testing.T) {
	w := newWorld(t, "2027-05-05 08:00", "2027-05-05 9:00")
	w.refusal = problem.DiskFull.Errorf("No room.")
	w.live("2027-05-05 08:00", "2027-05-05 10:00")
	w.must(w.Dismiss(t.Context(), owner, w.runs()[0].ID))
	w.live("2027-05-05 10:15", "2027-05-05 11:00")
	if notices, err := w.Notices(t.Context(), owner); len(notices) != 0 || len(w.runs()) != 1 || err != nil {
		t.Errorf("told again: %+v %v", w.runs(), err)
	}
	w.refusal = nil
	w.live("2027-05-05 11:15", "2027-05-05 13:00")
	w.expectChats("May 5 11:15 EDT")
}

func TestANamesakeGetsAProjectOfItsOwn(t *testing.T) {
	w := newWorld(t, "2027-05-05 08:00", "hourly")
	if other, err := w.Create(t.Context(), owner, Proposal{Prompt: "CHECK the tides", When: "hourly", Zone: newYork}); other.ProjectName != "CHECK the tides 2" {
		t.Errorf("%+v %v", other, err)
	}
}

func TestServingWakesForAScheduleMadeElsewhere(t *testing.T) {
	w := newWorld(t, "2027-05-05 08:00", "hourly")
	w.must(w.Delete(t.Context(), owner, w.made.ID))
	// On the server's clock, the new schedule falls due in 100 ms.
	server, began := w.process(), time.Now()
	server.Now = func() time.Time { return w.now.Add(time.Hour - 100*time.Millisecond + time.Since(began)) }
	changed := server.Journal.ListChanges(owner)
	defer changed.Close()
	ctx, stop := context.WithTimeout(t.Context(), glance/2)
	var serving sync.WaitGroup
	defer serving.Wait()
	defer stop()
	serving.Go(func() { server.Serve(ctx, slog.New(slog.DiscardHandler)) })
	serving.Go(func() { _ = server.Journal.Watch(ctx) })
	_, err := w.Create(ctx, owner, Proposal{Prompt: "Later", When: "hourly", Zone: newYork, Model: "some/model"})
	for runs := 0; err == nil && runs == 0; runs, err = db.One(ctx, server.DB, db.Column[int], `SELECT COUNT(*) FROM schedule_runs`) {
		select {
		case <-changed.C:
		case <-ctx.Done():
		}
	}
	w.must(err)
}
