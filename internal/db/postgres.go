package db

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"

	"tidebreak/internal/problem"
)

type postgres struct {
	pool   *sql.DB
	config *pgx.ConnConfig
	id     string // tells our own notifications from other processes'
}

// OpenPostgres opens the database at a connection URL.
func OpenPostgres(ctx context.Context, url string) (*DB, error) {
	config, err := pgx.ParseConfig(url)
	if err != nil {
		return nil, problem.Invalid.Errorf("The database URL is wrong: %w", err)
	}
	pool := stdlib.OpenDB(*config)
	pool.SetMaxOpenConns(16)
	pool.SetMaxIdleConns(16)
	if err := preparePostgres(ctx, pool); err != nil {
		return nil, errors.Join(err, pool.Close())
	}
	return newDB(pool, &postgres{pool: pool, config: config, id: rand.Text()}), nil
}

func preparePostgres(ctx context.Context, pool *sql.DB) error {
	if current, err := isCurrent(ctx, pool); current || err != nil {
		return err
	}
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, 300))
	if err != nil {
		return err
	}
	return migrate(ctx, goose.DialectPostgres, pool, goose.WithSessionLocker(locker))
}

func (p *postgres) write(ctx context.Context, synced bool, fn func(*Tx) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx) // A commit that is cut short has no known outcome.
	tx, err := p.pool.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // It fails after a commit, or with the connection.
	if err := fn(&Tx{conn: tx, ForUpdate: " FOR UPDATE"}); err != nil {
		return err
	}
	if !synced {
		if _, err := tx.ExecContext(ctx, `SET LOCAL synchronous_commit = off`); err != nil {
			return err
		}
	}
	if _, err := tx.ExecContext(ctx, `SELECT pg_notify('tidebreak', $1)`, p.id); err != nil {
		return err
	}
	return tx.Commit()
}

func (p *postgres) watch(ctx context.Context, changed func()) (err error) {
	conn, err := pgx.ConnectConfig(ctx, p.config)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, conn.Close(context.WithoutCancel(ctx))) }()
	if _, err := conn.Exec(ctx, `LISTEN tidebreak`); err != nil {
		return err
	}
	changed()
	for {
		note, err := conn.WaitForNotification(ctx)
		if err != nil {
			return err
		}
		if note.Payload != p.id {
			changed()
		}
	}
}

func (*postgres) close() error { return nil }
