package api

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"

	"tidebreak/internal/problem"
	"tidebreak/internal/team/users"
)

// serveWays tells a page that isn't signed in what to offer.
func (s *Server) serveWays(w http.ResponseWriter, _ *http.Request) {
	answer(w, map[string]bool{"team": s.Team(), "oidc": s.SSO != nil})
}

// withSSO wraps a step of signing in, which anybody may ask for.
func (s *Server) withSSO(step func(context.Context, io.Reader) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if s.SSO == nil {
			refuse(w, http.StatusNotFound, "This server has no identity provider. Ask its operator for a sign-in link.")
		} else if !s.limits.signIns.Allow(s.senderOf(r)) {
			tooMany(w, "Too many sign-ins are coming from your network. Wait a moment.")
		} else if out, err := step(r.Context(), io.LimitReader(r.Body, 64<<10)); err != nil {
			s.fail(w, err)
		} else {
			answer(w, out)
		}
	}
}

func (s *Server) beginOIDC(ctx context.Context, _ io.Reader) (any, error) { return s.SSO.Begin(ctx) }

func (s *Server) finishOIDC(ctx context.Context, body io.Reader) (any, error) {
	var in struct{ Query, Proof string }
	unfit := json.NewDecoder(body).Decode(&in)
	query, err := url.ParseQuery(in.Query)
	if unfit != nil || err != nil {
		return nil, problem.Invalid.Errorf("That is not what an identity provider sends back. Sign in again.")
	}
	id, err := s.SSO.Finish(ctx, query, in.Proof)
	if err != nil {
		return nil, err
	}
	u, lost, err := s.Users.Admit(ctx, id)
	err = s.audited(ctx, users.User{ID: u.ID, Email: strings.ToLower(id.Email)}, err, oidcEntry(u, err))
	if lost {
		err = errors.Join(err, s.stopTurns(ctx, u.ID))
	}
	if err != nil {
		return nil, err
	}
	token, err := s.browserToken(ctx, invitation{User: u.ID})
	return map[string]string{"token": token}, err
}
