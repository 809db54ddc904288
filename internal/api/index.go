package api

import (
	"cmp"
	"context"
	"time"

	"tidebreak/internal/index"
	"tidebreak/internal/problem"
)

// The operations that look across all chats.
var (
	SearchChats  = define("search-chats", "GET /messages", "Search the messages of all chats, the newest first", searchChats)
	ListActivity = define("list-activity", "GET /activity", "List effects with who or what allowed each, the newest first", listActivity)
)

// MessageQuery is a search.
type MessageQuery struct {
	Text  string `query:"q" doc:"Words that must all occur. Nothing in it is syntax"`
	Limit int    `query:"limit" minimum:"1" maximum:"1000" default:"20"`
}

func searchChats(ctx context.Context, s session, in MessageQuery) ([]index.Hit, error) {
	return s.Index.Search(ctx, s.owner, in.Text, min(cmp.Or(max(in.Limit, 0), 20), 1000))
}

// ActivityQuery asks for a page of effects.
type ActivityQuery struct {
	Chat   string `query:"chat" doc:"Only this chat's, and its background agents'"`
	Tool   string `query:"tool"`
	Since  string `query:"since" doc:"An RFC 3339 time: only those from then on"`
	Until  string `query:"until" doc:"Likewise: only those before then"`
	Cursor string `query:"cursor" doc:"The page before's next"`
	Limit  int    `query:"limit" minimum:"1" maximum:"1000" default:"100"`
}

func listActivity(ctx context.Context, s session, in ActivityQuery) (page index.Activity, err error) {
	f := index.Filter{Chat: in.Chat, Tool: in.Tool, Cursor: in.Cursor, Limit: min(cmp.Or(max(in.Limit, 0), 100), 1000)}
	for at, text := range map[*time.Time]string{&f.Since: in.Since, &f.Until: in.Until} {
		if text != "" && at.UnmarshalText([]byte(text)) != nil {
			return page, problem.Invalid.Errorf("%q is not a time. It looks like 2027-01-31T00:00:00Z.", text)
		}
	}
	if in.Chat != "" {
		if _, err := s.chat(in.Chat).Summary(ctx); err != nil {
			return page, err
		}
	}
	return s.Index.Activity(ctx, s.owner, f)
}
