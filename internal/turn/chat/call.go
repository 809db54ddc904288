package chat

import (
	"encoding/json"
	"fmt"
	"slices"

	"tidebreak/internal/permit"
	"tidebreak/internal/tool"
)

// A Call is a model's request for a tool, with what the tool made of it.
type Call struct {
	ID         string          `json:"id"`
	ProviderID string          `json:"provider_id,omitempty"`
	Name       string          `json:"name"`
	Arguments  json.RawMessage `json:"arguments"`           // always an object
	Malformed  string          `json:"malformed,omitempty"` // what the model wrote, if that was no object
	// Error says why the call can't be made. If it is set, the rest is not.
	Error   string        `json:"error,omitempty"`
	Summary string        `json:"summary,omitempty"`
	File    string        `json:"file,omitempty"`
	Action  permit.Action `json:"action,omitzero"`
	Preview *tool.Preview `json:"preview,omitzero"` // set if it was going to ask
	Wait    *tool.Wait    `json:"wait,omitempty"`
	Job     *tool.Job     `json:"job,omitempty"`
	Await   *tool.Await   `json:"await,omitzero"`

	NeedsSearch bool `json:"needs_search,omitzero"`
}

// CallID returns the id of a chat's nth call.
func CallID(n int) string { return fmt.Sprintf("c%08d", n) }

// A Status is how a call ended.
type Status string

// The statuses. Only OK, Errored and Unknown calls may have run.
const (
	OK        Status = "ok"
	Errored   Status = "error"
	Unknown   Status = "unknown"
	Denied    Status = "denied"
	Refused   Status = "refused"
	Cancelled Status = "cancelled"
)

// An Authority is who or what let a call run.
type Authority string

// The authorities.
const (
	ByMode  Authority = "mode"
	ByGrant Authority = "grant"
	ByUser  Authority = "user"
)

// OutcomeUnknown is the result of a call that was cut off for the given reason.
func OutcomeUnknown(call, reason string) Finished {
	return Finished{Call: call, Status: Unknown, Text: "Outcome unknown: " + reason +
		" The call may or may not have taken effect, and it was not repeated. Check before you try it again, or tell the user."}
}

type call struct {
	Call
	card     *Card
	decision *Decision
	started  bool
	cutOff   bool // it started, its worker died, and it isn't safe to run again
	changing *tool.Changes
	result   *Finished
}

func (c *call) running() bool { return c.started && c.result == nil }
func (c *call) pending() bool { return !c.started && c.result == nil }
func (c *call) isRead() bool  { return c.Action.Class == permit.Read }

// advanceCalls first gives a result or a card to every call that can have one,
// so that a step's cards wait together. Then it starts calls in the model's
// order: neighbouring reads at once, and anything else alone.
func (s *State) advanceCalls() Step {
	var events []Event
	for _, c := range s.turn.calls {
		if c.pending() {
			if e := s.settle(c, s.newID(len(events)+1)); e != nil {
				events = append(events, e)
			}
		}
	}
	if len(events) > 0 {
		return record(events...)
	}
	if slices.ContainsFunc(s.turn.calls, (*call).running) {
		return Step{Task: InFlight}
	}
	for _, c := range s.turn.calls {
		if !c.pending() {
			continue
		}
		by, allowed := s.authority(c)
		if !allowed || len(events) > 0 && (!c.isRead() || c.Await != nil) {
			break
		}
		if c.Job != nil {
			return s.admit(c, by)
		} else if c.Await != nil {
			return s.await(c)
		}
		if events = append(events, Started{c.ID, by}); !c.isRead() {
			break
		}
	}
	if len(events) == 0 {
		return Step{Task: Wait}
	}
	return Step{RunCalls, events}
}

// settle returns the event that a pending call needs without running, if any.
func (s *State) settle(c *call, cardID string) Event {
	finish := func(status Status, text string) Event { return Finished{Call: c.ID, Status: status, Text: text} }
	verdict := permit.Decide(s.Mode, s.Grants, c.Action)
	switch {
	case c.cutOff:
		unknown := OutcomeUnknown(c.ID, "Tidebreak was interrupted while this call was running.")
		unknown.Changes = c.changing
		return unknown
	case c.Error != "":
		return finish(Errored, c.Error)
	case c.decision != nil && c.decision.Verdict != Approve:
		return finish(c.decision.result(c.card))
	case s.turn.stopping:
		return finish(Cancelled, "Not run: the user stopped the turn.")
	case s.turn.resumptions > maxResumptions:
		return finish(Cancelled, "Not run: the turn failed first.")
	case verdict == permit.Refused:
		return finish(Refused, "Refused: this chat is in Plan mode, where nothing may be changed. Read what you need, then "+s.wayOutOfPlan()+".")
	case c.card == nil && (c.Wait != nil || c.NeedsSearch || verdict == permit.Asks):
		return Asked{s.cardFor(c, cardID)}
	}
	return nil
}

// authority is the gate as one call meets it. A call starts in no other way.
func (s *State) authority(c *call) (by Authority, allowed bool) {
	switch verdict := permit.Decide(s.Mode, s.Grants, c.Action); {
	case c.Wait != nil, verdict == permit.Refused:
		return "", false
	case c.decision != nil:
		return ByUser, c.decision.Verdict == Approve
	case c.NeedsSearch:
		return "", false
	case verdict == permit.RunsByGrant:
		return ByGrant, true
	default:
		return ByMode, verdict == permit.RunsByMode
	}
}

// RunningCalls returns the calls that have started and have no result.
func (s *State) RunningCalls() (calls []Call) {
	for _, c := range s.turn.calls {
		if c.running() {
			calls = append(calls, c.Call)
		}
	}
	return calls
}

func (t *turn) call(id string) *call {
	return t.calls[slices.IndexFunc(t.calls, func(c *call) bool { return c.ID == id })]
}

func (e Started) apply(s *State) { s.turn.call(e.Call).started = true }

func (e Changing) apply(s *State) { s.turn.call(e.Call).changing = &e.Changes }

func (e Postponed) apply(s *State) { s.turn.call(e.Call).started = false }

func (e Finished) apply(s *State) {
	t := s.turn
	c := t.call(e.Call)
	if c.result = &e; c.started {
		t.resumptions = 0
	}
	if e.Changes != nil {
		s.undoable = append(s.undoable, Undoable{c.ID, c.Summary, *e.Changes, s.Folders, t.began})
	}
	if !slices.ContainsFunc(t.calls, func(c *call) bool { return c.result == nil }) {
		s.rememberResults(t.calls)
		t.repetition.observe(t.calls)
		t.calls = nil
	}
}
