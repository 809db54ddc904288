package chat_test

import (
	"strings"
	"testing"

	"tidebreak/internal/permit"
	"tidebreak/internal/problem"
	"tidebreak/internal/tool"
	"tidebreak/internal/turn/chat"
)

// waitingChat has three cards: an MCP call, a question and a plan.
func waitingChat() (s *chat.State, approval, question, plan string) {
	s = chat.New("chat")
	for _, event := range []chat.Event{
		chat.Sent{Message: chat.Message{ID: "m", Text: "Go"}, Key: "used"},
		chat.TurnStarted{Message: &chat.Message{ID: "m", Text: "Go"}}, chat.Briefed{Today: "today"}, chat.Prompted{},
		chat.Replied{Calls: []chat.Call{
			{ID: "1", Action: permit.Action{Class: permit.Sensitive}},
			{ID: "2", Action: permit.Action{Class: permit.Read}, Wait: &tool.Wait{Questions: []tool.Question{{Question: "Which?", Options: []string{"a", "b"}}}}},
			{ID: "3", Action: permit.Action{Class: permit.Read}, Wait: &tool.Wait{Plan: "Plan"}},
		}},
	} {
		s.Apply(event)
	}
	for _, event := range s.Next().Events {
		s.Apply(event)
	}
	cards := s.Cards()
	return s, cards[0].ID, cards[1].ID, cards[2].ID
}

func TestBadDecisionsAreRefusedWhole(t *testing.T) {
	s, approval, question, plan := waitingChat()
	answer := func(choices ...string) []tool.Answer { return []tool.Answer{{Choices: choices}} }
	for want, bad := range map[string]chat.Decision{
		"is not waiting":          {Card: "chat-1", Verdict: chat.Deny},
		"No standing grant":       {Card: approval, Verdict: chat.Approve, Grant: true},
		`not "approve"`:           {Card: plan, Verdict: chat.Approve},
		"A reason goes with deny": {Card: approval, Verdict: chat.Approve, Reason: "but only half"},
		"ask, auto or allow":      {Card: plan, Verdict: chat.Execute, Mode: permit.Plan},
		"what should change":      {Card: plan, Verdict: chat.Revise},
		"one answer for each":     {Card: question, Verdict: chat.Reply},
		"has no answer":           {Card: question, Verdict: chat.Reply, Answers: answer()},
		"only one choice":         {Card: question, Verdict: chat.Reply, Answers: answer("a", "b")},
		"is not an option":        {Card: question, Verdict: chat.Reply, Answers: answer("c")},
	} {
		good := chat.Decision{Card: approval, Verdict: chat.Approve}
		if bad.Card == approval {
			good = chat.Decision{Card: plan, Verdict: chat.Deny}
		}
		if events, err := s.Decide(good, bad); events != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v, %v", want, events, err)
		}
	}
}

func TestBadMessagesAreRefused(t *testing.T) {
	s, _, _, _ := waitingChat()
	for want, message := range map[string]chat.Sending{
		"is empty":          {Text: " \n"},
		"larger than 4 MiB": {Text: strings.Repeat("a", chat.MaxMessage+1)},
		"not UTF-8":         {Text: "caf\xe9"},
		"different message": {Text: "Not go", Key: "used"},
		"steer or queue":    {Text: "Go", Delivery: "soon"},
	} {
		if _, _, err := s.Send(message); problem.KindOf(err) == problem.Unexpected || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
	for range chat.MaxPending {
		_, events, err := s.Send(chat.Sending{Text: "More"})
		if err != nil {
			t.Fatal(err)
		}
		s.Apply(events[0])
	}
	if _, _, err := s.Send(chat.Sending{Text: "Too many"}); problem.KindOf(err) != problem.Conflict {
		t.Errorf("past the limit: %v", err)
	}
}
