package api

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"tidebreak/internal/problem"
	"tidebreak/internal/source"
	"tidebreak/internal/turn"
	"tidebreak/internal/turn/chat"
	"tidebreak/internal/turn/journal"
)

// The operations on a chat's sources. A file is uploaded first, and then named in a message.
var (
	ListSources    = define("list-sources", "GET /chats/{chat}/sources", "List a chat's sources, the newest first", listSources)
	SearchSources  = define("search-sources", "GET /chats/{chat}/source-search", "Find words in a chat's sources", searchSources)
	GetPassage     = define("get-passage", "GET /chats/{chat}/sources/{source}", "Read a source around a place", getPassage)
	GetPicture     = define("get-source-picture", "GET /chats/{chat}/sources/{source}/picture", "Get an image source as a model sees it", getPicture)
	DownloadSource = defineDownload("download-source", "/chats/{chat}/sources/{source}/content", "Download a source as it was when it was read", downloadSource)
)

func listSources(ctx context.Context, s session, in ChatRef) (sources []source.Source, err error) {
	err = s.chat(in.Chat).View(ctx, func(state *chat.State) { sources = slices.Clone(state.Sources) })
	slices.Reverse(sources)
	return orEmpty(sources), err
}

// familySources returns all that a chat and its jobs have, or were about to be given.
func (s session) familySources(ctx context.Context, id string) (all []source.Source) {
	var jobs []chat.Job
	_ = s.chat(id).View(ctx, func(state *chat.State) { // Whatever is missed is pruned in time.
		all, jobs = slices.Clone(state.Sources), state.Jobs()
	})
	_ = s.chat(id).Read(ctx, 0, func(row journal.Row) bool { // The state forgets a message that was taken off the queue.
		if sent, ok := row.Event.(chat.Sent); ok && sent.Attached != nil {
			all = append(all, sent.Attached.Sources...)
		}
		return true
	})
	for _, job := range jobs {
		all = append(all, s.familySources(ctx, job.ID)...)
	}
	return all
}

// SourceQuery asks for the places that have some words.
type SourceQuery struct {
	Chat  string `path:"chat"`
	Query string `query:"query" required:"true"`
}

func searchSources(ctx context.Context, s session, in SourceQuery) ([]source.Hit, error) {
	sources, err := listSources(ctx, s, ChatRef{in.Chat})
	if err != nil {
		return nil, err
	}
	hits, _, err := source.Search(ctx, s.chat(in.Chat).Blobs(), sources, in.Query)
	return hits, err
}

// SourceRef names one of a chat's sources.
type SourceRef struct {
	Chat   string `path:"chat"`
	Source string `path:"source"`
}

func (s session) source(ctx context.Context, id, name string) (found source.Source, err error) {
	missing := problem.NotFound.Errorf("Chat %s has no source %.20q. See `tidebreak source list %[1]s`.", id, name)
	err = s.chat(id).View(ctx, func(state *chat.State) {
		var has bool
		if found, has = state.Source(name); has {
			missing = nil
		}
	})
	return found, cmp.Or(err, missing)
}

// PlaceRef names a place in a source.
type PlaceRef struct {
	Chat   string `path:"chat"`
	Source string `path:"source"`
	At     string `query:"at" doc:"Such as: page 3, lines 4-9, Sales!B7"`
}

// An OpenSource is a source with a passage of it.
type OpenSource struct {
	Source source.Source `json:"source"`
	source.Passage
}

func getPassage(ctx context.Context, s session, in PlaceRef) (open OpenSource, err error) {
	if open.Source, err = s.source(ctx, in.Chat, in.Source); err == nil {
		open.Passage, err = open.Source.Passage(ctx, s.chat(in.Chat).Blobs(), in.At)
	}
	return open, err
}

func getPicture(ctx context.Context, s session, in SourceRef) (image ImageData, err error) {
	found, err := s.source(ctx, in.Chat, in.Source)
	if err == nil {
		image.Data, err = s.Sources.Picture(ctx, s.chat(in.Chat).Blobs(), found, 1)
	}
	return image, err
}

func downloadSource(ctx context.Context, s session, in SourceRef) (attachment, error) {
	found, err := s.source(ctx, in.Chat, in.Source)
	if err != nil {
		return attachment{}, err
	}
	content, err := s.chat(in.Chat).Blobs().Open(found.Blob)
	return attachment{found.Name, found.Size, content}, err
}

const maxAttachments = 50

// attach gives a chat its own copies of uploads.
func (s session) attach(ctx context.Context, c journal.Chat, ids []string) (*chat.Attached, error) {
	if len(ids) == 0 {
		return nil, nil
	} else if len(ids) > maxAttachments {
		return nil, problem.Invalid.Errorf("A message takes at most %d attachments, and this has %d. Remove some, or connect their folder instead.", maxAttachments, len(ids))
	}
	var sources []source.Source
	for i, id := range ids {
		if slices.Contains(ids[:i], id) {
			continue
		}
		upload, err := s.Sources.Get(s.owner, id)
		if err != nil {
			return nil, err
		}
		if err := s.Sources.Keep(s.owner, upload, c.Blobs()); err != nil {
			return nil, errors.Join(errors.New("The attachment could not be stored."), err)
		}
		sources = append(sources, upload)
	}
	return turn.Attach(ctx, s.Sources, c.Blobs(), sources)
}
