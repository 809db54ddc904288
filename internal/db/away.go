package db

import (
	"context"
	"errors"
	"time"

	"tidebreak/internal/problem"
	"tidebreak/internal/sleep"
)

// ErrAway says that PostgreSQL could not be reached. A write that gets it may have been committed.
var ErrAway = problem.Unavailable.Errorf("The database is not answering. Try again shortly: all that was accepted before is safe, and turns go on once it is back.")

// awayInterval is how often a database that is away is tried.
const awayInterval = 250 * time.Millisecond

type patienceKey struct{}

// Patient returns a context in which reads wait for a database that is away, until ctx ends.
func Patient(ctx context.Context) context.Context { return context.WithValue(ctx, patienceKey{}, ctx) }

// outwait reports whether a failed read should be tried again, after a pause.
func outwait(ctx context.Context, err error) bool {
	limit, patient := ctx.Value(patienceKey{}).(context.Context)
	return patient && errors.Is(err, ErrAway) && sleep.For(limit, awayInterval) && ctx.Err() == nil
}

// Ping reports whether the database answers.
func (d *DB) Ping(ctx context.Context) error {
	_, err := One(ctx, d, Column[int], `SELECT 1`)
	return err
}
