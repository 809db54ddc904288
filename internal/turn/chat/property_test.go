package chat_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tidebreak/internal/model"
	"tidebreak/internal/model/scripted"
	"tidebreak/internal/permit"
	"tidebreak/internal/tool"
	"tidebreak/internal/turn/chat"
	"tidebreak/internal/turn/chat/chattest"
	"tidebreak/internal/turn/checkpoint"
	"tidebreak/internal/turn/transcript"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // The command line may choose others.
	_ = flag.Set("rapid.checks", "400")
	_ = flag.Set("rapid.steps", "120")
	os.Exit(m.Run())
}

var notes = filepath.FromSlash("/notes")

// A simulation interleaves a user, a worker and crashes on one chat.
type simulation struct {
	state  *chat.State
	events []chat.Event
	// owed is the task whose facts the worker has yet to record.
	owed      chat.Task
	prompt    chat.Prompt
	heard     model.Request // the last
	crashed   bool
	sent      []string
	budget    float64
	ending    bool
	providers *providers // if set, each request also goes to these
}

func (s *simulation) append(t *rapid.T, events []chat.Event) {
	for _, event := range events {
		body, err := chat.Encode(event)
		if err == nil {
			event, err = chat.Decode(chat.Name(event), body)
		}
		if err != nil {
			t.Fatal(err)
		}
		s.events = append(s.events, event)
		s.state.Apply(event)
	}
}

// commit records events and all that follows from them. A refused command records nothing.
func (s *simulation) commit(t *rapid.T) func([]chat.Event, error) {
	return func(events []chat.Event, _ error) {
		s.append(t, events)
		for step := s.state.Next(); step.Task == chat.Record; step = s.state.Next() {
			s.append(t, step.Events)
		}
	}
}

func (s *simulation) work(t *rapid.T, reply func() chat.Event) {
	var facts []chat.Event
	switch {
	case s.crashed:
		facts, s.crashed = s.state.Resume(), false
	case s.owed == chat.BriefTurn && s.state.Next().Task == chat.BriefTurn:
		facts = append(facts, s.state.Briefing("today", &brief, chat.Terms{Model: s.state.Model, Effort: s.state.Effort, Profile: profiles[path.Base(s.state.Model)], Budget: s.budget}))
	case s.owed == chat.CallModel && s.prompt.Summarizing != nil && (s.ending || rapid.IntRange(0, 5).Draw(t, "summarised") < 5):
		facts = append(facts, s.compacted(t))
	case s.owed == chat.CallModel && s.prompt.Summarizing != nil:
		facts = append(facts, s.state.Fail("No summary."))
	case s.owed == chat.CallModel:
		facts = append(facts, s.providers.send(t, s.prompt, reply()))
	case s.owed == chat.RunCalls:
		for _, call := range s.state.RunningCalls() {
			if rapid.IntRange(0, 9).Draw(t, "interrupted") == 9 {
				facts = append(facts, chat.Postponed{Call: call.ID})
				continue
			}
			facts = append(facts, chat.Finished{Call: call.ID, Status: chat.OK, Text: rapid.SampledFrom([]string{"", " ", "ok", "\xff", long}).Draw(t, "result"),
				Images: rapid.SampledFrom([][]chat.Image{nil, nil, nil, {picture}}).Draw(t, "images")})
		}
	}
	s.commit(t)(facts, nil)
	step := s.state.Next()
	s.append(t, step.Events)
	if s.owed = step.Task; s.owed == chat.InFlight {
		t.Fatal("the worker owes nothing, yet the chat waits for it")
	}
	if s.owed == chat.CallModel {
		if s.prompt = s.state.Prompt(); s.prompt.Summarizing == nil {
			s.checkRequest(t, s.prompt.Request)
		}
	}
}

var (
	long     = strings.Repeat("é世 ", 900)
	brief    = chat.Brief{Digest: "brief", Instructions: "Help.", Tools: []model.Tool{{Name: "read", Description: "Read.", Schema: json.RawMessage(`{"type":"object"}`)}}}
	picture  = chat.Image{Image: model.Image{Blob: "png", Type: "image/png", Size: 3 << 20}, ForModel: true}
	profiles = map[string]model.Profile{"small": {Context: 2000}, "medium": {Context: 8000, Images: new(false)}, "unknown": {}}
)

func (s *simulation) checkRequest(t *rapid.T, req model.Request) {
	if err := scripted.Check(req.Messages); err != nil {
		t.Fatalf("invalid request: %v\n%+v", err, req.Messages)
	}
	if before := s.heard.Messages; req.Origin == s.heard.Origin && !reflect.DeepEqual(req.Messages[:len(before)], before) {
		t.Fatal("the prompt's prefix changed")
	}
	s.heard, s.heard.Messages = req, slices.Clone(req.Messages)
}

