package db

import (
	"context"
	"database/sql"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"

	"tidebreak/internal/problem"
)

const (
	usualConnections = 16
	connectTimeout   = 5 * time.Second
	// roundTripTimeout turns a database that has gone silent into one that is away.
	roundTripTimeout = 20 * time.Second
)

type postgres struct {
	pool *pgxpool.Pool
	news *news
}

// OpenPostgres opens the database at a connection URL. Any number of processes may do so at once.
func OpenPostgres(ctx context.Context, url string) (*DB, error) {
	config, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	if err := preparePostgres(ctx, config.ConnConfig); err != nil {
		return nil, err
	}
	pool, err := pgxpool.NewWithConfig(context.WithoutCancel(ctx), config)
	if err != nil {
		return nil, err
	}
	return &DB{engine: &postgres{pool, newNews(pool)}}, nil
}

func parseURL(url string) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil { // The error may quote the password.
		return nil, problem.Invalid.Errorf("The database URL can't be read. It looks like postgres://USER:PASSWORD@HOST/DATABASE?sslmode=verify-full, with the password percent-encoded.")
	}
	if !strings.Contains(url, "pool_max_conns") {
		config.MaxConns = usualConnections
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectTimeout
	}
	settings := config.ConnConfig.RuntimeParams
	// The name is this process's identity, by which others end its connections once it has gone silent.
	settings["application_name"] = "tidebreak-" + NewID(12)
	settings["idle_in_transaction_session_timeout"] = "15s"
	return config, nil
}

func preparePostgres(ctx context.Context, config *pgx.ConnConfig) error {
	pool := stdlib.OpenDB(*config)
	defer pool.Close() //nolint:errcheck // All that it wrote is committed.
	if err := checkPostgres(ctx, pool); err != nil {
		return err
	}
	if needed, err := needsMigrating(ctx, pool, func(version int) error { return keepPostgres(ctx, config, version) }); !needed {
		return err
	}
	return migratePostgres(ctx, pool, schemaVersion)
}

func checkPostgres(ctx context.Context, pool *sql.DB) error {
	var encoding string
	if err := pool.QueryRowContext(ctx, `SHOW server_encoding`).Scan(&encoding); err != nil {
		return problem.Unavailable.Errorf("PostgreSQL can't be reached: %w. Check TIDEBREAK_DATABASE_URL, and that the server is running.", err)
	} else if encoding != "UTF8" {
		return problem.Invalid.Errorf("The database has the encoding %s. Make one with `CREATE DATABASE tidebreak ENCODING 'UTF8' TEMPLATE template0`.", encoding)
	}
	return nil
}

func migratePostgres(ctx context.Context, pool *sql.DB, version int) error {
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, 300))
	if err != nil {
		return err
	}
	return migrate(ctx, goose.DialectPostgres, pool, version, goose.WithSessionLocker(locker))
}

// Postgres returns the pool of a PostgreSQL database, and nil for SQLite.
func (d *DB) Postgres() *pgxpool.Pool {
	if p, ok := d.engine.(*postgres); ok {
		return p.pool
	}
	return nil
}

// Postgres returns the transaction as libraries take it. It is still Write that commits.
func (tx *Tx) Postgres(ctx context.Context) (pgx.Tx, error) {
	p := tx.conn.(*pipeline)
	if err := p.send(ctx); err != nil {
		return nil, err
	}
	adopted, err := p.conn.BeginTx(ctx, pgx.TxOptions{BeginQuery: ";"}) // It has begun.
	return adopted, p.explain(err)
}

func (p *postgres) acquire(ctx context.Context) (*pipeline, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), roundTripTimeout)
	defer cancel()
	conn, err := p.pool.Acquire(ctx)
	if err != nil {
		return nil, ErrAway
	}
	return &pipeline{conn: conn}, nil
}

func (p *postgres) query(ctx context.Context, query string, args []any, each func(Scan) error) error {
	line, err := p.acquire(ctx)
	if err != nil {
		return err
	}
	defer line.conn.Release()
	return line.query(ctx, query, args, each)
}

func (p *postgres) write(ctx context.Context, synced bool, fn func(*Tx) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	line, err := p.acquire(ctx)
	if err != nil {
		return err
	}
	defer line.release(ctx)
	if line.batch.Queue(`BEGIN`); !synced {
		line.batch.Queue(`SET LOCAL synchronous_commit = off`)
	}
	if err := fn(&Tx{conn: line, ForUpdate: " FOR UPDATE"}); err != nil {
		if line.conn.Conn().IsClosed() {
			return ErrAway
		}
		return err
	}
	if _, err := line.exec(ctx, `COMMIT`, nil); err != nil {
		return err
	}
	if line.last.String() != "COMMIT" {
		return pgx.ErrTxCommitRollback
	}
	return nil
}

func (p *postgres) announce(topics []string) { p.news.add(topics) }

func (p *postgres) watch(ctx context.Context, changed func([]string)) error {
	p.news.listen(ctx, changed)
	return nil
}

func (*postgres) reclaim(context.Context) error { return nil } // Autovacuum does.

func (p *postgres) close() error {
	p.news.close()
	p.pool.Close()
	return nil
}
