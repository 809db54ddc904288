package rest

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"tidebreak/internal/db"
	"tidebreak/internal/oauth"
	"tidebreak/internal/problem"
	"tidebreak/internal/scrub"
	"tidebreak/internal/tool/rest/openapi"
)

// A line is a connection's way out, with its credentials unsealed.
type line struct {
	config    Config
	secrets   Secrets
	transport transport
	hidden    scrub.Scrubber
	tokens    *oauth.Tokens          // with OAuth
	refused   atomic.Pointer[string] // the last token that a write was refused with
}

// open unseals nothing until a request is to be sent, since the credential store may be locked.
func (c *connection) open(ctx context.Context) (*line, error) {
	old := c.line.Load()
	if old != nil && !old.hidden.Full() {
		return old, nil
	}
	a := c.apis
	secrets, err := a.secretsOf(ctx, c.record)
	if err != nil {
		return nil, err
	}
	l := &line{config: c.config, secrets: secrets, transport: a.newTransport(c.owner, c.config, secrets.ProxyLogin)}
	l.hidden.Learn(secrets.spellings(c.config)...)
	if c.config.TokenURL != "" {
		l.tokens = &oauth.Tokens{
			Client: oauth.Through(l.transport), Secrets: a.options.Secrets, Purpose: c.purpose("grant"), Hidden: &l.hidden,
			Lock: filepath.Join(a.options.DataDir, "locks", "rest-"+c.id),
			Load: func(ctx context.Context) ([]byte, error) {
				return db.One(ctx, a.db, db.Column[[]byte], `SELECT sealed_grant FROM rest_apis WHERE id = $1 AND revision = $2`, c.id, c.revision)
			},
			Swap: func(ctx context.Context, old, renewed []byte) error {
				defer a.options.Changed(c.owner)
				_, err := a.db.Exec(ctx, `UPDATE rest_apis SET sealed_grant = $1 WHERE id = $2 AND sealed_grant = $3`, db.OrNull(renewed), c.id, old)
				return err
			},
		}
	}
	c.line.CompareAndSwap(old, l)
	return c.line.Load(), nil
}

// token returns the credential to send, which is empty if none is stored.
func (l *line) token(ctx context.Context, refused string) (string, error) {
	if l.tokens == nil {
		return l.secrets.Secret, nil
	}
	if last := l.refused.Swap(nil); last != nil {
		refused = cmp.Or(refused, *last)
	}
	token, err := l.tokens.Get(ctx, refused)
	if errors.Is(err, oauth.ErrSignedOut) {
		err = problem.Reword(err, "it is not signed in to. The user can do that in Settings under Connected apps")
	}
	return token, err
}

func (l *line) sign(request *http.Request, token string) {
	for name, value := range l.secrets.Headers {
		request.Header.Set(name, value)
	}
	switch auth := l.config.Auth; {
	case token == "":
	case auth == openapi.HeaderKey:
		request.Header.Set(l.config.KeyName, token)
	case auth == openapi.QueryKey:
		// A redirect may have handed the key back.
		prefix := url.QueryEscape(l.config.KeyName) + "="
		pairs := slices.DeleteFunc(strings.Split(request.URL.RawQuery, "&"), func(pair string) bool { return pair == "" || strings.HasPrefix(pair, prefix) })
		request.URL.RawQuery = strings.Join(append(pairs, prefix+url.QueryEscape(token)), "&")
	case auth == openapi.Basic:
		request.Header.Set("Authorization", "Basic "+inBase64(token))
	default:
		request.Header.Set("Authorization", "Bearer "+token)
	}
}