// compacted holds that a compaction makes room, and keeps what the user first asked for.
func (s *simulation) compacted(t *rapid.T) chat.Event {
	e := s.state.Compacted(rapid.SampledFrom([]string{"", "Notes.", long}).Draw(t, "summary"))
	if limit := s.state.Gauge().Limit; limit >= 2000 && e.After > limit {
		t.Fatalf("%d tokens are left, of %d:\n%+v", e.After, limit, e)
	}
	if e.Before > 2000 && e.After >= e.Before {
		t.Fatalf("it went from %d tokens to %d", e.Before, e.After)
	}
	declined := slices.ContainsFunc(s.events, func(e chat.Event) bool { ended, _ := e.(chat.TurnEnded); return ended.Declined })
	for _, event := range s.events {
		if first, ok := event.(chat.TurnStarted); ok {
			if !declined && !strings.Contains(e.Recap, fmt.Sprintf("%.9s", first.Message.Text)) {
				t.Fatalf("the task %.20q is not in\n%s", first.Message.Text, e.Recap)
			}
			break
		}
	}
	return e
}

var calls = []chat.Call{
	{Name: "read", Action: permit.Action{Class: permit.Read}},
	{Name: "scratch", Action: permit.Action{Class: permit.Workspace}},
	{Name: "write", Action: permit.Action{Class: permit.Sensitive, Writes: []string{filepath.Join(notes, "a")}}},
	{Name: "mcp__a__b", Action: permit.Action{Class: permit.Sensitive}},
	{Name: "bad name", Error: "No such tool."},
	{Name: "ask", Action: permit.Action{Class: permit.Read}, Wait: &tool.Wait{Questions: []tool.Question{{Question: "?"}}}},
	{Name: "exec", Action: permit.Command{Text: "git status", Network: permit.Network{Reach: permit.NoNetwork}}.Action()},
	{Name: "unconfined", Action: permit.Action{Class: permit.Sensitive, AlwaysAsks: true, Command: &permit.Command{Text: "git status", Network: permit.Network{Reach: permit.NoNetwork}, Unconfined: "None."}}},
	{Name: "fetch", Action: permit.Action{Class: permit.Fetch, Site: "a.test"}},
	{Name: "fetch_other", Action: permit.Action{Class: permit.Fetch, Site: "b.test"}},
	{Name: "search", Action: permit.Action{Class: permit.Fetch}, NeedsSearch: true},
	{Name: "plan", Action: permit.Action{Class: permit.Read}, Wait: &tool.Wait{Plan: "Do it."}},
}

func (s *simulation) randomReply(t *rapid.T) chat.Event {
	reply := chat.Replied{Text: rapid.SampledFrom([]string{"", "\n", "Text."}).Draw(t, "text")}
	reply.Usage = rapid.SampledFrom([]model.Usage{{}, {}, {Cost: 0.4}, {Unpriced: 1}}).Draw(t, "usage")
	switch rapid.IntRange(0, 12).Draw(t, "kind") {
	case 12:
		return s.state.Overflow("Too long.", rapid.SampledFrom([]int{0, 3000}).Draw(t, "limit"))
	case 0:
		return chat.AttemptFailed{Error: "Overloaded.", Attempt: s.prompt.Attempt}
	case 1:
		return chat.TurnEnded{Outcome: chat.Failed, Error: "Refused.", Declined: rapid.Bool().Draw(t, "declined")}
	case 2, 3:
		reply.Cut = rapid.Bool().Draw(t, "cut")
	case 4, 5, 6, 7: // The same again, so that repetition comes up.
		reply.Calls = []chat.Call{calls[4]}
	default:
		reply.Calls = rapid.SliceOfN(rapid.SampledFrom(calls), 1, 4).Draw(t, "calls")
	}
	for i := range reply.Calls {
		reply.Calls[i].ID, reply.Calls[i].Arguments = chat.CallID(s.prompt.FirstCall+i), json.RawMessage("{}")
	}
	return reply
}

