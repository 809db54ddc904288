package mcp

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"tidebreak/internal/db"
	"tidebreak/internal/tool/mcp/oauth"
)

// tokens supplies one connection's access tokens. The stored grant is the truth,
// since another process may have spent the refresh token that we remember.
type tokens struct {
	servers *Servers
	record  record
	hidden  *scrubber
	last    atomic.Pointer[oauth.Grant]
}

// get returns a token that is neither expired nor the refused one.
func (t *tokens) get(ctx context.Context, refused string) (string, error) {
	usable := func(g oauth.Grant) bool { return g.Fresh() && g.AccessToken != refused }
	if last := t.last.Load(); last != nil && usable(*last) {
		return last.AccessToken, nil
	}
	unlock, err := t.servers.lockGrant(ctx, t.record)
	if err != nil {
		return "", err
	}
	defer unlock()
	// A refresh that is dropped halfway would sign the user out, so Stop waits for it.
	ctx = context.WithoutCancel(ctx)
	grant, sealed, err := t.load(ctx)
	if err == nil && !usable(grant) {
		grant, err = t.refresh(ctx, grant, sealed)
	}
	if err != nil {
		return "", err
	}
	t.last.Store(&grant)
	return grant.AccessToken, nil
}

func (t *tokens) load(ctx context.Context) (grant oauth.Grant, sealed []byte, err error) {
	s, r := t.servers, t.record
	sealed, err = db.One(ctx, s.db, db.Column[[]byte], `SELECT sealed_grant FROM mcp_servers WHERE id = $1 AND audience = $2`, r.id, r.audience)
	if errors.Is(err, sql.ErrNoRows) || err == nil && sealed == nil {
		err = oauth.ErrSignedOut
	}
	if err != nil {
		return grant, nil, err
	}
	grant, err = unseal[oauth.Grant](ctx, s, sealed, r.purpose("grant"))
	t.hidden.learn(grant.AccessToken, grant.RefreshToken, grant.ClientSecret)
	return grant, sealed, err
}

// refresh stores the renewed grant, or forgets one that has expired.
func (t *tokens) refresh(ctx context.Context, grant oauth.Grant, old []byte) (oauth.Grant, error) {
	s, r := t.servers, t.record
	grant, err := oauth.New(r.config.endpoint()).Refresh(ctx, grant)
	var sealed []byte
	if err == nil {
		t.hidden.learn(grant.AccessToken, grant.RefreshToken)
		sealed, err = s.sealGrant(ctx, r, grant)
	}
	if err != nil && !errors.Is(err, oauth.ErrSignedOut) {
		return grant, err
	}
	_, stored := s.db.Exec(ctx, `UPDATE mcp_servers SET sealed_grant = $1 WHERE id = $2 AND sealed_grant = $3`, orNull(sealed), r.id, old)
	return grant, errors.Join(err, stored)
}

func (s *Servers) sealGrant(ctx context.Context, r record, grant oauth.Grant) ([]byte, error) {
	return s.options.Secrets.Seal(ctx, []byte(encode(grant)), r.purpose("grant"))
}

// lockGrant excludes other goroutines and other processes alike.
func (s *Servers) lockGrant(ctx context.Context, r record) (unlock func(), err error) {
	dir := filepath.Join(s.options.DataDir, "locks")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, "mcp-"+r.id))
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return nil, err
	}
	return func() { _ = lock.Close() }, nil
}
