package chat

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tidebreak/internal/permit"
	"tidebreak/internal/problem"
	"tidebreak/internal/tool"
)

// A Verdict is what the user does with a card.
type Verdict string

// The verdicts.
const (
	Approve Verdict = "approve"
	Deny    Verdict = "deny" // fits every kind of card
	Reply   Verdict = "answer"
	Remark  Verdict = "comment" // leaves the plan under review
	Revise  Verdict = "revise"
	Execute Verdict = "execute"
)

var verdicts = map[CardKind][]Verdict{
	Approval:   {Approve, Deny},
	Questions:  {Reply, Deny},
	PlanReview: {Execute, Revise, Remark, Deny},
}

// A Decision answers one card.
type Decision struct {
	Card     string        `json:"card"`
	Verdict  Verdict       `json:"verdict" enum:"approve,deny,answer,comment,revise,execute"`
	Reason   string        `json:"reason,omitempty" doc:"With deny: the model hears it"`
	Grant    bool          `json:"grant,omitzero" doc:"With approve: also add the standing grants that the card offers"`
	Wider    bool          `json:"wider,omitzero" doc:"With grant: add the card's wider grants instead"`
	Project  bool          `json:"project,omitzero" doc:"With grant: add them for every chat of the project"`
	Answers  []tool.Answer `json:"answers,omitempty" doc:"With answer: one for each question"`
	Comments []Comment     `json:"comments,omitempty" doc:"With comment, revise or execute"`
	Mode     permit.Mode   `json:"mode,omitempty" enum:"ask,auto,allow" doc:"With execute: the mode to work in. By default Ask."`
}

// Decide answers cards: all of them, or none if one is wrong or no longer waits.
func (s *State) Decide(decisions ...Decision) ([]Event, error) {
	waiting := map[string]Card{}
	for _, card := range s.Cards() {
		waiting[card.ID] = card
	}
	var events []Event
	grants, shared := slices.Clone(s.Grants), slices.Clone(s.shared.Grants)
	for _, d := range decisions {
		card, ok := waiting[d.Card]
		if !ok {
			return nil, problem.Conflict.Errorf("Card %s is not waiting: it was already answered, or its turn has moved on.", d.Card)
		}
		delete(waiting, d.Card)
		if err := d.check(card); err != nil {
			return nil, err
		}
		switch {
		case d.Verdict == Remark:
			for _, comment := range d.Comments {
				events = append(events, Commented{card.ID, comment})
			}
			continue
		case d.Verdict == Execute:
			if s.Mode == permit.Plan {
				d.Mode = cmp.Or(d.Mode, permit.Ask)
			}
			d.Mode = cmp.Or(d.Mode, s.Mode)
			events = append(events, Configured{Mode: d.Mode})
		case card.Call == "" && !card.Live && d.stops():
			events = append(events, StopRequested{})
		case d.Grant:
			offer, wider := s.offers(s.turn.callOn(card.ID).Action)
			if d.Wider {
				if offer = wider; offer == nil {
					return nil, problem.Invalid.Errorf("Card %s (%s) is not for a web page, for a GET operation of a REST API, or for a command with a prefix that is safe to grant. Approve it once, or grant only what it offers.", card.ID, card.Summary)
				}
			}
			if offer == nil {
				return nil, problem.Invalid.Errorf("No standing grant can cover card %s (%s). Approve it once instead.", card.ID, card.Summary)
			}
			if d.Project && !s.canShare(offer) {
				return nil, problem.Invalid.Errorf("Card %s can't add a grant to a project: its chat is in none, or the grant needs a folder that the project lacks. Grant it for the chat instead.", card.ID)
			}
			for _, grant := range offer {
				grant.ID = s.newID(len(events) + 1)
				// A fork gets as its own what its project has and withholds from it.
				if d.Project && !slices.ContainsFunc(shared, grant.Same) {
					shared, events = append(shared, grant), append(events, GrantedToProject{grant})
				} else if (!d.Project || s.withholds(grant)) && !slices.ContainsFunc(grants, grant.Same) {
					grants, events = append(grants, grant), append(events, Granted{grant})
				}
			}
		}
		events = append(events, Decided{d})
	}
	return events, nil
}

