package mcp

import (
	"context"
	"crypto/rand"
	"errors"

	"tidebreak/internal/problem"
)

// Add verifies a server and stores it. On failure nothing is stored, unless all
// that the server wants is a sign-in. A disabled server is stored without being started.
func (s *Servers) Add(ctx context.Context, owner string, draft Draft) (Server, error) {
	return s.save(ctx, record{owner: owner, enabled: true}, draft)
}

// Import is Add, but asks about no program: one that would need it is stored unstarted, to be confirmed later.
func (s *Servers) Import(ctx context.Context, owner string, draft Draft) (Server, error) {
	old := record{owner: owner, enabled: true}
	r, err := s.revise(ctx, old, draft)
	if err != nil {
		return Server{}, err
	}
	if !s.needsPin(r.config) {
		return s.Add(ctx, owner, draft)
	}
	r.status = status{Health: NotVerified}
	if err := s.store(ctx, old, r, nil); err != nil {
		return Server{}, err
	}
	return s.get(ctx, owner, r.name)
}

// Edit is Add for a server that exists. On failure, the server stays as it was.
func (s *Servers) Edit(ctx context.Context, owner, name string, draft Draft) (Server, error) {
	old, err := s.load(ctx, owner, name)
	if err != nil {
		return Server{}, err
	}
	return s.save(ctx, old, draft)
}

func (s *Servers) save(ctx context.Context, old record, draft Draft) (Server, error) {
	r, err := s.revise(ctx, old, draft)
	if err != nil {
		return Server{}, err
	}
	// Asked first as well, since verifying can take minutes.
	if err := checkFree(ctx, s.db, r); err != nil {
		return Server{}, err
	}
	r.status = status{Health: NotVerified}
	var tools []definition
	if r.enabled {
		if r, err = s.confirm(ctx, r); err != nil {
			return Server{}, err
		}
		if tools, r.status, err = s.inspect(ctx, r); err != nil && r.status.SignIn == nil {
			return Server{}, err
		}
	}
	if err := s.store(ctx, old, r, tools); err != nil {
		return Server{}, err
	}
	if r.revision != old.revision {
		s.signIns.Abandon(ctx, r.id)
	}
	s.stop(r)
	return s.get(ctx, r.owner, r.name)
}

// revise applies a draft to a record, and drops the secrets that were entered for something else.
func (s *Servers) revise(ctx context.Context, old record, draft Draft) (record, error) {
	draft, err := draft.normalized()
	if err != nil {
		return old, err
	}
	r := old
	r.name, r.config = draft.Name, draft.Config
	if err := s.permitted(ctx, r); err != nil {
		return old, err
	}
	if draft.Enabled != nil {
		r.enabled = *draft.Enabled
	}
	if r.id == "" {
		r.id = rand.Text()
	}
	if old.id == "" || !r.config.sameEndpoint(old.config) {
		r.audience, r.secrets, r.grant = rand.Text(), nil, nil
	}
	kept, err := s.secretsOf(ctx, r)
	if err != nil && encode(draft.Secrets) == "{}" { // Entering them again is the remedy for damaged ones.
		return old, err
	}
	before := encode(kept)
	if r.config.Auth != AuthOAuth || r.config.ClientID != old.config.ClientID {
		r.grant, kept.ClientSecret = nil, ""
	}
	secrets := draft.Secrets.over(kept, r.config)
	if encode(secrets) != before || encode(r.config) != encode(old.config) {
		r.revision = rand.Text()
	}
	if encode(secrets) != before || !r.config.sameProcess(old.config) {
		r.pin = ""
	}
	r.stored = secrets.names()
	r.secrets, err = s.options.Secrets.SealJSON(ctx, secrets, r.purpose("secrets"))
	return r, err
}

// Enable switches a server off, or on and then verifies it.
func (s *Servers) Enable(ctx context.Context, owner, name string, enabled bool) (Server, error) {
	old, err := s.load(ctx, owner, name)
	if err != nil {
		return Server{}, err
	}
	r := old
	r.enabled = enabled
	if enabled && r.pin == "" {
		if r, err = s.confirm(ctx, r); err != nil {
			return Server{}, err
		}
	}
	if err := s.store(ctx, old, r, nil); err != nil {
		return Server{}, err
	}
	if enabled {
		return s.Verify(ctx, owner, name)
	}
	s.signIns.Abandon(ctx, r.id)
	s.stop(r)
	return s.get(ctx, owner, name)
}

// Verify connects afresh and stores a server's present tools. A server that fails
// keeps its last tools and is marked as needing attention. It is returned so, along
// with the error, unless all that it wants is a sign-in.
func (s *Servers) Verify(ctx context.Context, owner, name string) (Server, error) {
	r, err := s.loadEnabled(ctx, owner, name)
	if err != nil {
		return Server{}, err
	}
	tools, learnt, failure := s.inspect(ctx, r)
	switch {
	case failure == nil:
		_, err = s.db.Exec(ctx, `UPDATE mcp_servers SET verified = verified + 1 WHERE id = $1`, r.id)
		err = errors.Join(err, s.updateTools(ctx, r, tools))
	case learnt.Health == "":
		return Server{}, failure
	case learnt.SignIn != nil:
		failure = nil
	}
	if err := errors.Join(err, s.report(ctx, r, learnt)); err != nil {
		return Server{}, problem.Conflict.Errorf("What was learnt about the MCP server %q could not be stored (%w). Try again.", name, err)
	}
	server, err := s.get(ctx, owner, name)
	if failure != nil {
		return server, failure
	}
	return server, err
}

// inspect connects to a server, lists its tools and hangs up. The status has no
// health if the attempt was interrupted, which says nothing about the server.
func (s *Servers) inspect(ctx context.Context, r record) ([]definition, status, error) {
	// The running program may hold a lock that a second would need. But a call under way is worth more.
	if c := s.slot(r).connection.Load(); c == nil || c.calls.idle() {
		s.stop(r)
	}
	slot := s.slot(r)
	s.show(slot, Connecting)
	defer s.show(slot, "")
	ctx, cancel := context.WithTimeout(ctx, r.config.startTimeout())
	defer cancel()
	c, err := s.connect(ctx, slot, r)
	var tools []definition
	if err == nil {
		if tools, err = c.listTools(ctx); err != nil {
			err = c.unusable("did not list its tools", err)
		}
		c.close()
	}
	if err != nil && (errors.Is(ctx.Err(), context.Canceled) || slot.ctx.Err() != nil) {
		return nil, status{}, err
	}
	return tools, c.diagnose(ctx, err), err
}
