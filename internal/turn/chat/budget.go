package chat

import (
	"fmt"
	"slices"

	"tidebreak/internal/model"
	"tidebreak/internal/tool"
)

// This file counts what a chat spends, and pauses a turn and its jobs at the budget.
// A model call in flight is let finish, so each can go over by a step or two.

type budget struct {
	allowed float64 // what had been spent when the user last said to go on
	card    *Card
}

// Held makes a job wait before its next model call, until it is released.
type Held struct{}

func (Held) apply(s *State) { s.held = true }

// Used counts model calls that gave the chat no reply: for a title or a summary, or one that failed.
type Used struct {
	Model string      `json:"model"`
	Usage model.Usage `json:"usage"`
}

func (e Used) apply(s *State) { s.spend(e.Usage) }

func (s *State) spend(u model.Usage) {
	if s.usage = s.usage.Plus(u); s.turn != nil {
		s.turn.usage = s.turn.usage.Plus(u)
	}
}

// Usage is what the chat and its jobs have used.
func (s *State) Usage() model.Usage { return withJobs(s.usage, s.jobs) }

// TurnUsage is what the turn under way and its jobs have used so far.
func (s *State) TurnUsage() model.Usage {
	if s.turn == nil {
		return model.Usage{}
	}
	return withJobs(s.turn.usage, s.turn.jobs)
}

func withJobs(own model.Usage, jobs []*job) model.Usage {
	for _, j := range jobs {
		own = own.Plus(j.Usage)
	}
	return own
}

// Spent returns what an event that is about to be applied has used, and on which model.
func (s *State) Spent(event Event) (ref string, usage model.Usage) {
	switch e := event.(type) {
	case Replied:
		return s.terms.Model, e.Usage
	case Used:
		return e.Model, e.Usage
	}
	return "", usage
}

// overBudget returns why the user must be asked before more is spent, if they must.
func (s *State) overBudget() string {
	t, limit := s.turn, s.terms.Budget
	if limit == 0 || t.stopping {
		return ""
	}
	switch spent := s.TurnUsage(); {
	case spent.Cost >= t.budget.allowed+limit:
		return fmt.Sprintf("This turn has cost %s, and your budget is %s a turn. Should it go on, for up to %[2]s more?", model.Dollars(spent.Cost), model.Dollars(limit))
	case spent.Unpriced > 0 && s.unpricedOK != s.terms.Model:
		return fmt.Sprintf("Part of this turn has an unknown cost, so your budget of %s a turn can't be kept. If a model has no price, you can give one in Settings → Models. Should this chat go on without?", model.Dollars(limit))
	}
	return ""
}

// mustHoldJobs is checked whatever the parent is doing, since its jobs spend meanwhile.
func (s *State) mustHoldJobs() bool {
	return s.turn.budget.card == nil && s.overBudget() != "" && slices.ContainsFunc(s.turn.jobs, func(j *job) bool { return !j.Ended() })
}

func (s *State) askAboutBudget() Step {
	return record(Asked{Card{ID: s.newID(1), Kind: Questions, Budget: true, Summary: "Paused for your budget", Wait: tool.Wait{
		Questions: []tool.Question{{Question: s.overBudget(), Options: []string{keepGoing, stopTurn}, Closed: true}},
	}}})
}

func (s *State) answerBudget() {
	spent := s.TurnUsage()
	s.turn.budget = budget{allowed: spent.Cost}
	if spent.Unpriced > 0 && !s.turn.stopping {
		s.unpricedOK = s.terms.Model
	}
}
