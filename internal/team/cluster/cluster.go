// Package cluster shares out turns among the nodes on one PostgreSQL database.
//
// River hands out the work: a job asks some node to take one of an owner's runnable
// chats. What River lacks is here. A node renews one row, and its claims last as long
// as that does. Each claim has an epoch that its appends check, so a node that was
// taken for dead can record nothing. A job may be lost or doubled without harm.
package cluster

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"tidebreak/internal/db"
	"tidebreak/internal/turn/journal"
)

// Options are what a [Cluster] needs besides the database.
type Options struct {
	Journal *journal.Journal
	// Work runs a claimed chat until it waits or, between two steps, draining is closed. It releases the claim.
	Work func(ctx context.Context, claim *journal.Claim, draining <-chan struct{})
	// TurnsPerOwner is how many of one owner's chats have workers at a time, on all nodes together.
	TurnsPerOwner int
	Log           *slog.Logger
}

// A Cluster is one process's part in it.
type Cluster struct {
	Options
	db *db.DB
	id string
	// pool is for River and the heartbeat, which must not queue behind turns.
	pool  *pgxpool.Pool
	river *river.Client[pgx.Tx]

	member   context.Context // from Join
	draining chan struct{}
	workers  sync.WaitGroup

	working, tookOver atomic.Int64
}

// New migrates River's tables, and starts nothing.
func New(ctx context.Context, database *db.DB, options Options) (_ *Cluster, err error) {
	config := database.Postgres().Config()
	c := &Cluster{Options: options, db: database, id: config.ConnConfig.RuntimeParams["application_name"], draining: make(chan struct{})}
	config.MaxConns, config.MinConns = 5, 0
	if c.pool, err = pgxpool.NewWithConfig(context.WithoutCancel(ctx), config); err != nil {
		return nil, err
	}
	if err = c.migrate(ctx); err == nil {
		c.river, err = c.newRiver()
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Close is for after Serve has returned.
func (c *Cluster) Close() { c.pool.Close() }

// migrate takes a lock, since River's migrator doesn't.
func (c *Cluster) migrate(ctx context.Context) error {
	migrator, err := rivermigrate.New(riverpgxv5.New(c.pool), &rivermigrate.Config{Logger: c.Log})
	if err != nil {
		return err
	}
	if state, err := migrator.Validate(ctx, nil); err == nil && state.OK {
		return nil
	}
	conn, err := pgx.ConnectConfig(ctx, c.pool.Config().ConnConfig)
	if err != nil {
		return err
	}
	if _, err = conn.Exec(ctx, `SELECT pg_advisory_lock(hashtext('tidebreak'), 0)`); err == nil {
		_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	}
	return errors.Join(err, conn.Close(context.WithoutCancel(ctx)))
}

// Serve takes up chats, for a node that has joined, until stop is closed. It returns when each worker has
// recorded its task at hand and left the rest to other nodes. The end of Join's context cuts those tasks short.
func (c *Cluster) Serve(stop <-chan struct{}) error {
	if err := c.river.Start(c.member); err != nil {
		return err
	}
	select {
	case <-stop:
	case <-c.member.Done():
	}
	close(c.draining)
	_ = c.river.Stop(c.member) // It fails only if that context ends, which stops River too.
	<-c.river.Stopped()
	c.workers.Wait()
	return nil
}

// A Load is how busy the cluster is.
type Load struct {
	Nodes, Waiting    int64 // of the whole cluster: its processes, and runnable chats without a worker
	Working, TookOver int64 // of this node: its workers, and the chats that it has freed from dead nodes
}

// Load gives this node's own figures also beside an error.
func (c *Cluster) Load(ctx context.Context) (Load, error) {
	load := Load{Working: c.working.Load(), TookOver: c.tookOver.Load()}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	err := c.pool.QueryRow(ctx, `SELECT (SELECT count(*) FROM nodes), (SELECT count(*) FROM chats WHERE runnable AND worker = '')`).Scan(&load.Nodes, &load.Waiting)
	return load, err
}
