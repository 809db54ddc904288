// Package db opens the database, SQLite or PostgreSQL, behind one small
// surface, so that each feature writes its queries once, with $1 parameters.
//
// When Write returns nil, the transaction is on disk.
package db

import (
	"context"
	"crypto/rand"
	"database/sql"
	"fmt"
	"strings"
)

// A DB is an open database with a current schema. It is safe for concurrent use.
type DB struct{ engine engine }

// An engine is the part that the two databases don't share.
type engine interface {
	Querier
	write(ctx context.Context, synced bool, fn func(*Tx) error) error
	announce(topics []string)
	watch(ctx context.Context, changed func(topics []string)) error
	dump(ctx context.Context, dir string) error
	reclaim(ctx context.Context) error
	close() error
}

// Write runs fn in a transaction, and commits it unless fn fails. Other writes
// may wait meanwhile, so fn does nothing slow and starts no other write.
func (d *DB) Write(ctx context.Context, fn func(*Tx) error) error {
	return d.engine.write(ctx, true, fn)
}

// WriteUnsynced is Write for data that a power cut may lose.
func (d *DB) WriteUnsynced(ctx context.Context, fn func(*Tx) error) error {
	return d.engine.write(ctx, false, fn)
}

// Everything is the topic that stands for all others.
const Everything = "*"

// Announce tells other processes' watchers what has just been committed. A topic is a short line of text.
func (d *DB) Announce(topics ...string) { d.engine.announce(topics) }

// Watch calls changed with [Everything] once it is watching, and then soon after another
// process announces topics, until ctx ends. SQLite says Everything for each of their commits.
func (d *DB) Watch(ctx context.Context, changed func(topics []string)) error {
	if err := d.engine.watch(ctx, changed); ctx.Err() == nil {
		return err
	}
	return nil
}

// Reclaim gives the space of deleted rows back to the system, and clears them from SQLite's log.
func (d *DB) Reclaim(ctx context.Context) error { return d.engine.reclaim(ctx) }

// Close waits for the write in progress, and closes the database.
func (d *DB) Close() error { return d.engine.close() }

// A Querier is a DB or a Tx.
type Querier interface {
	query(ctx context.Context, query string, args []any, each func(Scan) error) error
}

func (d *DB) query(ctx context.Context, query string, args []any, each func(Scan) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return d.engine.query(ctx, query, args, each)
}

// A Scan copies the columns of the current row, as [sql.Rows.Scan] does.
type Scan = func(dest ...any) error

// All returns what read makes of each row.
func All[T any](ctx context.Context, q Querier, read func(Scan) (T, error), query string, args ...any) ([]T, error) {
	for _, inTransaction := q.(*Tx); ; {
		all := []T{} // Never nil, so never null on the wire.
		err := q.query(ctx, query, args, func(scan Scan) error {
			value, err := read(scan)
			all = append(all, value)
			return err
		})
		if err == nil {
			return all, nil
		}
		if inTransaction || !outwait(ctx, err) {
			return nil, err
		}
	}
}

// One returns what read makes of the only row, or [sql.ErrNoRows].
func One[T any](ctx context.Context, q Querier, read func(Scan) (T, error), query string, args ...any) (value T, err error) {
	all, err := All(ctx, q, read, query, args...)
	if err != nil {
		return value, err
	}
	if len(all) == 0 {
		return value, sql.ErrNoRows
	}
	return all[0], nil
}

// Column reads a row that has one column.
func Column[T any](scan Scan) (value T, err error) {
	err = scan(&value)
	return value, err
}

// Text makes a string from outside fit a TEXT parameter: PostgreSQL refuses
// NUL and invalid UTF-8 even in a comparison.
func Text(s string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(s, "\x00", "\uFFFD"), "\uFFFD")
}

// A Tx is a write transaction.
type Tx struct {
	conn interface {
		Querier
		exec(ctx context.Context, query string, args []any) (int64, error)
		queue(ctx context.Context, query string, args []any) error
		insert(ctx context.Context, into string, row []any) error
	}
	// ForUpdate ends a SELECT whose rows must not change before the commit.
	ForUpdate string
}

// Exec runs a statement and returns how many rows it changed.
func (tx *Tx) Exec(ctx context.Context, query string, args ...any) (int64, error) {
	return tx.conn.exec(ctx, query, args)
}

// Queue is Exec without a round trip of its own: on PostgreSQL the statement
// goes with the next one or with the commit, which then reports its failure.
func (tx *Tx) Queue(ctx context.Context, query string, args ...any) error {
	return tx.conn.queue(ctx, query, args)
}

// Insert queues a row of strings and int64s for "TABLE (COLUMNS)". On PostgreSQL, a
// table's rows share one statement, which follows all others that are queued with them.
func (tx *Tx) Insert(ctx context.Context, into string, row ...any) error {
	for _, value := range row {
		switch value.(type) {
		case string, int64:
		default:
			return fmt.Errorf("a row for %s has a %T", into, value)
		}
	}
	return tx.conn.insert(ctx, into, row)
}

func (tx *Tx) query(ctx context.Context, query string, args []any, each func(Scan) error) error {
	return tx.conn.query(ctx, query, args, each)
}

// Exec is a Write of one statement. It returns how many rows changed.
func (d *DB) Exec(ctx context.Context, query string, args ...any) (changed int64, err error) {
	err = d.Write(ctx, func(tx *Tx) error {
		changed, err = tx.Exec(ctx, query, args...)
		return err
	})
	return changed, err
}

// OrNull makes nil bytes NULL in both databases.
func OrNull(data []byte) any {
	if data == nil {
		return nil
	}
	return data
}

// NewID returns random lower-case letters and digits, of five bits each.
func NewID(length int) string { return strings.ToLower(rand.Text()[:length]) }
