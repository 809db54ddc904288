// Package journal stores each chat as an append-only list of events, and lets
// any number of goroutines and processes append, read and follow.
//
// An append decides inside its transaction, on a state that has every event so
// far, so there is no stale writer. It returns once it is on disk, with the
// chat's row and listings up to date.
package journal

import (
	"context"
	"database/sql"
	"errors"
	"math/rand/v2"
	"path/filepath"
	"time"

	"tidebreak/internal/blob"
	"tidebreak/internal/db"
	"tidebreak/internal/problem"
	"tidebreak/internal/turn/chat"
)

// A Journal holds every chat. It is safe for concurrent use.
type Journal struct {
	// Fault, if set before use, sees each entry on its way to the database and
	// may fail the append. Tests crash with it.
	Fault func(chat.Entry) error
	// Leases, if set before use, take the place of file locks.
	Leases Leases
	// Ended, if set before use, hears of each turn whose end this process records.
	Ended func(id, model string, end chat.TurnEnded)
	// Appended, likewise, hears how long each of its appends took, waiting included.
	Appended func(time.Duration)

	db      *db.DB
	dir     string
	build   string
	states  *cache
	signals signals
	holds   holds
	drafts  chan struct{} // a token for each piece that is being written

	// On PostgreSQL alone:
	groups *db.Groups[*step]
	stripe time.Duration // where in each period this process counts usage, so that nodes don't wait for each other
}

// New returns the journal in a database. Each chat's files go in a directory under dir.
func New(database *db.DB, dir string) *Journal {
	j := &Journal{db: database, dir: dir, build: thisBuild(), states: newCache(), holds: holds{byHead: map[string]hold{}}, drafts: make(chan struct{}, draftsAtOnce)}
	if database.Postgres() != nil {
		j.groups, j.stripe = db.NewGroups[*step](groupLanes, groupSize), rand.N(period)
	}
	return j
}

// Watch tells followers and workers of other processes' appends, until ctx ends.
func (j *Journal) Watch(ctx context.Context) error {
	return j.db.Watch(ctx, j.signals.raise)
}

// A Chat is one chat as one owner sees it. If it isn't theirs, it doesn't exist.
type Chat struct {
	Owner, ID string
	journal   *Journal
}

// Chat names a chat, without checking that it exists.
func (j *Journal) Chat(owner, id string) Chat { return Chat{owner, id, j} }

// A Command checks a request against a chat's state, and returns the events
// that record it. It holds up other writes, so it does no I/O.
type Command func(*chat.State) ([]chat.Event, error)

// Create makes a chat and runs commands on it, all or nothing.
func (j *Journal) Create(ctx context.Context, owner string, commands ...Command) (Chat, error) {
	return j.CreateWith(ctx, owner, nil, commands...)
}

// CreateWith is Create with a write of the caller's, which comes before the commands and commits with them.
func (j *Journal) CreateWith(ctx context.Context, owner string, write func(*db.Tx, Chat) error, commands ...Command) (Chat, error) {
	c := j.Chat(owner, newID())
	return c, c.append(ctx, &transaction{create: true, with: write}, commands)
}

func newID() string { return db.NewID(12) }

// Update runs commands in order, all or nothing, and records what follows from them.
func (c Chat) Update(ctx context.Context, commands ...Command) error {
	return c.update(ctx, &transaction{}, commands)
}

func (c Chat) update(ctx context.Context, t *transaction, commands []Command) error {
	err := c.append(ctx, t, commands)
	switch {
	case err != nil && t.wasBehind && len(commands) > 0:
		// What the project's change led to may be why a command was refused, so that much is kept.
		_ = c.Update(ctx)
	case err == nil && t.granted != "":
		// The decision stands either way, and a chat that misses this catches up when it is next touched.
		_ = c.journal.ProjectChanged(ctx, c.Owner, t.granted)
	}
	return err
}

// View calls look with the chat's present state, which is valid until look returns.
func (c Chat) View(ctx context.Context, look func(*chat.State)) error {
	if _, err := c.Summary(ctx); err != nil {
		return err
	}
	var project string
	var revision int64
	err := c.view(ctx, func(s *chat.State) {
		if project, revision = s.Project, s.SharedRevision(); project == "" {
			look(s)
		}
	})
	if err != nil || project == "" {
		return err
	}
	if err := c.followProject(ctx, project, revision); err != nil {
		return err
	}
	return c.view(ctx, look)
}

func (c Chat) view(ctx context.Context, look func(*chat.State)) error {
	cached := c.journal.states.acquire(c.ID)
	defer c.journal.states.release(cached)
	if err := c.load(ctx, cached); err != nil {
		return err
	}
	look(cached.state)
	return nil
}

// A Summary is a chat's line in a list.
type Summary struct {
	ID       string        `json:"id"`
	Title    string        `json:"title"`
	Project  string        `json:"project,omitempty"`
	Status   chat.Activity `json:"status" enum:"idle,running,waiting"`
	Archived bool          `json:"archived"`
	Created  time.Time     `json:"created"`
	Updated  time.Time     `json:"updated" doc:"When its status last changed"`

	runnable bool  // it has a worker, or needs one
	indexed  bool  // the search index has all of it
	leased   bool  // it has one, on PostgreSQL
	epoch    int64 // of the last lease
}

const (
	summaryColumns = `id, title, project, status, runnable, archived, created, updated, indexed, worker <> '', epoch`
	selectSummary  = `SELECT ` + summaryColumns + ` FROM chats `
)

func readSummary(scan db.Scan) (s Summary, err error) {
	var created, updated int64
	err = scan(&s.ID, &s.Title, &s.Project, &s.Status, &s.runnable, &s.Archived, &created, &updated, &s.indexed, &s.leased, &s.epoch)
	s.Created, s.Updated = time.UnixMilli(created), time.UnixMilli(updated)
	return s, err
}

// Summary returns the chat's line without reading its events.
func (c Chat) Summary(ctx context.Context) (Summary, error) { return c.summary(ctx, c.journal.db, "") }

func (c Chat) summary(ctx context.Context, q db.Querier, lock string) (Summary, error) {
	row, err := db.One(ctx, q, readSummary, selectSummary+`WHERE id = $1 AND owner = $2`+lock, db.Text(c.ID), c.Owner)
	return row, c.orMissing(err)
}

func (c Chat) orMissing(err error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return problem.NotFound.Errorf("There is no chat %q. See `tidebreak chat list`.", c.ID)
	}
	return err
}

func (c Chat) dir() string { return filepath.Join(c.journal.dir, c.ID) }

// Workspace is the chat's own directory for files. It is made on first use.
func (c Chat) Workspace() string { return filepath.Join(c.dir(), "workspace") }

// Blobs holds the large things that the chat's events refer to.
func (c Chat) Blobs() blob.Dir { return blob.Dir(filepath.Join(c.dir(), "blobs")) }
