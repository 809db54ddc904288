package turn_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"tidebreak/internal/db/dbtest"
	"tidebreak/internal/permit"
	"tidebreak/internal/tool"
	"tidebreak/internal/turn/chat"
	"tidebreak/internal/turn/chat/chattest"
)

// crashStride is how many events lie between two crashes that are tried.
var crashStride = 1

// TestScripts plays each story in testdata, and then again with a crash on
// either side of each of its events. testdata/README.md has the language.
func TestScripts(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txt")
	if len(paths) == 0 {
		t.Fatal("no scripts", err)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txt"), func(t *testing.T) {
			t.Parallel()
			script, err := os.ReadFile(path)
			must(t, err)
			database := dbtest.Open(t)
			events, _ := play(newWorld(t, database, crash{}), string(script))
			whole, replays := 0, 0
			for seq := 2; seq <= events && !t.Failed(); seq += crashStride {
				for _, after := range []bool{false, true} {
					t.Run(fmt.Sprintf("crash at %d, committed %t", seq, after), func(t *testing.T) {
						replays++
						if _, finished := play(newWorld(t, database, crash{int64(seq), after}), string(script)); finished {
							whole++
						}
					})
				}
			}
			t.Logf("%d replays, of which %d met every expectation", replays, whole)
			if whole == 0 && crashStride == 1 {
				t.Error("every crash changed the story")
			}
		})
	}
}

type player struct {
	*world
	// excused is set once a crash has rightly changed the story, by cutting off a
	// change or a stream, or by making steering due sooner. The guarantees still hold.
	excused   bool
	scripted  bool // the script has crashes of its own, which another would add to
	streaming bool
	results   int // already expected
	accepted  []string
}

// play returns how many events the script led to, and whether all of it was met.
func play(w *world, script string) (events int, finished bool) {
	p := &player{world: w, scripted: strings.Contains(script, "\ncrash")}
	finished = true
	for n, line := range strings.Split(strings.ReplaceAll(script, "$NOTES", filepath.ToSlash(w.dir)), "\n") {
		if line == "" || line[0] == '#' {
			continue
		}
		if err := p.playLine(n, line); err != nil && p.excused {
			finished = false
			break
		} else if err != nil {
			p.t.Fatalf("line %d: %s\n%v\n%s", n+1, line, err, p.dump())
		}
	}
	events = p.count()
	p.windDown()
	p.audit()
	p.kill()
	return events, finished
}

func (p *player) dump() string {
	var text strings.Builder
	for i, event := range p.events() {
		body, _ := chat.Encode(event)
		fmt.Fprintf(&text, "%3d %s %.300s\n", i+1, chat.Name(event), body)
	}
	return text.String()
}

// playLine does a line again if a crash lost it, as a user or a model would.
func (p *player) playLine(n int, line string) error {
	verb, rest := cutWord(line)
	for {
		before := p.count()
		err := p.do(n, verb, rest)
		if p.settle() {
			return err
		}
		<-p.exited
		lost := p.count() == before
		p.recover()
		if !lost || verb == "release" {
			return err
		}
	}
}

func (p *player) recover() {
	<-p.exited
	for _, id := range p.family() {
		if s := p.stateOf(id); s.Resume() != nil {
			changing := slices.ContainsFunc(s.RunningCalls(), func(c chat.Call) bool { return c.Action.Class != permit.Read })
			p.excused = p.excused || changing || p.scripted || p.streaming || len(s.Due) > 0
		}
	}
	p.streaming = false
	if p.start(); !p.settle() {
		p.recover()
	}
}

func cutWord(line string) (word, rest string) {
	word, rest, _ = strings.Cut(line, " ")
	return word, strings.TrimSpace(rest)
}

func (p *player) do(n int, verb, rest string) error {
	switch verb {
	case "expect":
		return p.expect(cutWord(rest))
	case "model", "streaming", "release":
		if b := p.waitingOn; b == nil || (b.request == nil) != (verb == "release") {
			return errors.New("nothing of that kind is waiting")
		}
		b := p.waitingOn
		if p.streaming = verb == "streaming"; p.streaming {
			p.unblock("say " + rest + " + hang")
			p.waitingOn = b
		} else {
			p.unblock(rest)
		}
		return nil
	case "agent":
		number, rest := cutWord(rest)
		verb, rest := cutWord(rest)
		return p.journal.Chat("owner", p.id+"_"+number).Update(p.t.Context(), func(s *chat.State) ([]chat.Event, error) { return p.command(s, verb, rest) })
	case "terms":
		var terms chat.Terms
		defer p.terms.Store(&terms)
		return json.Unmarshal([]byte(rest), &terms)
	case "crash":
		p.kill()
		<-p.exited
		if p.start(); !p.settle() {
			p.recover()
		}
		return nil
	case "file":
		name, content := cutWord(strings.ReplaceAll(rest, `\n`, "\n"))
		if count, text, ok := strings.Cut(content, " times "); ok {
			times, _ := strconv.Atoi(count)
			content = strings.Repeat(text+"\n", times)
		}
		return os.WriteFile(filepath.Join(p.dir, name), []byte(content), 0o600)
	}
	var id string
	err := p.chat().Update(p.t.Context(), func(s *chat.State) (events []chat.Event, err error) {
		switch verb {
		case "user", "steer", "queue":
			delivery := map[string]chat.Delivery{"steer": chat.Steer, "queue": chat.Queue}[verb]
			id, events, err = s.Send(chat.Sending{Text: rest, Key: strconv.Itoa(n), Delivery: delivery})
			return events, err
		}
		return p.command(s, verb, rest)
	})
	if err == nil && id != "" {
		p.accepted = append(p.accepted, id)
	}
	return err
}

