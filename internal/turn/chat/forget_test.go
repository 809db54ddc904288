package chat

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestForgettingOldWordsChangesNoRecap(t *testing.T) {
	random, all, some := rand.New(rand.NewPCG(1, 0)), New("all"), New("some")
	for round := range 30 {
		for i := range 100 {
			said := saying{id: fmt.Sprint(round, i), text: fmt.Sprint(round, i, strings.Repeat("a", random.IntN(2000))), onCard: round%10 > 5 || random.IntN(3) == 0}
			all.sayings, some.sayings = append(all.sayings, said), append(some.sayings, said)
		}
		some.forgetSayings()
		for _, room := range []int{1000, 20_000, maxCompacted * 55 / 100} {
			if !slices.Equal(some.words(0, room), all.words(0, room)) {
				t.Fatalf("round %d differs in %d bytes", round, room)
			}
		}
	}
	if len(some.sayings) > 500 {
		t.Errorf("%d of %d are kept", len(some.sayings), len(all.sayings))
	}
}
