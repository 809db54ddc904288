package cli

import (
	"cmp"
	"context"
	"time"

	"github.com/spf13/cobra"

	"tidebreak/internal/api"
	"tidebreak/internal/problem"
)

func (a *app) tokenCommands() *cobra.Command {
	var user string
	var wanted api.NewToken
	create := a.command("create NAME", "Make an API token, and print it this once", func(ctx context.Context, args []string) error {
		if wanted.Days < 1 {
			return problem.Invalid.Errorf("Every token expires. Give --days from 1 to 366.")
		}
		wanted.Name, wanted.User = args[0], user
		issued, err := api.CreateToken.Call(ctx, a.client, api.TokenRequest{Body: wanted})
		if err == nil {
			a.out.line(plain, issued.Secret)
		}
		return a.done(err, "It lasts until %s, and is not shown again. Its id is %s.", issued.Expires.Local().Format(time.DateOnly), issued.ID)
	})
	create.Flags().IntVar(&wanted.Days, "days", 90, "how many `DAYS` it lasts, up to 366")
	create.Flags().StringVar((*string)(&wanted.Scope), "scope", "", "the only `PART` that it reaches: gateway or metrics")
	tokens := group("token", "Manage API tokens for a team's server", create,
		listing(a, "list", "List API tokens and signed-in browsers", table[api.ListedToken]{
			empty: "There are no tokens. Make one with `tidebreak token create NAME`.", header: "ID\tNAME\tSCOPE\tMADE\tEXPIRES",
			row: func(t api.ListedToken) []string {
				return []string{t.ID, t.Name, cmp.Or(string(t.Scope), "all"), t.Created.Local().Format(time.DateOnly), t.Expires.Local().Format(time.DateOnly)}
			},
		}, func(ctx context.Context, _ []string) ([]api.ListedToken, error) {
			return api.ListTokens.Call(ctx, a.client, api.Whose{User: user})
		}),
		a.command("revoke ID", "Revoke a token, with those that it made", func(ctx context.Context, args []string) error {
			if err := a.confirm(ctx, "Revoke the token "+args[0]+"?"); err != nil {
				return err
			}
			_, err := api.RevokeToken.Call(ctx, a.client, api.TokenRef{Token: args[0], User: user})
			return a.done(err, "Revoked.")
		}))
	tokens.PersistentFlags().StringVar(&user, "user", "", "another `USER`'s: admins list and revoke them, and the operator also makes them")
	return tokens
}