func (s *simulation) decide(t *rapid.T) {
	var decisions []chat.Decision
	for _, card := range s.state.Cards() {
		comment := []chat.Comment{{Text: "Hm."}}
		options := map[chat.CardKind][]chat.Decision{
			chat.Approval:   {{Verdict: chat.Approve}, {Verdict: chat.Approve, Grant: true}, {Verdict: chat.Approve, Grant: true, Wider: true}, {Verdict: chat.Approve, Grant: true, Project: true}},
			chat.Questions:  {{Verdict: chat.Reply, Answers: []tool.Answer{{Text: "Yes."}}}, {Verdict: chat.Reply, Answers: []tool.Answer{{Choices: []string{"Keep going"}}}}},
			chat.PlanReview: {{Verdict: chat.Execute, Mode: permit.Auto}, {Verdict: chat.Revise, Comments: comment}, {Verdict: chat.Remark, Comments: comment}},
		}[card.Kind]
		if d := rapid.SampledFrom(append(options, chat.Decision{Verdict: chat.Deny}, chat.Decision{})).Draw(t, "decision"); d.Verdict != "" {
			d.Card = card.ID
			decisions = append(decisions, d)
		}
	}
	s.commit(t)(s.state.Decide(decisions...))
}

func (s *simulation) user(t *rapid.T) {
	commit, state, message := s.commit(t), s.state, "none"
	if len(s.sent) > 0 {
		message = rapid.SampledFrom(s.sent[max(0, len(s.sent)-3):]).Draw(t, "message")
	}
	switch rapid.IntRange(0, 17).Draw(t, "action") {
	case 14, 15:
		commit(state.Configure(refs.Draw(t, "model"), ""))
	case 16:
		commit(state.SetEffort(rapid.SampledFrom(model.Efforts).Draw(t, "effort")))
	case 17:
		commit(state.Compact(""))
	case 0:
		commit(state.Stop())
	case 1:
		commit(state.Retry())
	case 2, 3:
		commit(state.Configure("", rapid.SampledFrom(permit.Modes).Draw(t, "mode")))
	case 4:
		commit(state.Connect(permit.Folder{Path: notes, Writable: true}))
	case 5:
		if len(state.Grants) > 0 {
			commit(state.Revoke(state.Grants[0].ID))
		}
	case 6:
		commit(state.PauseQueue(rapid.Bool().Draw(t, "pause")))
	case 7:
		commit(state.EditQueued(message, "Edited."))
	case 8:
		commit(state.MoveQueued(message, rapid.IntRange(0, 4).Draw(t, "position")))
	case 9:
		commit(state.RemoveQueued(message))
	case 10:
		commit(state.SendNow(message))
	default:
		key := fmt.Sprint(rapid.IntRange(0, 20).Draw(t, "key"))
		id, events, err := state.Send(chat.Sending{Text: "Message " + key + map[bool]string{true: long}[strings.HasSuffix(key, "3")], Key: key, Delivery: rapid.SampledFrom([]chat.Delivery{"", chat.Steer, chat.Queue}).Draw(t, "delivery")})
		if err != nil || slices.Contains(s.sent, id) != (events == nil) {
			t.Fatalf("sending gave %q, %v, %v", id, events, err)
		}
		s.sent = append(s.sent, id)
		commit(events, nil)
	}
}

// project moves the chat, or changes what its project shares.
func (s *simulation) project(t *rapid.T) {
	if s.state.Project == "" || rapid.IntRange(0, 4).Draw(t, "moves") == 0 {
		s.commit(t)(s.state.Move(rapid.SampledFrom([]string{"", "p1", "p2"}).Draw(t, "project")))
		return
	}
	now := chat.Shared{Revision: s.state.SharedRevision() + 1}
	now.Folders = rapid.SliceOfN(rapid.Just(permit.Folder{Path: notes, Writable: true}), 0, 1).Draw(t, "folders")
	now.Grants = permit.Offer(now.Folders, rapid.SampledFrom(calls).Draw(t, "granted").Action)
	s.commit(t)(s.state.Share(now), nil)
}

func (s *simulation) crash(t *rapid.T) {
	replayed := chat.New(s.state.ID)
	for _, event := range s.events {
		replayed.Apply(event)
	}
	if !reflect.DeepEqual(replayed, s.state) {
		t.Fatalf("a replay gave\n%+v\nnot\n%+v", replayed, s.state)
	}
	if replayed.Activity() == chat.Idle {
		data, err := checkpoint.Of(replayed)
		if err == nil {
			replayed, err = checkpoint.State(data)
		}
		if !reflect.DeepEqual(replayed, s.state) {
			t.Fatalf("a checkpoint gave %v and\n%+v\nnot\n%+v", err, replayed, s.state)
		}
	}
	s.state, s.owed, s.crashed = replayed, chat.Wait, true
}

// finish lets the chat run out, denying whatever asks.
func (s *simulation) finish(t *rapid.T) {
	s.ending = true
	s.commit(t)(s.state.PauseQueue(false))
	for rounds := 0; s.state.Activity() != chat.Idle || len(s.state.Queue) > 0; rounds++ {
		if rounds > 1000 {
			t.Fatal("the chat never comes to rest")
		}
		s.work(t, func() chat.Event { return chat.Replied{Text: "Done."} })
		if cards := s.state.Cards(); len(cards) > 0 {
			s.commit(t)(s.state.Decide(chat.Decision{Card: cards[0].ID, Verdict: chat.Deny}))
		}
		s.commit(t)(s.state.PauseQueue(false))
	}
}

