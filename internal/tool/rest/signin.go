package rest

import (
	"context"
	"crypto/rand"

	"tidebreak/internal/oauth"
	"tidebreak/internal/problem"
	"tidebreak/internal/tool/rest/openapi"
)

// SignIn returns the page for the user to open. The rest happens in the background.
func (a *APIs) SignIn(ctx context.Context, owner, name string) (page string, err error) {
	r, err := a.load(ctx, owner, name)
	if err != nil {
		return "", err
	}
	if r.draft || r.config.Auth != openapi.AuthorizationCode {
		return "", problem.Invalid.Errorf("The connected app %q has no sign-in. Edit it, and choose OAuth first.", name)
	}
	secrets, err := a.secretsOf(ctx, r)
	if err != nil {
		return "", err
	}
	a.signIns.Abandon(ctx, r.id)
	a.mu.Lock()
	defer a.mu.Unlock()
	if err := a.lifetime.Err(); err != nil {
		return "", err
	}
	transport := a.newTransport(r.owner, r.config, secrets.ProxyLogin)
	flow, err := oauth.Through(transport).BeginAt(r.config.AuthorizationURL, r.config.blankGrant(secrets), a.options.PublicURL)
	if err != nil {
		return "", problem.Unavailable.Errorf("Signing in to %s can't begin: %w.", name, err)
	}
	work, err := a.signIns.Attend(a.lifetime, owner, r.id, flow, func(waiting context.Context) error {
		defer transport.CloseIdleConnections()
		return flow.Finish(waiting, func(grant oauth.Grant) (err error) {
			signedIn := r
			signedIn.revision = rand.Text() // It may be another account, which earlier consent was not for.
			if signedIn.grant, err = a.options.Secrets.SealJSON(waiting, grant, r.purpose("grant")); err != nil {
				return err
			}
			return a.store(waiting, r, signedIn, nil)
		})
	})
	a.waiting.Go(work)
	return flow.URL, err
}

// AwaitSignIn returns the API once its latest sign-in has ended, or why that failed.
func (a *APIs) AwaitSignIn(ctx context.Context, owner, name string) (API, error) {
	r, err := a.load(ctx, owner, name)
	if err != nil {
		return API{}, err
	}
	if failure, err := a.signIns.Await(ctx, r.id); err != nil {
		return API{}, err
	} else if failure != "" {
		return API{}, problem.Unavailable.Errorf("Signing in to %s failed: %s. Check its client id and URLs, and try again.", name, failure)
	}
	return a.Get(ctx, owner, name)
}

// SignOut forgets an API's tokens.
func (a *APIs) SignOut(ctx context.Context, owner, name string) (API, error) {
	old, err := a.load(ctx, owner, name)
	if err != nil || !old.view().Stored.SignedIn {
		return old.view(), err
	}
	r := old
	r.revision, r.grant = rand.Text(), nil
	if err := a.store(ctx, old, r, nil); err != nil {
		return API{}, err
	}
	a.retire(ctx, old)
	return r.view(), nil
}
