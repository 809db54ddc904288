package db

import (
	"context"
	"database/sql"
	"errors"
	"strings"
	"sync"
)

// statements runs queries on SQLite, preparing each once. Queries are constants, so it stays small.
//
// It watches no context. That would cost two goroutines a read, and interrupting
// one write would roll back all who share its commit.
type statements struct {
	prepare func(context.Context, string) (*sql.Stmt, error)
	mu      sync.Mutex
	byQuery map[string]*sql.Stmt
}

func (s *statements) get(query string) (*sql.Stmt, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if stmt, ok := s.byQuery[query]; ok {
		return stmt, nil
	}
	stmt, err := s.prepare(context.Background(), query)
	if err != nil {
		return nil, err
	}
	if s.byQuery == nil {
		s.byQuery = map[string]*sql.Stmt{}
	}
	s.byQuery[query] = stmt
	return stmt, nil
}

func (s *statements) exec(ctx context.Context, query string, args []any) (int64, error) {
	stmt, err := s.get(query)
	if err != nil {
		return 0, err
	}
	result, err := stmt.ExecContext(context.WithoutCancel(ctx), args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

func (s *statements) queue(ctx context.Context, query string, args []any) error {
	_, err := s.exec(ctx, query, args)
	return err
}

func (s *statements) insert(ctx context.Context, into string, row []any) error {
	return s.queue(ctx, `INSERT INTO `+into+` VALUES (?`+strings.Repeat(", ?", len(row)-1)+`)`, row)
}

func (s *statements) query(ctx context.Context, query string, args []any, each func(Scan) error) error {
	stmt, err := s.get(query)
	if err != nil {
		return err
	}
	rows, err := stmt.QueryContext(context.WithoutCancel(ctx), args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := each(rows.Scan); err != nil {
			return err
		}
	}
	return rows.Err()
}

func (s *statements) close() (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, stmt := range s.byQuery {
		err = errors.Join(err, stmt.Close())
	}
	return err
}
