package oauth

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
	"sync"
	"time"

	"tidebreak/internal/db"
	"tidebreak/internal/problem"
	"tidebreak/internal/sleep"
)

const (
	signInTime   = 10 * time.Minute
	pollInterval = 100 * time.Millisecond
	// pickUpTime is how long an answer may lie untaken before the process that waits for it counts as gone.
	pickUpTime = 10 * time.Second
)

var errNoBrowser = errors.New("it was not finished in the browser within ten minutes")

// A Desk keeps track of the sign-ins that wait for a browser. Each waits in the process that
// began it, but any process on the database can take its answer, wait for its outcome or end it.
type Desk struct {
	DB   *db.DB
	here sync.Map // of the function that ends it and waits, by subject
}

// Attend makes flow the one sign-in for a subject, such as a server's id. It returns the
// work of waiting, which must be run, and which calls finish to run the flow's Finish.
func (d *Desk) Attend(lifetime context.Context, owner, subject string, flow *Flow, finish func(context.Context) error) (work func(), err error) {
	ctx, cancel := context.WithTimeoutCause(lifetime, signInTime, errNoBrowser)
	if _, err = d.DB.Exec(ctx, `INSERT INTO oauth_flows (subject, owner, state, expires) VALUES ($1, $2, $3, $4)
		ON CONFLICT (subject) DO UPDATE SET state = $3, expires = $4, answer = '', failure = ''`,
		subject, owner, flow.state, time.Now().Add(signInTime+time.Minute).UnixMilli()); err != nil {
		cancel()
	}
	done := make(chan struct{})
	end := func() { cancel(); <-done }
	d.here.Store(subject, &end)
	return func() {
		defer close(done)
		defer d.here.CompareAndDelete(subject, &end)
		var watching sync.WaitGroup
		watching.Go(func() { d.watch(ctx, cancel, flow) })
		var failure string
		if err := finish(ctx); err != nil && !errors.Is(ctx.Err(), context.Canceled) {
			failure = db.Text(err.Error())
		}
		cancel()
		watching.Wait()
		_ = d.conclude(context.WithoutCancel(ctx), flow.state, failure) // Or else it expires.
	}, err
}

func (d *Desk) conclude(ctx context.Context, state, failure string) error {
	_, err := d.DB.Exec(ctx, `UPDATE oauth_flows SET expires = 0, answer = '', failure = $2 WHERE state = $1 AND expires > 0`, state, failure)
	return err
}

// watch passes on an answer that came to another process, and cancels a flow that one has ended.
func (d *Desk) watch(ctx context.Context, cancel func(), flow *Flow) {
	for sleep.For(ctx, pollInterval) {
		switch now, err := d.read(ctx, `state = $1`, flow.state); {
		case errors.Is(err, sql.ErrNoRows), err == nil && !now.waiting:
			cancel()
		case err == nil && now.answer != "":
			if _, err := d.DB.Exec(ctx, `UPDATE oauth_flows SET answer = '' WHERE state = $1`, flow.state); err == nil {
				_ = flow.answer(ctx, &url.URL{RawQuery: now.answer}) // Finish gets the same outcome.
			}
		}
	}
}

type progress struct {
	waiting         bool
	answer, failure string
}

func (d *Desk) read(ctx context.Context, where, key string) (progress, error) {
	return db.One(ctx, d.DB, func(scan db.Scan) (p progress, err error) {
		err = scan(&p.waiting, &p.answer, &p.failure)
		return p, err
	}, `SELECT expires > $2, answer, failure FROM oauth_flows WHERE `+where, key, time.Now().UnixMilli())
}

// Abandon ends a subject's sign-in, if it has one. One in this process has let go of its port by then.
func (d *Desk) Abandon(ctx context.Context, subject string) {
	if end, ok := d.here.Load(subject); ok {
		(*end.(*func()))()
	}
	_, _ = d.DB.Exec(ctx, `DELETE FROM oauth_flows WHERE subject = $1`, subject) // One that goes on can't store a grant over a change.
}

// Await returns once a subject has no sign-in under way, with why its latest failed, if it did.
func (d *Desk) Await(ctx context.Context, subject string) (failure string, err error) {
	for {
		now, err := d.read(ctx, `subject = $1`, subject)
		switch {
		case errors.Is(err, sql.ErrNoRows):
			return "", nil
		case err != nil, !now.waiting:
			return now.failure, err
		}
		sleep.For(ctx, pollInterval) // The next read reports its end.
	}
}

// Answer gives one of an owner's sign-ins the address that their browser was sent back to, and waits for the outcome.
func (d *Desk) Answer(ctx context.Context, owner string, address *url.URL) error {
	state := db.Text(address.Query().Get("state"))
	err := d.DB.Write(ctx, func(tx *db.Tx) error {
		expires, err := db.One(ctx, tx, db.Column[int64], `SELECT expires FROM oauth_flows WHERE owner = $1 AND state = $2`+tx.ForUpdate, owner, state)
		switch {
		case errors.Is(err, sql.ErrNoRows):
			return problem.NotFound.Errorf("No sign-in is waiting for that address. Use the address of the latest one, or begin again.")
		case err != nil:
			return err
		case expires <= time.Now().UnixMilli():
			return problem.Conflict.Errorf("That sign-in has already ended. If you aren't signed in, begin it again.")
		}
		return tx.Queue(ctx, `UPDATE oauth_flows SET answer = $2 WHERE state = $1`, state, address.Query().Encode())
	})
	for began := time.Now(); err == nil; sleep.For(ctx, pollInterval) {
		var now progress
		switch now, err = d.read(ctx, `state = $1`, state); {
		case errors.Is(err, sql.ErrNoRows):
			return problem.Conflict.Errorf("The sign-in was ended, or begun again, meanwhile.")
		case now.failure != "":
			return problem.Conflict.Errorf("The sign-in failed: %s. Begin it again.", now.failure)
		case err == nil && !now.waiting:
			return nil
		case now.answer != "" && time.Since(began) > pickUpTime:
			err = d.conclude(ctx, state, "Tidebreak was restarted after it began")
		}
	}
	return err
}
