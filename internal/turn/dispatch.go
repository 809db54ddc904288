package turn

import (
	"context"
	"errors"
	"math"
	"sync"
	"time"

	"tidebreak/internal/db"
	"tidebreak/internal/problem"
	"tidebreak/internal/sleep"
	"tidebreak/internal/turn/journal"
)

const (
	// claimInterval is how often a chat that another process holds is tried, since its death raises no signal.
	claimInterval = 250 * time.Millisecond
	// restAfterError keeps a chat that can't be worked on from being tried in a tight loop.
	restAfterError = 5 * time.Second
	// commandPatience is how long a command outwaits a full disk. A server never gives up.
	commandPatience = 10 * time.Second
)

// Serve gives a worker to every chat that needs one and has none, until ctx
// ends and the workers have recorded what they know. A chat that waits holds no
// goroutine.
func (r *Runner) Serve(ctx context.Context) { r.serve(ctx, r.Journal.Runnable, math.MaxInt64) }

func (r *Runner) serve(ctx context.Context, runnable func(context.Context) ([]journal.Chat, error), patience time.Duration) {
	changed := r.Journal.ListChanges(journal.Everyone)
	defer changed.Close()
	var workers sync.WaitGroup
	defer workers.Wait()
	var ours sync.Map
	for {
		var again <-chan time.Time
		chats, err := runnable(ctx)
		for _, c := range chats {
			if _, ok := ours.Load(c.ID); ok {
				continue
			}
			claim, claimErr := c.TryClaim(ctx)
			if claim == nil {
				err, again = errors.Join(err, claimErr), time.After(claimInterval)
				continue
			}
			ours.Store(c.ID, true)
			workers.Go(func() {
				(&worker{Runner: r, claim: claim, patience: patience, aside: within(ctx, &workers)}).stint(ctx)
				// Looking again after letting go means that no wake-up is lost.
				ours.Delete(c.ID)
				changed.Raise()
			})
		}
		if err != nil && ctx.Err() == nil {
			r.Log.Error("Unfinished turns could not be taken up, and will be tried again.", "error", err)
			again = time.After(restAfterError)
		}
		select {
		case <-ctx.Done():
			return
		case <-changed.C:
		case <-again:
		}
	}
}

// Work runs a chat that was handed to this node, and gives it up once it waits. When draining
// is closed, the task at hand is finished and recorded, and the next is left to another node.
func (r *Runner) Work(ctx context.Context, claim *journal.Claim, draining <-chan struct{}) {
	ctx = db.Patient(ctx)
	var chores sync.WaitGroup
	defer chores.Wait()
	(&worker{Runner: r, claim: claim, patience: math.MaxInt64, draining: draining, aside: within(ctx, &chores)}).stint(ctx)
}

// stint works, and then lets go.
func (w *worker) stint(ctx context.Context) {
	switch err := w.work(ctx); {
	case errors.Is(err, journal.ErrLost):
		w.Log.Warn("Another node took a turn over while this one was silent.", "chat", w.claim.ID)
	case err != nil && problem.KindOf(err) != problem.NotFound:
		w.Log.Error("A turn could not go on, and will be tried again.", "chat", w.claim.ID, "error", err)
		sleep.For(ctx, restAfterError)
	}
	if err := w.claim.Release(); err != nil {
		w.Log.Error("A chat could not be given up.", "chat", w.claim.ID, "error", err)
	}
}

func within(ctx context.Context, group *sync.WaitGroup) func(func(context.Context)) {
	return func(chore func(context.Context)) { group.Go(func() { chore(ctx) }) }
}

// Attend makes this process the worker of one chat and its jobs. It claims the chat at once
// if it can, so that no server takes up a message sent afterwards. The returned
// function, which must be called, works until its context ends, and keeps the
// claim while the chat waits.
func (r *Runner) Attend(ctx context.Context, c journal.Chat) (func(context.Context) error, error) {
	claim, err := c.TryClaim(ctx)
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context) (err error) {
		for claim == nil {
			if !sleep.For(ctx, claimInterval) {
				return nil
			}
			if claim, err = c.TryClaim(context.WithoutCancel(ctx)); err != nil {
				return err
			}
		}
		defer func() { err = errors.Join(err, claim.Release()) }()
		ctx, stop := context.WithCancel(ctx)
		var jobs sync.WaitGroup
		defer jobs.Wait()
		defer stop()
		jobs.Go(func() { r.serve(ctx, c.RunnableJobs, commandPatience) })
		for {
			w := &worker{Runner: r, claim: claim, patience: commandPatience, aside: within(ctx, &jobs)}
			if err := w.work(ctx); err != nil {
				return err
			}
			select {
			case <-ctx.Done():
				return nil
			case <-claim.Disturbed.C:
			}
		}
	}, nil
}
