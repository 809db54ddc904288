package db

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"tidebreak/internal/problem"
)

// A pipeline holds statements back until a result is needed, so that they share one round trip.
type pipeline struct {
	conn    *pgxpool.Conn
	batch   pgx.Batch
	last    pgconn.CommandTag
	inserts map[string][]any // each table's columns, as slices
}

func (p *pipeline) queue(_ context.Context, query string, args []any) error {
	p.batch.Queue(query, args...)
	return nil
}

func (p *pipeline) insert(_ context.Context, into string, row []any) error {
	if p.inserts == nil {
		p.inserts = map[string][]any{}
	}
	if p.inserts[into] == nil {
		p.inserts[into] = make([]any, len(row))
	}
	for i, column := range p.inserts[into] {
		if number, ok := row[i].(int64); ok {
			numbers, _ := column.([]int64)
			p.inserts[into][i] = append(numbers, number)
		} else {
			texts, _ := column.([]string)
			p.inserts[into][i] = append(texts, row[i].(string))
		}
	}
	return nil
}

func (p *pipeline) queueInserts() {
	for into, columns := range p.inserts {
		arrays := make([]string, len(columns))
		for i, column := range columns {
			kind := "text"
			if _, ok := column.([]int64); ok {
				kind = "bigint"
			}
			arrays[i] = fmt.Sprintf("$%d::%s[]", i+1, kind)
		}
		p.batch.Queue(`INSERT INTO `+into+` SELECT * FROM unnest(`+strings.Join(arrays, ", ")+`)`, columns...)
	}
	p.inserts = nil
}

func (p *pipeline) exec(ctx context.Context, query string, args []any) (int64, error) {
	p.queueInserts()
	p.batch.Queue(query, args...).Exec(func(tag pgconn.CommandTag) error {
		p.last = tag
		return nil
	})
	err := p.send(ctx)
	return p.last.RowsAffected(), err
}

func (p *pipeline) query(ctx context.Context, query string, args []any, each func(Scan) error) error {
	p.queueInserts()
	p.batch.Queue(query, args...).Query(func(rows pgx.Rows) error {
		for rows.Next() {
			if err := each(rows.Scan); err != nil {
				return err
			}
		}
		return rows.Err()
	})
	return p.send(ctx)
}

func (p *pipeline) send(ctx context.Context) error {
	batch := p.batch
	if p.batch = (pgx.Batch{}); batch.Len() == 0 {
		return nil
	}
	// Not the caller's context: a commit that is cut short has no known outcome.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), roundTripTimeout)
	defer cancel()
	return p.explain(p.conn.SendBatch(ctx, &batch).Close())
}

// release rolls back whatever is still open.
func (p *pipeline) release(ctx context.Context) {
	if conn := p.conn.Conn(); !conn.IsClosed() && conn.PgConn().TxStatus() != 'I' {
		p.batch = pgx.Batch{}
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), roundTripTimeout)
		defer cancel()
		_, _ = conn.Exec(ctx, `ROLLBACK`) // If that fails, the pool closes the connection.
	}
	p.conn.Release()
}

func (p *pipeline) explain(err error) error {
	if err == nil {
		return nil
	}
	code := codeOf(err)
	const diskFull, readOnly, deadlock, shutdown = "53100", "25006", "40P01", "57P"
	switch {
	case code == diskFull:
		return problem.DiskFull.Errorf("PostgreSQL's disk is full. Free some space and try again: all that was accepted before is safe.")
	case code == readOnly: // It has become a standby, and a new connection may find the primary.
		_ = p.conn.Conn().PgConn().Conn().Close()
		return ErrAway
	case p.conn.Conn().IsClosed(), code == deadlock, strings.HasPrefix(code, shutdown):
		return ErrAway
	}
	return err
}

func codeOf(err error) string {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return e.Code
	}
	return ""
}
