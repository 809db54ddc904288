package chat

import (
	"slices"
	"strings"

	"tidebreak/internal/model"
	"tidebreak/internal/problem"
)

// This file makes room in the model's context. Only the history that the model hears
// is replaced, by a recap, a summary and the latest steps; the journal keeps it all.

const (
	// maxCompacted bounds what is left, in bytes, however large the context.
	maxCompacted = 120_000
	maxSummary   = 8000
	maxFocus     = 2000
)

type compaction struct {
	wanted  bool // by the user, or by the provider
	focus   string
	count   int
	summary string
	opening int  // how many messages the last one put at the start of the history
	fresh   bool // no reply has come since, so another would gain nothing
}

type (
	// CompactionRequested compacts before the next model call or, in an idle chat, in a turn of its own.
	CompactionRequested struct {
		Focus string `json:"focus,omitempty"`
	}
	// Compacted ends a model call that was for a summary.
	Compacted struct {
		Recap   string `json:"recap"`
		Summary string `json:"summary,omitempty"`
		Kept    int    `json:"kept,omitzero"` // how many of the last messages stay
		Clip    int    `json:"clip,omitzero"` // the bytes to which the last one's results are cut, if they are
		Before  int    `json:"before"`        // in tokens
		After   int    `json:"after"`
	}
)

// Compact asks for a compaction. The focus, if any, says what the summary should dwell on.
func (s *State) Compact(focus string) ([]Event, error) {
	if len(focus) > maxFocus {
		return nil, problem.Invalid.Errorf("Say what the summary should keep in at most %d bytes, not %d.", maxFocus, len(focus))
	}
	if !s.hasNewReplies() || s.size.history <= minRoom {
		return nil, problem.Conflict.Errorf("There is nothing to compact yet: a summary would be no shorter than what the model holds.")
	}
	return []Event{CompactionRequested{strings.TrimSpace(focus)}}, nil
}

func (s *State) hasNewReplies() bool {
	return slices.ContainsFunc(s.history[s.compaction.opening:], func(m model.Message) bool { return m.Origin != "" })
}

func (e CompactionRequested) apply(s *State) { s.compaction.wanted, s.compaction.focus = true, e.Focus }

// A Summarizing is what a model call is for, if it is for a compaction.
type Summarizing struct {
	Earlier  string          // the last summary
	Messages []model.Message // since then; none, if there is nothing to add to it
	Focus    string
	Size     int // of the summary, in bytes
}

func (s *State) summarizing() *Summarizing {
	job := &Summarizing{Earlier: s.compaction.summary, Focus: s.compaction.focus, Size: s.summarySize()}
	if s.hasNewReplies() {
		job.Messages = s.history[s.compaction.opening:]
	}
	return job
}

// share returns a percentage of the room, or of the history if that is less. All that a compaction keeps comes to under 100.
func (s *State) share(percent int) int {
	return min(s.Room(), maxCompacted, max(s.size.history, minRoom)) * percent / 100
}

func (s *State) summarySize() int { return min(s.share(15), maxSummary) }

// Compacted returns the event that replaces the history, given a model's summary of it.
func (s *State) Compacted(summary string) Compacted {
	e := Compacted{Summary: Clip(strings.TrimSpace(summary), s.summarySize()), Before: s.size.tokens()}
	e.Kept, e.Clip = s.latest()
	e.Recap = s.recap(len(s.history)-e.Kept, s.share(55)-sizeOf(e.tail(s)...))
	after := s.size
	after.history = sizeOf(e.history(s)...)
	e.After = after.tokens()
	return e
}

// latest says how many of the last messages stay, never parting a call from its result.
func (s *State) latest() (kept, clip int) {
	end := len(s.history)
	for from, n := end-1, 0; from >= max(1, s.compaction.opening); from-- {
		if n += sizeOf(s.history[from]); s.history[from].Role == model.Results {
			continue
		}
		// What the model has yet to act on gets more room than what it has.
		unanswered := kept == 0 && s.history[end-1].Role != model.Assistant
		switch left := s.share(40) - sizeOf(s.history[from]); {
		case n <= min(s.share(20), s.size.history/4), unanswered && n <= s.share(40):
			kept = end - from
		case unanswered && from == end-2 && left/len(s.history[from].Calls) > 2*len(clipped("", "")):
			var sizes []int
			for _, r := range s.history[end-1].Results {
				sizes = append(sizes, len(r.Text))
			}
			return 2, Level(sizes, left-len(sizes)*len(clipped("", "")))
		default:
			return kept, 0
		}
	}
	return kept, 0
}

func (e Compacted) tail(s *State) []model.Message {
	from := len(s.history) - e.Kept
	tail := slices.Clone(s.history[from:])
	for i := range tail {
		m, cut := &tail[i], e.Clip > 0 && i == len(tail)-1
		if from+i < s.album.from {
			m.Images = nil
		}
		m.Results = slices.Clone(m.Results)
		for n := range m.Results {
			r := &m.Results[n]
			if cut && len(r.Text) > e.Clip {
				r.Text = clipped(Clip(r.Text, e.Clip), r.CallID)
			}
			if cut || from+i < s.album.from {
				r.Images = nil
			}
		}
	}
	return tail
}

// history gives the summary as the model's own words, so that nothing it read can pass for the user's.
func (e Compacted) history(s *State) []model.Message {
	history, tail := []model.Message{{Role: model.User, Text: e.Recap}}, e.tail(s)
	if e.Summary != "" {
		history = append(history, model.Message{Role: model.Assistant, Text: e.Summary})
	}
	if len(tail) > 0 {
		history = append(history, bridge(history, tail[0].Role)...)
	}
	return append(history, tail...)
}

func (e Compacted) apply(s *State) {
	t := s.turn
	t.prompting, t.attempts, t.delay, t.resumptions = false, 0, 0, 0
	s.history, s.album = e.history(s), album{}
	s.size.history = sizeOf(s.history...)
	for _, m := range s.history {
		s.album.add(m.Images)
		for _, r := range m.Results {
			s.album.add(r.Images)
		}
	}
	s.compaction = compaction{count: s.compaction.count + 1, summary: e.Summary, opening: len(s.history) - e.Kept, fresh: true}
	s.forgetSayings()
}

// Compacting reports whether a compaction is under way or due.
func (s *State) Compacting() bool {
	return s.compaction.wanted || s.turn != nil && s.turn.prompting && s.turn.compacts
}

// WorthCheckpointing reports whether the state is between turns, and holds much less than its journal does.
func (s *State) WorthCheckpointing() bool { return s.turn == nil && s.compaction.count > 0 }
