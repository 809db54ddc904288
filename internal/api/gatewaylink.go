package api

import (
	"context"

	"tidebreak/internal/problem"
	"tidebreak/internal/team/gateway"
)

// The operations by which a person's own Tidebreak signs in to their organisation's.
var (
	GetGatewayLink     = define("get-gateway-link", "GET /gateway-link", "Say which organisation's server this Tidebreak is signed in to", getGatewayLink)
	SignInGateway      = define("sign-in-gateway", "POST /gateway-link/sign-in", "Begin signing in to an organisation's server, and get the page to open", signInGateway)
	AwaitGatewaySignIn = define("await-gateway-sign-in", "GET /gateway-link/sign-in", "Wait until the sign-in ends", awaitGatewaySignIn)
	SignOutGateway     = define("sign-out-gateway", "DELETE /gateway-link", "Sign out of the organisation's server, and revoke the token there", signOutGateway)
)

// GatewayLinkQuery says how hard to look.
type GatewayLinkQuery struct {
	Ask bool `query:"ask" doc:"Ask the server too, which may take ten seconds"`
}

func getGatewayLink(ctx context.Context, s session, in GatewayLinkQuery) (gateway.Status, error) {
	if in.Ask {
		return s.Link.Check(ctx, s.owner)
	}
	return s.Link.Status(ctx, s.owner)
}

// GatewaySignInRequest names the organisation's server.
type GatewaySignInRequest struct{ Body GatewayPage }

func signInGateway(ctx context.Context, s session, in GatewaySignInRequest) (GatewayPage, error) {
	if s.Team() {
		return GatewayPage{}, problem.Conflict.Errorf("This is a team's server, so what it grants you is here already. Sign in from your own Tidebreak.")
	}
	page, err := s.Link.SignIn(ctx, s.owner, in.Body.URL)
	return GatewayPage{page}, err
}

func awaitGatewaySignIn(ctx context.Context, s session, _ None) (gateway.Status, error) {
	return s.Link.AwaitSignIn(ctx, s.owner)
}

func signOutGateway(ctx context.Context, s session, _ None) (None, error) {
	return None{}, s.Link.SignOut(ctx, s.owner)
}
