package cli

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"tidebreak/internal/api"
	"tidebreak/internal/model/provider"
)

func (a *app) gatewayCommands() *cobra.Command {
	return group("gateway", "Use an organisation's models and connected apps, or grant them",
		a.command("sign-in URL", "Sign in to your organisation's server, in your browser", a.gatewaySignIn),
		a.command("status", "Say where this Tidebreak is signed in, and whether that server answers", a.gatewayStatus),
		listing(a, "catalogue", "List what your organisation grants you", table[granted]{
			empty: "Your organisation grants you nothing yet. Ask one of its admins.", header: "KIND\tNAME\tOPERATIONS",
			row: func(g granted) []string { return []string{g.Kind, g.Name, strings.Join(g.Operations, ", ")} },
		}, a.gatewayCatalogue),
		a.command("sign-out", "Sign out, and revoke this Tidebreak's token", func(ctx context.Context, _ []string) error {
			_, err := api.SignOutGateway.Call(ctx, a.client, api.None{})
			return a.done(err, "Signed out.")
		}),
		a.gatewayGrant(), a.gatewayGrants(), a.command("withdraw ID", "As an admin, withdraw a grant", a.gatewayWithdraw), a.gatewayUsage(), a.gatewayAudit())
}

func (a *app) gatewaySignIn(ctx context.Context, args []string) error {
	page, err := api.SignInGateway.Call(ctx, a.client, api.GatewaySignInRequest{Body: api.GatewayPage{URL: args[0]}})
	if err != nil {
		return err
	}
	stop := a.offerSignIn(ctx, page.URL)
	status, err := api.AwaitGatewaySignIn.Call(ctx, a.client, api.None{})
	stop()
	if err == nil && (status.URL == "" || status.Problem != "" || !strings.HasPrefix(page.URL, status.URL+"/")) {
		err = errors.New("The sign-in was abandoned, since another began or this Tidebreak signed out.")
	}
	return a.done(err, "Signed in to %s as %s. See `tidebreak gateway catalogue`.", status.URL, status.Account)
}

func (a *app) gatewayStatus(ctx context.Context, _ []string) error {
	status, err := api.GetGatewayLink.Call(ctx, a.client, api.GatewayLinkQuery{Ask: true})
	if err != nil || status.URL == "" {
		return a.done(err, "This Tidebreak is signed in to no other. See `tidebreak gateway sign-in --help`.")
	}
	a.out.field("server", status.URL)
	a.out.field("account", status.Account)
	a.out.field("until", status.Expires.Local().Format(time.DateTime))
	if fault := cmp.Or(status.Problem, status.Away); fault != "" {
		return errors.New(fault)
	}
	return nil
}

// granted is a line of the catalogue.
type granted struct {
	Kind       string   `json:"kind"`
	Name       string   `json:"name"`
	Operations []string `json:"operations,omitempty"`
}

func (a *app) gatewayCatalogue(ctx context.Context, _ []string) ([]granted, error) {
	models, err := api.ListGatewayModels.Call(ctx, a.client, api.None{})
	if err != nil {
		return nil, err
	}
	all := []granted{}
	for _, m := range models {
		all = append(all, granted{Kind: "model", Name: provider.GatewayName + "/" + m.Name})
	}
	apis, err := api.ListGatewayAPIs.Call(ctx, a.client, api.None{})
	for _, each := range apis {
		line := granted{Kind: "api", Name: each.Name}
		for _, op := range each.Operations {
			line.Operations = append(line.Operations, op.ID)
		}
		all = append(all, line)
	}
	return all, err
}
