package oauth

import (
	"context"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

// Through returns the client for endpoints that the user confirmed. It discovers nothing, and follows no redirect.
func Through(transport http.RoundTripper) *Client {
	return &Client{http: &http.Client{
		Transport: transport, Timeout: 30 * time.Second,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// BeginAt is Begin for a grant that lacks only its tokens. The browser is sent back to
// server, which is a team server's public URL, or without one to a listener on loopback.
func (c *Client) BeginAt(authorizationURL string, grant Grant, server string) (*Flow, error) {
	f := c.newFlow(provider{AuthServerMeta: &oauthex.AuthServerMeta{AuthorizationEndpoint: authorizationURL}}, grant)
	if err := f.listen(server, true); err != nil {
		return nil, err
	}
	f.URL = f.config().AuthCodeURL(f.state, f.options(oauth2.S256ChallengeOption(f.verifier))...)
	return f, nil
}

func (c *Client) askAsClient(ctx context.Context, g Grant) (Grant, error) {
	config := clientcredentials.Config{ClientID: g.ClientID, ClientSecret: g.ClientSecret, TokenURL: g.TokenURL, Scopes: g.Scopes}
	token, err := config.Token(context.WithValue(ctx, oauth2.HTTPClient, c.http))
	if err != nil {
		return g, tokenFailure(err)
	}
	g.take(token)
	return g, nil
}
