package chat

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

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
	Live    bool     `json:"live,omitzero" doc:"A running call asks, so the chat stays running, and the card goes if the call does"`
	Summary string   `json:"summary"`
	File    string   `json:"file,omitempty" doc:"The whole path of the file that it is about"`

	Effect    string          `json:"effect,omitempty" doc:"What approving does, in plain words"`
	Tool      string          `json:"tool,omitempty"`
	Arguments json.RawMessage `json:"arguments,omitzero" doc:"Exactly what will run"`
	Preview   string          `json:"preview,omitempty" doc:"The whole effect, such as a diff"`
	Moves     []tool.Move     `json:"moves,omitempty" doc:"The preview of a batch of moves, as a table"`
	Command   *permit.Command `json:"command,omitempty" doc:"For a command line: all of it, and all that it can reach"`
	Fields    []Field         `json:"fields,omitempty" doc:"Where there is no preview: the arguments, ready to show"`
	Offer     []permit.Grant  `json:"offer,omitempty" doc:"The standing grants that an approval can add"`
	Wider     []permit.Grant  `json:"wider,omitempty" doc:"Those that it can add instead, which cover more"`
	Shareable bool            `json:"shareable,omitzero" doc:"Either can be added to the chat's project instead"`
	Scheduled bool            `json:"scheduled,omitzero" doc:"Its chat is a schedule's run, so only a project's grant helps the next"`

	NeedsSearch bool `json:"needs_search,omitzero" doc:"No search service was set up when it was asked. It can be approved once one is"`

	Budget bool `json:"budget,omitzero" doc:"It asks whether the turn may spend more"`

	tool.Wait
	Comments []Comment `json:"comments,omitempty"`
}

// A Field is one argument. It spares a client from parsing, which could round a number.
type Field struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	JSON  bool   `json:"json,omitzero" doc:"The value is JSON, and not a string's own text"`
}

// Fields returns the members of a call's arguments.
func Fields(arguments []byte) (all []Field) {
	members := jsontext.NewDecoder(bytes.NewReader(arguments))
	// Arguments are a valid object, so the only error is their end.
	for _, err := members.ReadToken(); err == nil && members.PeekKind() == '"'; {
		name, _ := members.ReadToken()
		field := Field{Name: name.String(), JSON: members.PeekKind() != '"'}
		var value jsontext.Value
		if value, err = members.ReadValue(); field.JSON {
			value = value.Clone()
			_ = value.Indent(jsontext.WithIndent("  "))
		} else {
			value, _ = jsontext.AppendUnquote(nil, value)
		}
		field.Value = string(value)
		all = append(all, field)
	}
	return all
}

// A Comment is the user's remark on a plan.
type Comment struct {
	Quote string `json:"quote,omitempty" doc:"The passage that it is about"`
	Text  string `json:"text"`
}

func (s *State) cardFor(c *call, id string) Card {
	card := Card{ID: id, Call: c.ID, Summary: c.Summary, File: c.File, NeedsSearch: c.NeedsSearch}
	switch {
	case c.Wait == nil:
		card.Kind, card.Effect, card.Tool, card.Arguments = Approval, effect(c.Action), c.Name, c.Arguments
		shown := c.Arguments
		if card.Offer, card.Wider = s.offers(c.Action); c.Preview != nil {
			card.Preview, card.Moves, card.Quote = c.Preview.Text, c.Preview.Moves, c.Preview.Quote
			card.Effect = cmp.Or(c.Preview.Effect, card.Effect)
			if c.Preview.Arguments != nil {
				shown = c.Preview.Arguments
			}
		}
		if card.Command = c.Action.Command; card.Preview == "" && card.Command == nil {
			card.Fields = Fields(shown)
		}
	case c.Wait.Plan != "":
		card.Kind, card.Wait = PlanReview, *c.Wait
	default:
		card.Kind, card.Wait = Questions, *c.Wait
	}
	return card
}

// offers has none for a background agent, since a grant would give it more than its parent has.
func (s *State) offers(action permit.Action) (offer, wider []permit.Grant) {
	if ParentOf(s.ID) != "" {
		return nil, nil
	}
	return permit.Offer(s.Folders, action), permit.WiderOffer(action)
}

func effect(action permit.Action) string {
	switch c := action.Command; {
	case c != nil && c.Unconfined != "":
		return "This runs unconfined: it can read, change and send anything that you can. It can't be undone."
	case c != nil && action.Class == permit.Workspace:
		return "This runs in a sandbox, and changes only the chat's own workspace. It can't be undone."
	case c != nil:
		return "This runs in a sandbox, which reaches only what is listed. It can't be undone."
	case action.Class == permit.Fetch:
		return "This sends what is shown to " + cmp.Or(action.Site, "your search service") + "."
	case action.Class == permit.Workspace:
		return "This changes only the chat's own workspace."
	case len(action.Writes) > 0:
		return "This changes your files. You can undo it afterwards."
	default:
		return "This runs outside Tidebreak, which can't check what it does or undo it."
	}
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
				card := *c.card
				if card.Kind == Approval { // A folder may have gone since.
					card.Offer, card.Wider = s.offers(c.Action)
				}
				card.Shareable, card.Scheduled = s.canShare(card.Offer), s.Scheduled
				cards = append(cards, card)
			}
		}
	}
	if t.live != nil && !t.live.decided {
		cards = append(cards, t.live.Card)
	}
	if t.budget.card != nil {
		cards = append(cards, *t.budget.card)
	}
	if t.repetition.card != nil && len(s.Due) == 0 {
		cards = append(cards, *t.repetition.card)
	}
	return cards
}

// callOn returns the call that a card is about, or nil if it is about none.
func (t *turn) callOn(card string) *call {
	if i := slices.IndexFunc(t.calls, func(c *call) bool { return c.card != nil && c.card.ID == card }); i >= 0 {
		return t.calls[i]
	}
	return nil
}

func (e Asked) apply(s *State) {
	switch {
	case e.Live:
		s.turn.live = &liveCard{Card: e.Card}
	case e.Budget:
		s.turn.budget.card = &e.Card
	case e.Call == "":
		s.turn.repetition.card = &e.Card
	default:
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
		s.keepDecision(c, e.Decision)
	} else if card := s.turn.budget.card; card != nil && card.ID == e.Card {
		s.answerBudget()
	} else if live := s.turn.live; live != nil && live.ID == e.Card {
		live.decided = true
	} else {
		s.answerRepetition(e.Decision)
	}
}
