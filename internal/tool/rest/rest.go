// Package rest connects REST APIs, and is the one executor of their operations.
//
// A caller chooses an operation and its declared arguments, and nothing else: not
// the host, the method or the credentials. Those are added as a request leaves, go
// only to the base URL that they were entered for, and are taken out of replies.
// A request that writes is sent at most once.
package rest

import (
	"context"
	"fmt"
	"net/url"
	"strings"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"tidebreak/internal/db"
	"tidebreak/internal/egress"
	"tidebreak/internal/host"
	"tidebreak/internal/oauth"
	"tidebreak/internal/secret"
	"tidebreak/internal/tool/rest/openapi"
)

const cachedAPIs = 16

// Options are what [APIs] needs besides the database.
type Options struct {
	Version   string
	DataDir   string
	PublicURL string // optional: a team server's, to which sign-ins return
	Secrets   *secret.Box
	Changed   func(owner string)  // optional: called when what is listed has changed of itself
	IsOurs    func(*url.URL) bool // optional: reports whether Tidebreak itself listens at a URL
	Host      host.Keeper
}

// APIs holds every owner's REST connected apps. It is safe for concurrent use.
type APIs struct {
	db          *db.DB
	options     Options
	network     egress.Network
	signIns     oauth.Desk
	connections *lru.Cache[string, *connection] // by revision

	lifetime context.Context
	end      context.CancelFunc
	waiting  sync.WaitGroup

	mu sync.Mutex // keeps work from starting once Close waits
}

// New starts nothing.
func New(database *db.DB, options Options) *APIs {
	if options.Changed == nil {
		options.Changed = func(string) {}
	}
	a := &APIs{db: database, options: options, network: egress.System, signIns: oauth.Desk{DB: database}}
	a.connections, _ = lru.NewWithEvict(cachedAPIs, func(_ string, c *connection) { c.close() }) // The size is positive.
	a.lifetime, a.end = context.WithCancel(context.Background())
	return a
}

// Close ends whatever is under way.
func (a *APIs) Close() error {
	a.mu.Lock()
	a.end()
	a.mu.Unlock()
	a.waiting.Wait()
	a.connections.Purge()
	return nil
}

// An API is a connected app as Settings shows it. It holds no secret.
type API struct {
	Name     string `json:"name"`
	Revision string `json:"revision"`
	Draft    bool   `json:"draft" doc:"The agent wrote it. Nothing can call it until the user saves it"`
	Config   Config `json:"config"`
	About    About  `json:"about"`
	Stored   Stored `json:"stored"`
	Problem  string `json:"problem,omitempty" doc:"What it lacks in order to work"`
}

// List returns an owner's APIs, newest first.
func (a *APIs) List(ctx context.Context, owner string) ([]API, error) {
	return db.All(ctx, a.db, func(scan db.Scan) (API, error) {
		r, err := readRecord(scan)
		return r.view(), err
	}, selectRecords+` ORDER BY created DESC, name`, owner)
}

// Size returns about how many bytes an owner's APIs take up.
func (a *APIs) Size(ctx context.Context, owner string) (int64, error) {
	return db.One(ctx, a.db, db.Column[int64], `WITH theirs AS (SELECT id, octet_length(config) + octet_length(about) AS size FROM rest_apis WHERE owner = $1)
		SELECT CAST(COALESCE(SUM(size), 0) AS BIGINT) FROM (SELECT size FROM theirs
			UNION ALL SELECT octet_length(definition) + octet_length(keywords) FROM rest_operations WHERE api IN (SELECT id FROM theirs)
			UNION ALL SELECT octet_length(definition) FROM rest_schemas WHERE api IN (SELECT id FROM theirs)) parts`, owner)
}

// Get returns one API.
func (a *APIs) Get(ctx context.Context, owner, name string) (API, error) {
	r, err := a.load(ctx, owner, name)
	return r.view(), err
}

func (r record) view() API {
	api := API{Name: r.name, Revision: r.revision, Draft: r.draft, Config: r.config, About: r.about, Stored: r.stored, Problem: r.lacks()}
	api.Stored.SignedIn = r.grant != nil && r.config.Auth == openapi.AuthorizationCode
	if server, err := url.Parse(r.about.Server); err == nil && !r.draft {
		if path := strings.TrimRight(server.EscapedPath(), "/"); path != "" && r.config.base().Path == "" {
			api.About.Warnings = append(api.About.Warnings, fmt.Sprintf("The document's own address ends in %s, and the base URL doesn't. If calls get 404, add it.", path))
		}
	}
	return api
}

func (r record) lacks() string {
	switch auth := r.config.Auth; {
	case r.draft:
		return ""
	case auth == openapi.AuthorizationCode && r.grant == nil:
		return "It needs you to sign in."
	case auth != AuthNone && auth != openapi.AuthorizationCode && !r.stored.Secret:
		return "No credential is stored for this address. Edit it, and enter one."
	case len(r.stored.Headers) < len(r.config.Headers):
		return "A header has no value stored for this address. Edit it, and enter one."
	}
	return ""
}

// Remove forgets an API and its secrets.
func (a *APIs) Remove(ctx context.Context, owner, name string) error {
	r, err := a.load(ctx, owner, name)
	if err != nil {
		return err
	}
	if _, err := a.db.Exec(ctx, `DELETE FROM rest_apis WHERE id = $1`, r.id); err != nil {
		return err
	}
	a.retire(ctx, r)
	return nil
}

// retire lets go of what this process holds for a revision that has passed.
func (a *APIs) retire(ctx context.Context, r record) {
	a.signIns.Abandon(ctx, r.id)
	a.connections.Remove(r.revision)
}
