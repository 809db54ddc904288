// Package quota shares out what a node has little of, so that one user can't
// starve the rest. Work that is nobody's in particular has no share to exceed.
package quota

import (
	"context"
	"sync"
)

type userKey struct{}

// For returns a context whose work counts against a user's share.
func For(ctx context.Context, user string) context.Context {
	return context.WithValue(ctx, userKey{}, user)
}

// Slots bound how much runs at once. They are safe for concurrent use.
type Slots struct {
	all  chan struct{} // nil if only shares are bounded
	each int

	mu     sync.Mutex
	shares map[string]*share
}

type share struct {
	taken  chan struct{}
	wanted int // by those that hold it or wait for it
}

// NewSlots returns so many slots, of which one user holds at most each. With all at zero, only that is bounded.
func NewSlots(all, each int) *Slots {
	s := &Slots{each: each, shares: map[string]*share{}}
	if all > 0 {
		s.all = make(chan struct{}, all)
	}
	return s
}

// Take waits for a slot until ctx ends. Before any wait it calls waiting, which is optional.
func (s *Slots) Take(ctx context.Context, waiting func()) (release func(), err error) {
	// The share comes first, so that a user's backlog stands in nobody else's way.
	own, forget := s.shareOf(ctx)
	if err := enter(ctx, own, waiting); err != nil {
		forget()
		return nil, err
	}
	if err := enter(ctx, s.all, waiting); err != nil {
		leave(own)
		forget()
		return nil, err
	}
	return func() { leave(s.all); leave(own); forget() }, nil
}

// Try takes a slot only if one is free now.
func (s *Slots) Try(ctx context.Context) (release func(), ok bool) {
	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	release, err := s.Take(ctx, giveUp)
	return release, err == nil
}

func (s *Slots) shareOf(ctx context.Context) (taken chan struct{}, forget func()) {
	user, ok := ctx.Value(userKey{}).(string)
	if !ok {
		return nil, func() {}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	own := s.shares[user]
	if own == nil {
		own = &share{taken: make(chan struct{}, s.each)}
		s.shares[user] = own
	}
	own.wanted++
	return own.taken, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if own.wanted--; own.wanted == 0 {
			delete(s.shares, user)
		}
	}
}

func enter(ctx context.Context, slots chan struct{}, waiting func()) error {
	if slots == nil {
		return nil
	}
	select {
	case slots <- struct{}{}:
		return nil
	default:
	}
	if waiting != nil {
		waiting()
	}
	select {
	case slots <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func leave(slots chan struct{}) {
	if slots != nil {
		<-slots
	}
}
