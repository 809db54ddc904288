package gateway

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"
	"time"

	"tidebreak/internal/db"
	"tidebreak/internal/loopback"
	"tidebreak/internal/oauth"
	"tidebreak/internal/problem"
	"tidebreak/internal/secret"
	"tidebreak/internal/team/users"
)

// A Link is a person's own Tidebreak's sign-in to their organisation's server. It is safe for concurrent use.
type Link struct {
	db        *db.DB
	secrets   *secret.Box
	changed   func(owner string)
	transport *http.Transport
	signIns   oauth.Desk
	asked     sync.Map // of the time at which each part of a catalogue was last asked for

	lifetime context.Context
	end      context.CancelFunc
	waiting  sync.WaitGroup
	mu       sync.Mutex // keeps a sign-in from starting once Close waits
}

// NewLink starts nothing. It calls changed when the sign-in or the catalogue has.
func NewLink(database *db.DB, secrets *secret.Box, changed func(owner string)) *Link {
	l := &Link{db: database, secrets: secrets, changed: changed, signIns: oauth.Desk{DB: database}}
	l.transport = &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, TLSHandshakeTimeout: 30 * time.Second, IdleConnTimeout: 30 * time.Second, MaxIdleConnsPerHost: 8}
	l.lifetime, l.end = context.WithCancel(context.Background())
	return l
}

// Close ends a sign-in that waits for the browser.
func (l *Link) Close() {
	l.mu.Lock()
	l.end()
	l.mu.Unlock()
	l.waiting.Wait()
	l.transport.CloseIdleConnections()
}

// A Status says where a Tidebreak is signed in. It is empty if nowhere.
type Status struct {
	URL     string    `json:"url,omitempty"`
	Account string    `json:"account,omitempty"`
	Expires time.Time `json:"expires,omitzero"`
	Problem string    `json:"problem,omitempty" doc:"Why the user must sign in again"`
	Away    string    `json:"away,omitempty" doc:"Why the server can't be used now, if it was asked"`
}

// A stored is an owner's sign-in, with the catalogue as it last came.
type stored struct {
	owner, url, account string
	expires             time.Time
	sealedToken         []byte
	models, apis        []byte
}

func (l *Link) load(ctx context.Context, owner string) (stored, error) {
	s, err := db.One(ctx, l.db, func(scan db.Scan) (s stored, err error) {
		var expires int64
		err = scan(&s.owner, &s.url, &s.account, &expires, &s.sealedToken, &s.models, &s.apis)
		s.expires = time.UnixMilli(expires)
		return s, err
	}, `SELECT owner, url, account, expires, sealed_token, models, apis FROM gateway_links WHERE owner = $1`, owner)
	if errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return s, err
}

// purpose binds a token to its server, so that it opens for no other address.
func (s stored) purpose() string { return "gateway\x00" + s.owner + "\x00" + s.url }

func (s stored) check() error {
	switch {
	case s.url == "":
		return problem.NotFound.Errorf("This Tidebreak is signed in to no organisation's gateway. Sign in under Settings → Organisation, or with `tidebreak gateway sign-in URL`.")
	case !time.Now().Before(s.expires):
		return s.ended()
	}
	return nil
}

func (s stored) ended() error {
	return problem.Conflict.Errorf("Your sign-in to %s has expired, or was revoked. Sign in again under Settings → Organisation, or with `tidebreak gateway sign-in %[1]s`.", s.url)
}

// open returns a sign-in that can be used, with its token.
func (l *Link) open(ctx context.Context, owner string) (stored, string, error) {
	s, err := l.load(ctx, owner)
	if err == nil {
		err = s.check()
	}
	if err != nil {
		return s, "", err
	}
	token, err := l.secrets.Open(ctx, s.sealedToken, s.purpose())
	return s, string(token), err
}

// Status asks no server.
func (l *Link) Status(ctx context.Context, owner string) (Status, error) {
	s, err := l.load(ctx, owner)
	if s.url == "" {
		return Status{}, err
	}
	status := Status{URL: s.url, Account: s.account, Expires: s.expires}
	if err := s.check(); err != nil {
		status.Problem = err.Error()
	}
	return status, nil
}

// Check is Status, after asking the server whether it is there and still takes the token.
func (l *Link) Check(ctx context.Context, owner string) (Status, error) {
	asked := l.signedIn(ctx, owner, func(s stored, token string) error {
		return l.get(ctx, s.url, token, routes+"/account", new(users.User))
	})
	status, err := l.Status(ctx, owner)
	if asked != nil && status.URL != "" && status.Problem == "" {
		status.Away = asked.Error()
	}
	return status, err
}

