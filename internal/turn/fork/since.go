package fork

import (
	"context"
	"fmt"

	"tidebreak/internal/permit"
	"tidebreak/internal/problem"
	"tidebreak/internal/turn/chat"
	"tidebreak/internal/turn/journal"
)

// maxNamed bounds the effects that a fork names one by one.
const maxNamed = 50

// since gathers what a chat and its background agents did to the world after the point of a fork.
type since struct {
	journal *journal.Journal
	owner   string
	calls   map[[2]string]*outside // by chat and id
	order   []*outside
	jobs    []string
	found   chat.ForkOrigin
}

// An outside call would change something beyond the workspace.
type outside struct {
	chat.Effect
	stands bool
}

func newSince(j *journal.Journal, owner string) *since {
	return &since{journal: j, owner: owner, calls: map[[2]string]*outside{}}
}

func (s *since) add(effect chat.Effect, stands bool) *outside {
	effect.Summary = fmt.Sprintf("%.300s", effect.Summary)
	s.order = append(s.order, &outside{effect, stands})
	return s.order[len(s.order)-1]
}

func (s *since) see(id string, event chat.Event) {
	change := func(call string, to func(*outside)) {
		if o := s.calls[[2]string{id, call}]; o != nil {
			to(o)
		}
	}
	switch e := event.(type) {
	case chat.Replied:
		for _, call := range e.Calls {
			if call.Action.Class == permit.Sensitive && !call.Action.Request.Get && call.Job == nil {
				s.calls[[2]string{id, call.ID}] = s.add(chat.Effect{Summary: call.Summary, Unsure: true}, false)
			}
		}
	case chat.Started:
		change(e.Call, func(o *outside) { o.stands = true })
	case chat.Postponed:
		change(e.Call, func(o *outside) { o.stands = false })
	case chat.Finished:
		change(e.Call, func(o *outside) { o.Unsure = e.Status != chat.OK })
	case chat.PageCalled:
		s.add(chat.Effect{Summary: e.Call.Summary}, true)
	case chat.Delegated:
		s.jobs = append(s.jobs, e.ID)
	case chat.Undone:
		for i, call := range e.Calls {
			if o := s.calls[[2]string{id, call}]; o != nil {
				o.stands = false
			} else if len(s.found.Undone) < maxNamed {
				s.found.Undone = append(s.found.Undone, e.Summaries[i])
			}
		}
	case chat.Forked: // What its own original did stands too.
		for _, effect := range e.Standing {
			s.add(effect, true)
		}
		s.found.More += e.More
	}
}

func (s *since) origin(ctx context.Context) (chat.ForkOrigin, error) {
	for _, id := range s.jobs {
		err := s.journal.Chat(s.owner, id).Read(ctx, 0, func(row journal.Row) bool {
			s.see(id, row.Event)
			return true
		})
		if problem.KindOf(err) == problem.NotFound { // It was an earlier original's.
			s.add(chat.Effect{Summary: "Whatever a background agent of a deleted chat did", Unsure: true}, true)
		} else if err != nil {
			return s.found, err
		}
	}
	for _, o := range s.order {
		if o.stands && len(s.found.Standing) < maxNamed {
			s.found.Standing = append(s.found.Standing, o.Effect)
		} else if o.stands {
			s.found.More++
		}
	}
	return s.found, nil
}
