package db

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"runtime/debug"
	"slices"
)

// A writer is this process's one writing connection to SQLite. Transactions
// that arrive during a commit share the next one, and so its sync.
type writer struct {
	path  string
	pool  *sql.DB
	conn  *sql.Conn
	stmts statements
	tx    Tx

	groups *Groups[*write] // its one lane is the connection
	synced bool            // the connection's setting
}

type write struct {
	fn     func(*Tx) error
	synced bool
	err    error
}

func newWriter(path string, pool *sql.DB, conn *sql.Conn) *writer {
	w := &writer{path: path, pool: pool, conn: conn, groups: NewGroups[*write](1, math.MaxInt), synced: true}
	w.stmts.prepare = conn.PrepareContext
	w.tx.conn = &w.stmts
	return w
}

func (w *writer) write(ctx context.Context, synced bool, fn func(*Tx) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	mine := &write{fn: fn, synced: synced}
	w.groups.Join(mine, func(batch []*write) {
		if err := w.commit(context.WithoutCancel(ctx), batch); err != nil {
			for _, each := range batch {
				each.err = err
			}
		}
	})
	return explain(w.path, mine.err)
}

// commit runs a batch in one transaction. A write that fails is undone alone;
// an error from commit undoes them all.
func (w *writer) commit(ctx context.Context, batch []*write) (err error) {
	if err := w.setSynced(ctx, slices.ContainsFunc(batch, func(each *write) bool { return each.synced })); err != nil {
		return err
	}
	if err := w.exec(ctx, "BEGIN IMMEDIATE"); err != nil {
		return err
	}
	defer func() {
		if err != nil {
			_ = w.exec(ctx, "ROLLBACK") // It fails only if SQLite has rolled back already.
		}
	}()
	if len(batch) == 1 {
		err = w.call(batch[0])
	} else {
		for i := 0; i < len(batch) && err == nil; i++ {
			err = w.callAlone(ctx, batch[i])
		}
	}
	if err != nil {
		return err
	}
	return w.exec(ctx, "COMMIT")
}

func (w *writer) callAlone(ctx context.Context, each *write) error {
	if err := w.exec(ctx, "SAVEPOINT one"); err != nil {
		return err
	}
	if each.err = w.call(each); each.err != nil && w.exec(ctx, "ROLLBACK TO one") != nil {
		return each.err // It took the whole transaction with it, as a full disk does.
	}
	return w.exec(ctx, "RELEASE one")
}

// call keeps a panic from leaving the connection taken for ever.
func (w *writer) call(each *write) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic in a transaction: %v\n%s", p, debug.Stack())
		}
	}()
	return each.fn(&w.tx)
}

func (w *writer) setSynced(ctx context.Context, synced bool) error {
	if synced == w.synced {
		return nil
	}
	pragma := "PRAGMA synchronous = NORMAL"
	if synced {
		pragma = "PRAGMA synchronous = FULL"
	}
	// Not through the statement cache: this pragma acts when it is prepared.
	if _, err := w.conn.ExecContext(ctx, pragma); err != nil {
		return err
	}
	w.synced = synced
	return nil
}

func (w *writer) exec(ctx context.Context, statement string) error {
	return w.stmts.queue(ctx, statement, nil)
}

func (w *writer) reclaim(ctx context.Context) error {
	ctx = context.WithoutCancel(ctx)
	if err := w.write(ctx, true, func(tx *Tx) error {
		_, err := All(ctx, tx, func(Scan) (bool, error) { return true, nil }, `PRAGMA incremental_vacuum`) // It frees a page for each row.
		return err
	}); err != nil {
		return err
	}
	defer w.groups.occupy()()
	// Writers wait while this does, so it gives up on a long reader, such as a backup. Later commits overwrite the log.
	_, err := w.conn.ExecContext(ctx, `PRAGMA busy_timeout = 250; PRAGMA wal_checkpoint(TRUNCATE)`)
	_, restoring := w.conn.ExecContext(ctx, `PRAGMA busy_timeout = 60000`)
	return explain(w.path, errors.Join(err, restoring))
}

func (w *writer) close() error {
	defer w.groups.occupy()()
	return errors.Join(w.stmts.close(), w.conn.Close(), w.pool.Close())
}
