package api

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"math"

	"tidebreak/internal/problem"
	"tidebreak/internal/turn/journal"
	"tidebreak/internal/turn/transcript"
)

// The operations that read a chat's past.
var (
	GetTranscript = define("get-transcript", "GET /chats/{chat}/transcript", "Read a page of the transcript, from the end backwards", getTranscript)
	ListEvents    = define("list-events", "GET /chats/{chat}/events", "Read the journal after a cursor", listEvents)
	GetImage      = define("get-image", "GET /chats/{chat}/images/{blob}", "Read an image from a tool result", getImage)
	GetResult     = define("get-result", "GET /chats/{chat}/results/{blob}", "Read the whole of a long tool result", getResult)
)

// TranscriptQuery asks for a page of a transcript.
type TranscriptQuery struct {
	Chat  string `path:"chat"`
	Until int64  `query:"until" minimum:"0" doc:"The later page's earlier. By default, the end."`
	Steps int    `query:"steps" minimum:"1" maximum:"1000" default:"50" doc:"About how many model calls the page covers"`
}

// A Transcript is a page of items, the oldest first.
type Transcript struct {
	Items   []transcript.Item `json:"items"`
	Seq     int64             `json:"seq" doc:"The last event that this includes: a cursor to follow from"`
	Earlier int64             `json:"earlier,omitzero" doc:"Pass it as until for the page before, if there is one"`
}

func getTranscript(ctx context.Context, s session, in TranscriptQuery) (out Transcript, err error) {
	c, until := s.chat(in.Chat), cmp.Or(in.Until, math.MaxInt64)
	if out.Earlier, err = c.Boundary(ctx, until, cmp.Or(in.Steps, 50)); err != nil {
		return out, err
	}
	var page transcript.Page
	err = c.Read(ctx, out.Earlier, func(row journal.Row) bool {
		page.Apply(row.Entry)
		out.Seq = row.Seq
		return row.Seq < until
	})
	out.Items = orEmpty(page.Items)
	return out, err
}

// EventsQuery asks for the events after a cursor.
type EventsQuery struct {
	Chat  string `path:"chat"`
	After int64  `query:"after" minimum:"0"`
	Limit int    `query:"limit" minimum:"1" maximum:"10000" default:"1000"`
}

func listEvents(ctx context.Context, s session, in EventsQuery) ([]Update, error) {
	events := []Update{}
	err := s.chat(in.Chat).Read(ctx, in.After, func(row journal.Row) bool {
		events = append(events, updateOf(in.Chat, row))
		return len(events) < cmp.Or(in.Limit, 1000)
	})
	return events, err
}

// ResultRef names a long result, or an image.
type ResultRef struct {
	Chat string `path:"chat"`
	Blob string `path:"blob"`
}

// A Result is the whole text of a long result, or of a file.
type Result struct {
	Text string `json:"text"`
}

func getResult(ctx context.Context, s session, in ResultRef) (Result, error) {
	data, err := s.blob(ctx, in)
	return Result{string(data)}, err
}

// ImageData is the content of an image, whose call gives its type.
type ImageData struct {
	Data []byte `json:"data"`
}

func getImage(ctx context.Context, s session, in ResultRef) (ImageData, error) {
	data, err := s.blob(ctx, in)
	return ImageData{data}, err
}

func (s session) blob(ctx context.Context, in ResultRef) ([]byte, error) {
	c := s.chat(in.Chat)
	if _, err := c.Summary(ctx); err != nil {
		return nil, err
	}
	data, err := c.Blobs().Read(in.Blob)
	if errors.Is(err, fs.ErrNotExist) {
		err = problem.NotFound.Errorf("Chat %s has no stored result %q. Use a blob of a call in its transcript.", c.ID, in.Blob)
	}
	return data, err
}