func (p *player) command(s *chat.State, verb, rest string) ([]chat.Event, error) {
	first, more := cutWord(rest)
	position, _ := strconv.Atoi(first)
	queued := "none"
	if position > 0 && position <= len(s.Queue) {
		queued = s.Queue[position-1].ID
	}
	switch verb {
	case "mode":
		return s.Configure("", permit.Mode(rest))
	case "rename":
		return s.Rename(rest)
	case "switch":
		return s.Configure(rest, "")
	case "compact":
		return s.Compact(rest)
	case "connect":
		return s.Connect(permit.Folder{Path: p.dir, Writable: rest != "read-only"})
	case "disconnect":
		return s.Disconnect(p.dir)
	case "revoke":
		return s.Revoke(s.Grants[0].ID)
	case "stop":
		return s.Stop()
	case "retry":
		return s.Retry()
	case "pause", "resume":
		return s.PauseQueue(verb == "pause")
	case "edit":
		return s.EditQueued(queued, more)
	case "move":
		to, _ := strconv.Atoi(more)
		return s.MoveQueued(queued, to)
	case "remove":
		return s.RemoveQueued(queued)
	case "now":
		return s.SendNow(queued)
	}
	return decide(s, verb, rest, position)
}

// decide answers the card at a position, or else all that wait.
func decide(s *chat.State, verb, rest string, position int) ([]chat.Event, error) {
	cards := s.Cards()
	if len(cards) < max(position, 1) {
		return nil, errors.New("no such card is waiting")
	}
	if position > 0 {
		cards = cards[position-1 : position]
		_, rest = cutWord(rest)
	}
	d := chat.Decision{Verdict: chat.Verdict(verb)}
	switch verb {
	case "grant":
		d.Verdict, d.Grant = chat.Approve, true
	case "deny":
		d.Reason = rest
	case "execute":
		d.Mode = permit.Mode(rest)
	case "comment", "revise":
		d.Comments = []chat.Comment{{Text: rest}}
	case "answer":
		for typed := range strings.SplitSeq(rest, " | ") {
			if text, free := strings.CutPrefix(typed, "text:"); free {
				d.Answers = append(d.Answers, tool.Answer{Text: text})
			} else {
				d.Answers = append(d.Answers, tool.Answer{Choices: strings.Split(typed, ",")})
			}
		}
	}
	var decisions []chat.Decision
	for _, card := range cards {
		d.Card = card.ID
		decisions = append(decisions, d)
	}
	return s.Decide(decisions...)
}

// windDown shows that the chat can go on from wherever it is.
func (p *player) windDown() {
	for _, last := range []string{"", "user Are you there?"} {
		if last != "" {
			must(p.t, p.playLine(-1, last))
		}
		for s := p.state(); s.Activity() != chat.Idle || len(s.Queue) > 0; s = p.state() {
			line := "resume"
			switch b := p.waitingOn; {
			case p.streaming && b != nil:
				line = "stop"
			case b != nil && b.request != nil:
				line = "model say Done."
			case b != nil:
				line = "release"
			case len(s.Cards()) > 0:
				line = "deny"
			case s.Activity() != chat.Idle:
				line = "stop" // Only its jobs are left.
			}
			must(p.t, p.playLine(-1, line))
			p.streaming = false
		}
	}
	if err := p.expect("answered", "Done."); err != nil {
		p.t.Fatalf("the chat could not go on: %v\n%s", err, p.dump())
	}
}

func (p *player) audit() {
	var events []chat.Event
	for _, id := range p.family() {
		own := p.eventsOf(id)
		if unheard, err := chattest.Audit(own); err != nil || len(unheard) > 0 {
			p.t.Fatalf("%s: %v; never heard: %v\n%s", id, err, unheard, p.dump())
		}
		events = append(events, own...)
	}
	started, changes := 0, map[string]bool{}
	for _, event := range events {
		switch e := event.(type) {
		case chat.Sent:
			p.accepted = slices.DeleteFunc(p.accepted, func(id string) bool { return id == e.ID })
		case chat.Replied:
			for _, call := range e.Calls {
				changes[call.ID] = call.Action.Class != permit.Read && call.Job == nil
			}
		case chat.Started:
			if changes[e.Call] {
				started++
			}
		}
	}
	if ran := int(p.changes.Load()); ran > started || len(p.accepted) > 0 {
		p.t.Fatalf("%d changes ran and %d were recorded; accepted but lost: %v\n%s", ran, started, p.accepted, p.dump())
	}
}
