package turn

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"tidebreak/internal/model"
	"tidebreak/internal/sleep"
	"tidebreak/internal/source"
	"tidebreak/internal/tool"
	"tidebreak/internal/turn/chat"
	"tidebreak/internal/turn/journal"
)

const (
	maxAttempts   = 6
	maxRetryAfter = 2 * time.Minute
)

var errEmptyReply = &model.Error{Message: "The model's reply was empty.", Transient: true}

// callModel makes one attempt at the next reply.
func (w *worker) callModel(s *chat.State) task {
	prompt, seq, scene := s.Prompt(), s.Seq, w.scene(s)
	if prompt.Summarizing != nil {
		return w.compact(prompt)
	}
	return func(ctx context.Context) journal.Command {
		draft := &draft{claim: w.claim, next: journal.Piece{Intent: seq}}
		var marks source.Marks
		sent := sleep.For(ctx, prompt.Delay)
		reply, err := w.reply(ctx, prompt, func(delta model.Delta) {
			delta.Text = marks.Write(delta.Text)
			draft.add(delta)
		})
		soFar := draft.close()
		switch {
		case err != nil && shuttingDown(ctx):
			return learned()
		case err != nil && ctx.Err() != nil:
			stopped := chat.Replied{Text: soFar.Text, Reasoning: soFar.Reasoning} // Its marks stay, without citations.
			if sent {
				stopped.Usage = model.Usage{}.At(prompt.Profile.Price) // It is billed, but its count never came.
			}
			return learned(stopped)
		case err != nil:
			return func(s *chat.State) ([]chat.Event, error) {
				if reply.Usage == (model.Usage{}) {
					return []chat.Event{w.failure(s, prompt.Attempt, err)}, nil
				}
				return []chat.Event{chat.Used{Model: prompt.Model, Usage: reply.Usage.At(prompt.Profile.Price)}, w.failure(s, prompt.Attempt, err)}, nil
			}
		}
		replied := chat.Replied{Text: reply.Text, Reasoning: reply.Reasoning, Native: reply.Native, Usage: reply.Usage.At(prompt.Profile.Price), Cut: reply.Cut}
		// The user may have connected a folder meanwhile. If that can't be read, neither can this reply be recorded.
		ctx = context.WithoutCancel(ctx)
		_ = w.claim.Glance(ctx, func(s *chat.State) { scene = w.scene(s) })
		for i, call := range reply.Calls {
			replied.Calls = append(replied.Calls, w.assess(ctx, scene, prompt.Request.Tools, chat.CallID(prompt.FirstCall+i), call))
		}
		var facts []chat.Event
		if strings.Contains(reply.Text, "<cite ") {
			facts = w.cite(ctx, scene.env, &replied)
		}
		if len(reply.Calls) == 0 { // A crash may have come between a file and its record.
			facts = append(facts, w.keepOutputs(ctx)...)
		}
		return learned(append(facts, replied)...)
	}
}

// citingTime bounds the checks of one reply, since Stop doesn't interrupt them. What is left is unverified.
const citingTime = time.Minute

// cite stores a reply's citations with it, and returns the event for any file that became a source by being cited.
func (w *worker) cite(ctx context.Context, env tool.Env, replied *chat.Replied) []chat.Event {
	ctx, cancel := context.WithTimeout(ctx, citingTime)
	defer cancel()
	marked, citations, added := w.Cite(ctx, env, []string{replied.Text})
	if replied.Citations = citations; citations != nil {
		replied.Marked = marked[0]
	}
	if added == nil {
		return nil
	}
	return []chat.Event{chat.SourcesAdded{Sources: added, Known: true}}
}

func (w *worker) reply(ctx context.Context, prompt chat.Prompt, emit func(model.Delta)) (reply model.Reply, err error) {
	defer w.contain(&err)
	if ctx.Err() != nil {
		return reply, ctx.Err()
	}
	if w.model == nil {
		if w.model, err = w.Model(ctx, w.claim.Owner, prompt.Model); err != nil {
			return reply, err
		}
	}
	prompt.Request.Encoded = w.encoded
	prompt.Request.ReadImage = func(image model.Image) ([]byte, error) { return w.claim.Blobs().Read(image.Blob) }
	if reply, err = w.model.Reply(ctx, prompt.Request, emit); err != nil {
		return reply, err
	}
	// After results, silence is how some models say that they are done.
	afterResults := prompt.Request.Messages[len(prompt.Request.Messages)-1].Role == model.Results
	if strings.TrimSpace(reply.Text) == "" && len(reply.Calls) == 0 && !reply.Cut && !afterResults {
		return reply, errEmptyReply
	}
	return reply, nil
}

// failure is the only retry policy: adapters make one attempt each.
func (w *worker) failure(s *chat.State, attempt int, err error) chat.Event {
	e, ok := errors.AsType[*model.Error](err)
	switch {
	case ok && e.TooLong:
		return s.Overflow(e.Message, e.Context)
	case ok && e.Declined:
		return s.Decline(e.Message)
	case !ok || !e.Transient:
		return s.Fail(err.Error())
	case attempt >= maxAttempts:
		return s.Fail(fmt.Sprintf("%s (Tried %d times.)", e.Message, attempt))
	case e.RetryAfter > maxRetryAfter:
		return s.Fail(fmt.Sprintf("%s (The provider asks for a wait of %s. Retry the turn after that.)", e.Message, e.RetryAfter.Round(time.Second)))
	}
	delay := w.RetryDelay << (attempt - 1)
	delay = max(delay+rand.N(delay/4+1), e.RetryAfter)
	return chat.AttemptFailed{Error: e.Message, Attempt: attempt, Of: maxAttempts, DelayMS: delay.Milliseconds()}
}
