package rest

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"tidebreak/internal/oauth"
	"tidebreak/internal/problem"
	"tidebreak/internal/tool/rest/openapi"
)

const signInTimeout = 10 * time.Minute

// A signIn waits for the user's browser.
type signIn struct {
	owner  string
	flow   *oauth.Flow
	cancel context.CancelFunc
	done   chan struct{}
	err    error // once done
}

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
	a.abandonSignIn(r)
	a.mu.Lock()
	defer a.mu.Unlock()
	if err := a.lifetime.Err(); err != nil {
		return "", err
	}
	transport := a.newTransport(r.owner, r.config, secrets.ProxyLogin)
	flow, err := oauth.Through(transport).BeginAt(r.config.AuthorizationURL, r.config.blankGrant(secrets))
	if err != nil {
		return "", problem.Unavailable.Errorf("Signing in to %s can't begin: %w.", name, err)
	}
	waiting, cancel := context.WithTimeoutCause(a.lifetime, signInTimeout, errors.New("it was not finished in the browser within ten minutes"))
	pending := &signIn{owner: owner, flow: flow, cancel: cancel, done: make(chan struct{})}
	a.signIns[r.id] = pending
	a.waiting.Go(func() {
		defer close(pending.done)
		defer transport.CloseIdleConnections()
		defer cancel()
		pending.err = flow.Finish(waiting, func(grant oauth.Grant) (err error) {
			signedIn := r
			signedIn.revision = rand.Text() // It may be another account, which earlier consent was not for.
			if signedIn.grant, err = a.options.Secrets.SealJSON(waiting, grant, r.purpose("grant")); err != nil {
				return err
			}
			return a.store(waiting, r, signedIn, nil)
		})
	})
	return flow.URL, nil
}

func (a *APIs) lastSignIn(r record) *signIn {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.signIns[r.id]
}

func (a *APIs) abandonSignIn(r record) {
	if pending := a.lastSignIn(r); pending != nil {
		pending.cancel()
		<-pending.done
	}
}

// AwaitSignIn returns the API once its latest sign-in has ended, or why that failed.
func (a *APIs) AwaitSignIn(ctx context.Context, owner, name string) (API, error) {
	r, err := a.load(ctx, owner, name)
	if err != nil {
		return API{}, err
	}
	if pending := a.lastSignIn(r); pending != nil {
		select {
		case <-pending.done:
		case <-ctx.Done():
			return API{}, ctx.Err()
		}
		if pending.err != nil && !errors.Is(pending.err, context.Canceled) {
			return API{}, problem.Unavailable.Errorf("Signing in to %s failed: %w. Check its client id and URLs, and try again.", name, pending.err)
		}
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
	a.retire(old)
	return r.view(), nil
}

// SignIns returns an owner's latest sign-in to each API. Some may have ended.
func (a *APIs) SignIns(owner string) (flows []*oauth.Flow) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, latest := range a.signIns {
		if latest.owner == owner {
			flows = append(flows, latest.flow)
		}
	}
	return flows
}
