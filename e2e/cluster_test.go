//go:build postgres && linux

package e2e

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"tidebreak/internal/api"
	"tidebreak/internal/model"
	"tidebreak/internal/model/scripted"
	"tidebreak/internal/tool/mcp/mcptest"
	"tidebreak/internal/turn/chat"
)

func TestThreeNodesOutliveAKillAPauseAndACrashOfTheDatabase(t *testing.T) {
	provider := new(strict)
	o := newOperator(t, provider, "TIDEBREAK_TURNS_PER_USER=100")
	nodes := o.start(3) // On an empty database, so all three migrate at once.
	users := gather(t, o, nodes)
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

	users.goOn(t)
	afterKill := silence(nodes[0], syscall.SIGKILL)
	users.goOn(t)
	afterPause := silence(nodes[1], syscall.SIGSTOP)
	nodes[1].signal(syscall.SIGCONT)
	eventually(t, "the woken node is refused", func() bool { return strings.Contains(nodes[1].output(), "Another node took a turn over") })
	eventually(t, "the woken node works again", nodes[1].isWorking)
	nodes = append(o.start(1), nodes[1:]...)
	users.nodes.Store(new(nodes))
	users.goOn(t)

	o.db.crash()
	for _, path := range []string{"/api/v1/chats", "/readyz"} {
		if status, body := nodes[2].get(path, nodes[2].token); status != http.StatusServiceUnavailable || !strings.Contains(body, "database is not answering") {
			t.Errorf("%s without the database: %d %s", path, status, body)
		}
	}
	away := time.Now()
	eventually(t, "every lease has lapsed", func() bool { return time.Since(away) > 7*time.Second })
	o.db.start()
	users.goOn(t)
	counts := users.disperse(t, provider)
	if counts["resumed"] == 0 {
		t.Error("no turn was cut off")
	}
	t.Logf("taken over %.1f s after a kill and %.1f s after a pause", afterKill.Seconds(), afterPause.Seconds())
}

// A connection that breaks during a commit leaves its outcome unknown.
func TestNothingIsRecordedTwiceWhenACommitsAnswerIsLost(t *testing.T) {
	provider := new(strict)
	o := newOperator(t, provider)
	url, losing, lost := o.db.loseAnswers()
	o.env = append(o.env, "TIDEBREAK_DATABASE_URL="+url)
	users := gather(t, o, o.start(1))
	losing.Store(true)
	users.goOn(t)
	users.goOn(t)
	if counts := users.disperse(t, provider); lost.Load() < 20 || counts["resumed"] > 0 {
		t.Errorf("%d answers were lost, and %d turns resumed", lost.Load(), counts["resumed"])
	}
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

func TestWhatOneNodeBeganAnotherServes(t *testing.T) {
	protected := mcptest.Start()
	defer protected.Close()
	nodes := newOperator(t, scripted.FromPrompt).start(3)
	first, second, third := nodes[0].asServer(), nodes[1].asServer(), nodes[2].asServer()

	call[any](t, first, "POST /api/v1/mcp-servers", fmt.Sprintf(`{"name":"far","config":{"url":%q}}`, protected.URL))
	second.finishSignIn(t, sentBackTo(t, call[api.MCPSignIn](t, first, "POST /api/v1/mcp-servers/far/sign-in", "").URL), http.StatusNoContent)
	if got := call[struct{ Health string }](t, third, "GET /api/v1/mcp-servers/far/sign-in", ""); got.Health != "healthy" {
		t.Errorf("after the sign-in, it is %s", got.Health)
	}

	id := nodes[0].begin(`=> call write_file {"path":"output/page.html","content":"<p>Hello"} => say Done.`)
	eventually(t, "the turn ends", func() bool { return nodes[1].chat(id).Status == chat.Idle })
	opened, err := api.OpenOutputPage.Call(t.Context(), nodes[1].Client, api.OutputRef{Chat: id, Path: "page.html"})
	must(t, err)
	if status, page := nodes[2].get(opened.URL, ""); status != http.StatusOK || !strings.Contains(page, "Hello") {
		t.Errorf("the frame: %d %s", status, page)
	}
}
