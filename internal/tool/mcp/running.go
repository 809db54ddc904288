package mcp

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"tidebreak/internal/problem"
	"tidebreak/internal/sleep"
)

const (
	firstBackoff  = 500 * time.Millisecond
	maxReconnects = 6 // in a row, each after twice the wait
	listPause     = 50 * time.Millisecond
	// steadyTime is how long a connection must last for earlier failures to be forgiven.
	steadyTime = time.Minute
)

// A slot holds the one connection to a server that calls share, until the server is stopped.
type slot struct {
	owner string
	ctx   context.Context
	stop  context.CancelCauseFunc

	turn       chan struct{} // holds a token while a caller connects
	connection atomic.Pointer[connection]
	failures   atomic.Int32
	activity   atomic.Value // Connecting, Reconnecting or ""
	printed    atomic.Pointer[tail]
}

func (sl *slot) observe() (activity string, printed *tail) {
	activity, _ = sl.activity.Load().(string)
	return activity, sl.printed.Load()
}

func (s *Servers) show(sl *slot, activity string) {
	if sl.activity.Swap(activity) != activity {
		s.options.Changed(sl.owner)
	}
}

func (s *Servers) slot(r record) *slot {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.slots[r.id] == nil {
		sl := &slot{owner: r.owner, turn: make(chan struct{}, 1)}
		sl.ctx, sl.stop = context.WithCancelCause(s.lifetime)
		s.slots[r.id] = sl
	}
	return s.slots[r.id]
}

var errStopped = errors.New("the server was changed, disabled or removed")

// stop ends a server's connection, and any attempt at one.
func (s *Servers) stop(r record) {
	s.mu.Lock()
	sl := s.slots[r.id]
	delete(s.slots, r.id)
	s.mu.Unlock()
	if sl != nil {
		sl.stop(errStopped)
		sl.hangUp()
	}
}

// stopAllBut ends the servers that another process has removed or disabled.
func (s *Servers) stopAllBut(owner string, wanted func(id string) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for id, sl := range s.slots {
		if c := sl.connection.Load(); c != nil && c.owner == owner && !wanted(id) {
			sl.stop(errStopped)
			delete(s.slots, id)
		}
	}
}

func (sl *slot) hangUp() {
	if c := sl.connection.Swap(nil); c != nil {
		c.close()
	}
}

// live returns the connection if it works and is as new as the handle.
func (sl *slot) live(h handle) *connection {
	if c := sl.connection.Load(); c != nil && c.revision == h.revision && c.verified >= h.verified && c.alive() && (!c.hidden.Full() || c.calls.underWay()) {
		return c
	}
	return nil
}

// running returns a connection to a server as it was at this revision, and makes one if need be.
func (s *Servers) running(ctx context.Context, owner, name string, h handle) (*connection, error) {
	sl := s.slot(record{id: h.id, owner: owner})
	if c := sl.live(h); c != nil {
		if err := s.endUnpermitted(ctx, c); err != nil {
			return nil, err
		}
		return c, nil
	}
	select {
	case sl.turn <- struct{}{}:
		defer func() { <-sl.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if c := sl.live(h); c != nil {
		return c, nil
	}
	r, err := s.loadEnabled(ctx, owner, name)
	if err != nil {
		return nil, err
	}
	if r.revision != h.revision {
		return nil, problem.Conflict.Errorf("The MCP server %q was changed meanwhile. Try again.", name)
	}
	return s.start(ctx, sl, r)
}

func (s *Servers) start(ctx context.Context, sl *slot, r record) (*connection, error) {
	sl.hangUp()
	if activity, _ := sl.observe(); activity != Reconnecting {
		s.show(sl, Connecting)
		defer s.show(sl, "")
	}
	c, err := s.connect(ctx, sl, r)
	if err != nil {
		if ctx.Err() == nil && sl.ctx.Err() == nil {
			s.noteHealth(ctx, c, err)
		}
		return nil, err
	}
	// That it connects doesn't show that a missing scope has been granted.
	if r.status.SignIn == nil && (r.status.Health != Healthy || r.status.Program != c.program) {
		s.noteHealth(ctx, c, nil)
	}
	if r.config.remote() && c.session.InitializeResult().ProtocolVersion > lastInitializeVersion {
		s.refreshTools(ctx, c) // Now, since the list says which arguments are repeated as headers.
	} else {
		c.wantList()
	}
	sl.connection.Store(c)
	s.show(sl, "")
	s.spawn(func() { s.supervise(sl, c) })
	return c, nil
}

// noteHealth stores how using a connection went. Failing to must not hide that outcome from the caller.
func (s *Servers) noteHealth(ctx context.Context, c *connection, outcome error) {
	_ = s.report(ctx, c.record, c.diagnose(ctx, outcome))
}

// refreshTools keeps the last list if there is no new one to be had.
func (s *Servers) refreshTools(ctx context.Context, c *connection) {
	if tools, err := c.listTools(ctx); err == nil {
		_ = s.updateTools(ctx, c.record, tools)
	}
}

// supervise follows a connection's tool list for as long as it lives, and replaces it if it dies.
func (s *Servers) supervise(sl *slot, c *connection) {
	began := time.Now()
	var ending sync.WaitGroup
	ending.Go(func() { c.end(cmp.Or(c.session.Wait(), io.EOF)) })
	for c.ctx.Err() == nil {
		select {
		case <-c.listChanged:
			s.refreshTools(c.ctx, c)
			sleep.For(c.ctx, listPause) // A server may announce changes without end.
		case <-c.ctx.Done():
		}
	}
	died := sl.ctx.Err() == nil && sl.connection.CompareAndSwap(c, nil)
	c.close()
	ending.Wait()
	if died {
		s.options.Log.Info("An MCP server stopped while in use.", "server", c.name)
		if time.Since(began) > steadyTime {
			sl.failures.Store(0)
		}
		s.reconnect(sl, c)
	}
}

// reconnect brings back only the connection. The calls that died with it stay dead.
func (s *Servers) reconnect(sl *slot, dead *connection) {
	if sl.connection.Load() != nil {
		return
	}
	s.show(sl, Reconnecting)
	defer s.show(sl, "")
	err := dead.unusable("keeps stopping", context.Cause(dead.ctx))
	for n := sl.failures.Add(1); n <= maxReconnects; n = sl.failures.Add(1) {
		if !sleep.For(sl.ctx, s.backoff<<(n-1)) {
			return
		}
		_, err = s.running(sl.ctx, dead.owner, dead.name, dead.handle())
		// Waiting helps only a server that is unavailable, and not one that refuses us.
		if _, refused := errors.AsType[*refusal](err); refused || problem.KindOf(err) != problem.Unavailable {
			return
		}
	}
	s.noteHealth(sl.ctx, dead, err)
}
