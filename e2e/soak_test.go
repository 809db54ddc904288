//go:build unix

package e2e

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"tidebreak/internal/db"
	"tidebreak/internal/model"
	"tidebreak/internal/model/scripted"
	"tidebreak/internal/turn/chat"
	"tidebreak/internal/turn/chat/chattest"
	"tidebreak/internal/turn/journal"
)

var (
	kills    = flag.Int("kills", 60, "how many times the soak kills tidebreak")
	soakSeed = flag.Uint64("seed", 1, "for the soak's choices")
)

// strict counts the requests that a provider would have refused.
type strict struct{ requests, invalid atomic.Int64 }

func (s *strict) Reply(ctx context.Context, req model.Request, emit func(model.Delta)) (model.Reply, error) {
	if s.requests.Add(1); scripted.Check(req.Messages) != nil {
		s.invalid.Add(1)
	}
	return scripted.FromPrompt.Reply(ctx, req, emit)
}

type soak struct {
	*user
	random   *rand.Rand
	journal  *journal.Journal
	lifetime map[string]time.Duration // of each kind of command, as last seen
	kills    int
	// accepted holds the keys of messages and the ids of cards for which a command reported success.
	accepted map[string]bool
}

// TestSoak kills the binary at random moments while it runs turns with an outside effect.
func TestSoak(t *testing.T) {
	provider := new(strict)
	s := &soak{user: newUser(t, provider), random: rand.New(rand.NewPCG(*soakSeed, 0)), lifetime: map[string]time.Duration{}, accepted: map[string]bool{}}
	ledger := filepath.Join(s.dir, "ledger")
	s.run(0, "mcp-server", "add", "ledger", "--", self, "ledger", ledger)

	var chats []string
	for s.kills < *kills && !t.Failed() {
		chats = append(chats, s.run(0, "chat", "create", "--permission-mode", []string{"allow", "ask"}[len(chats)%2]))
		s.live(chats[len(chats)-1])
	}

	effects := effectsIn(t, ledger)
	// Opened only now, so that every start before had to recover the database by itself.
	database, err := db.OpenSQLite(t.Context(), filepath.Join(s.data, "tidebreak.db"))
	must(t, err)
	defer database.Close() //nolint:errcheck // It was only read.
	s.journal = journal.New(database, "")
	accepted, happened, counts := len(s.accepted), len(effects), map[string]int{}
	for _, id := range chats {
		s.audit(id, effects, counts)
	}
	if len(s.accepted) > 0 || len(effects) > 0 || provider.invalid.Load() > 0 || counts["resumed"] == 0 || counts["delegated"] == 0 {
		t.Errorf("accepted and lost: %v; effects that no call started: %v; %d invalid requests; %d resumptions",
			s.accepted, effects, provider.invalid.Load(), counts["resumed"])
	}
	t.Logf("%d kills in %d chats with %d agents: %d resumptions, %d effects, %d unknown outcomes, %d accepted messages and decisions, %d requests",
		s.kills, len(chats), counts["delegated"], counts["resumed"], happened, counts[string(chat.Unknown)], accepted, provider.requests.Load())
}

// effectsIn reads a ledger, in which nothing may stand twice.
func effectsIn(t *testing.T, ledger string) map[string]int {
	written, err := os.ReadFile(ledger)
	must(t, err)
	effects := map[string]int{}
	for line := range strings.FieldsSeq(string(written)) {
		if effects[line]++; effects[line] > 1 {
			t.Errorf("%s happened twice", line)
		}
	}
	return effects
}

// risk runs a command, and kills it at a random moment, which may come after its end.
func (s *soak) risk(kind string, args ...string) (succeeded bool) {
	cmd, began := s.command(args...), time.Now()
	must(s.t, cmd.Start())
	limit := time.Duration(s.random.Float64() * 2.5 * float64(max(s.lifetime[kind], 10*time.Millisecond)))
	timer := time.AfterFunc(limit, func() { _ = cmd.Process.Kill() })
	_ = cmd.Wait()
	if timer.Stop(); cmd.ProcessState.ExitCode() >= 0 {
		s.lifetime[kind] = (s.lifetime[kind] + time.Since(began)) / 2
	} else if s.kills++; kind != "serve" {
		s.lifetime[kind] += limit / 8 // On a slow machine the limit grows until commands sometimes finish.
	}
	return cmd.ProcessState.Success()
}

