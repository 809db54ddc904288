// Package chattest audits a journal against Tidebreak's guarantees. It shares
// no logic with the state machine or the gate, so it can catch their mistakes.
package chattest

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"tidebreak/internal/permit"
	"tidebreak/internal/turn/chat"
)

type call struct {
	chat.Call
	approved, finished, delegated bool
	starts                        int
}

type audit struct {
	mode    permit.Mode
	grants  map[string]permit.Grant
	shared  []permit.Grant // the project's
	calls   map[string]*call
	cards   map[string]string // to the call
	unheard map[string]string // accepted messages, by id
	open    int               // calls without a result
	stopped bool
	jobs    map[string]string // how far each has got
}

// Audit returns the first breach in a chat's events: a call with no result or
// two, a call that ran without consent or ran twice, a job that was doubled or left, or a message that was lost,
// changed or delivered twice. It also returns the messages that still wait.
func Audit(events []chat.Event) (unheard map[string]string, err error) {
	a := audit{permit.Ask, map[string]permit.Grant{}, nil, map[string]*call{}, map[string]string{}, map[string]string{}, 0, false, map[string]string{}}
	for i, event := range events {
		if breach := a.next(event); breach != "" {
			return nil, fmt.Errorf("event %d (%s %+v): %s", i+1, chat.Name(event), event, breach)
		}
	}
	return a.unheard, nil
}

func (a *audit) next(event chat.Event) (breach string) {
	switch e := event.(type) {
	case chat.Configured:
		if e.Mode != "" {
			a.mode = e.Mode
		}
	case chat.Granted:
		a.grants[e.ID] = e.Grant
	case chat.Revoked:
		delete(a.grants, e.ID)
	case chat.Moved:
		a.shared = nil
	case chat.Shared:
		a.shared = slices.Clone(e.Grants)
	case chat.GrantedToProject:
		a.shared = append(a.shared, e.Grant)
	case chat.Sent:
		a.unheard[e.ID] = e.Text
	case chat.QueueEdited:
		a.unheard[e.ID] = e.Text
	case chat.QueueRemoved:
		delete(a.unheard, e.ID)
	case chat.StopRequested:
		a.stopped = true
	case chat.TurnStarted:
		if a.stopped = false; e.Message != nil {
			return a.boundary(*e.Message)
		}
	case chat.Prompted:
		if a.stopped {
			return "the model was called after Stop"
		}
		return a.boundary(e.Steering...)
	case chat.Assigned:
		a.grants["delegation"] = permit.Grant{Kind: permit.WorkspaceWrites}
	case chat.Delegated:
		if c := a.calls[e.Call]; c.starts != 1 || c.delegated {
			return "a job was admitted without its call's start, or twice"
		}
		a.calls[e.Call].delegated = true
		return a.advance(e.ID, "", "admitted")
	case chat.JobChanged:
		if e.Status == "answered" || e.Status == "failed" || e.Status == "stopped" {
			return a.advance(e.ID, "admitted", "ended")
		}
	case chat.JobReturned:
		return a.advance(e.ID, "ended", "returned")
	case chat.Reported:
		for _, id := range e.Jobs {
			breach += a.advance(id, "returned", "reported")
		}
		return breach
	case chat.TurnEnded:
		for _, stage := range a.jobs {
			if stage != "reported" {
				return "a turn ended with a job unsettled"
			}
		}
		return a.boundary()
	case chat.Replied:
		for _, c := range e.Calls {
			if a.calls[c.ID] != nil {
				return "a call id was used twice"
			}
			a.calls[c.ID], a.open = &call{Call: c}, a.open+1
		}
	case chat.Asked:
		a.cards[e.ID] = e.Call
	case chat.Decided:
		if c := a.calls[a.cards[e.Card]]; c != nil {
			c.approved = e.Verdict == chat.Approve
		}
	case chat.Started:
		return a.start(a.calls[e.Call])
	case chat.Postponed:
		a.calls[e.Call].starts--
	case chat.Finished:
		c := a.calls[e.Call]
		if c.finished {
			return "a call got a second result"
		}
		c.finished, a.open = true, a.open-1
	}
	return ""
}

func (a *audit) advance(job, from, to string) string {
	if a.jobs[job] != from {
		return fmt.Sprintf("a job was %s when it was %q", to, a.jobs[job])
	}
	a.jobs[job] = to
	return ""
}

func (a *audit) boundary(delivered ...chat.Message) string {
	for _, message := range delivered {
		if text, ok := a.unheard[message.ID]; !ok || text != message.Text {
			return "a message was delivered twice, or not as it was written"
		}
		delete(a.unheard, message.ID)
	}
	if a.open > 0 {
		return "a call was left without a result"
	}
	return ""
}

func (a *audit) start(c *call) string {
	switch c.starts++; {
	case c.finished || c.Error != "" || a.stopped:
		return "a call started when it was settled, invalid or stopped"
	case c.Action.Class == permit.Read:
		return ""
	case c.starts > 1:
		return "a call that isn't a read started twice"
	case c.NeedsSearch && !c.approved:
		return "a search started before the user had set it up"
	case a.mode == permit.Plan && c.Action.Class != permit.Fetch:
		return "a change started in Plan mode"
	case !c.approved && c.Action.AlwaysAsks:
	case c.approved, a.mode == permit.Allow, a.mode == permit.Auto && c.Action.Class == permit.Workspace, a.granted(c.Action):
		return ""
	}
	return "a call started without consent"
}

func (a *audit) granted(action permit.Action) bool {
	for _, grant := range slices.AppendSeq(slices.Clone(a.shared), maps.Values(a.grants)) {
		if action.Class == permit.Fetch && (grant.Kind == "web" || grant.Kind == "site" && grant.Site == action.Site) {
			return true
		}
		if command := action.Command; command != nil {
			if grant.Command != nil && strings.HasPrefix(command.Text, grant.Command.Text) {
				return true
			}
			continue
		}
		if grant.Kind == permit.WorkspaceWrites && action.Class == permit.Workspace {
			return true
		}
		under := 0
		for _, path := range action.Writes {
			if grant.Kind == permit.FolderWrites && strings.HasPrefix(path, grant.Path) {
				under++
			}
		}
		if under > 0 && under == len(action.Writes) {
			return true
		}
	}
	return false
}
