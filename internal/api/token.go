package api

import (
	"cmp"
	"context"
	"errors"
	"time"

	"tidebreak/internal/problem"
	"tidebreak/internal/team/users"
)

// The operations on a team's tokens.
var (
	ListTokens  = define("list-tokens", "GET /tokens", "List API tokens and signed-in browsers, newest first", listTokens)
	CreateToken = define("create-token", "POST /tokens", "Make an API token. Its secret is given only this once", createToken)
	RevokeToken = define("revoke-token", "DELETE /tokens/{token}", "Revoke a token, with those that it made", revokeToken)
	SignOut     = define("sign-out", "DELETE /account/token", "Revoke the token that this request carries", signOut)
)

// Whose names the user whose tokens are meant.
type Whose struct {
	User string `query:"user" doc:"An admin may name another user, by id or email address"`
}

// A ListedToken is one of a user's.
type ListedToken struct {
	users.Token
	Current bool `json:"current" doc:"This request carried it"`
}

func listTokens(ctx context.Context, s session, in Whose) ([]ListedToken, error) {
	u, err := s.userNamed(ctx, in.User)
	if err != nil {
		return nil, err
	}
	tokens, err := s.Users.Tokens(ctx, u.ID)
	list := make([]ListedToken, len(tokens))
	for i, t := range tokens {
		list[i] = ListedToken{t, t.ID == s.token.ID}
	}
	return list, err
}

// TokenRequest is the request to make a token.
type TokenRequest struct{ Body NewToken }

// A NewToken says what token to make. One that an API token makes ends with it.
type NewToken struct {
	Name  string      `json:"name" doc:"What it is for"`
	Days  int         `json:"days,omitzero" doc:"How long it lasts: up to 366, and by default 90"`
	Scope users.Scope `json:"scope,omitempty" enum:"gateway,metrics"`
	User  string      `json:"user,omitempty" doc:"The operator may name another user"`
}

// An IssuedToken has its secret.
type IssuedToken struct {
	users.Token
	Secret string `json:"secret"`
}

func createToken(ctx context.Context, s session, in TokenRequest) (IssuedToken, error) {
	u, err := s.actingAs(ctx, in.Body.User)
	if err != nil {
		return IssuedToken{}, err
	} else if in.Body.Scope == users.MetricsScope && !u.Admin {
		return IssuedToken{}, errNotAdmin
	}
	days := min(max(cmp.Or(in.Body.Days, 90), -1), 1000) // No overflow makes a wrong number right.
	t, secret, err := s.Users.Issue(ctx, u.ID, users.Token{
		Name: in.Body.Name, Scope: in.Body.Scope, Parent: s.token.Bequest(), Expires: time.Now().Add(time.Duration(days) * 24 * time.Hour),
	})
	return IssuedToken{t, secret}, s.audited(ctx, s.user, err, tokenEntry("Made", u, t.ID))
}

// TokenRef names a token.
type TokenRef struct {
	Token string `path:"token"`
	User  string `query:"user" doc:"An admin may name another user, by id or email address"`
}

func revokeToken(ctx context.Context, s session, in TokenRef) (None, error) {
	u, err := s.userNamed(ctx, in.User)
	if err != nil {
		return None{}, err
	}
	return None{}, s.audited(ctx, s.user, s.Users.Revoke(ctx, u.ID, in.Token), tokenEntry("Revoked", u, in.Token))
}

func signOut(ctx context.Context, s session, _ None) (None, error) {
	if s.token.ID == "" {
		return None{}, problem.Conflict.Errorf("This is the data folder's own token. To replace it, delete the file `token` there and restart.")
	}
	return None{}, s.audited(ctx, s.user, s.Users.Revoke(ctx, s.owner, s.token.ID), tokenEntry("Signed out of", s.user, s.token.ID))
}

// recheckInterval covers a signal that was lost while the database was away.
const recheckInterval = 30 * time.Second

// untilRevoked returns once the caller's token has stopped working, or ctx has ended.
func (s session) untilRevoked(ctx context.Context, secret string) {
	changed := s.Journal.Listen(rightsOf(s.owner))
	defer changed.Close()
	for ctx.Err() == nil {
		if _, _, err := s.Users.Authenticate(ctx, secret); errors.Is(err, users.ErrUnknown) || time.Now().After(s.token.Expires) {
			return
		}
		select {
		case <-ctx.Done():
		case <-changed.C:
		case <-time.After(min(recheckInterval, time.Until(s.token.Expires))):
		}
	}
}
