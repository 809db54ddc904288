package turn

import (
	"cmp"
	"context"
	_ "embed" // for the instructions
	"errors"
	"fmt"
	"strings"

	"tidebreak/internal/model"
	"tidebreak/internal/sleep"
	"tidebreak/internal/turn/chat"
	"tidebreak/internal/turn/journal"
)

//go:embed summary.md
var summaryInstructions string

const (
	// A history that one request can't hold is summarised in parts. Past maxParts it is thinned out.
	maxParts      = 6
	maxPart       = 400_000 // bytes
	minPart       = 2000
	resultInParts = 8000
)

// compact makes one attempt at a summary: on the utility model and, failing that, on the chat's.
func (w *worker) compact(prompt chat.Prompt) task {
	return func(ctx context.Context) journal.Command {
		var summary string
		var used []chat.Event
		sleep.For(ctx, prompt.Delay) // If it is cut short, so is the call.
		var err error
		for _, side := range []sideModel{{ref: prompt.Utility}, {ref: prompt.Model, profile: &prompt.Profile}} {
			if side.Runner, side.owner = w.Runner, w.claim.Owner; side.ref == "" {
				continue
			}
			summary, err = side.summarize(ctx, *prompt.Summarizing)
			if used = append(used, side.used()...); err == nil || ctx.Err() != nil {
				break
			}
		}
		leaving := shuttingDown(ctx)
		return func(s *chat.State) ([]chat.Event, error) {
			switch {
			case err == nil:
				return append(used, s.Compacted(summary)), nil
			case leaving:
				return used, nil
			case s.Stopping():
				return append(used, chat.Replied{}), nil
			}
			return append(used, w.failure(s, prompt.Attempt, err)), nil
		}
	}
}

// summarize sizes its requests to its own model, and shrinks them if that was wrong.
func (m *sideModel) summarize(ctx context.Context, job chat.Summarizing) (string, error) {
	if err := m.open(ctx); err != nil {
		return "", err
	}
	const bytesAToken = 2 // It leaves room for the reply.
	entries := entriesOf(job.Messages)
	for room := min(cmp.Or(m.profile.Context*bytesAToken, maxPart), maxPart); ; room /= 2 {
		summary, err := m.fold(ctx, job, entries, room)
		if e, ok := errors.AsType[*model.Error](err); !ok || !e.TooLong {
			return summary, err
		} else if room < 2*minPart {
			return "", fmt.Errorf("%s Not even a short part of this chat could be summarised. Give the model a larger context, or choose another.", e.Message)
		} else if e.Context > 0 {
			room = min(room, 2*e.Context*bytesAToken)
		}
	}
}

// fold carries a summary through the entries, a part at a time.
func (m *sideModel) fold(ctx context.Context, job chat.Summarizing, entries []string, room int) (summary string, err error) {
	size := min(job.Size, room/4)
	room = max(room-size-len(summaryInstructions), minPart/2)
	request := fmt.Sprintf("Write the notes now, in at most %d words.", size/8)
	if job.Focus != "" {
		request += " The user wants them to keep this above all: " + job.Focus
	}
	entries, summary = chat.Fit(entries, room*maxParts*3/4, 200), job.Earlier
	for len(entries) > 0 {
		var part strings.Builder
		for ; len(entries) > 0 && (part.Len() == 0 || part.Len()+len(entries[0]) < room); entries = entries[1:] {
			part.WriteString(chat.Clip(entries[0], room) + "\n\n")
		}
		earlier := cmp.Or(chat.Clip(summary, size), "(None.)")
		text, err := m.ask(ctx, summaryInstructions, "# Earlier notes\n"+earlier+"\n\n# The conversation\n"+part.String()+"# Your job\n"+request, size)
		if err != nil {
			return "", err
		}
		summary = text
	}
	return summary, nil
}

// entriesOf writes messages out as plain text, which any model takes, whoever made the calls.
func entriesOf(messages []model.Message) (entries []string) {
	for _, m := range messages {
		if m.Text != "" {
			entries = append(entries, map[model.Role]string{model.User: "User: ", model.Assistant: "Agent: "}[m.Role]+m.Text)
		}
		for _, c := range m.Calls {
			entries = append(entries, chat.Clip("Call "+c.ID+": "+c.Name+" "+c.Arguments, resultInParts))
		}
		for _, r := range m.Results {
			entries = append(entries, "Result of "+r.CallID+":\n"+chat.Quoted(chat.Clip(r.Text, resultInParts)))
		}
	}
	return entries
}
