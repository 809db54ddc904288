package cli

import (
	"context"

	"github.com/spf13/cobra"

	"tidebreak/internal/api"
	"tidebreak/internal/team/users"
)

func (a *app) appShare() *cobra.Command {
	var with users.Audience
	command := a.command("share ID", "On a team's server, share an app with a user or a group", func(ctx context.Context, args []string) error {
		if err := a.confirm(ctx, "Let "+with.String()+" read and run the app "+args[0]+"?"); err != nil {
			return err
		}
		_, err := api.ShareApp.Call(ctx, a.client, api.AppRequest[users.Audience]{App: args[0], Body: with})
		return a.done(err, "Shared. Each person consents for themselves.")
	})
	audienceFlags(command, &with)
	return command
}

func (a *app) appUnshare() *cobra.Command {
	var with users.Audience
	command := a.command("unshare ID", "Stop sharing an app with a user or a group, also where it is open", func(ctx context.Context, args []string) error {
		_, err := api.UnshareApp.Call(ctx, a.client, api.AppShareRef{App: args[0], User: with.User, Group: with.Group})
		return a.done(err, "Unshared.")
	})
	audienceFlags(command, &with)
	return command
}

func (a *app) appShares() *cobra.Command {
	return listing(a, "shares ID", "List whom an app is shared with", table[users.Audience]{
		empty: "It is shared with nobody.", header: "WITH",
		row: func(with users.Audience) []string { return []string{with.String()} },
	}, func(ctx context.Context, args []string) ([]users.Audience, error) {
		return api.ListAppShares.Call(ctx, a.client, api.AppRef{App: args[0]})
	})
}