func (d Decision) check(card Card) error {
	blank := func(c Comment) bool { return strings.TrimSpace(c.Text) == "" }
	switch {
	case !slices.Contains(verdicts[card.Kind], d.Verdict):
		return problem.Invalid.Errorf("Card %s is of the kind %q, which takes one of %v, not %q.", card.ID, card.Kind, verdicts[card.Kind], d.Verdict)
	case d.Grant && d.Verdict != Approve, (d.Wider || d.Project) && !d.Grant, d.Reason != "" && d.Verdict != Deny, d.Mode != "" && d.Verdict != Execute,
		len(d.Answers) > 0 && d.Verdict != Reply, len(d.Comments) > 0 && (card.Kind != PlanReview || d.Verdict == Deny):
		return problem.Invalid.Errorf("The decision on card %s has a part that %q doesn't take. A reason goes with deny, a grant with approve, a mode with execute, answers with answer, and comments with comment, revise or execute.", card.ID, d.Verdict)
	case d.Mode != "" && (d.Mode == permit.Plan || !slices.Contains(permit.Modes, d.Mode)):
		return problem.Invalid.Errorf("A plan is executed in the mode ask, auto or allow, not %q.", d.Mode)
	case slices.ContainsFunc(d.Comments, blank), d.Verdict == Remark && len(d.Comments) == 0:
		return problem.Invalid.Errorf("A comment needs some text.")
	case d.Verdict == Revise && len(d.Comments)+len(card.Comments) == 0:
		return problem.Invalid.Errorf("Say what should change in the plan, as a comment.")
	case d.Verdict == Reply:
		return checkAnswers(card.Questions, d.Answers)
	}
	return nil
}

func checkAnswers(questions []tool.Question, answers []tool.Answer) error {
	if len(answers) != len(questions) {
		return problem.Invalid.Errorf("Give one answer for each question, in order: the card has %d and you gave %d.", len(questions), len(answers))
	}
	for i, q := range questions {
		answer := answers[i]
		if q.Closed && strings.TrimSpace(answer.Text) != "" {
			return problem.Invalid.Errorf("%q takes only its options: %q.", q.Question, q.Options)
		}
		if answer.String() == "" && !q.Optional {
			return problem.Invalid.Errorf("%q has no answer. Choose an option, or answer in your own words.", q.Question)
		}
		if len(answer.Choices) > 1 && !q.Multiple {
			return problem.Invalid.Errorf("%q takes only one choice.", q.Question)
		}
		for _, choice := range answer.Choices {
			if !slices.Contains(q.Options, choice) {
				return problem.Invalid.Errorf("%q is not an option of %q. Choose from %q, or give it as text.", choice, q.Question, q.Options)
			}
		}
	}
	return nil
}

// result is what the model hears of any decision but an approval.
func (d Decision) result(card *Card) (Status, string) {
	var text strings.Builder
	status := OK
	switch d.Verdict {
	case Reply:
		text.WriteString("The user answered:")
		for i, q := range card.Questions {
			fmt.Fprintf(&text, "\n- %s\n  %s", q.Question, d.Answers[i])
		}
	case Execute:
		text.WriteString("The user accepted the plan. Carry it out now.")
	case Revise:
		text.WriteString("The user wants the plan revised. Call propose_plan again with the whole new plan.")
	default:
		status = Denied
		text.WriteString(map[CardKind]string{
			Approval:   "The user denied this call, so it did not run. Don't try to get the same effect another way.",
			Questions:  "The user chose not to answer.",
			PlanReview: "The user rejected the plan.",
		}[card.Kind])
		if d.Reason != "" {
			text.WriteString(" Their reason: " + d.Reason)
		}
	}
	for _, comment := range slices.Concat(card.Comments, d.Comments) {
		text.WriteString("\nTheir comment")
		if comment.Quote != "" {
			fmt.Fprintf(&text, " on %q", comment.Quote)
		}
		text.WriteString(": " + comment.Text)
	}
	return status, text.String()
}
