package chat

import (
	"encoding/json"
	"slices"

	"tidebreak/internal/permit"
	"tidebreak/internal/tool"
)

// A CardKind says what a card asks for.
type CardKind string

// The kinds of card.
const (
	Approval   CardKind = "approval"
	Questions  CardKind = "questions"
	PlanReview CardKind = "plan"
)

// A Card is something that a turn waits for the user to decide.
type Card struct {
	ID      string   `json:"id"`
	Kind    CardKind `json:"kind" enum:"approval,questions,plan"`
	Call    string   `json:"call,omitempty"`
	Summary string   `json:"summary"`

	Tool      string          `json:"tool,omitempty"`
	Arguments json.RawMessage `json:"arguments,omitzero" doc:"Exactly what will run"`
	Preview   string          `json:"preview,omitempty" doc:"The whole effect, such as a diff"`
	Offer     []permit.Grant  `json:"offer,omitempty" doc:"The standing grants that an approval can add"`

	tool.Wait
	Comments []Comment `json:"comments,omitempty"`
}

// A Comment is the user's remark on a plan.
type Comment struct {
	Quote string `json:"quote,omitempty" doc:"The passage that it is about"`
	Text  string `json:"text"`
}

func (s *State) cardFor(c *call, id string) Card {
	card := Card{ID: id, Call: c.ID, Summary: c.Summary}
	switch {
	case c.Wait == nil:
		card.Kind, card.Tool, card.Arguments = Approval, c.Name, c.Arguments
		if card.Offer = permit.Offer(s.Folders, c.Action); c.Preview != nil {
			card.Preview = c.Preview.Text
		}
	case c.Wait.Plan != "":
		card.Kind, card.Wait = PlanReview, *c.Wait
	default:
		card.Kind, card.Wait = Questions, *c.Wait
	}
	return card
}

// Cards returns the cards that wait, in the order of their calls. A card stops
// waiting when a new mode or grant lets its call run anyway.
func (s *State) Cards() (cards []Card) {
	t := s.turn
	if t == nil || t.stopping {
		return nil
	}
	for _, c := range t.calls {
		if c.card != nil && c.decision == nil && c.pending() && !c.cutOff {
			if _, allowed := s.authority(c); !allowed {
				cards = append(cards, *c.card)
			}
		}
	}
	if t.repetition.card != nil && len(s.Due) == 0 {
		cards = append(cards, *t.repetition.card)
	}
	return cards
}

// callOn returns the call that a card is about, or nil if it is about repetition.
func (t *turn) callOn(card string) *call {
	if i := slices.IndexFunc(t.calls, func(c *call) bool { return c.card != nil && c.card.ID == card }); i >= 0 {
		return t.calls[i]
	}
	return nil
}

func (e Asked) apply(s *State) {
	if e.Call == "" {
		s.turn.repetition.card = &e.Card
	} else {
		s.turn.call(e.Call).card = &e.Card
	}
}

func (e Commented) apply(s *State) {
	card := s.turn.callOn(e.Card).card
	card.Comments = append(card.Comments, e.Comment)
}

func (e Decided) apply(s *State) {
	s.turn.resumptions = 0
	if c := s.turn.callOn(e.Card); c != nil {
		c.decision = &e.Decision
	} else {
		s.answerRepetition(e.Decision)
	}
}
