package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"tidebreak/internal/api"
	"tidebreak/internal/team/audit"
	"tidebreak/internal/team/gateway"
	"tidebreak/internal/team/users"
)

// audienceFlags adds the flags that name a user or a group, of which, with any others given, one is required.
func audienceFlags(command *cobra.Command, to *users.Audience, others ...string) {
	command.Flags().StringVar(&to.User, "user", "", "for the user with this `EMAIL`")
	command.Flags().StringVar(&to.Group, "group", "", "for whoever is in this `GROUP`")
	command.MarkFlagsOneRequired(append(others, "user", "group")...)
	command.MarkFlagsMutuallyExclusive(append(others, "user", "group")...)
}

func offered(o gateway.Offer) string {
	if o.API == "" {
		return o.Model
	}
	return o.API + ": " + strings.Join(o.Operations, ", ")
}

func (a *app) gatewayGrant() *cobra.Command {
	var offer gateway.Offer
	command := a.command("grant NAME [OPERATION...]", "As an admin, grant your PROVIDER/MODEL, or operations of your connected app, and print the grant's id", func(ctx context.Context, args []string) error {
		if len(args) == 1 && strings.Contains(args[0], "/") {
			offer.Model = args[0]
		} else {
			offer.API, offer.Operations = args[0], args[1:]
		}
		if err := a.confirm(ctx, fmt.Sprintf("Let %s use %s, with your credential?", offer.To, offered(offer))); err != nil {
			return err
		}
		grant, err := api.AddGatewayGrant.Call(ctx, a.client, api.GatewayOfferRequest{Body: offer})
		if err == nil {
			a.out.line(plain, grant.ID)
		}
		return err
	})
	command.Flags().BoolVar(&offer.To.Everyone, "everyone", false, "for every user, now and later")
	audienceFlags(command, &offer.To, "everyone")
	return command
}

func (a *app) gatewayGrants() *cobra.Command {
	return listing(a, "grants", "As an admin, list the grants", table[gateway.Grant]{
		empty: "Nothing is granted yet. See `tidebreak gateway grant --help`.", header: "ID\tTO\tWHAT\tBY\tPROBLEM",
		row: func(g gateway.Grant) []string {
			return []string{g.ID, g.To.String(), offered(g.Offer), g.By, g.Problem}
		},
	}, func(ctx context.Context, _ []string) ([]gateway.Grant, error) {
		return api.ListGatewayGrants.Call(ctx, a.client, api.None{})
	})
}

func (a *app) gatewayWithdraw(ctx context.Context, args []string) error {
	if err := a.confirm(ctx, "Withdraw the grant "+args[0]+", and cut off the replies that rest on it?"); err != nil {
		return err
	}
	_, err := api.WithdrawGrant.Call(ctx, a.client, api.GatewayGrantRef{Grant: args[0]})
	return a.done(err, "Withdrawn.")
}

func (a *app) gatewayUsage() *cobra.Command {
	var query api.GatewayUsageQuery
	command := listing(a, "usage", "As an admin, list the use of granted models by day (UTC), user and model", table[gateway.Use]{
		empty: "No granted model was used in those days.", header: "DAY\tUSER\tMODEL\tREQUESTS\tINPUT\tOUTPUT\tCOST",
		row: func(u gateway.Use) []string {
			return []string{u.Day, u.User, u.Model, count(u.Requests), count(u.Usage.Input), count(u.Usage.Output), u.Usage.Spent()}
		},
	}, func(ctx context.Context, _ []string) ([]gateway.Use, error) {
		return api.GetGatewayUsage.Call(ctx, a.client, query)
	})
	command.Flags().IntVar(&query.Days, "days", 30, "cover the last `N` days, today included")
	return command
}

func (a *app) gatewayAudit() *cobra.Command {
	var filter audit.Filter
	command := listing(a, "audit", "As an admin, list the audit log, the newest first", table[audit.Entry]{
		empty: "No entry matches.", header: "ID\tTIME\tUSER\tACTION\tTARGET\tOUTCOME\tDETAIL",
		row: func(e audit.Entry) []string {
			return []string{e.ID, e.At.Local().Format(time.DateTime), e.User, string(e.Action), e.Target, string(e.Outcome), e.Detail}
		},
	}, func(ctx context.Context, _ []string) ([]audit.Entry, error) {
		return api.ListAudit.Call(ctx, a.client, filter)
	})
	command.Flags().StringVar(&filter.User, "user", "", "only what the user with this `EMAIL` did")
	command.Flags().StringVar(&filter.Action, "action", "", "only this `ACTION`: model, call, grant, withdraw, share, unshare, sign-in, user or token")
	command.Flags().StringVar(&filter.Outcome, "outcome", "", "only this `OUTCOME`: done, failed, refused, stopped or unknown")
	command.Flags().StringVar(&filter.Before, "before", "", "only entries older than the one with this `ID`")
	command.Flags().IntVar(&filter.Limit, "limit", 100, "at most `N` entries, up to 1,000")
	return command
}
