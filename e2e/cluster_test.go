//go:build postgres && linux

package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"tidebreak/internal/api"
	"tidebreak/internal/db"
	"tidebreak/internal/model"
	"tidebreak/internal/model/scripted"
	"tidebreak/internal/turn/chat"
	"tidebreak/internal/turn/journal"
)

// witness has PostgreSQL itself note each of a worker's events that came from a node without the claim.
const witness = `
CREATE TABLE stale (chat TEXT, seq BIGINT);
CREATE FUNCTION witness() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
	INSERT INTO stale SELECT NEW.chat, NEW.seq FROM chats WHERE id = NEW.chat AND worker <> current_setting('application_name');
	RETURN NEW;
END $$;
CREATE TRIGGER witness AFTER INSERT ON events FOR EACH ROW WHEN (NEW.type IN ('prompted', 'replied', 'started', 'resumed')) EXECUTE FUNCTION witness();`

// A crowd keeps chats busy through whichever node answers.
type crowd struct {
	nodes    atomic.Pointer[[]*clusterNode]
	enough   atomic.Bool
	turns    atomic.Int64
	accepted sync.Map
}

// insist tries a request on random nodes until one takes it.
func (c *crowd) insist(ctx context.Context, request func(context.Context, *api.Client) error) {
	for ticks := time.Tick(100 * time.Millisecond); ctx.Err() == nil; <-ticks {
		nodes := *c.nodes.Load()
		timed, cancel := context.WithTimeout(ctx, 2*time.Second)
		err := request(timed, nodes[rand.IntN(len(nodes))].Client)
		if cancel(); err == nil {
			return
		}
	}
}

func (c *crowd) keepBusy(t *testing.T, id string) {
	for sent := 0; !c.enough.Load() && t.Context().Err() == nil; sent++ {
		key := fmt.Sprint(id, "/", sent)
		effect := func(n int) string { return fmt.Sprintf(`call mcp__ledger__append {"text":"%s/%d"}`, key, n) }
		script := "=> " + effect(1) + " => pace 60ms + say Two at once, and slowly. + " + effect(2) + " + " + effect(3) + " => " + effect(4) + " => pace 60ms + say It is all done."
		if sent%3 == 1 {
			task, _ := json.Marshal("=> " + effect(1) + " => pace 60ms + say One more. + " + effect(2) + " => say Done.")
			script = fmt.Sprintf(`=> call spawn_agent {"mcp_servers":["ledger"],"task":%s} => say Done.`, task)
		}
		c.insist(t.Context(), func(ctx context.Context, client *api.Client) error {
			_, err := api.Send.Call(ctx, client, api.Sending{Chat: id, Key: key, Body: api.NewMessage{Text: script}})
			return err
		})
		c.accepted.Store(key, true)
		c.insist(t.Context(), func(ctx context.Context, client *api.Client) error {
			now, err := api.GetChat.Call(ctx, client, api.ChatRef{Chat: id})
			if err != nil || now.Status != chat.Idle {
				return errors.New("not yet")
			} else if now.LastTurn.Outcome != chat.Answered {
				t.Errorf("%s ended as %+v", key, now.LastTurn)
			}
			return nil
		})
		c.turns.Add(1)
	}
}

