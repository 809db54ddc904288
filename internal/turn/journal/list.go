package journal

import (
	"context"
	"fmt"
	"math"
	"strings"

	"tidebreak/internal/blob"
	"tidebreak/internal/db"
)

// A Query picks a page of an owner's chats.
type Query struct {
	Archived bool
	Title    string  // words, each of which is a part of it
	Project  string  // only its chats
	After    Summary // the last of the page before, if any
	Limit    int
}

// Chats returns an owner's chats, the last active first. Jobs are listed only by their parents.
func (j *Journal) Chats(ctx context.Context, owner string, q Query) ([]Summary, error) {
	updated := int64(math.MaxInt64)
	if q.After.ID != "" {
		updated = q.After.Updated.UnixMilli()
	}
	args, hasWords := []any{owner, q.Archived, updated, db.Text(q.After.ID), q.Project, q.Limit}, ""
	words := strings.Fields(db.Text(strings.ToLower(q.Title)))
	for _, word := range words[:min(len(words), maxWords)] {
		args = append(args, "%"+strings.NewReplacer("!", "!!", "%", "!%", "_", "!_").Replace(word)+"%")
		hasWords += fmt.Sprintf(` AND folded LIKE $%d ESCAPE '!'`, len(args))
	}
	return db.All(ctx, j.db, readSummary, selectSummary+`WHERE owner = $1 AND parent = '' AND archived = $2 AND (updated, id) < ($3, $4)
		AND ($5 = '' OR project = $5)`+hasWords+` ORDER BY updated DESC, id DESC LIMIT $6`, args...)
}

// maxWords is as many as a query of 200 characters can have.
const maxWords = 100

// Runnable returns every owner's chats that have a worker or need one.
func (j *Journal) Runnable(ctx context.Context) ([]Chat, error) {
	return j.chats(ctx, `SELECT owner, id FROM chats WHERE runnable ORDER BY updated`)
}

// Working returns an owner's chats that have a worker or need one, or whose jobs do.
func (j *Journal) Working(ctx context.Context, owner string) ([]Chat, error) {
	return j.chats(ctx, `SELECT DISTINCT owner, COALESCE(NULLIF(parent, ''), id) FROM chats WHERE runnable AND owner = $1`, owner)
}

// RunnableJobs returns those that are the chat's jobs.
func (c Chat) RunnableJobs(ctx context.Context) ([]Chat, error) {
	return c.journal.chats(ctx, `SELECT owner, id FROM chats WHERE runnable AND parent = $1 ORDER BY updated`, c.ID)
}

func (j *Journal) chats(ctx context.Context, query string, args ...any) ([]Chat, error) {
	return db.All(ctx, j.db, func(scan db.Scan) (c Chat, err error) {
		c.journal = j
		err = scan(&c.Owner, &c.ID)
		return c, err
	}, query, args...)
}

// Size returns how many bytes an owner's chats take, with their files.
func (j *Journal) Size(ctx context.Context, owner string) (int64, error) {
	size, err := db.One(ctx, j.db, db.Column[int64], `SELECT COALESCE(SUM(octet_length(body)), 0) FROM events WHERE chat IN (SELECT id FROM chats WHERE owner = $1)`, owner)
	if err != nil {
		return 0, err
	}
	chats, err := j.chats(ctx, `SELECT owner, id FROM chats WHERE owner = $1`, owner)
	for _, c := range chats {
		size += blob.SizeOf(c.dir())
	}
	return size, err
}
