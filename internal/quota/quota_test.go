package quota

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

func TestOneUsersBacklogHoldsUpNobodyElse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slots, greedy := NewSlots(2, 1), For(t.Context(), "greedy")
		first, _ := slots.Take(greedy, nil)
		waiting, giveUp := context.WithCancel(greedy)
		took := make(chan func(), 3)
		for range 3 {
			go func() {
				if release, err := slots.Take(waiting, nil); err == nil {
					took <- release
				}
			}()
		}
		synctest.Wait()
		other, ok := slots.Try(For(t.Context(), "other"))
		if _, third := slots.Try(t.Context()); !ok || third || len(took) > 0 {
			t.Fatalf("another got one: %v; a third was taken: %v; the backlog got %d", ok, third, len(took))
		}
		first()
		if synctest.Wait(); len(took) != 1 {
			t.Fatalf("the backlog got %d", len(took))
		}
		giveUp()
		synctest.Wait()
		(<-took)()
		if other(); len(slots.shares) > 0 || len(slots.all) > 0 {
			t.Errorf("%d shares and %d slots are left", len(slots.shares), len(slots.all))
		}
	})
}

func TestARateIsEachCallersOwn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := NewRate(3)
		allowed := func(caller string) (n int) {
			for r.Allow(caller) {
				n++
			}
			return n
		}
		burst := allowed("one")
		time.Sleep(time.Second)
		if later, other := allowed("one"), allowed("other"); burst != 30 || later != 3 || other != 30 {
			t.Errorf("got %d, then %d, and another %d", burst, later, other)
		}
	})
}
