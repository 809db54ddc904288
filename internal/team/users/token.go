package users

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"
	"strings"
	"time"

	"tidebreak/internal/db"
	"tidebreak/internal/problem"
)

const (
	// MaxLifetime is the longest that a token lasts.
	MaxLifetime = 366 * 24 * time.Hour
	maxTokens   = 100    // of each user, and as many browsers
	tokenPrefix = "tbk_" // lets scanners find one that has leaked
)

// A Scope narrows what a token may do. The empty one is all that its user may.
type Scope string

// GatewayScope reaches only the gateway's routes.
const GatewayScope Scope = "gateway"

// MetricsScope reaches only /metrics, so little is lost if it crosses a network in the clear.
const MetricsScope Scope = "metrics"

// A Token stands for a user. Its secret is not kept.
type Token struct {
	ID      string    `json:"id"`
	Name    string    `json:"name"`
	Scope   Scope     `json:"scope,omitempty" enum:"gateway,metrics" doc:"If set, it reaches only /api/v1/gateway/, or only /metrics"`
	Browser bool      `json:"browser" doc:"A browser's sign-in"`
	Parent  string    `json:"parent,omitempty" doc:"The token that made it, and that it ends with"`
	Created time.Time `json:"created"`
	Expires time.Time `json:"expires"`
}

// Bequest returns the Parent of any token that this one makes, so that a stolen one can't outlast
// its revocation. It is empty for a person's own sign-in, which their API tokens should outlive.
func (t Token) Bequest() string {
	if t.Browser && t.Parent == "" {
		return ""
	}
	return t.ID
}

const tokenColumns = `tokens.id, tokens.name, scope, browser, COALESCE(parent, ''), tokens.created, expires`

// tokenRow is where tokenColumns are scanned to.
type tokenRow struct {
	Token
	scope            string
	created, expires int64
}

func (r *tokenRow) columns() []any {
	return []any{&r.ID, &r.Name, &r.scope, &r.Browser, &r.Parent, &r.created, &r.expires}
}

func (r *tokenRow) token() Token {
	r.Scope, r.Created, r.Expires = Scope(r.scope), time.UnixMilli(r.created).UTC(), time.UnixMilli(r.expires).UTC()
	return r.Token
}

func readToken(scan db.Scan) (Token, error) {
	var row tokenRow
	err := scan(row.columns()...)
	return row.token(), err
}

func hash(secret string) string {
	sum := sha256.Sum256([]byte(secret)) // A secret has 130 random bits, so a slow hash would add nothing.
	return hex.EncodeToString(sum[:])
}

// ErrUnknown says that a token or a code stands for nobody.
var ErrUnknown = errors.New("it is wrong, expired or revoked")

