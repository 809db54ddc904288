package cluster

import (
	"context"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"tidebreak/internal/db"
)

const (
	beatInterval = time.Second
	leaseTime    = 6 * time.Second
	// settleTime is how long a node must have been in touch before it takes others
	// for dead. After the database was away, every lease has lapsed, and nobody has died.
	settleTime = 2500 * time.Millisecond

	// now is the database's, so the nodes' clocks don't matter.
	now = `(extract(epoch FROM clock_timestamp()) * 1000)::bigint`
)

// Join lets this process hold leases, until leave is called. Its workers run in ctx. Call it once.
func (c *Cluster) Join(ctx context.Context) (leave func(), err error) {
	c.member = ctx
	if _, err := c.beat(ctx); err != nil {
		return nil, db.ErrAway
	}
	beating, stop := context.WithCancel(context.WithoutCancel(ctx))
	var heart sync.WaitGroup
	heart.Go(func() { c.keepUp(beating) })
	return func() {
		stop()
		heart.Wait()
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), beatInterval)
		defer cancel()
		_, _ = c.pool.Exec(ctx, `DELETE FROM nodes WHERE id = $1`, c.id) // Or else it lapses.
	}, nil
}

// beat returns when the lease ends, by the database's clock.
func (c *Cluster) beat(ctx context.Context) (time.Time, error) {
	ctx, cancel := context.WithTimeout(ctx, leaseTime/2)
	defer cancel()
	var expires int64
	err := c.pool.QueryRow(ctx, `INSERT INTO nodes (id, expires) VALUES ($1, `+now+` + $2) ON CONFLICT (id) DO UPDATE SET expires = excluded.expires RETURNING expires`,
		c.id, leaseTime.Milliseconds()).Scan(&expires)
	return time.UnixMilli(expires), err
}

func (c *Cluster) keepUp(ctx context.Context) {
	ticker := time.NewTicker(beatInterval)
	defer ticker.Stop()
	inTouchSince, lastExpires, away := time.Now(), time.Time{}, false
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		expires, err := c.beat(ctx)
		switch {
		case ctx.Err() != nil:
		case err != nil && !away:
			c.Log.Warn("The database is not answering. Turns go on once it is back.", "error", err)
		case err == nil && away:
			c.Log.Warn("The database is back.")
		}
		if away = err != nil; away {
			continue
		}
		if expires.Sub(lastExpires).Abs() > leaseTime/2 { // Beats were missed, or the clock was set.
			inTouchSince = time.Now()
		}
		lastExpires = expires
		if err := c.sweep(ctx, time.Since(inTouchSince) > settleTime); err != nil && ctx.Err() == nil {
			c.Log.Warn("Unfinished turns could not be handed out, and will be tried again.", "error", err)
		}
	}
}

// sweep asks for a worker for each chat that could have one and hasn't.
func (c *Cluster) sweep(ctx context.Context, settled bool) error {
	ctx, cancel := context.WithTimeout(ctx, leaseTime/3)
	defer cancel()
	if settled {
		if err := c.buryTheDead(ctx); err != nil {
			return err
		}
	}
	rows, _ := c.pool.Query(ctx, `
		SELECT owner FROM (
			SELECT owner, count(*) FILTER (WHERE worker = '') waiting, count(*) FILTER (WHERE worker <> '') working FROM chats WHERE runnable GROUP BY owner
		) owners, generate_series(1, least(waiting, $1 - working)) place
		WHERE NOT EXISTS (SELECT FROM river_job WHERE state = 'available' AND scheduled_at < now() - interval '200 ms')
		ORDER BY place LIMIT 2000`, c.TurnsPerOwner) // CollectRows reports its error. While jobs queue up, more would not help.
	jobs, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (river.InsertManyParams, error) {
		var job want
		err := row.Scan(&job.Owner)
		return river.InsertManyParams{Args: job}, err
	})
	if len(jobs) > 0 {
		_, err = c.river.InsertMany(ctx, jobs)
	}
	return err
}

// buryTheDead frees the chats of nodes that have gone silent. It ends their connections, which may hold locks.
// A lease that is too long is from before the clock was set back.
func (c *Cluster) buryTheDead(ctx context.Context) error {
	var dead int
	if err := c.pool.QueryRow(ctx, `
		WITH dead AS (DELETE FROM nodes WHERE id IN (SELECT id FROM nodes WHERE expires - `+now+` NOT BETWEEN 0 AND $1 FOR UPDATE SKIP LOCKED) RETURNING id)
		SELECT (SELECT count(*) FROM dead), (
			SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity WHERE usename = current_user AND application_name IN (SELECT id FROM dead)
		)`, 2*leaseTime.Milliseconds()).Scan(&dead, nil); err != nil {
		return err
	}
	freed, err := c.pool.Exec(ctx, `UPDATE chats SET worker = '', epoch = epoch + 1 WHERE id IN (
		SELECT id FROM chats WHERE worker <> '' AND worker NOT IN (SELECT id FROM nodes) FOR NO KEY UPDATE SKIP LOCKED)`)
	if c.tookOver.Add(freed.RowsAffected()); dead > 0 || freed.RowsAffected() > 0 {
		c.Log.Warn("A node went silent, and its turns go on elsewhere.", "nodes", dead, "turns", freed.RowsAffected())
		c.Journal.Refresh() // It may have died between a commit and telling of it.
	}
	return err
}
