// Package sso signs people in through an OpenID Connect provider.
//
// A visit to the provider is finished once, on any node, and only by the browser that began it.
// A person is their issuer and subject. Nothing is believed of an address that isn't verified.
package sso

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"tidebreak/internal/problem"
	"tidebreak/internal/team/users"
)

const requestTimeout = 15 * time.Second

// A Provider is the organisation's identity provider. It is safe for concurrent use.
type Provider struct {
	users           *users.Directory
	issuer          string
	client          oauth2.Config // without its endpoints
	groupsClaim     string
	trustsEmail     bool
	allowed, admins rules

	discovered atomic.Pointer[oidc.Provider]
}

// A Departure begins a visit to the provider.
type Departure struct {
	URL string `json:"url"`
	// Proof stays in the browser, so that nobody can have another's browser finish their own visit.
	Proof string `json:"proof"`
}

// A visit is what its state parameter stands for.
type visit struct{ Nonce, Verifier string }

func purpose(proof string) string { return "oidc " + proof }

func bounded(ctx context.Context) context.Context {
	return oidc.ClientContext(ctx, &http.Client{Timeout: requestTimeout})
}

// discover asks only when someone signs in, so a provider that is down keeps no node from starting.
func (p *Provider) discover(ctx context.Context) (_ *oidc.Provider, client oauth2.Config, err error) {
	found := p.discovered.Load()
	if found == nil {
		if found, err = oidc.NewProvider(bounded(ctx), p.issuer); err != nil {
			return nil, client, problem.Unavailable.Errorf("The identity provider can't be used (%.300v). Try again, or have an admin check %sISSUER.", err, variables)
		}
		p.discovered.Store(found)
	}
	client = p.client
	client.Endpoint = found.Endpoint()
	return found, client, nil
}

// Begin returns where to send a browser.
func (p *Provider) Begin(ctx context.Context) (Departure, error) {
	_, client, err := p.discover(ctx)
	if err != nil {
		return Departure{}, err
	}
	proof, v := rand.Text(), visit{rand.Text(), oauth2.GenerateVerifier()}
	state, err := p.users.NewCode(ctx, purpose(proof), v)
	return Departure{client.AuthCodeURL(state, oidc.Nonce(v.Nonce), oauth2.S256ChallengeOption(v.Verifier)), proof}, err
}

// Finish takes the query with which a browser came back, and says who that is.
func (p *Provider) Finish(ctx context.Context, query url.Values, proof string) (id users.Identity, err error) {
	var v visit
	if err := p.users.Redeem(ctx, purpose(proof), query.Get("state"), &v); errors.Is(err, users.ErrUnknown) {
		return id, problem.Invalid.Errorf("That sign-in has expired, or was begun in another tab. Sign in again.")
	} else if err != nil {
		return id, err
	}
	if refusal := query.Get("error"); refusal != "" {
		return id, problem.Forbidden.Errorf("The identity provider did not sign you in: %.300s. Try again, or ask whoever runs it.", cmp.Or(query.Get("error_description"), refusal))
	}
	found, client, err := p.discover(ctx)
	if err != nil {
		return id, err
	}
	subject, said, err := p.exchange(bounded(ctx), found, client, query.Get("code"), v)
	if err != nil {
		return id, problem.Unavailable.Errorf("The identity provider's answer can't be used (%.300v). Try again, or have an admin check %sCLIENT_ID and its secret.", err, variables)
	}
	return p.identify(subject, said)
}

func (p *Provider) exchange(ctx context.Context, found *oidc.Provider, client oauth2.Config, code string, v visit) (subject string, said claims, err error) {
	tokens, err := client.Exchange(ctx, code, oauth2.VerifierOption(v.Verifier))
	if err != nil {
		return "", nil, err
	}
	raw, _ := tokens.Extra("id_token").(string) // Verifying says if there is none.
	token, err := found.Verifier(&oidc.Config{ClientID: client.ClientID}).Verify(ctx, raw)
	switch {
	case err != nil:
		return "", nil, err
	case token.Nonce != v.Nonce:
		return "", nil, errors.New("its ID token is for another sign-in")
	case token.Subject == "":
		return "", nil, errors.New("its ID token has no subject")
	}
	if err := token.Claims(&said); err != nil || found.UserInfoEndpoint() == "" || said["email"] != nil && said.at(p.groupsClaim) != nil {
		return token.Subject, said, err
	}
	// Many providers keep the ID token thin.
	info, err := found.UserInfo(ctx, oauth2.StaticTokenSource(tokens))
	if err != nil {
		return "", nil, err
	} else if info.Subject != token.Subject {
		return "", nil, errors.New("its user info is of someone else")
	}
	var more claims
	err = info.Claims(&more)
	return token.Subject, said.over(more), err
}