func TestThreeNodesOutliveAKillAPauseAndACrashOfTheDatabase(t *testing.T) {
	provider := new(strict)
	o := newOperator(t, provider, "TIDEBREAK_TURNS_PER_USER=100")
	nodes := o.start(3) // On an empty database, so all three migrate at once.
	o.db.exec(witness)
	ledger := filepath.Join(o.dir, "ledger")
	o.run(0, "mcp-server", "add", "ledger", "--", self, "ledger", ledger)

	var users crowd
	var busy sync.WaitGroup
	t.Cleanup(busy.Wait)
	users.nodes.Store(&nodes)
	var chats []string
	for range 30 {
		made, err := api.CreateChat.Call(t.Context(), nodes[0].Client, api.NewChat{Body: api.ChatSettings{Mode: "allow"}})
		must(t, err)
		chats = append(chats, made.ID)
		busy.Go(func() { users.keepBusy(t, made.ID) })
	}
	goesOn := func() {
		before := users.turns.Load()
		eventually(t, "turns end", func() bool { return users.turns.Load() >= before+30 })
	}
	// silence stops a node while it has turns, and returns how long it took until others had them.
	silence := func(n *clusterNode, signal syscall.Signal) time.Duration {
		const orphaned = `FROM chats WHERE runnable AND worker IN (SELECT id FROM nodes WHERE expires < extract(epoch FROM now()) * 1000 + 4000)`
		for {
			eventually(t, "it has turns", n.isWorking)
			n.signal(syscall.SIGSTOP)
			began := time.Now()
			eventually(t, "it misses a beat", func() bool { return time.Since(began) > 2100*time.Millisecond })
			if o.db.count(`SELECT count(*) `+orphaned) == 0 { // They ended just before.
				n.signal(syscall.SIGCONT)
				continue
			}
			n.signal(signal)
			o.db.exec(`DROP TABLE IF EXISTS orphans; CREATE TABLE orphans AS SELECT id, (SELECT max(seq) FROM events WHERE chat = id) seq ` + orphaned)
			eventually(t, "its turns go on elsewhere", func() bool {
				return o.db.count(`SELECT count(*) FROM orphans WHERE seq = (SELECT max(seq) FROM events WHERE chat = id)`) == 0
			})
			return time.Since(began)
		}
	}

	goesOn()
	afterKill := silence(nodes[0], syscall.SIGKILL)
	goesOn()
	afterPause := silence(nodes[1], syscall.SIGSTOP)
	nodes[1].signal(syscall.SIGCONT)
	eventually(t, "the woken node is refused", func() bool { return strings.Contains(nodes[1].output(), "Another node took a turn over") })
	eventually(t, "the woken node works again", nodes[1].isWorking)
	nodes = append(o.start(1), nodes[1:]...)
	users.nodes.Store(new(nodes))
	goesOn()

	o.db.crash()
	for _, path := range []string{"/api/v1/chats", "/readyz"} {
		if status, body := nodes[2].get(path, nodes[2].token); status != http.StatusServiceUnavailable || !strings.Contains(body, "database is not answering") {
			t.Errorf("%s without the database: %d %s", path, status, body)
		}
	}
	away := time.Now()
	eventually(t, "every lease has lapsed", func() bool { return time.Since(away) > 7*time.Second })
	o.db.start()
	goesOn()
	users.enough.Store(true)
	busy.Wait()

	if stale := o.db.count(`SELECT count(*) FROM stale`); stale > 0 {
		t.Errorf("%d events came from a node without the claim", stale)
	}
	if gaps := o.db.count(`SELECT count(*) FROM (SELECT FROM events GROUP BY chat HAVING count(*) <> max(seq)) gaps`); gaps > 0 {
		t.Errorf("%d journals have a gap", gaps)
	}
	eventually(t, "every claim is given up", func() bool { return o.db.count(`SELECT count(*) FROM chats WHERE runnable OR worker <> ''`) == 0 })
	effects, counts := effectsIn(t, ledger), map[string]int{}
	happened := len(effects)
	database, err := db.OpenPostgres(t.Context(), o.db.url)
	must(t, err)
	defer database.Close() //nolint:errcheck // It was only read.
	audit := &soak{user: o.user, journal: journal.New(database, ""), accepted: map[string]bool{}}
	for key := range users.accepted.Range {
		audit.accepted[key.(string)] = true
	}
	for _, id := range chats {
		audit.audit(id, effects, counts)
	}
	if len(audit.accepted) > 0 || len(effects) > 0 || provider.invalid.Load() > 0 || counts["resumed"] == 0 {
		t.Errorf("accepted and lost: %v; effects that no call started: %v; %d invalid requests; %d resumptions", audit.accepted, effects, provider.invalid.Load(), counts["resumed"])
	}
	t.Logf("%d turns, %d agents, %d effects, %d resumptions, %d unknown outcomes; taken over %.1f s after a kill and %.1f s after a pause",
		users.turns.Load(), counts["delegated"], happened, counts["resumed"], counts[string(chat.Unknown)], afterKill.Seconds(), afterPause.Seconds())
}

// gated is a model that tells of each request, and answers when it is let through.
type gated struct{ asked, proceed chan struct{} }

func newGated() gated { return gated{make(chan struct{}, 100), make(chan struct{})} }

func (g gated) Reply(ctx context.Context, req model.Request, emit func(model.Delta)) (model.Reply, error) {
	g.asked <- struct{}{}
	select {
	case <-g.proceed:
	case <-ctx.Done():
	}
	return scripted.FromPrompt.Reply(ctx, req, emit)
}

