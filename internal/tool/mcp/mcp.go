// Package mcp offers the tools of Model Context Protocol servers to the model.
//
// Verifying a server stores its tool list, so that a turn starts a server only
// when it calls one of its tools. Nothing that a server says about a tool makes
// a call less than sensitive, consent to a call is bound to the configuration of
// the server that it goes to, and a call that may have arrived is never sent again.
// Whatever a server says passes a scrubber that knows its secrets.
package mcp

import (
	"context"
	"errors"
	"log/slog"
	"net/url"
	"os"
	"sync"
	"time"

	"tidebreak/internal/db"
	"tidebreak/internal/egress"
	"tidebreak/internal/host"
	"tidebreak/internal/oauth"
	"tidebreak/internal/secret"
)

var errClosed = errors.New("Tidebreak is shutting down")

// Options are what [Servers] needs besides the database.
type Options struct {
	Version   string // of Tidebreak, for the handshake
	DataDir   string
	PublicURL string // optional: a team server's, to which sign-ins return
	Secrets   *secret.Box
	Changed   func(owner string) // optional: called when what List returns has changed of itself
	Log       *slog.Logger       // optional
	// IsOurs, which is optional, reports whether Tidebreak itself listens at a URL.
	IsOurs func(*url.URL) bool
	Host   host.Keeper
}

// Servers holds every owner's servers. It is safe for concurrent use.
type Servers struct {
	db      *db.DB
	options Options
	backoff time.Duration // before the first attempt to reconnect
	network egress.Network
	login   loginPath
	signIns oauth.Desk
	ask     func(context.Context, Program) (bool, error) // nil where there is no dialog

	lifetime context.Context // every connection ends with it
	end      context.CancelCauseFunc
	children sync.WaitGroup

	mu    sync.Mutex
	slots map[string]*slot // by the server's id
}

// New starts nothing.
func New(database *db.DB, options Options) *Servers {
	if options.Changed == nil {
		options.Changed = func(string) {}
	}
	if options.Log == nil {
		options.Log = slog.New(slog.DiscardHandler)
	}
	s := &Servers{db: database, options: options, backoff: firstBackoff, network: egress.System, slots: map[string]*slot{}, signIns: oauth.Desk{DB: database}}
	s.lifetime, s.end = context.WithCancelCause(context.Background())
	return s
}

// Close ends every server that is running or starting, and waits for them.
func (s *Servers) Close() error {
	s.mu.Lock()
	s.end(errClosed)
	s.mu.Unlock()
	s.children.Wait()
	return nil
}

// spawn runs work in a goroutine that Close waits for. After Close, it runs it
// in place: work then has only to clean up.
func (s *Servers) spawn(work func()) {
	s.mu.Lock()
	open := s.lifetime.Err() == nil
	if open {
		s.children.Go(work)
	}
	s.mu.Unlock()
	if !open {
		work()
	}
}

// List returns an owner's servers, newest first.
func (s *Servers) List(ctx context.Context, owner string) ([]Server, error) {
	records, err := s.loadAll(ctx, owner)
	if err != nil {
		return nil, err
	}
	servers := make([]Server, len(records))
	for i, r := range records {
		if servers[i], err = s.view(ctx, r); err != nil {
			return nil, err
		}
	}
	return servers, nil
}

func (s *Servers) get(ctx context.Context, owner, name string) (Server, error) {
	r, err := s.load(ctx, owner, name)
	if err != nil {
		return Server{}, err
	}
	return s.view(ctx, r)
}

// view lays what is happening in this process over what is stored.
func (s *Servers) view(ctx context.Context, r record) (server Server, err error) {
	server = Server{
		Name: r.name, Enabled: r.enabled, Config: r.config, Stored: r.stored, Changed: r.changed,
		Health: r.status.Health, Problem: r.status.Problem, Program: r.status.Program, Stderr: r.status.Stderr,
		SignInAvailable: r.status.SignIn != nil,
	}
	server.Stored.SignedIn = r.grant != nil
	for _, name := range r.config.EnvFrom {
		if _, set := os.LookupEnv(name); !set {
			server.Missing = append(server.Missing, name)
		}
	}
	activity, printed := s.slot(r).observe()
	if printed != nil {
		server.Stderr = printed.String()
	}
	// Not left to the stored status, which a process without a dialog also writes.
	switch unpinned := s.checkPin(r, r.status.Program); {
	case !r.enabled:
		server.Health, server.Problem, server.SignInAvailable = Disabled, "", false
	case unpinned != nil:
		server.Health, server.Problem, server.Unconfirmed = NeedsAttention, unpinned.Error(), true
	case activity != "":
		server.Health = activity
	}
	server.Tools, err = s.toolNames(ctx, r.id)
	return server, err
}

// Remove forgets a server and its secrets, and ends it if this process runs it.
func (s *Servers) Remove(ctx context.Context, owner, name string) error {
	r, err := s.load(ctx, owner, name)
	if err != nil {
		return err
	}
	if err := s.delete(ctx, r); err != nil {
		return err
	}
	s.signIns.Abandon(ctx, r.id)
	s.stop(r)
	return nil
}
