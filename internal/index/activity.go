package index

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"tidebreak/internal/db"
	"tidebreak/internal/problem"
	"tidebreak/internal/turn/chat"
	"tidebreak/internal/turn/journal"
	"tidebreak/internal/turn/transcript"
)

// An Effect is a call that was let run, and is not one of our own reads.
type Effect struct {
	At      time.Time      `json:"at" doc:"When it started"`
	Chat    string         `json:"chat"`
	Title   string         `json:"title" doc:"The chat's, after its parent's if it is a background agent"`
	Item    string         `json:"item" doc:"Its id in the transcript"`
	Tool    string         `json:"tool"`
	Summary string         `json:"summary"`
	By      chat.Authority `json:"by" enum:"mode,grant,user" doc:"Who or what let it run"`
	Status  string         `json:"status" enum:"running,ok,error,unknown,undone"`

	seq int64
}

func (r *reader) noteEffects(ctx context.Context, row journal.Row, items []transcript.Item) {
	id := r.chat.ID
	began := func(item, call, tool, summary string, by chat.Authority, status chat.Status) {
		r.queue(ctx, `INSERT INTO effects (chat, item, owner, at, seq, call, tool, summary, allowed, status, family) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11) ON CONFLICT DO NOTHING`,
			id, item, r.chat.Owner, row.At.UnixMilli(), row.Seq, call, db.Text(tool), db.Text(fmt.Sprintf("%.1000s", summary)), string(by), string(status), cmp.Or(chat.ParentOf(id), id))
	}
	var call transcript.Call
	if len(items) == 1 && items[0].Call != nil && items[0].Call.Changes {
		call = *items[0].Call
	}
	switch e := row.Event.(type) {
	case chat.Started:
		if call.Changes {
			began(items[0].ID, call.ID, call.Tool, call.Summary, e.By, call.Status)
		}
	case chat.Finished:
		if call.By != "" {
			r.queue(ctx, `UPDATE effects SET status = $3 WHERE chat = $1 AND item = $2`, id, items[0].ID, string(e.Status))
		}
	case chat.Postponed:
		r.queue(ctx, `DELETE FROM effects WHERE chat = $1 AND item = $2`, id, items[0].ID)
	case chat.Undone:
		for _, call := range e.Calls {
			r.queue(ctx, `UPDATE effects SET status = 'undone' WHERE chat = $1 AND call = $2`, id, call)
		}
	case chat.PageCalled:
		began(items[0].ID, "", e.Call.Name, e.Call.Summary, e.By, chat.OK)
	case chat.PageCallFailed:
		r.queue(ctx, `UPDATE effects SET status = 'unknown' WHERE chat = $1 AND seq = (SELECT max(seq) FROM effects WHERE chat = $1 AND call = '' AND summary = $2)`, id, db.Text(fmt.Sprintf("%.1000s", e.Summary)))
	case chat.Forked: // All so far were the original's.
		r.queue(ctx, `DELETE FROM effects WHERE chat = $1`, id)
	}
}

// A Filter picks a page of effects. What is zero doesn't narrow it.
type Filter struct {
	Chat, Tool   string
	Since, Until time.Time // the second is left out
	Cursor       string
	Limit        int
}

// Activity is a page of effects, the newest first.
type Activity struct {
	Effects []Effect `json:"effects"`
	Tools   []string `json:"tools" doc:"All that have had one, whatever the filter"`
	Next    string   `json:"next,omitempty" doc:"The cursor of the next page, if there is one"`
}

// Activity lists an owner's effects. A chat's include its background agents'.
func (x *Index) Activity(ctx context.Context, owner string, f Filter) (page Activity, err error) {
	at, id, seq := int64(math.MaxInt64), "", int64(0)
	if !f.Until.IsZero() {
		at = f.Until.UnixMilli()
	}
	if f.Cursor != "" {
		parts := append(strings.Split(db.Text(f.Cursor), "."), "", "")
		if at, err = strconv.ParseInt(parts[0], 10, 64); err == nil {
			seq, err = strconv.ParseInt(parts[2], 10, 64)
		}
		if id = parts[1]; err != nil {
			return page, problem.Invalid.Errorf("%q is not a cursor. Pass the `next` of the page before, or none.", f.Cursor)
		}
	}
	if err := x.catchUp(ctx, owner); err != nil {
		return page, err
	}
	where, args := `e.owner = $1`, []any{owner, at, id, seq, f.Since.UnixMilli(), f.Limit + 1}
	if f.Chat != "" {
		where, args = where+` AND e.family = $7 AND $8 IN (e.family, e.chat)`, append(args, db.Text(cmp.Or(chat.ParentOf(f.Chat), f.Chat)), db.Text(f.Chat))
	}
	if f.Tool != "" {
		where, args = fmt.Sprintf(`%s AND e.tool = $%d`, where, len(args)+1), append(args, db.Text(f.Tool))
	}
	if page.Effects, err = db.All(ctx, x.db, func(scan db.Scan) (e Effect, err error) {
		var at int64
		err = scan(&at, &e.Chat, &e.Title, &e.Item, &e.Tool, &e.Summary, &e.By, &e.Status, &e.seq)
		e.At = time.UnixMilli(at)
		return e, err
	}, `SELECT e.at, e.chat, COALESCE(p.title || ' › ', '') || c.title, e.item, e.tool, e.summary, e.allowed, e.status, e.seq
		FROM effects e JOIN chats c ON c.id = e.chat LEFT JOIN chats p ON p.id = c.parent
		WHERE `+where+` AND (e.at, e.chat, e.seq) < ($2, $3, $4) AND e.at >= $5 ORDER BY e.at DESC, e.chat DESC, e.seq DESC LIMIT $6`, args...); err != nil {
		return page, err
	}
	if len(page.Effects) > f.Limit {
		last := page.Effects[f.Limit-1]
		page.Effects, page.Next = page.Effects[:f.Limit], fmt.Sprintf("%d.%s.%d", last.At.UnixMilli(), last.Chat, last.seq)
	}
	// It skips from one name to the next, where DISTINCT would read every effect.
	page.Tools, err = db.All(ctx, x.db, db.Column[string], `WITH RECURSIVE tools (name) AS (SELECT min(tool) FROM effects WHERE owner = $1
		UNION ALL SELECT (SELECT min(tool) FROM effects WHERE owner = $1 AND tool > name) FROM tools WHERE name IS NOT NULL)
		SELECT name FROM tools WHERE name IS NOT NULL`, owner)
	return page, err
}
