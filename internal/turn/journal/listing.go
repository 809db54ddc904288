package journal

import (
	"context"
	"time"

	"tidebreak/internal/db"
	"tidebreak/internal/permit"
	"tidebreak/internal/turn/chat"
)

// Listed is something of one chat's in a list across chats.
type Listed[T any] struct {
	Chat, Title string
	ParentTitle string // if the chat is a job
	Since       time.Time
	Value       T
}

// Cards returns an owner's waiting cards: the newest step's first, each step's in its order.
// This list and those below are narrowed to one chat and its jobs, if one is named.
func (j *Journal) Cards(ctx context.Context, owner, only string) ([]Listed[chat.Card], error) {
	return list[chat.Card](ctx, j, owner, only, "cards")
}

// OldestCards is Cards for only so many chats: those that it lists last.
func (j *Journal) OldestCards(ctx context.Context, owner string, chats int) ([]Listed[chat.Card], error) {
	return listWhere[chat.Card](ctx, j, `l.chat IN (SELECT chat FROM listings WHERE owner = $1 AND list = $2 GROUP BY chat ORDER BY max(at), chat DESC LIMIT $3)`, owner, "cards", chats)
}

// Waiting is what a badge or a notification needs of one chat's cards.
type Waiting struct {
	Chat      string `json:"chat"`
	ChatTitle string `json:"chat_title"`
	Cards     int    `json:"cards"`
	Card      string `json:"card" doc:"The id of the last of them"`
	Summary   string `json:"summary" doc:"That card's"`
}

// Waiting returns an owner's chats that have cards, in the order of Cards.
func (j *Journal) Waiting(ctx context.Context, owner string) ([]Waiting, error) {
	cards, err := db.All(ctx, j.db, func(scan db.Scan) (w Waiting, err error) {
		err = scan(&w.Chat, &w.ChatTitle, &w.Card, &w.Summary)
		return w, err
	}, `SELECT l.chat, c.title, l.id, l.line FROM listings l JOIN chats c ON c.id = l.chat WHERE l.owner = $1 AND l.list = 'cards' ORDER BY l.at DESC, l.chat, l.rank`, owner)
	chats, places := []Waiting{}, map[string]int{}
	for _, card := range cards {
		i, seen := places[card.Chat]
		if !seen {
			i, places[card.Chat], chats = len(chats), len(chats), append(chats, Waiting{})
		}
		card.Cards = chats[i].Cards + 1
		chats[i] = card
	}
	return chats, err
}

// Grants returns an owner's standing grants, the newest first.
func (j *Journal) Grants(ctx context.Context, owner, only string) ([]Listed[permit.Grant], error) {
	return list[permit.Grant](ctx, j, owner, only, "grants")
}

// Folders returns an owner's connected folders, the newest first.
func (j *Journal) Folders(ctx context.Context, owner, only string) ([]Listed[permit.Folder], error) {
	return list[permit.Folder](ctx, j, owner, only, "folders")
}

// Off returns what an owner's chats have switched off.
func (j *Journal) Off(ctx context.Context, owner, only string) ([]Listed[string], error) {
	return list[string](ctx, j, owner, only, "off")
}

func list[T any](ctx context.Context, j *Journal, owner, only, name string) ([]Listed[T], error) {
	if only == "" {
		return listWhere[T](ctx, j, `l.owner = $1`, owner, name)
	}
	return listWhere[T](ctx, j, `c.owner = $1 AND l.chat IN (SELECT id FROM chats WHERE id = $3 OR parent = $3)`, owner, name, db.Text(only))
}

// listWhere takes the owner and the list's name as its first parameters.
func listWhere[T any](ctx context.Context, j *Journal, where string, args ...any) ([]Listed[T], error) {
	return db.All(ctx, j.db, func(scan db.Scan) (l Listed[T], err error) {
		var at int64
		var body []byte
		if err := scan(&l.Chat, &l.Title, &l.ParentTitle, &at, &body); err != nil {
			return l, err
		}
		l.Since = time.UnixMilli(at)
		return l, chat.Unmarshal(body, &l.Value)
	}, `SELECT l.chat, c.title, COALESCE(p.title, ''), l.at, l.body
		FROM listings l JOIN chats c ON c.id = l.chat LEFT JOIN chats p ON p.id = c.parent
		WHERE `+where+` AND l.list = $2 ORDER BY l.at DESC, l.chat, l.rank`, args...)
}

type listingKey struct{ list, id string }

type listing struct {
	value   any
	rank    int
	version any // comparable; differs if value does
}

func listingsOf(s *chat.State) map[listingKey]listing {
	all := map[listingKey]listing{}
	for i, card := range s.Cards() {
		all[listingKey{"cards", card.ID}] = listing{card, i, [3]any{len(card.Comments), len(card.Offer), card.Shareable}}
	}
	if chat.ParentOf(s.ID) != "" {
		return all // The rest is its parent's to list and to change.
	}
	for i, grant := range s.Own().Grants {
		all[listingKey{"grants", grant.ID}] = listing{grant, i, nil}
	}
	for i, folder := range s.Own().Folders {
		all[listingKey{"folders", folder.Path}] = listing{folder, i, folder.Writable}
	}
	for i, name := range s.Off {
		all[listingKey{"off", name}] = listing{name, i, nil}
	}
	return all
}

func (a *appender) updateListings(ctx context.Context, tx *db.Tx, before map[listingKey]listing) error {
	for key, now := range listingsOf(a.state) {
		old, existed := before[key]
		if delete(before, key); existed && old.version == now.version {
			continue
		}
		body, err := chat.Marshal(now.value)
		if err != nil {
			return err
		}
		a.listsChanged = true
		card, _ := now.value.(chat.Card)
		if err := tx.Queue(ctx, `INSERT INTO listings (chat, list, id, owner, at, rank, line, body) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
			ON CONFLICT (chat, list, id) DO UPDATE SET body = excluded.body`,
			a.ID, key.list, key.id, a.Owner, a.now.UnixMilli(), now.rank, db.Text(card.Summary), string(body)); err != nil {
			return err
		}
	}
	for key := range before {
		a.listsChanged = true
		if err := tx.Queue(ctx, `DELETE FROM listings WHERE chat = $1 AND list = $2 AND id = $3`, a.ID, key.list, key.id); err != nil {
			return err
		}
	}
	return nil
}
