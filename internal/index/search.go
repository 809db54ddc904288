package index

import (
	"context"
	"encoding/json"
	"math"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"tidebreak/internal/db"
	"tidebreak/internal/problem"
	"tidebreak/internal/turn/transcript"
)

// MaxQuery is the most characters that a search may have.
const MaxQuery = 500

// A Hit is a message that has all the words of a search.
type Hit struct {
	Chat     string          `json:"chat"`
	Title    string          `json:"title"`
	Archived bool            `json:"archived,omitzero"`
	Item     string          `json:"item" doc:"Its id in the transcript"`
	Kind     transcript.Kind `json:"kind" enum:"user,assistant"`
	At       time.Time       `json:"at"`
	Snippet  string          `json:"snippet"`
	Parts    []string        `json:"parts" doc:"The snippet in pieces, of which every second one was searched for"`

	id, seq int64
}

const selectHits = `SELECT m.id, m.chat, m.seq, c.title, c.archived FROM `

// Search returns an owner's newest messages that have all of a text's words. A message that forks share is listed once.
func (x *Index) Search(ctx context.Context, owner, text string, limit int) ([]Hit, error) {
	if utf8.RuneCountInString(text) > MaxQuery {
		return nil, problem.Invalid.Errorf("A search has at most %d characters. Use a few of its words.", MaxQuery)
	}
	hits, q := []Hit{}, parseQuery(text)
	if len(q) == 0 {
		return hits, nil
	}
	if err := x.catchUp(ctx, owner); err != nil {
		return nil, err
	}
	statement, match, err := x.plan(ctx, owner, q)
	if err != nil {
		return nil, err
	}
	for before := int64(math.MaxInt64); ; {
		found, err := db.All(ctx, x.db, func(scan db.Scan) (h Hit, err error) {
			err = scan(&h.id, &h.Chat, &h.seq, &h.Title, &h.Archived)
			return h, err
		}, statement, append([]any{owner, before, 2 * limit}, match...)...)
		if err != nil {
			return nil, err
		}
		for _, h := range found {
			if err := x.quote(ctx, owner, &h, q); problem.KindOf(err) == problem.NotFound {
				continue
			} else if err != nil {
				return nil, err
			}
			// Of copies, the one that was indexed first comes last, and is likeliest to be the original.
			if i := slices.IndexFunc(hits, func(o Hit) bool { return o.seq == h.seq && o.At.Equal(h.At) && o.Snippet == h.Snippet }); i >= 0 {
				hits[i] = h
			} else if len(hits) == limit {
				return hits, nil
			} else {
				hits = append(hits, h)
			}
		}
		if len(found) < 2*limit {
			return hits, nil
		}
		before = found[len(found)-1].id
	}
}

// plan returns the statement for a page of hits, and its parameters after the owner, the cursor and the limit.
func (x *Index) plan(ctx context.Context, owner string, q query) (string, []any, error) {
	if x.db.Postgres() != nil {
		// Left to itself, the planner may walk all messages by id in search of a rare word.
		return selectHits + `(SELECT id, chat, seq FROM messages WHERE lexemes @@ $4::text::tsquery AND owner = $1 AND id + 0 < $2 ORDER BY id + 0 DESC LIMIT $3) m
			JOIN chats c ON c.id = m.chat ORDER BY m.id DESC`, []any{q.spell(`'`, ":*", " & ") + " & '@" + owner + "'"}, nil
	}
	// FTS5 reads every match of each prefix before it gives one. So it gets only the rarest word, and the rest are looked for in what that finds.
	const common = 10_000
	rarest, fewest, needles := q[:1], common, make([]string, len(q))
	for i, wanted := range q {
		if needles[i] = " " + wanted; !isPrefix(wanted) {
			needles[i] += " "
		}
		count, err := db.One(ctx, x.db, db.Column[int], `SELECT count(*) FROM (SELECT 1 FROM message_words WHERE message_words MATCH $1 LIMIT $2)`, `"`+wanted+`"`, fewest)
		if err != nil {
			return "", nil, err
		} else if count < fewest {
			rarest, fewest = q[i:i+1], count
		}
	}
	all, err := json.Marshal(needles)
	const hasAll = `NOT EXISTS (SELECT 1 FROM json_each($4) WHERE instr(' ' || m.words || ' ', value) = 0)`
	if fewest == common { // The newest messages fill a page sooner.
		return selectHits + `messages m CROSS JOIN chats c ON c.id = m.chat WHERE m.owner = $1 AND m.id < $2 AND ` + hasAll + ` ORDER BY m.id DESC LIMIT $3`, []any{string(all)}, err
	}
	return selectHits + `message_words w CROSS JOIN messages m ON m.id = w.rowid CROSS JOIN chats c ON c.id = m.chat
		WHERE message_words MATCH $5 AND m.owner = $1 AND w.rowid < $2 AND ` + hasAll + ` ORDER BY w.rowid DESC LIMIT $3`, []any{string(all), rarest.spell(`"`, "*", "")}, err
}

// quote reads a hit's message from the journal, which alone has its text.
func (x *Index) quote(ctx context.Context, owner string, h *Hit, q query) error {
	row, err := x.journal.Chat(owner, h.Chat).Event(ctx, h.seq)
	if err != nil {
		return err
	}
	for _, item := range new(transcript.Fold).Apply(row.Entry) {
		if isMessage(item) && len(h.Parts) < 2 { // One event may hold several.
			h.Item, h.Kind, h.At, h.Parts = item.ID, item.Kind, item.At, q.snippet(item.Text)
		}
	}
	h.Snippet = strings.Join(h.Parts, "")
	return nil
}

// A snippet's reach, in bytes.
const lead, span = 40, 180

// snippet cuts out the first stretch that has the most of the query's words.
func (q query) snippet(text string) (parts []string) {
	var matches []word
	var which []int
	for w := range wordsOf(text) {
		if i := q.finds(w); i >= 0 {
			if matches, which = append(matches, w), append(which, i); len(matches) == 500 {
				break
			}
		}
	}
	from, most := 0, 0
	for first, w := range matches {
		end := first
		for end < len(matches) && matches[end].to <= w.from+span-lead {
			end++
		}
		if distinct := len(slices.Compact(slices.Sorted(slices.Values(which[first:end])))); distinct > most {
			from, most = max(0, w.from-lead), distinct
			if space := strings.IndexAny(text[from:w.from], " \n"); from > 0 && space >= 0 {
				from += space + 1
			}
		}
	}
	to, at := min(len(text), from+span), from
	for _, w := range matches {
		switch {
		case w.from < from || w.to > to || w.to <= at:
		case w.from <= at && len(parts) > 0: // Pairs of characters overlap.
			parts[len(parts)-1], at = parts[len(parts)-1]+text[at:w.to], w.to
		default:
			parts, at = append(parts, text[at:w.from], text[w.from:w.to]), w.to
		}
	}
	parts = append(parts, text[at:to])
	for i, part := range parts {
		line := strings.Join(strings.Fields("."+strings.ToValidUTF8(part, "")+"."), " ")
		parts[i] = line[1 : len(line)-1]
	}
	if from > 0 {
		parts[0] = "…" + parts[0]
	}
	if to < len(text) {
		parts[len(parts)-1] += "…"
	}
	return parts
}