func (s *simulation) run(t *rapid.T) {
	s.commit(t)(s.state.Configure(refs.Draw(t, "model"), ""))
	work := func(t *rapid.T) { s.work(t, func() chat.Event { return s.randomReply(t) }) }
	t.Repeat(map[string]func(*rapid.T){
		"user": s.user, "user again": s.user, "decide": s.decide, "crash": s.crash,
		"ask": func(t *rapid.T) {
			if s.owed == chat.RunCalls {
				s.commit(t)(s.state.WithdrawLive())
				_, events := s.state.AskLive(tool.Wait{Questions: []tool.Question{{Question: "?"}}})
				s.commit(t)(events, nil)
			}
		},
		"project": s.project,
		"work":    work, "work on": func(t *rapid.T) { work(t); work(t); work(t) },
		"": func(t *rapid.T) {
			if s.state.Activity() == chat.Waiting && len(s.state.Cards()) == 0 {
				t.Fatal("the chat waits, and the user has nothing to answer")
			}
		},
	})
	s.finish(t)
}

// TestGuarantees holds that, whatever happens in whatever order, every call has
// one result, nothing runs unapproved, no message is lost, every request is
// valid, and the transcript can be read in pages.
func TestGuarantees(t *testing.T) {
	seen := map[string]bool{}
	rapid.Check(t, func(t *rapid.T) {
		s := &simulation{state: chat.New("chat"), budget: rapid.SampledFrom([]float64{0, 0, 1}).Draw(t, "budget")}
		s.run(t)
		if unheard, err := chattest.Audit(s.events); err != nil || len(unheard) > 0 {
			t.Fatalf("%v; never heard: %v", err, unheard)
		}
		checkPages(t, s.events)
		for _, event := range s.events {
			seen[chat.Name(event)] = true
		}
	})
	for _, rare := range []string{"resumed", "repetition_noticed", "granted", "revoked", "commented", "sent_now", "queue_moved", "withdrawn", "postponed", "moved", "shared", "granted_to_project", "compacted", "overflowed", "compaction_requested"} {
		if !seen[rare] {
			t.Errorf("no run came to a %s event", rare)
		}
	}
}

func checkPages(t *rapid.T, events []chat.Event) {
	var whole, page transcript.Page
	var paged []transcript.Item
	for i, event := range events {
		switch event.(type) {
		case chat.TurnStarted, chat.Prompted:
			paged, page = append(paged, page.Items...), transcript.Page{}
		}
		whole.Apply(chat.Entry{Seq: int64(i + 1), Event: event})
		page.Apply(chat.Entry{Seq: int64(i + 1), Event: event})
	}
	if !reflect.DeepEqual(append(paged, page.Items...), whole.Items) {
		t.Fatal("the transcript differs when it is read in pages")
	}
}

// TestAuditFindsBreaches shows that the audit can fail.
func TestAuditFindsBreaches(t *testing.T) {
	ask := chat.Replied{Calls: []chat.Call{{ID: "c", Action: permit.Action{Class: permit.Sensitive}}}}
	allow, start, finish := chat.Configured{Mode: permit.Allow}, chat.Started{Call: "c"}, chat.Finished{Call: "c"}
	scratch := chat.Replied{Calls: []chat.Call{{ID: "c", Action: permit.Action{Class: permit.Workspace}}}}
	shared := chat.GrantedToProject{Grant: permit.Grant{Kind: permit.WorkspaceWrites}}
	fetch := chat.Replied{Calls: []chat.Call{{ID: "c", Action: permit.Action{Class: permit.Fetch, Site: "a.test"}}}}
	for name, events := range map[string][]chat.Event{
		"another site":     {chat.Granted{Grant: permit.Grant{Kind: permit.OneSite, Site: "b.test"}}, fetch, start},
		"fetched twice":    {allow, fetch, start, start},
		"left its project": {shared, scratch, chat.Moved{}, start},
		"project revoked":  {shared, scratch, chat.Shared{Revision: 2}, start},
		"unapproved":       {ask, start},
		"ran twice":        {allow, ask, start, start},
		"two results":      {ask, finish, finish},
		"no result":        {ask, chat.Prompted{}},
		"unsent steering":  {chat.Prompted{Steering: []chat.Message{{ID: "m"}}}},
	} {
		if _, err := chattest.Audit(events); err == nil {
			t.Errorf("%s went unnoticed", name)
		}
	}
}
