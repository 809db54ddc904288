package mcp

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"

	"tidebreak/internal/oauth"
	"tidebreak/internal/problem"
	"tidebreak/internal/secret"
)

// SignIn switches a server to OAuth, and returns the page for the user to open. The
// rest happens in the background, and ends with the server being verified.
func (s *Servers) SignIn(ctx context.Context, owner, name string) (page string, err error) {
	old, err := s.loadEnabled(ctx, owner, name)
	if err != nil {
		return "", err
	}
	if !old.config.remote() {
		return "", problem.Invalid.Errorf("The MCP server %q is a local process, which has no sign-in. Give it a token in a variable.", name)
	}
	draft := Draft{Name: name, Config: old.config}
	draft.Config.Auth = AuthOAuth
	draft.Config.Headers = slices.DeleteFunc(slices.Clone(old.config.Headers), func(h string) bool { return strings.EqualFold(h, "Authorization") })
	r, err := s.revise(ctx, old, draft)
	if err != nil {
		return "", err
	}
	s.signIns.Abandon(ctx, r.id)
	flow, challenge, err := s.beginSignIn(ctx, r)
	if err != nil {
		return "", problem.Unavailable.Errorf("Signing in to the MCP server %q can't begin: %w. Check its URL and its client id, or use a bearer token.", name, err)
	}
	r.status = wantingSignIn(r, challenge)
	work, err := s.signIns.Attend(s.lifetime, owner, r.id, flow, func(ctx context.Context) error { return s.finishSignIn(ctx, r, flow, challenge) })
	s.spawn(work)
	if err == nil && r.revision != old.revision {
		if err = s.store(ctx, old, r, nil); err != nil {
			s.signIns.Abandon(ctx, r.id)
		}
	}
	return flow.URL, err
}

func (s *Servers) beginSignIn(ctx context.Context, r record) (*oauth.Flow, oauth.Challenge, error) {
	request := oauth.Request{ClientID: r.config.ClientID, Server: s.options.PublicURL}
	if r.status.SignIn != nil {
		request.Challenge = *r.status.SignIn
	}
	if request.Challenge.Metadata == "" && len(request.Challenge.Scopes) == 0 {
		request.Challenge = s.provoke(ctx, r)
	}
	secrets, err := s.secretsOf(ctx, r)
	if err != nil {
		return nil, request.Challenge, err
	}
	request.ClientSecret = secrets.ClientSecret
	request.Previous, _ = secret.OpenJSON[oauth.Grant](ctx, s.options.Secrets, r.grant, r.purpose("grant")) // A damaged one is about to be replaced.
	flow, err := s.oauthOf(r).Begin(ctx, request)
	return flow, request.Challenge, err
}

// provoke knocks without a token, to hear how the server wants to be signed in to.
func (s *Servers) provoke(ctx context.Context, r record) oauth.Challenge {
	r.grant = nil
	c, err := s.connect(ctx, s.slot(r), r)
	c.close()
	if refused, ok := errors.AsType[*refusal](err); ok {
		return refused.challenge
	}
	return oauth.Challenge{}
}

// finishSignIn may have nobody waiting for it, so the outcome also becomes the server's status.
func (s *Servers) finishSignIn(ctx context.Context, r record, flow *oauth.Flow, challenge oauth.Challenge) error {
	err := flow.Finish(ctx, func(grant oauth.Grant) error {
		// Read again, since a refresh may have replaced the grant.
		old, err := s.load(ctx, r.owner, r.name)
		if err != nil || old.revision != r.revision {
			return errors.Join(errors.New("the server was changed meanwhile"), err)
		}
		signedIn := old
		// It may be another account, which earlier approvals were not for.
		signedIn.revision, signedIn.status = rand.Text(), status{Health: NotVerified}
		if signedIn.grant, err = s.options.Secrets.SealJSON(ctx, grant, old.purpose("grant")); err != nil {
			return err
		}
		return s.store(ctx, old, signedIn, nil)
	})
	switch {
	case err == nil:
		_, _ = s.Verify(ctx, r.owner, r.name)
	case !errors.Is(ctx.Err(), context.Canceled):
		s.options.Log.Info("A sign-in failed.", "server", r.name) // The error may quote the code.
		failed := wantingSignIn(r, challenge)
		failed.Problem = problem.Unavailable.Errorf("Signing in to the MCP server %q failed: %w. Try again.", r.name, err).Error()
		_ = s.report(s.lifetime, r, failed)
	}
	return err
}

func wantingSignIn(r record, challenge oauth.Challenge) status {
	return status{Health: NeedsAttention, Problem: "The MCP server \"" + r.name + "\" needs you to sign in.", SignIn: &challenge}
}

// AwaitSignIn returns the server once no sign-in to it is under way. If that failed, the server's problem says why.
func (s *Servers) AwaitSignIn(ctx context.Context, owner, name string) (Server, error) {
	r, err := s.load(ctx, owner, name)
	if err != nil {
		return Server{}, err
	}
	if _, err := s.signIns.Await(ctx, r.id); err != nil {
		return Server{}, err
	}
	return s.get(ctx, owner, name)
}

// SignOut forgets a server's tokens, and then asks its authorization server to.
func (s *Servers) SignOut(ctx context.Context, owner, name string) (Server, error) {
	old, err := s.load(ctx, owner, name)
	if err != nil {
		return Server{}, err
	}
	s.signIns.Abandon(ctx, old.id)
	if old.grant == nil {
		return s.view(ctx, old)
	}
	s.stop(old)
	r := old
	r.revision, r.grant = rand.Text(), nil
	r.status = wantingSignIn(r, oauth.Challenge{})
	if err := s.store(ctx, old, r, nil); err != nil {
		return Server{}, err
	}
	if grant, err := secret.OpenJSON[oauth.Grant](ctx, s.options.Secrets, old.grant, old.purpose("grant")); err == nil {
		revoking, cancel := context.WithTimeout(ctx, sideTimeout)
		defer cancel()
		_ = s.oauthOf(r).Revoke(revoking, grant) // We no longer have the tokens either way.
	}
	return s.get(ctx, owner, name)
}
