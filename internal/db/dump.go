package db

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"tidebreak/internal/problem"
)

// SQLiteName is the file's name, in a data folder and in a dump.
const SQLiteName = "tidebreak.db"

// Dump writes the database as of one moment into an empty directory, and holds up no writer.
func (d *DB) Dump(ctx context.Context, dir string) error { return d.engine.dump(ctx, dir) }

func (f *sqliteFile) dump(ctx context.Context, dir string) error {
	pool, err := sql.Open("sqlite", dataSource(f.path, "_busy_timeout=60000"))
	if err != nil {
		return err
	}
	return explain(f.path, errors.Join(copySQLite(ctx, pool, filepath.Join(dir, SQLiteName)), pool.Close()))
}

// copySQLite leaves either a whole copy at a path, or none.
func copySQLite(ctx context.Context, pool *sql.DB, path string) error {
	file, err := os.OpenFile(path+".partial", os.O_CREATE|os.O_TRUNC|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = pool.ExecContext(ctx, `VACUUM INTO $1`, file.Name())
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return os.Rename(file.Name(), path)
}

// ourTables lists each table after those that it refers to. River's jobs and the nodes' leases are made anew.
const ourTables = `SELECT relname FROM pg_class WHERE relkind = 'r' AND relnamespace = current_schema()::regnamespace
	AND relname NOT LIKE 'river\_%' AND relname NOT IN ('goose_db_version', 'nodes') ORDER BY oid`

func tablesIn(ctx context.Context, tx pgx.Tx) ([]string, error) {
	rows, _ := tx.Query(ctx, ourTables) // CollectRows reports its error.
	return pgx.CollectRows(rows, pgx.RowTo[string])
}

// eachTable runs one transaction, on a connection of its own.
func eachTable(ctx context.Context, config *pgx.ConnConfig, each func(tx pgx.Tx, table, quoted string) error) error {
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return ErrAway
	}
	defer conn.Close(context.WithoutCancel(ctx)) //nolint:errcheck // The transaction has ended.
	return pgx.BeginTxFunc(ctx, conn, pgx.TxOptions{IsoLevel: pgx.RepeatableRead}, func(tx pgx.Tx) error {
		tables, err := tablesIn(ctx, tx)
		for i := 0; i < len(tables) && err == nil; i++ {
			err = each(tx, tables[i], pgx.Identifier{tables[i]}.Sanitize())
		}
		return err
	})
}

func (p *postgres) dump(ctx context.Context, dir string) error {
	return eachTable(ctx, p.pool.Config().ConnConfig, func(tx pgx.Tx, table, quoted string) error {
		file, err := os.OpenFile(filepath.Join(dir, table+".copy"), os.O_CREATE|os.O_WRONLY, 0o600)
		if err != nil {
			return err
		}
		_, err = tx.Conn().PgConn().CopyTo(ctx, file, `COPY `+quoted+` TO STDOUT`)
		return errors.Join(err, file.Close())
	})
}

// LoadPostgres fills an empty database from a dump in a schema's version, all or nothing.
func LoadPostgres(ctx context.Context, url, dir string, version int) error {
	config, err := parseURL(url)
	if err != nil {
		return err
	}
	pool := stdlib.OpenDB(*config.ConnConfig)
	defer pool.Close() //nolint:errcheck // All that it wrote is committed.
	if err := checkPostgres(ctx, pool); err != nil {
		return err
	}
	var used bool
	if pool.QueryRowContext(ctx, `SELECT EXISTS (SELECT FROM volume)`).Scan(&used) == nil && used || storedVersion(ctx, pool) > version {
		return problem.Conflict.Errorf("Tidebreak has used this database already. Restore into a new one, made with `CREATE DATABASE`. Nothing was changed.")
	}
	if err := migratePostgres(ctx, pool, version); err != nil {
		return err
	}
	return eachTable(ctx, config.ConnConfig, func(tx pgx.Tx, table, quoted string) error {
		file, err := os.Open(filepath.Join(dir, table+".copy"))
		if err != nil {
			return problem.Invalid.Errorf("The backup lacks the table %s. Restore another.", table)
		}
		defer file.Close() //nolint:errcheck // It is only read.
		_, err = tx.Conn().PgConn().CopyFrom(ctx, file, `COPY `+quoted+` FROM STDIN`)
		return err
	})
}

// keepPostgres copies the tables into a schema of their own, once, however many nodes start together.
func keepPostgres(ctx context.Context, config *pgx.ConnConfig, version int) error {
	schema := fmt.Sprint("tidebreak_format_", version)
	err := eachTable(ctx, config, func(tx pgx.Tx, _, quoted string) error {
		_, err := tx.Exec(ctx, strings.NewReplacer("{schema}", schema, "{table}", quoted).Replace(
			`CREATE SCHEMA IF NOT EXISTS {schema}; CREATE TABLE IF NOT EXISTS {schema}.{table} AS TABLE {table}`))
		return err
	})
	if code := codeOf(err); code == "23505" || code == "42P06" || code == "42P07" { // Another node has committed it meanwhile.
		return nil
	}
	return err
}
