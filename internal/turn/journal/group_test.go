package journal_test

import (
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"tidebreak/internal/db"
	"tidebreak/internal/db/dbtest"
	"tidebreak/internal/model"
	"tidebreak/internal/turn/chat"
	"tidebreak/internal/turn/journal"
)

func claimNew(t *testing.T, j *journal.Journal, owner string) *journal.Claim {
	c, err := j.Create(t.Context(), owner)
	must(t, err)
	claim, err := c.TryClaim(t.Context())
	must(t, err)
	t.Cleanup(func() { must(t, claim.Release()) })
	return claim
}

func TestAStepThatFailsSparesThoseThatShareItsCommit(t *testing.T) {
	j, broken := journal.New(dbtest.Open(t), t.TempDir()), errors.New("broken")
	const chats, steps = 40, 10
	var workers sync.WaitGroup
	for i := range chats {
		claim := claimNew(t, j, fmt.Sprint("owner", i%2))
		workers.Go(func() {
			for step := range steps {
				if (i+step)%13 == 0 {
					if err := claim.Advance(t.Context(), func(*chat.State) ([]chat.Event, error) { return nil, broken }, nil); !errors.Is(err, broken) {
						t.Errorf("a broken step got %v", err)
					}
				}
				if err := claim.Advance(t.Context(), facts(chat.Used{Model: "m", Usage: model.Usage{Input: 1}}), nil); err != nil {
					t.Errorf("a sound step got %v", err)
				}
			}
			var stored int
			if err := claim.Read(t.Context(), 0, func(journal.Row) bool { stored++; return true }); err != nil || stored != steps {
				t.Errorf("%d events of %d: %v", stored, steps, err)
			}
		})
	}
	workers.Wait()
	for _, owner := range []string{"owner0", "owner1"} {
		days, err := j.Usage(t.Context(), owner, time.Now().Add(-time.Hour))
		must(t, err)
		var counted int
		for _, day := range days {
			counted += day.Usage.Input
		}
		if counted != chats*steps/2 {
			t.Errorf("%s used %d tokens, want %d", owner, counted, chats*steps/2)
		}
	}
}

func TestALockedChatKeepsNoOtherWaiting(t *testing.T) {
	database := dbtest.Open(t)
	if database.Postgres() == nil {
		t.Skip("Only PostgreSQL locks rows.")
	}
	j := journal.New(database, t.TempDir())
	free := claimNew(t, j, "owner")
	var stuck []*journal.Claim
	for range 5 {
		stuck = append(stuck, claimNew(t, j, "owner"))
	}
	var workers sync.WaitGroup
	step := facts(chat.Used{Model: "m", Usage: model.Usage{Input: 1}})
	must(t, database.Write(t.Context(), func(tx *db.Tx) error { // as a paused node would
		_, err := db.All(t.Context(), tx, db.Column[string], `SELECT id FROM chats WHERE id <> $1 FOR UPDATE`, free.ID)
		for _, claim := range stuck {
			workers.Go(func() {
				if err := claim.Advance(t.Context(), step, nil); err != nil {
					t.Error(err)
				}
			})
		}
		for range 20 {
			err = errors.Join(err, free.Advance(t.Context(), step, nil))
		}
		return err
	}))
	workers.Wait()
}
