package db

import (
	"slices"
	"sync"
	"testing"
	"testing/synctest"
)

func TestThoseWhoWaitAreServedTogetherAndOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		groups := NewGroups[int](1, 4)
		free := groups.occupy()
		var served [][]int
		var callers sync.WaitGroup
		for i := range 10 {
			callers.Go(func() { groups.Join(i, func(group []int) { served = append(served, group) }) })
			synctest.Wait()
		}
		free()
		callers.Wait()
		if want := [][]int{{0, 1, 2, 3}, {4, 5, 6, 7}, {8, 9}}; !slices.EqualFunc(served, want, slices.Equal) {
			t.Errorf("served %v, want %v", served, want)
		}
	})
}
