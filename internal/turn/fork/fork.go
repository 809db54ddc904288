// Package fork makes a chat that goes on from an earlier point of another, which it leaves as it is.
//
// A fork is a copy of the events until a point between two turns, so it has no call or card
// open and repeats nothing. It has its own links to the files that those events name, and
// to none that came later, so either chat can be deleted whole without harm to the other.
package fork

import (
	"context"
	"slices"

	"tidebreak/internal/blob"
	"tidebreak/internal/problem"
	"tidebreak/internal/turn/chat"
	"tidebreak/internal/turn/journal"
)

// A Request names a turn, by default the last, and says what the fork does with it.
type Request struct {
	Turn  int    `json:"turn,omitzero" minimum:"1" doc:"Which message's turn, from 1. Steering doesn't count"`
	Seq   int64  `json:"seq,omitzero" minimum:"1" doc:"Or any event of that turn. A transcript item's id starts with its event's seq"`
	Again bool   `json:"again,omitzero" doc:"Leave the turn out, and send its message again"`
	Text  string `json:"text,omitempty" doc:"Leave the turn out, and send this in place of its message, with the same attachments"`
	Model string `json:"model,omitempty" doc:"PROVIDER/MODEL, in place of the original's"`
}

func (r Request) replaces() bool { return r.Again || r.Text != "" }

// A span is a message's turn, with its retries.
type span struct {
	before int64 // the last event that a fork without it keeps
	began  int64
	last   int64 // the last that a fork with it keeps
	open   bool
}

func (r Request) find(marks []journal.Landmark) (span, error) {
	var turns []span
	var rest int64
	for _, mark := range marks {
		if mark.Begins {
			turns = append(turns, span{before: rest, began: mark.Seq, open: true})
		} else if rest = mark.Seq; len(turns) > 0 {
			turns[len(turns)-1].last, turns[len(turns)-1].open = rest, false
		}
	}
	n := r.Turn
	switch {
	case r.Turn != 0 && r.Seq != 0, r.Again && r.Text != "":
		return span{}, problem.Invalid.Errorf("Name the turn by its number or by an event, and either send its message again or give a new one.")
	case r.Seq != 0:
		n = len(slices.DeleteFunc(slices.Clone(turns), func(t span) bool { return t.began > r.Seq }))
	case r.Turn == 0 && rest > 0 && !r.replaces():
		return span{last: rest}, nil
	case r.Turn == 0:
		n = len(turns)
	}
	switch {
	case len(turns) == 0:
		return span{}, problem.Conflict.Errorf("This chat has had no turn yet. Send it a message instead.")
	case n < 1 || n > len(turns):
		return span{}, problem.Invalid.Errorf("This chat's turns are numbered from 1 to %d. `tidebreak chat show` lists them.", len(turns))
	case turns[n-1].open && !r.replaces():
		return span{}, problem.Conflict.Errorf("That turn is still under way. Wait for it, stop it, or fork at an earlier one.")
	}
	return turns[n-1], nil
}

// Make forks a chat. A message that it is to send is accepted with it, or neither is.
func Make(ctx context.Context, j *journal.Journal, original journal.Chat, r Request) (journal.Chat, error) {
	if parent := chat.ParentOf(original.ID); parent != "" {
		return journal.Chat{}, problem.Invalid.Errorf("Chat %s is a background agent. Fork chat %s, which started it.", original.ID, parent)
	}
	if _, err := original.Summary(ctx); err != nil {
		return journal.Chat{}, err
	}
	marks, err := original.Landmarks(ctx)
	if err != nil {
		return journal.Chat{}, err
	}
	turn, err := r.find(marks)
	if err == nil && r.Text != "" {
		err = chat.CheckText(r.Text)
	}
	if err != nil {
		return journal.Chat{}, err
	}
	c := copying{Request: r, turn: turn, keep: turn.last, since: newSince(j, original.Owner)}
	if r.replaces() {
		c.keep = turn.before
	}
	return original.Copy(ctx, func(made journal.Chat, state *chat.State) (forked chat.Forked, commands []journal.Command, err error) {
		if err := c.read(ctx, original, made, state); err != nil {
			return forked, nil, err
		}
		origin, err := c.since.origin(ctx)
		if err == nil {
			err = original.View(ctx, func(s *chat.State) { forked = s.Fork(origin) })
		}
		if c.keep == 0 && r.Text != "" {
			forked.Title = "" // The new message names it.
		}
		if err == nil && state.Last != nil { // Before its first turn, a chat has no files.
			err = original.Files().Fork(ctx, c.keep, made.Files())
		}
		return forked, c.commands(), err
	})
}

type copying struct {
	Request
	turn     span
	keep     int64
	since    *since
	messages []chat.Message // of the turn that is left out
}

// read folds the events that are kept, links the blobs that they name, and looks through the rest.
func (c *copying) read(ctx context.Context, original, made journal.Chat, state *chat.State) error {
	named, err := original.Blobs().Finder()
	if err != nil {
		return err
	}
	if err := original.Read(ctx, 0, func(row journal.Row) bool {
		if row.Seq <= c.keep {
			state.Apply(row.Event)
			named.Scan(row.Body)
			return true
		}
		c.since.see(original.ID, row.Event)
		c.keepMessages(row, named)
		return true
	}); err != nil {
		return err
	}
	return made.Blobs().Link(named.Found...)
}

// keepMessages takes the turn's first message and, for another try, those that steered it.
func (c *copying) keepMessages(row journal.Row, named *blob.Finder) {
	before := len(c.messages)
	switch e := row.Event.(type) {
	case chat.TurnStarted:
		if c.replaces() && row.Seq == c.turn.began {
			c.messages = append(c.messages, *e.Message)
		}
	case chat.Prompted:
		if c.Again && row.Seq > c.turn.began && (c.turn.open || row.Seq <= c.turn.last) {
			c.messages = append(c.messages, e.Steering...)
		}
	}
	if len(c.messages) > before {
		named.Scan(row.Body)
	}
}

func (c *copying) commands() []journal.Command {
	commands := []journal.Command{func(s *chat.State) ([]chat.Event, error) { return s.Configure(c.Model, "") }}
	for _, message := range c.messages {
		if c.Text != "" {
			message.Text = c.Text
		}
		commands = append(commands, func(s *chat.State) (events []chat.Event, err error) {
			_, events, err = s.Send(chat.Sending{Text: message.Text, Attached: message.Attached, Delivery: chat.Steer})
			return events, err
		})
	}
	return commands
}
