//go:build postgres && linux

package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"tidebreak/internal/api"
	"tidebreak/internal/db"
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
	*operator
	chats    []string
	busy     sync.WaitGroup
	nodes    atomic.Pointer[[]*clusterNode]
	enough   atomic.Bool
	turns    atomic.Int64
	accepted sync.Map
}

func gather(t *testing.T, o *operator, nodes []*clusterNode) *crowd {
	o.db.exec(witness)
	o.run(0, "mcp-server", "add", "ledger", "--", self, "ledger", filepath.Join(o.dir, "ledger"))
	c := &crowd{operator: o}
	c.nodes.Store(&nodes)
	t.Cleanup(c.busy.Wait)
	for range 30 {
		made, err := api.CreateChat.Call(t.Context(), nodes[0].Client, api.NewChat{Body: api.ChatSettings{Mode: "allow"}})
		must(t, err)
		c.chats = append(c.chats, made.ID)
		c.busy.Go(func() { c.keepBusy(t, made.ID) })
	}
	return c
}

// goOn waits for as many more turns as there are chats.
func (c *crowd) goOn(t *testing.T) {
	enough := c.turns.Load() + int64(len(c.chats))
	eventually(t, "turns end", func() bool { return c.turns.Load() >= enough })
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
			task, _ := json.Marshal("=> " + effect(1) + " => " + effect(2) + " => say Done.") // This escapes the arrows.
			script = fmt.Sprintf(`=> call spawn_agent {"mcp_servers":["ledger"],"task":%s} + call wait_agents {} => say Done.`, task)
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

// disperse lets every turn end, audits all that happened, and returns the count of each kind of event.
func (c *crowd) disperse(t *testing.T, provider *strict) map[string]int {
	c.enough.Store(true)
	c.busy.Wait()

	if stale := c.db.count(`SELECT count(*) FROM stale`); stale > 0 {
		t.Errorf("%d events came from a node without the claim", stale)
	}
	if gaps := c.db.count(`SELECT count(*) FROM (SELECT FROM events GROUP BY chat HAVING count(*) <> max(seq)) gaps`); gaps > 0 {
		t.Errorf("%d journals have a gap", gaps)
	}
	eventually(t, "every claim is given up", func() bool { return c.db.count(`SELECT count(*) FROM chats WHERE runnable OR worker <> ''`) == 0 })
	effects, counts := effectsIn(t, filepath.Join(c.dir, "ledger")), map[string]int{}
	happened := len(effects)
	database, err := db.OpenPostgres(t.Context(), c.db.url)
	must(t, err)
	defer database.Close() //nolint:errcheck // It was only read.
	audit := &soak{user: c.user, journal: journal.New(database, ""), accepted: map[string]bool{}}
	for key := range c.accepted.Range {
		audit.accepted[key.(string)] = true
	}
	for _, id := range c.chats {
		audit.audit(id, effects, counts)
	}
	if len(audit.accepted) > 0 || len(effects) > 0 || provider.invalid.Load() > 0 || counts["delegated"] == 0 {
		t.Errorf("accepted and lost: %v; effects that no call started: %v; %d invalid requests; %d agents", audit.accepted, effects, provider.invalid.Load(), counts["delegated"])
	}
	t.Logf("%d turns, %d agents, %d effects, %d resumptions, %d unknown outcomes",
		c.turns.Load(), counts["delegated"], happened, counts["resumed"], counts[string(chat.Unknown)])
	return counts
}