func TestANodeFinishesItsStepBeforeItLeaves(t *testing.T) {
	provider := newGated()
	o := newOperator(t, provider)
	leaving := o.start(1)[0]
	id := leaving.begin(`=> call write_file {"path":"a.txt","content":"a"} => say Done.`)
	<-provider.asked
	staying := o.start(1)[0]

	leaving.signal(syscall.SIGTERM)
	eventually(t, "it says that it drains", func() bool {
		status, _ := leaving.get("/readyz", "")
		return status == http.StatusServiceUnavailable
	})
	if leaving.chat(id).Status != chat.Running {
		t.Error("it stopped answering before its step was over")
	}
	close(provider.proceed)
	if <-leaving.ended; !leaving.cmd.ProcessState.Success() {
		t.Errorf("%v\n%s", leaving.cmd.ProcessState, leaving.output())
	}
	eventually(t, "the other ends the turn", func() bool { return staying.hasMetric(`tidebreak_turns_total{outcome="answered"} 1`) })
	if asked, resumed := 1+len(provider.asked), o.db.count(`SELECT count(*) FROM events WHERE type = 'resumed'`); asked != 2 || resumed != 0 {
		t.Errorf("the model was asked %d times, and the turn was resumed %d times", asked, resumed)
	}
}

func TestAnyNodeFollowsAndStopsAnothersTurn(t *testing.T) {
	o := newOperator(t, scripted.FromPrompt)
	working := o.start(1)[0]
	id := working.begin("=> pace 20ms + say " + strings.Repeat("word ", 10_000))
	eventually(t, "it has the turn", working.isWorking)
	other := o.start(1)[0]

	pieces, over := 0, errors.New("over")
	err := other.Follow(t.Context(), id, 0, func(update api.Update) (err error) {
		if update.Delta != nil {
			if pieces++; pieces == 50 {
				_, err = api.Stop.Call(t.Context(), other.Client, api.ChatRef{Chat: id})
			}
		} else if update.Status == chat.Idle {
			return over
		}
		return err
	})
	if !errors.Is(err, over) || other.chat(id).LastTurn.Outcome != chat.Stopped {
		t.Errorf("%v, with %+v", err, other.chat(id).LastTurn)
	}
	if status, _ := other.get("/metrics", "wrong"); status != http.StatusUnauthorized {
		t.Errorf("the metrics without a token: %d", status)
	}
}

func TestAUsersTurnsPastTheLimitWaitForAPlace(t *testing.T) {
	provider := newGated()
	o := newOperator(t, provider, "TIDEBREAK_TURNS_PER_USER=3")
	nodes := o.start(2)
	for i := range 10 {
		nodes[i%2].begin("=> say Done.")
	}
	for left := 10; left > 0; left-- {
		working := min(left, 3)
		eventually(t, "the places are taken", func() bool { return len(provider.asked) >= 10-left+working })
		if now := o.db.count(`SELECT count(*) FROM chats WHERE runnable AND worker <> ''`); now != working {
			t.Fatalf("with %d left, %d have workers", left, now)
		}
		provider.proceed <- struct{}{}
		eventually(t, "one ends", func() bool { return o.db.count(`SELECT count(*) FROM chats WHERE runnable`) == left-1 })
	}
}

func TestACommandRunsItsOwnTurnOnPostgreSQL(t *testing.T) {
	o := newOperator(t, scripted.FromPrompt)
	if answer := o.run(0, "-p", `=> call spawn_agent {"task":"=\u003e say Twelve."} + call wait_agents {} => echo`, "--permission-mode", "allow"); !strings.Contains(answer, "Twelve.") {
		t.Errorf("it answered %q", answer)
	}
	if left := o.db.count(`SELECT (SELECT count(*) FROM nodes) + (SELECT count(*) FROM chats WHERE worker <> '')`); left != 0 {
		t.Errorf("it left %d leases", left)
	}
}

func TestANodeWithAnotherFolderOrNoKeyIsRefused(t *testing.T) {
	o := newOperator(t, scripted.FromPrompt)
	o.run(0, "chat", "create")
	for setting, want := range map[string]string{
		"TIDEBREAK_DATA_DIR=" + t.TempDir():                       "the volume that the nodes share",
		"TIDEBREAK_SECRET_KEY=":                                   "the same on every node",
		"TIDEBREAK_TURNS_PER_USER=many":                           "whole number",
		"TIDEBREAK_DATABASE_URL=postgres://me:hunter2@%zz":        "can't be read",
		"TIDEBREAK_DATABASE_URL=postgres:///x?host=" + os.DevNull: "can't be reached",
	} {
		cmd := o.command("serve")
		cmd.Env = append(cmd.Environ(), setting)
		if out, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(out), want) || strings.Contains(string(out), "hunter2") {
			t.Errorf("%s: %v\n%s", setting, err, out)
		}
	}
}
