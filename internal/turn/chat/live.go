package chat

import (
	"slices"

	"tidebreak/internal/tool"
)

// A liveCard holds the questions of a call that is running. Unlike other cards
// it can't outlast its worker, since only that call could take the answers.
type liveCard struct {
	Card
	decided bool
}

// AskLive puts a running call's questions to the user, and returns the card's id.
func (s *State) AskLive(questions tool.Wait) (id string, events []Event) {
	card := Card{ID: s.newID(1), Kind: Questions, Live: true, Summary: "A running call needs your answer", Wait: questions}
	if questions.Quote != nil {
		card.Summary = "Answer " + questions.Quote.From
	}
	return card.ID, []Event{Asked{card}}
}

// WithdrawLive takes back the running call's card, if it still waits.
func (s *State) WithdrawLive() ([]Event, error) {
	if t := s.turn; t != nil && t.live != nil && !t.live.decided {
		return []Event{Withdrawn{t.live.ID}}, nil
	}
	return nil, nil
}

func (t *turn) hasOrphanedCard() bool {
	return t.live != nil && !t.live.decided && !slices.ContainsFunc(t.calls, (*call).running)
}

func (Withdrawn) apply(s *State) { s.turn.live = nil }
