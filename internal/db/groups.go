package db

import (
	"slices"
	"sync"
)

// Groups serves callers together: those who arrive while every lane is busy
// share the next free one. A caller who finds one free waits for nobody.
type Groups[T any] struct {
	lanes chan struct{} // holds a token for each that is busy
	size  int

	mu      sync.Mutex
	waiting []*member[T]
}

type member[T any] struct {
	item   T
	taken  bool // guarded by the mutex
	served chan struct{}
}

// NewGroups returns groups of up to size, of which lanes are served at a time.
func NewGroups[T any](lanes, size int) *Groups[T] {
	return &Groups[T]{lanes: make(chan struct{}, lanes), size: size}
}

// Join returns once some caller's serve has been given a group with the item in it, and has returned.
func (g *Groups[T]) Join(item T, serve func([]T)) {
	mine := &member[T]{item: item, served: make(chan struct{})}
	g.mu.Lock()
	g.waiting = append(g.waiting, mine)
	g.mu.Unlock()
	for taken := false; !taken; {
		select {
		case <-mine.served:
			return
		case g.lanes <- struct{}{}:
			taken = g.serveNext(mine, serve)
		}
	}
	<-mine.served
}

// serveNext frees its lane, and reports whether mine has been put in a group.
func (g *Groups[T]) serveNext(mine *member[T], serve func([]T)) bool {
	defer func() { <-g.lanes }()
	g.mu.Lock()
	group := slices.Clone(g.waiting[:min(len(g.waiting), g.size)])
	g.waiting = slices.Delete(g.waiting, 0, len(group))
	items := make([]T, len(group))
	for i, m := range group {
		items[i], m.taken = m.item, true
	}
	taken := mine.taken
	g.mu.Unlock()
	if len(items) > 0 {
		serve(items)
	}
	for _, m := range group {
		close(m.served)
	}
	return taken
}

// occupy takes a lane for other work, until free is called.
func (g *Groups[T]) occupy() (free func()) {
	g.lanes <- struct{}{}
	return func() { <-g.lanes }
}
