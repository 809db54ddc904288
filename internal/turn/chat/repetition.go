package chat

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"tidebreak/internal/tool"
)

// A step is stale if a recent one made the same calls and got the same
// results. Counting stale steps in a row catches cycles as well as repeats.
const (
	recentSteps = 12
	warnAfter   = 2
	askAfter    = 4
)

const (
	keepGoing = "Keep going"
	stopTurn  = "Stop"
)

type repetition struct {
	recent [][sha256.Size]byte
	stale  int
	warned bool
	card   *Card
}

func (r *repetition) observe(calls []*call) {
	hash := sha256.New()
	for _, c := range calls {
		fmt.Fprintf(hash, "%s\x00%s\x00%s\x00%s\x00", c.Name, c.Arguments, c.result.Text, c.result.Blob)
	}
	step := [sha256.Size]byte(hash.Sum(nil))
	if slices.Contains(r.recent, step) {
		r.stale++
	} else {
		r.stale, r.warned = 0, false
	}
	r.recent = append(r.recent[max(0, len(r.recent)-recentSteps+1):], step)
}

func (r *repetition) needsAttention() bool {
	return r.stale >= askAfter || r.stale >= warnAfter && !r.warned
}

// faceRepetition tells the model first, and asks the user if that didn't help.
func (s *State) faceRepetition() Step {
	switch r := s.turn.repetition; {
	case !r.warned:
		return record(RepetitionNoticed{})
	case r.card != nil:
		return Step{Task: Wait}
	}
	return record(Asked{Card{ID: s.newID(1), Kind: Questions, Summary: "The model keeps repeating itself", Wait: tool.Wait{
		Questions: []tool.Question{{
			Question: "The model keeps making the same calls and getting the same results. What should it do?",
			Options:  []string{keepGoing, stopTurn},
		}},
	}}})
}

func (RepetitionNoticed) apply(s *State) {
	s.turn.repetition.warned = true
	s.unsaid = append(s.unsaid, note("You are repeating the same calls and getting the same results. Try something different, or tell the user what is in the way."))
}

func (s *State) answerRepetition(d Decision) {
	s.turn.repetition = repetition{}
	words := d.Reason
	if d.Verdict == Reply {
		words = d.Answers[0].Text
	}
	if words != "" {
		s.unsaid = append(s.unsaid, words)
		s.keepSaying("history", words)
	}
}

// stops reads the answer to a card that asks whether the turn should go on. No fold does, so its label may change.
func (d Decision) stops() bool {
	return d.Verdict == Deny || slices.Contains(d.Answers[0].Choices, stopTurn)
}