// originOf reads a server's address. Its errors don't quote it, since it may be a sign-in link.
func originOf(address string) (string, error) {
	if address = strings.TrimSpace(address); !strings.Contains(address, "://") {
		address = "https://" + address
	}
	u, err := url.Parse(address)
	switch {
	case err != nil, u.Hostname() == "", u.User != nil, u.Scheme != "http" && u.Scheme != "https":
		return "", problem.Invalid.Errorf("That is not a server's address. It looks like https://tidebreak.example.com.")
	case u.Scheme == "http" && !loopback.Is(u.Hostname()):
		return "", problem.Invalid.Errorf("Your sign-in and your chats would cross the network unencrypted. Use https://%s.", u.Host)
	}
	return u.Scheme + "://" + strings.ToLower(u.Host), nil
}

func subject(owner string) string { return "gateway of " + owner }

// SignIn returns the server's page for the user to open. The rest happens in the background.
func (l *Link) SignIn(ctx context.Context, owner, address string) (page string, err error) {
	origin, err := originOf(address)
	if err != nil {
		return "", err
	}
	var ways struct{ Team bool }
	if err := l.get(ctx, origin, "", "/sign-in/ways", &ways); problem.KindOf(err) == problem.Unavailable {
		return "", err
	} else if !ways.Team {
		return "", problem.Invalid.Errorf("%s is not a team's Tidebreak server. Ask one of your organisation's admins for its address.", origin)
	}
	l.signIns.Abandon(ctx, subject(owner))
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.lifetime.Err(); err != nil {
		return "", err
	}
	device, _ := os.Hostname() // The server has a word for a nameless one.
	flow, err := oauth.Through(l.transport).BeginAt(origin+consentPath+"?"+url.Values{"device": {device}}.Encode(),
		oauth.Grant{ClientID: "tidebreak", Described: true, TokenURL: origin + TokenPath, Scopes: []string{string(users.GatewayScope)}}, "")
	if err != nil {
		return "", problem.Unavailable.Errorf("Signing in can't begin: %w.", err)
	}
	work, err := l.signIns.Attend(l.lifetime, owner, subject(owner), flow, func(waiting context.Context) error {
		return flow.Finish(waiting, func(grant oauth.Grant) error { return l.keep(waiting, stored{owner: owner, url: origin}, grant) })
	})
	l.waiting.Go(work)
	return flow.URL, err
}

// keep stores a sign-in in place of any before, which it revokes if it can.
func (l *Link) keep(ctx context.Context, s stored, grant oauth.Grant) (err error) {
	var user users.User
	var models, apis json.RawMessage
	for part, into := range map[string]any{"account": &user, modelsPart: &models, apisPart: &apis} {
		if err := l.get(ctx, s.url, grant.AccessToken, routes+"/"+part, into); err != nil {
			return err
		}
	}
	if s.sealedToken, err = l.secrets.Seal(ctx, []byte(grant.AccessToken), s.purpose()); err != nil {
		return err
	}
	_ = l.revoke(ctx, s.owner) // Or else it expires.
	defer l.forget(s.owner)
	_, err = l.db.Exec(ctx, `INSERT INTO gateway_links (owner, url, account, expires, sealed_token, models, apis) VALUES ($1, $2, $3, $4, $5, $6, $7)
		ON CONFLICT (owner) DO UPDATE SET url = $2, account = $3, expires = $4, sealed_token = $5, models = $6, apis = $7`,
		s.owner, s.url, db.Text(user.Label()), grant.Expiry.UnixMilli(), s.sealedToken, string(models), string(apis))
	return err
}

// AwaitSignIn returns the status once the latest sign-in has ended, or why that failed.
func (l *Link) AwaitSignIn(ctx context.Context, owner string) (Status, error) {
	if failure, err := l.signIns.Await(ctx, subject(owner)); err != nil {
		return Status{}, err
	} else if failure != "" {
		return Status{}, problem.Conflict.Errorf("Signing in failed: %s. Begin it again.", strings.TrimSuffix(failure, "."))
	}
	return l.Status(ctx, owner)
}

func (l *Link) revoke(ctx context.Context, owner string) error {
	if s, err := l.load(ctx, owner); err != nil || s.check() != nil {
		return err
	}
	s, token, err := l.open(ctx, owner)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	if err := l.exchange(ctx, http.MethodDelete, s.url, token, routes+"/token", nil, nil); !errors.Is(err, errUnknownToken) {
		return err
	}
	return nil
}

// SignOut revokes the token and forgets it. If the server can't be told, it is forgotten all the same, and the error says so.
func (l *Link) SignOut(ctx context.Context, owner string) error {
	l.signIns.Abandon(ctx, subject(owner))
	unrevoked := l.revoke(ctx, owner)
	defer l.forget(owner)
	if _, err := l.db.Exec(ctx, `DELETE FROM gateway_links WHERE owner = $1`, owner); err != nil || unrevoked == nil {
		return err
	}
	return problem.Unavailable.Errorf("This Tidebreak is signed out, but its token was not revoked. Revoke it on the server, under Settings → Account. %w", unrevoked)
}
