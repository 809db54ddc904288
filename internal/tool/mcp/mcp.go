// Package mcp offers the tools of Model Context Protocol servers to the model.
//
// Verifying a server stores its tool list, so that a turn starts a server only
// when it calls one of its tools. Nothing that a server says about a tool makes
// a call less than sensitive, and consent to a call is bound to the
// configuration of the server that it goes to.
package mcp

import (
	"context"
	"errors"
	"sync"

	"tidebreak/internal/db"
	"tidebreak/internal/problem"
)

// Servers holds every owner's servers. It is safe for concurrent use.
type Servers struct {
	db      *db.DB
	version string

	lifetime context.Context // every connection ends with it
	end      context.CancelFunc
	children sync.WaitGroup

	mu    sync.Mutex
	slots map[slotKey]*slot
}

// New starts nothing. Servers are told the version of Tidebreak in the handshake.
func New(database *db.DB, version string) *Servers {
	s := &Servers{db: database, version: version, slots: map[slotKey]*slot{}}
	s.lifetime, s.end = context.WithCancel(context.Background())
	return s
}

// Close ends every server that is running or starting, and waits for them.
func (s *Servers) Close() error {
	s.mu.Lock()
	s.end()
	s.mu.Unlock()
	s.children.Wait()
	return nil
}

// Add verifies a server and stores it. On failure, nothing is stored.
func (s *Servers) Add(ctx context.Context, owner string, draft Draft) (Server, error) {
	name, config := draft.Name, draft.Config
	if err := checkName(name); err != nil {
		return Server{}, err
	}
	config, err := config.normalized()
	if err != nil {
		return Server{}, err
	}
	// Asked first as well, since verifying can take minutes.
	if _, err := s.loadConfig(ctx, owner, name); err == nil {
		return Server{}, nameTaken(name)
	} else if problem.KindOf(err) != problem.NotFound {
		return Server{}, err
	}
	tools, err := s.discover(ctx, name, config)
	if err != nil {
		return Server{}, err
	}
	r := record{name: name, config: config, health: Healthy, tools: tools}
	if err := s.insert(ctx, owner, r); err != nil {
		return Server{}, err
	}
	return r.server(), nil
}

// Verify starts a server afresh and stores its present tools. A server that
// fails keeps its last tools and is marked as needing attention; it is
// returned so, along with the error.
func (s *Servers) Verify(ctx context.Context, owner, name string) (Server, error) {
	r, err := s.load(ctx, owner, name)
	if err != nil {
		return Server{}, err
	}
	// The next call should meet the program as it is now, which may also hold a lock.
	s.stop(owner, name)
	tools, failure := s.discover(ctx, name, r.config)
	switch {
	case failure == nil:
		r.health, r.problem, r.tools = Healthy, "", tools
	case ctx.Err() != nil, s.lifetime.Err() != nil:
		return Server{}, failure // It says nothing about the server.
	default:
		r.health, r.problem = NeedsAttention, failure.Error()
	}
	if err := s.update(ctx, owner, r); err != nil {
		return Server{}, errors.Join(failure, err)
	}
	return r.server(), failure
}

// List returns an owner's servers, newest first.
func (s *Servers) List(ctx context.Context, owner string) ([]Server, error) {
	records, err := s.loadAll(ctx, owner)
	if err != nil {
		return nil, err
	}
	servers := make([]Server, len(records))
	for i, r := range records {
		servers[i] = r.server()
	}
	return servers, nil
}

// Remove forgets a server, and ends it if this process runs it.
func (s *Servers) Remove(ctx context.Context, owner, name string) error {
	if err := s.delete(ctx, owner, name); err != nil {
		return err
	}
	s.stop(owner, name)
	return nil
}
