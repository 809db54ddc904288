package api

import (
	"context"
	"net/url"
	"strings"

	"tidebreak/internal/oauth"
	"tidebreak/internal/problem"
)

// FinishSignIn stands in for the loopback listener, which a browser on another machine can't reach.
var FinishSignIn = define("finish-sign-in", "POST /oauth-callbacks", "Finish an OAuth sign-in from the address that the browser was sent back to", finishSignIn)

// OAuthCallbackRequest is the request to finish a sign-in to an MCP server or an API.
type OAuthCallbackRequest struct{ Body OAuthCallback }

// An OAuthCallback is an authorization server's answer.
type OAuthCallback struct {
	URL string `json:"url" writeOnly:"true" doc:"Such as http://127.0.0.1:7461/callback?code=…&state=…. It is read, and never fetched"`
}

// No error quotes the address, which holds a code.
func finishSignIn(ctx context.Context, s session, in OAuthCallbackRequest) (None, error) {
	address, err := url.Parse(strings.TrimSpace(in.Body.URL))
	if err != nil || address.Path != "/callback" || !address.Query().Has("state") {
		return None{}, problem.Invalid.Errorf("That is not the address that a sign-in ends at. Copy all of it from the browser's address bar: it has /callback? in it.")
	}
	return None{}, (&oauth.Desk{DB: s.DB}).Answer(ctx, s.owner, address)
}
