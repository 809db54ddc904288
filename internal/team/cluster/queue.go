package cluster

import (
	"context"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"tidebreak/internal/db"
)

// A want names an owner and not a chat, so the job takes whichever has waited longest, within the owner's limit.
type want struct {
	Owner string `json:"owner"`
}

func (want) Kind() string { return "take_chat" }

// InsertOpts leaves trying again to the sweep.
func (want) InsertOpts() river.InsertOpts { return river.InsertOpts{MaxAttempts: 1} }

func (c *Cluster) newRiver() (*river.Client[pgx.Tx], error) {
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(c.takeUp))
	return river.NewClient(riverpgxv5.New(c.pool), &river.Config{
		ID: c.id, Workers: workers, Logger: slog.New(warnings{c.Log.Handler()}),
		// Few at a time, so that a burst is spread over the nodes.
		Queues:        map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 16}},
		FetchCooldown: time.Millisecond, FetchPollInterval: 250 * time.Millisecond,
		JobTimeout: time.Minute, RescueStuckJobsAfter: 2 * time.Minute,
		CompletedJobRetentionPeriod: time.Minute, DiscardedJobRetentionPeriod: time.Hour,
	})
}

// Want is part of [journal.Leases].
func (c *Cluster) Want(ctx context.Context, tx *db.Tx, owner string) error {
	adopted, err := tx.Postgres(ctx)
	if err == nil {
		_, err = c.river.InsertTx(ctx, adopted, want{owner}, nil)
	}
	return err
}

// takeUp ends once a worker has begun, since a turn may outlast any job's timeout.
func (c *Cluster) takeUp(ctx context.Context, job *river.Job[want]) error {
	taken, epoch, err := c.take(ctx, job.Args.Owner,
		`SELECT id FROM chats WHERE owner = $1 AND worker = '' AND runnable ORDER BY updated LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED`)
	if epoch != 0 {
		c.workers.Go(func() {
			c.working.Add(1)
			defer c.working.Add(-1)
			c.Work(c.member, taken.Leased(epoch), c.draining)
		})
	}
	return err
}

// warnings leaves out the counts that River logs every few seconds.
type warnings struct{ slog.Handler }

func (warnings) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }
