package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"tidebreak/internal/api"
	"tidebreak/internal/problem"
	"tidebreak/internal/schedule"
)

func (a *app) notices(ctx context.Context, _ []string) ([]schedule.Notice, error) {
	return api.ListNotices.Call(ctx, a.client, api.None{})
}

func (a *app) inboxNotices() *cobra.Command {
	return listing(a, "notices", "List how scheduled runs went", table[schedule.Notice]{
		empty: "No notices.", header: "ID\tAT\tSCHEDULE\tOUTCOME\tCHAT\tOUTPUTS\tWHAT",
		row: func(n schedule.Notice) []string {
			return []string{n.ID, when(n.At), excerpt(n.Name, 30), outcomeOf(n.Run), n.Chat, excerpt(strings.Join(n.Outputs, ", "), 40), cmp.Or(n.Detail, excerpt(n.Answer, 80))}
		},
	}, a.notices)
}

// mentionNotices follows the list of cards. They are kept out of it, since programs approve all that it lists.
func (a *app) mentionNotices(list *cobra.Command, _ []string) error {
	if list.Flags().Changed("json") || list.Flags().Changed("chat") {
		return nil
	}
	all, err := a.notices(list.Context(), nil)
	if len(all) > 0 {
		a.log.line(dim, fmt.Sprintf("Notices of scheduled runs: %d. See `tidebreak inbox notices`.", len(all)))
	}
	return err
}

func (a *app) inboxDismiss() *cobra.Command {
	var all bool
	command := a.command("dismiss [ID]...", "Dismiss notices of scheduled runs", func(ctx context.Context, ids []string) error {
		if all == (len(ids) > 0) {
			return problem.Invalid.Errorf("Give either the ids from `tidebreak inbox notices`, or --all.")
		}
		notices, err := a.notices(ctx, nil)
		if err != nil {
			return err
		}
		runs := append([]string{}, ids...)
		for _, n := range notices {
			if all && n.Outcome != schedule.Waiting {
				runs = append(runs, n.ID)
			}
		}
		_, err = api.DismissNotices.Call(ctx, a.client, api.Dismissing{Body: api.Dismissals{Runs: runs}})
		return a.done(err, "Dismissed %d.", len(runs))
	})
	command.Flags().BoolVar(&all, "all", false, "dismiss every run that has ended")
	return command
}
