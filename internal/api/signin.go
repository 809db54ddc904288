package api

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"time"

	"tidebreak/internal/team/users"
)

// NewSignIn makes the code of a sign-in link, which is the server's URL followed by /#sign-in=CODE.
var NewSignIn = define("new-sign-in", "POST /sign-ins", "Make a code that signs one browser in, within ten minutes",
	func(ctx context.Context, s session, _ None) (SignIn, error) {
		return s.newSignIn(ctx, invitation{User: s.owner, Parent: s.token.ID})
	})

// A SignIn is good for one use, so a link in a browser's history or a log gives nothing away.
type SignIn struct {
	Code string `json:"code"`
}

// Link returns the address that uses the code. As a fragment, it isn't sent in any request for a page.
func (s SignIn) Link(serverURL string) string { return serverURL + "/#sign-in=" + s.Code }

// An invitation is what a link's code stands for.
type invitation struct{ User, Parent string }

const (
	linkPurpose = "link"
	// browserLifetime also bounds how long a change at the identity provider goes unseen.
	browserLifetime = 7 * 24 * time.Hour
)

func (s *Server) newSignIn(ctx context.Context, in invitation) (SignIn, error) {
	code, err := s.Users.NewCode(ctx, linkPurpose, in)
	return SignIn{code}, err
}

// serveSignIn trades a code for a token. The page keeps that in its origin's
// storage, since a cookie would be sent to every other port of localhost too.
func (s *Server) serveSignIn(w http.ResponseWriter, r *http.Request) {
	var in struct {
		Code string
		Ask  bool // whether to answer with a question, if there is one, and leave the code good
	}
	_ = json.NewDecoder(io.LimitReader(r.Body, 1024)).Decode(&in) // No code is a wrong code.
	var out linkAnswer
	var err error
	if in.Ask && s.Team() {
		out, err = s.question(r.Context(), in.Code, tokenOf(r))
	}
	if err == nil && out.Account == "" {
		out.Token, err = s.redeem(r.Context(), in.Code)
	}
	switch {
	case errors.Is(err, users.ErrUnknown):
		refuse(w, http.StatusUnauthorized, "This link has been used, or has expired.")
	case err != nil:
		s.fail(w, err)
	default:
		answer(w, out)
	}
}

// A linkAnswer has a token, or else the accounts to ask about.
type linkAnswer struct {
	Token   string `json:"token,omitempty"`
	Account string `json:"account,omitempty"`
	Instead string `json:"instead,omitempty"` // of whom
}

// question names the account that a link would put a browser in. Any user can send another a link to
// their own, and then read what is typed there. It is empty if no account changes, or only the operator's is entered.
func (s *Server) question(ctx context.Context, code, held string) (linkAnswer, error) {
	var in invitation
	if err := s.Users.Peek(ctx, linkPurpose, code, &in); err != nil {
		return linkAnswer{}, err
	}
	now, err := s.identify(ctx, held)
	if err != nil && !errors.Is(err, users.ErrUnknown) {
		return linkAnswer{}, err
	} else if cmp.Or(now.user.ID, users.OperatorID) == in.User {
		return linkAnswer{}, nil
	}
	next, err := s.Users.Get(ctx, in.User)
	// An address, since a name may be anyone's. The operator has none.
	return linkAnswer{Account: cmp.Or(next.Email, next.Name), Instead: cmp.Or(now.user.Email, now.user.Name)}, err
}

func (s *Server) redeem(ctx context.Context, code string) (string, error) {
	var in invitation
	if err := s.Users.Redeem(ctx, linkPurpose, code, &in); err != nil {
		return "", err
	}
	if !s.Team() {
		return s.OperatorToken, nil
	}
	return s.browserToken(ctx, in)
}

func (s *Server) browserToken(ctx context.Context, in invitation) (string, error) {
	_, secret, err := s.Users.Issue(ctx, in.User, users.Token{Name: "Browser", Browser: true, Parent: in.Parent, Expires: time.Now().Add(browserLifetime)})
	return secret, err
}