// Issue makes a token for a user from t's Name, Scope, Browser, Parent and Expires, and returns its secret.
func (d *Directory) Issue(ctx context.Context, user string, t Token) (_ Token, secret string, err error) {
	t.ID, t.Name, secret = newID(), strings.TrimSpace(t.Name), tokenPrefix+rand.Text()
	t.Created, t.Expires = time.UnixMilli(now()).UTC(), t.Expires.Truncate(time.Millisecond).UTC()
	switch {
	case t.Name == "" || !isName(t.Name):
		return t, "", problem.Invalid.Errorf("A token needs a name that says what it is for: one line of up to %d characters.", maxName)
	case !t.Expires.After(t.Created) || t.Expires.Sub(t.Created) > MaxLifetime:
		return t, "", problem.Invalid.Errorf("A token lasts from 1 to %d days.", MaxLifetime/(24*time.Hour))
	case t.Scope != "" && t.Scope != GatewayScope && t.Scope != MetricsScope:
		return t, "", problem.Invalid.Errorf("There is no scope %q. Give %s, %s or none.", t.Scope, GatewayScope, MetricsScope)
	}
	err = d.db.Write(ctx, func(tx *db.Tx) error {
		u, err := locked(ctx, tx, user)
		if err != nil {
			return err
		} else if u.Disabled {
			return errDisabled(u)
		}
		var parent any
		if t.Parent != "" {
			maker, err := db.One(ctx, tx, readToken, `SELECT `+tokenColumns+` FROM tokens WHERE id = $1 AND expires > $2`, t.Parent, now())
			if errors.Is(err, sql.ErrNoRows) {
				return problem.Forbidden.Errorf("The token that asked for this has been revoked, or has expired. Sign in again.")
			} else if err != nil {
				return err
			}
			if parent = t.Parent; maker.Expires.Before(t.Expires) {
				t.Expires = maker.Expires
			}
		}
		if err := makeRoom(ctx, tx, u.ID, t.Browser); err != nil {
			return err
		}
		_, err = tx.Exec(ctx, `INSERT INTO tokens (id, owner, hash, name, scope, browser, parent, created, expires) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
			t.ID, u.ID, hash(secret), t.Name, string(t.Scope), t.Browser, parent, t.Created.UnixMilli(), t.Expires.UnixMilli())
		return err
	})
	if err != nil {
		return Token{}, "", err
	}
	return t, secret, nil
}

func errDisabled(u User) error {
	return problem.Forbidden.Errorf("The account of %s is disabled. An admin can enable it again.", u.Email)
}

// makeRoom forgets expired tokens. The oldest browser gives way, so that nobody is locked out.
func makeRoom(ctx context.Context, tx *db.Tx, owner string, browser bool) error {
	if _, err := tx.Exec(ctx, `DELETE FROM tokens WHERE owner = $1 AND expires <= $2`, owner, now()); err != nil {
		return err
	}
	held, err := db.All(ctx, tx, db.Column[string], `SELECT id FROM tokens WHERE owner = $1 AND browser = $2 ORDER BY created`, owner, browser)
	if err != nil || len(held) < maxTokens {
		return err
	} else if !browser {
		return problem.Conflict.Errorf("A user has at most %d tokens. Revoke one first.", maxTokens)
	}
	_, err = tx.Exec(ctx, `DELETE FROM tokens WHERE id = $1`, held[0])
	return err
}

// vouchedFor ends the tokens of someone who has left the identity provider, which doesn't tell us.
const vouchedFor = 30 * 24 * time.Hour

// Authenticate returns whom a secret stands for, in one read, or [ErrUnknown].
func (d *Directory) Authenticate(ctx context.Context, secret string) (User, Token, error) {
	if !strings.HasPrefix(secret, tokenPrefix) {
		return User{}, Token{}, ErrUnknown
	}
	var row tokenRow
	u, err := db.One(ctx, d.db, func(scan db.Scan) (User, error) { return readUserAnd(scan, row.columns()...) },
		`SELECT owner, COALESCE(email, ''), COALESCE(users.name, ''), COALESCE(promoted OR designated, FALSE), COALESCE(member_of, '[]'),
			COALESCE(disabled, FALSE), subject IS NOT NULL, `+tokenColumns+`
		FROM tokens LEFT JOIN users ON users.id = owner WHERE hash = $1 AND expires > $2 AND (subject IS NULL OR vouched > $3 OR scope = 'metrics')`,
		hash(secret), now(), now()-vouchedFor.Milliseconds())
	switch {
	case errors.Is(err, sql.ErrNoRows), err == nil && u.Disabled:
		return User{}, Token{}, ErrUnknown
	case err == nil && u.ID == OperatorID:
		u = Operator()
	}
	return u, row.token(), err
}

// Tokens returns those of a user that still work, newest first.
func (d *Directory) Tokens(ctx context.Context, owner string) ([]Token, error) {
	return db.All(ctx, d.db, readToken, `SELECT `+tokenColumns+` FROM tokens WHERE owner = $1 AND expires > $2 ORDER BY created DESC, id`, owner, now())
}

// Revoke ends a user's token, and those that it made.
func (d *Directory) Revoke(ctx context.Context, owner, id string) error {
	revoked, err := d.db.Exec(ctx, `DELETE FROM tokens WHERE owner = $1 AND id = $2`, owner, db.Text(id))
	if err != nil {
		return err
	} else if revoked == 0 {
		return problem.NotFound.Errorf("There is no token %q. See `tidebreak token list`.", id)
	}
	d.changed(owner)
	return nil
}