// live takes one chat through three messages, each of four effects, made by itself or by its agents.
func (s *soak) live(id string) {
	for sent := 0; !s.t.Failed(); {
		var now struct {
			Status   chat.Activity
			Cards    []chat.Card
			LastTurn *chat.Ending `json:"last_turn"`
		}
		must(s.t, json.Unmarshal([]byte(s.run(0, "chat", "show", id, "--json")), &now))
		key := fmt.Sprint(id, "/", sent)
		effect := func(n int) string { return fmt.Sprintf(`call mcp__ledger__append {"text":"%s/%d"}`, key, n) }
		script := "=> " + effect(1) + " => pace 2ms + say Two at once. + " + effect(2) + " + " + effect(3) + " => " + effect(4) + " => say Done."
		if sent == 1 { // Its effects are those of two background agents.
			spawn := func(a, b int) string {
				task, _ := json.Marshal("=> " + effect(a) + " => " + effect(b) + " => say Done.") // This escapes the arrows.
				return fmt.Sprintf(`call spawn_agent {"name":"From %d","mcp_servers":["ledger"],"task":%s}`, a, task)
			}
			script = "=> " + spawn(1, 2) + " + " + spawn(3, 4) + " => say Done."
		}
		switch {
		case now.Status == chat.Idle && now.LastTurn != nil && now.LastTurn.Outcome == chat.Failed:
			if !strings.Contains(now.LastTurn.Error, "resumed 3 times") {
				s.t.Fatalf("a turn failed: %s", now.LastTurn.Error)
			}
			s.risk("turn", "chat", "retry", id)
		case sent < 3 && (now.Status == chat.Idle || s.random.IntN(8) == 0):
			kind, args := "send", []string{"chat", "send", id, script, "--idempotency-key", key}
			if now.Status == chat.Idle && s.random.IntN(2) == 0 {
				kind, args = "turn", []string{"-p", script, "--chat", id, "--idempotency-key", key}
			}
			if s.risk(kind, args...) {
				s.accepted[key], sent = true, sent+1
			}
		case now.Status == chat.Idle:
			return
		case len(now.Cards) > 0:
			if card := now.Cards[s.random.IntN(len(now.Cards))].ID; s.risk("decide", "inbox", []string{"approve", "approve", "deny"}[s.random.IntN(3)], card) {
				s.accepted[card] = true
			}
		case s.random.IntN(3) == 0:
			s.lifetime["serve"] = s.lifetime["turn"]
			s.risk("serve", "serve", "--listen", "127.0.0.1:0")
		default:
			s.risk("turn", "chat", "wait", id)
		}
	}
}

// audit strikes off what the journals of a chat and its jobs account for.
func (s *soak) audit(id string, effects, counts map[string]int) {
	var events []chat.Event
	texts, keys := map[string]string{}, map[string]bool{}
	happened := map[string]bool{}
	var jobs []string
	must(s.t, s.journal.Chat("local", id).Read(s.t.Context(), 0, func(row journal.Row) bool {
		events = append(events, row.Event)
		switch counts[row.Type]++; e := row.Event.(type) {
		case chat.Sent:
			if delete(s.accepted, e.Key); keys[e.Key] {
				s.t.Errorf("%s was sent twice", e.Key)
			}
			keys[e.Key] = true
		case chat.Decided:
			delete(s.accepted, e.Card)
		case chat.Replied:
			for _, call := range e.Calls {
				var args struct{ Text string }
				must(s.t, json.Unmarshal(call.Arguments, &args))
				texts[call.ID], happened[call.ID] = args.Text, call.Name == "wait_agents"
			}
		case chat.Delegated:
			jobs, happened[e.Call] = append(jobs, e.ID), true
		case chat.Started:
			happened[e.Call] = effects[texts[e.Call]] > 0
			delete(effects, texts[e.Call])
		case chat.Finished:
			if counts[string(e.Status)]++; e.Status != chat.Unknown && happened[e.Call] != (e.Status == chat.OK) {
				s.t.Errorf("%s is recorded as %s (%s), but happened is %t", texts[e.Call], e.Status, e.Text, happened[e.Call])
			}
		}
		return true
	}))
	if unheard, err := chattest.Audit(events); err != nil || len(unheard) > 0 {
		s.t.Errorf("chat %s: %v; never heard: %v", id, err, unheard)
	}
	for _, job := range jobs {
		s.audit(job, effects, counts)
	}
}
