package journal

import (
	"context"
	"math"
	"strings"
	"time"

	"tidebreak/internal/blob"
	"tidebreak/internal/db"
	"tidebreak/internal/permit"
	"tidebreak/internal/turn/chat"
)

// A Query picks a page of an owner's chats.
type Query struct {
	Archived bool
	Title    string  // a part of it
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
	pattern := "%" + strings.NewReplacer("!", "!!", "%", "!%", "_", "!_").Replace(db.Text(strings.ToLower(q.Title))) + "%"
	return db.All(ctx, j.db, readSummary, selectSummary+`WHERE owner = $1 AND parent = '' AND archived = $2 AND (updated, id) < ($3, $4)
		AND folded LIKE $5 ESCAPE '!' AND ($7 = '' OR project = $7) ORDER BY updated DESC, id DESC LIMIT $6`,
		owner, q.Archived, updated, db.Text(q.After.ID), pattern, q.Limit, q.Project)
}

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

// Listed is something of one chat's in a list across chats.
type Listed[T any] struct {
	Chat, Title string
	ParentTitle string // if the chat is a job
	Since       time.Time
	Value       T
}

// Cards returns an owner's waiting cards: the newest step's first, each step's in its order.
// This list and those below are narrowed to one chat and its jobs, if one is named.
func (j *Journal) Cards(ctx context.Context, owner, only string) ([]Listed[chat.Card], error) {
	return list[chat.Card](ctx, j, owner, only, "cards")
}

// Grants returns an owner's standing grants, the newest first.
func (j *Journal) Grants(ctx context.Context, owner, only string) ([]Listed[permit.Grant], error) {
	return list[permit.Grant](ctx, j, owner, only, "grants")
}

// Folders returns an owner's connected folders, the newest first.
func (j *Journal) Folders(ctx context.Context, owner, only string) ([]Listed[permit.Folder], error) {
	return list[permit.Folder](ctx, j, owner, only, "folders")
}

// Off returns what an owner's chats have switched off.
func (j *Journal) Off(ctx context.Context, owner, only string) ([]Listed[string], error) {
	return list[string](ctx, j, owner, only, "off")
}

func list[T any](ctx context.Context, j *Journal, owner, only, name string) ([]Listed[T], error) {
	where, args := `l.owner = $1`, []any{owner, name}
	if only != "" {
		where, args = `c.owner = $1 AND l.chat IN (SELECT id FROM chats WHERE id = $3 OR parent = $3)`, append(args, db.Text(only))
	}
	return db.All(ctx, j.db, func(scan db.Scan) (l Listed[T], err error) {
		var at int64
		var body []byte
		if err := scan(&l.Chat, &l.Title, &l.ParentTitle, &at, &body); err != nil {
			return l, err
		}
		l.Since = time.UnixMilli(at)
		return l, chat.Unmarshal(body, &l.Value)
	}, `SELECT l.chat, c.title, COALESCE(p.title, ''), l.at, l.body
		FROM listings l JOIN chats c ON c.id = l.chat LEFT JOIN chats p ON p.id = c.parent
		WHERE `+where+` AND l.list = $2 ORDER BY l.at DESC, l.chat, l.rank`, args...)
}

type listingKey struct{ list, id string }

type listing struct {
	value   any
	rank    int
	version any // comparable; differs if value does
}

func listingsOf(s *chat.State) map[listingKey]listing {
	all := map[listingKey]listing{}
	for i, card := range s.Cards() {
		all[listingKey{"cards", card.ID}] = listing{card, i, [3]any{len(card.Comments), len(card.Offer), card.Shareable}}
	}
	if chat.ParentOf(s.ID) != "" {
		return all // The rest is its parent's to list and to change.
	}
	for i, grant := range s.Own().Grants {
		all[listingKey{"grants", grant.ID}] = listing{grant, i, nil}
	}
	for i, folder := range s.Own().Folders {
		all[listingKey{"folders", folder.Path}] = listing{folder, i, folder.Writable}
	}
	for i, name := range s.Off {
		all[listingKey{"off", name}] = listing{name, i, nil}
	}
	return all
}

func (a *appender) updateListings(ctx context.Context, tx *db.Tx, before map[listingKey]listing) error {
	for key, now := range listingsOf(a.state) {
		old, existed := before[key]
		if delete(before, key); existed && old.version == now.version {
			continue
		}
		body, err := chat.Marshal(now.value)
		if err != nil {
			return err
		}
		a.listsChanged = true
		if err := tx.Queue(ctx, `INSERT INTO listings (chat, list, id, owner, at, rank, body) VALUES ($1, $2, $3, $4, $5, $6, $7)
			ON CONFLICT (chat, list, id) DO UPDATE SET body = excluded.body`,
			a.ID, key.list, key.id, a.Owner, a.now.UnixMilli(), now.rank, string(body)); err != nil {
			return err
		}
	}
	for key := range before {
		a.listsChanged = true
		if err := tx.Queue(ctx, `DELETE FROM listings WHERE chat = $1 AND list = $2 AND id = $3`, a.ID, key.list, key.id); err != nil {
			return err
		}
	}
	return nil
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
