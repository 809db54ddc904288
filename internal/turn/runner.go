// Package turn runs turns. A worker claims a chat and then repeats two things:
// record what it learned along with what it will do next, and do that. All
// deciding is in package chat; this package only performs.
//
// It knows models and tools by their interfaces, and no provider or tool family.
package turn

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"time"

	"tidebreak/internal/db"
	"tidebreak/internal/model"
	"tidebreak/internal/problem"
	"tidebreak/internal/sleep"
	"tidebreak/internal/source"
	"tidebreak/internal/tool"
	"tidebreak/internal/turn/chat"
	"tidebreak/internal/turn/journal"
)

// A Runner has what turns need. Set its fields before use, and don't copy it.
type Runner struct {
	Journal *journal.Journal
	Model   func(ctx context.Context, owner, ref string) (model.Model, error)
	// Terms says what is known of a model, and what the owner has chosen to go with it.
	Terms func(ctx context.Context, owner, ref string) (chat.Terms, error)
	Tools func(ctx context.Context, owner string, scope tool.Scope) ([]tool.Tool, error)
	// Cite puts marks in place of the references in some texts and checks them. It also returns the sources that this added.
	Cite func(context.Context, tool.Env, []string) ([]string, []source.Citation, []source.Source)
	// Guidance, which is optional, gathers what a turn is told beyond our own instructions.
	Guidance func(ctx context.Context, env tool.Env, project string) (tool.Guidance, error)
	Sources  source.Store
	Ferry    Ferry
	Log      *slog.Logger
	// RetryDelay is the wait after a first failed model call. It doubles each time.
	RetryDelay time.Duration

	encodings encodings
}

// A worker is one claim's stint: from taking a chat up until it waits.
type worker struct {
	*Runner
	claim *journal.Claim
	// patience is how long it holds facts that the database won't take, being full or away.
	patience time.Duration
	// draining, if it is closed, ends the stint after the task at hand.
	draining <-chan struct{}
	// aside starts a chore that may outlast the stint. Whoever made the worker waits for it.
	aside func(chore func(context.Context))

	recorded time.Time // when its last append began
	encoded  *model.Encoded
	model    model.Model // the turn's, once it was needed
	toolbox  *toolbox    // likewise
	scope    tool.Scope  // of the toolbox
}

// A task does one thing in the world and returns its facts.
type task func(context.Context) journal.Command

// work is the loop. It returns when the chat waits or the process leaves.
func (w *worker) work(ctx context.Context) error {
	if w.leaving(ctx) {
		return nil
	}
	w.encoded = w.encodings.take(w.claim.ID)
	defer w.encodings.keep(w.claim.ID, w.encoded)

	facts := func(s *chat.State) ([]chat.Event, error) { return s.Resume(), nil }
	for !w.leaving(ctx) {
		next, err := w.plan(ctx, facts)
		if next == nil || err != nil {
			return err
		}
		facts = w.perform(ctx, next)
	}
	return w.record(ctx, facts, nil)
}

func (w *worker) leaving(ctx context.Context) bool {
	select {
	case <-w.draining:
		return true
	default:
		return ctx.Err() != nil
	}
}

// plan commits facts with the intent of the next task, which it returns.
func (w *worker) plan(ctx context.Context, facts journal.Command) (next task, err error) {
	err = w.record(ctx, facts, func(needed chat.Task, s *chat.State) {
		if needed != chat.Wait {
			w.scope = s.ScopeThisTurn()
		}
		switch needed {
		case chat.BriefTurn:
			next = w.briefTurn(s)
		case chat.CallModel:
			next = w.callModel(s)
		case chat.RunCalls:
			next = w.runCalls(s)
		case chat.CollectJobs:
			next = w.collectJobs(s)
		default:
			next = nil
		}
	})
	return next, err
}

// record holds facts for as long as the database can't take them.
func (w *worker) record(ctx context.Context, facts journal.Command, then func(chat.Task, *chat.State)) error {
	for began, warned := time.Now(), false; ; {
		w.recorded = time.Now()
		err := w.claim.Advance(context.WithoutCancel(ctx), facts, then)
		full := problem.KindOf(err) == problem.DiskFull
		if !full && !errors.Is(err, db.ErrAway) || time.Since(began) >= w.patience {
			return err
		}
		if full && !warned {
			w.Log.Warn("The disk is full. The turn goes on as soon as there is space.", "chat", w.claim.ID)
			warned = true
		}
		if !sleep.For(ctx, 250*time.Millisecond) {
			return err
		}
	}
}

// overtaken reports whether the chat has passed to another node while this one was paused.
func (w *worker) overtaken(ctx context.Context) bool {
	return time.Since(w.recorded) > time.Second && w.claim.Lost(ctx)
}

// errStopped ends a task's context when the user stops the turn.
var errStopped = fmt.Errorf("stopped: %w", context.Canceled)

// perform runs a task to its end, cutting it short if the user stops the turn.
func (w *worker) perform(ctx context.Context, t task) journal.Command {
	ctx, cancel := context.WithCancelCause(ctx)
	watching := make(chan struct{})
	defer func() { cancel(nil); <-watching }()
	go func() {
		defer close(watching)
		for {
			select {
			case <-ctx.Done():
				return
			case <-w.claim.Disturbed.C:
			}
			if w.claim.Lost(ctx) {
				cancel(journal.ErrLost)
			}
			// A journal that can't be read fails the next record too, which reports it.
			_ = w.claim.View(ctx, func(s *chat.State) {
				if s.Stopping() {
					cancel(errStopped)
				}
			})
		}
	}()
	return t(ctx)
}

// shuttingDown reports whether a task was cut short by the process leaving, not by the user.
func shuttingDown(ctx context.Context) bool {
	return ctx.Err() != nil && context.Cause(ctx) != errStopped //nolint:errorlint // The cause is never wrapped.
}

// learned returns facts that hold whatever the state.
func learned(events ...chat.Event) journal.Command {
	return func(*chat.State) ([]chat.Event, error) { return events, nil }
}

// contain turns a panic in a model or tool into its error, so that one chat can't end the process.
func (r *Runner) contain(err *error) {
	if p := recover(); p != nil {
		r.Log.Error("panic", "value", p, "stack", string(debug.Stack()))
		*err = fmt.Errorf("Tidebreak hit a bug of its own: %v", p)
	}
}
