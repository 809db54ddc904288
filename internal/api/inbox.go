package api

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"tidebreak/internal/problem"
	"tidebreak/internal/tool/web"
	"tidebreak/internal/turn/chat"
	"tidebreak/internal/turn/journal"
)

// The operations on the Inbox.
var (
	ListInbox       = define("list-inbox", "GET /inbox", "List the cards that wait, across chats, the newest first", listInbox)
	ListOldestCards = define("list-oldest-cards", "GET /inbox/oldest", "List only those of the chats that have waited longest", listOldestCards)
	ListWaiting     = define("list-waiting", "GET /inbox/chats", "Count the cards that wait in each chat, without their content", listWaiting)
	Decide          = define("decide", "POST /inbox/decisions", "Answer cards. Each chat's are recorded together or not at all; the first answer to a card wins.", decide)
)

// A Place says which chat or project something belongs to, and since when.
type Place struct {
	Chat        string    `json:"chat"`
	ChatTitle   string    `json:"chat_title"`
	ParentTitle string    `json:"parent_title,omitempty" doc:"If the chat is a background agent, the title of the one that started it"`
	Project     string    `json:"project,omitempty" doc:"Set in place of the chat, for a project's folder or grant"`
	ProjectName string    `json:"project_name,omitempty"`
	Since       time.Time `json:"since"`
}

// ChatFilter narrows a list to one chat.
type ChatFilter struct {
	Chat string `query:"chat" doc:"Only this chat's, and its background agents'"`
}

// listed reads one of the lists across chats.
func listed[T, Entry any](ctx context.Context, s session, filter ChatFilter,
	list func(ctx context.Context, owner, only string) ([]journal.Listed[T], error), entry func(T, Place) Entry,
) ([]Entry, error) {
	if filter.Chat != "" {
		if _, err := s.chat(filter.Chat).Summary(ctx); err != nil {
			return nil, err
		}
	}
	all, err := list(ctx, s.owner, filter.Chat)
	entries := []Entry{}
	for _, each := range all {
		entries = append(entries, entry(each.Value, Place{Chat: each.Chat, ChatTitle: each.Title, ParentTitle: each.ParentTitle, Since: each.Since}))
	}
	return entries, err
}

// An InboxCard is a waiting card with its place.
type InboxCard struct {
	chat.Card
	Place
}

func placeCard(card chat.Card, place Place) InboxCard { return InboxCard{card, place} }

func listInbox(ctx context.Context, s session, in ChatFilter) ([]InboxCard, error) {
	return listed(ctx, s, in, s.Journal.Cards, placeCard)
}

// OldestQuery asks for the end of the Inbox.
type OldestQuery struct {
	Chats int `query:"chats" minimum:"1" default:"20" doc:"How many chats' cards"`
}

func listOldestCards(ctx context.Context, s session, in OldestQuery) ([]InboxCard, error) {
	return listed(ctx, s, ChatFilter{}, func(ctx context.Context, owner, _ string) ([]journal.Listed[chat.Card], error) {
		return s.Journal.OldestCards(ctx, owner, in.Chats)
	}, placeCard)
}

func listWaiting(ctx context.Context, s session, _ None) ([]journal.Waiting, error) {
	return s.Journal.Waiting(ctx, s.owner)
}

// Deciding is the request to answer cards.
type Deciding struct{ Body Decisions }

// Decisions holds one decision for each card.
type Decisions struct {
	Decisions []chat.Decision `json:"decisions" minItems:"1"`
}

func decide(ctx context.Context, s session, in Deciding) (None, error) {
	var order, recorded []string
	byChat := map[string][]chat.Decision{}
	for _, d := range in.Body.Decisions {
		id := chat.Of(d.Card)
		if byChat[id] == nil {
			order = append(order, id)
		}
		byChat[id] = append(byChat[id], d)
	}
	search, failures := s.Web.Status(ctx, s.owner)
	if failures != nil {
		return None{}, failures
	}
	for _, id := range order {
		err := s.chat(id).Update(ctx, func(state *chat.State) ([]chat.Event, error) {
			if search.Service == "" && approvesSetUp(state, byChat[id]) {
				return nil, problem.Conflict.Errorf("%w Then approve the search.", web.ErrNoService)
			}
			return state.Decide(byChat[id]...)
		})
		if problem.KindOf(err) == problem.NotFound {
			err = problem.NotFound.Errorf("There is no card %q. See `tidebreak inbox list`.", byChat[id][0].Card)
		}
		if failures = errors.Join(failures, err); err == nil {
			recorded = append(recorded, id)
		}
	}
	if failures != nil && recorded != nil {
		return None{}, fmt.Errorf("%w\nThe decisions in these chats were recorded: %s.", failures, strings.Join(recorded, ", "))
	}
	return None{}, failures
}

func approvesSetUp(state *chat.State, decisions []chat.Decision) bool {
	return slices.ContainsFunc(state.Cards(), func(card chat.Card) bool {
		return card.NeedsSearch && slices.ContainsFunc(decisions, func(d chat.Decision) bool { return d.Card == card.ID && d.Verdict == chat.Approve })
	})
}
