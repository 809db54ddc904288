package api

import (
	"context"
	"encoding/json"
	"time"

	"tidebreak/internal/turn/chat"
	"tidebreak/internal/turn/journal"
	"tidebreak/internal/turn/transcript"
)

// The types of update that are not events.
const (
	DeltaUpdate    = "delta"
	ProgressUpdate = "progress"
	ListsChanged   = "lists_changed"
	Pong           = "pong"
	ErrorUpdate    = "error"
)

// An Update is something that was recorded.
type Update struct {
	Type string `json:"type" doc:"An event's name, or delta, progress, lists_changed, pong or error"`
	Chat string `json:"chat,omitempty"`

	Seq    int64             `json:"seq,omitzero" doc:"The event's number: the cursor to resume from"`
	At     time.Time         `json:"at,omitzero"`
	Data   json.RawMessage   `json:"data,omitzero" doc:"The event, as the journal holds it"`
	Status chat.Activity     `json:"status,omitempty" enum:"idle,running,waiting" doc:"The chat's, if it became so with this event"`
	Items  []transcript.Item `json:"items,omitempty" doc:"The transcript's rows that the event adds or changes"`

	Delta    *Delta `json:"delta,omitempty"`
	Progress string `json:"progress,omitempty" doc:"The latest line from the running call"`

	Error string `json:"error,omitempty" doc:"Why the chat is no longer followed"`
	Code  int    `json:"code,omitzero" doc:"The error's HTTP status"`
}

// A Delta is more of the reply in progress. The event that ends the model call replaces them all.
type Delta struct {
	Piece     int64  `json:"piece" doc:"From 0. Following again starts the reply in progress again."`
	Text      string `json:"text,omitempty"`
	Reasoning string `json:"reasoning,omitempty"`
}

func updateOf(id string, row journal.Row) Update {
	return Update{Type: row.Type, Chat: id, Seq: row.Seq, At: row.At, Data: row.Body, Status: row.Status}
}

// follow passes on each of a chat's events after a cursor, and the reply in progress.
func (s session) follow(ctx context.Context, id string, after int64, each func(Update) error) error {
	c := s.chat(id)
	// An event may change an item from before the cursor, so the fold starts earlier.
	start, err := c.Boundary(ctx, after, 1)
	if err != nil {
		return err
	}
	var fold transcript.Fold
	var calling bool
	return c.Follow(ctx, start, func(row journal.Row) error {
		switch row.Event.(type) {
		case chat.Started:
			calling = true
		case chat.Prompted:
			calling = false
		}
		update := updateOf(id, row)
		if update.Items = fold.Apply(row.Entry); row.Seq <= after {
			return nil
		}
		return each(update)
	}, func(p journal.Piece) error {
		if calling {
			return each(Update{Type: ProgressUpdate, Chat: id, Progress: p.Text})
		}
		return each(Update{Type: DeltaUpdate, Chat: id, Delta: &Delta{p.Number, p.Text, p.Reasoning}})
	})
}
