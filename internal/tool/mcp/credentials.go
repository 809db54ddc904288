package mcp

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync/atomic"

	"tidebreak/internal/oauth"
)

// A refusal is a server's "not as you are". It reads on from the server's name.
type refusal struct {
	reason    string
	challenge oauth.Challenge
}

func (r *refusal) Error() string { return r.reason }

// A forbidden error is a server's no to one request, from someone whom it knows.
type forbidden string

func (f forbidden) Error() string { return string(f) }

// credentials are added to each request of one connection, as it leaves.
type credentials struct {
	config   Config
	headers  map[string]string
	bearer   string
	tokens   *oauth.Tokens // if the server is signed in to
	accepted atomic.Bool   // the handshake has succeeded with them
}

func (s *Servers) newCredentials(c *connection, secrets Secrets) *credentials {
	cr := &credentials{config: c.config, headers: secrets.Headers, bearer: secrets.Bearer}
	if c.config.Auth == AuthBearerEnv {
		cr.bearer = strings.TrimSpace(os.Getenv(c.config.BearerEnv))
		c.hidden.Learn(cr.bearer)
	}
	if c.grant != nil {
		cr.tokens = s.tokens(c.record, c.hidden)
	}
	return cr
}

func (c *credentials) none() bool { return c.config.Auth == AuthNone && len(c.headers) == 0 }

// send renews a token that is refused, and tries once more: what got a 401 was not acted on.
func (c *credentials) send(request *http.Request, next func(*http.Request) (*http.Response, error)) (*http.Response, error) {
	refused := ""
	for {
		token, err := c.token(request.Context(), refused)
		if err != nil {
			return nil, unsent{err}
		}
		response, err := next(c.sign(request, token))
		if err != nil || response.StatusCode != http.StatusUnauthorized && response.StatusCode != http.StatusForbidden {
			return response, err
		}
		challenge, said := oauth.ParseChallenge(response.Header), peek(response)
		_ = response.Body.Close()
		if response.StatusCode == http.StatusForbidden && !challenge.WantsMore && c.accepted.Load() {
			return nil, forbidden(fmt.Sprintf("%s%s", response.Status, saying(said)))
		}
		if c.tokens == nil || token == "" || refused != "" || response.StatusCode == http.StatusForbidden {
			return nil, unsent{&refusal{c.whyRefused(response, challenge, token), challenge}}
		}
		refused = token
	}
}

// token is empty once a sign-in has expired, so that the server says how to make another.
func (c *credentials) token(ctx context.Context, refused string) (string, error) {
	if c.tokens == nil {
		return c.bearer, nil
	}
	token, err := c.tokens.Get(ctx, refused)
	if errors.Is(err, oauth.ErrSignedOut) {
		return "", nil
	}
	return token, err
}

func (c *credentials) sign(request *http.Request, token string) *http.Request {
	request = request.Clone(request.Context())
	if request.GetBody != nil {
		request.Body, _ = request.GetBody() // The SDK's bodies are bytes in memory.
	}
	for name, value := range c.headers {
		request.Header.Set(name, value)
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	return request
}

func (c *credentials) whyRefused(response *http.Response, challenge oauth.Challenge, token string) string {
	status := fmt.Sprint(response.StatusCode, " ", http.StatusText(response.StatusCode))
	switch auth := c.config.Auth; {
	case auth == AuthOAuth && challenge.WantsMore:
		return "wants more access than you granted. Sign in to it again."
	case auth == AuthOAuth && token != "":
		return fmt.Sprintf("refused your sign-in (%s). Sign in to it again.", status)
	case auth == AuthOAuth:
		return "needs you to sign in."
	case token != "":
		return fmt.Sprintf("refused its bearer token (%s). Check the token, and that it hasn't expired.", status)
	case auth == AuthBearerEnv:
		return fmt.Sprintf("wants a token (%s), and %s is not set in Tidebreak's environment. Set it, and start Tidebreak again.", status, c.config.BearerEnv)
	case auth == AuthBearer:
		return fmt.Sprintf("wants a token (%s), and none is stored for this URL. Enter it.", status)
	case len(c.headers) > 0:
		return fmt.Sprintf("refused the request (%s). Check its headers, or choose how to authenticate.", status)
	}
	return fmt.Sprintf("refused the request (%s). Choose how to authenticate to it.", status)
}

// diagnose turns the outcome of using a connection into a status.
func (c *connection) diagnose(ctx context.Context, err error) status {
	learnt := status{Health: Healthy, Program: c.program}
	if c.printed != nil {
		learnt.Stderr = c.printed.String()
	}
	if err == nil {
		return learnt
	}
	learnt.Health, learnt.Problem = NeedsAttention, err.Error()
	if refused, ok := errors.AsType[*refusal](err); ok {
		if c.config.Auth == AuthOAuth || c.oauth.OnOffer(ctx, refused.challenge) {
			learnt.SignIn = &refused.challenge
		}
	}
	return learnt
}
