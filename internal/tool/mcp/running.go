package mcp

import (
	"context"
	"sync/atomic"
)

type slotKey struct{ owner, name string }

// A slot holds the one process of a server that calls share.
type slot struct {
	turn       chan struct{} // holds a token while a caller looks for the process, or starts it
	connection atomic.Pointer[connection]
}

func (s *Servers) slot(owner, name string) *slot {
	s.mu.Lock()
	defer s.mu.Unlock()
	key := slotKey{owner, name}
	if s.slots[key] == nil {
		s.slots[key] = &slot{turn: make(chan struct{}, 1)}
	}
	return s.slots[key]
}

// running returns a live connection that has exactly this configuration.
func (s *Servers) running(ctx context.Context, owner, name string, config Config) (*connection, error) {
	slot := s.slot(owner, name)
	select {
	case slot.turn <- struct{}{}:
		defer func() { <-slot.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if c := slot.connection.Load(); c != nil && c.pipe.alive() && c.config.equal(config) {
		return c, nil
	}
	s.stop(owner, name)
	c, err := s.connect(ctx, name, config)
	slot.connection.Store(c)
	return c, err
}

func (s *Servers) stop(owner, name string) {
	if c := s.slot(owner, name).connection.Swap(nil); c != nil {
		c.close()
	}
}
