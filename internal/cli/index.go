package cli

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"tidebreak/internal/api"
	"tidebreak/internal/index"
	"tidebreak/internal/problem"
	"tidebreak/internal/turn/chat"
)

func (a *app) chatSearch() *cobra.Command {
	var limit int
	command := listing(a, "search TEXT...", "Search the messages of all chats", table[index.Hit]{
		empty: "No message has all of those words.", header: "CHAT\tITEM\tWHEN\tTITLE\tMESSAGE",
		row: func(h index.Hit) []string {
			return []string{h.Chat, h.Item, when(h.At), excerpt(h.Title, 24), excerpt(h.Snippet, 110)}
		},
	}, func(ctx context.Context, args []string) ([]index.Hit, error) {
		return api.SearchChats.Call(ctx, a.client, api.MessageQuery{Text: strings.Join(args, " "), Limit: limit})
	})
	command.Long = "List the newest messages that have all of the words. `chat show CHAT --from ITEM` goes to one."
	command.Flags().IntVar(&limit, "limit", 20, "list up to this many, and 1,000 at most")
	return command
}

func (a *app) activityCommand() *cobra.Command {
	var query api.ActivityQuery
	var since, until string
	var limit int
	authorities := map[chat.Authority]string{chat.ByUser: "you", chat.ByGrant: "a grant", chat.ByMode: "the mode"}
	command := listing(a, "activity", "List what was done, and who or what allowed it", table[index.Effect]{
		empty: "Nothing was done.", header: "WHEN\tCHAT\tITEM\tTOOL\tALLOWED BY\tSTATUS\tWHAT",
		row: func(e index.Effect) []string {
			return []string{when(e.At), e.Chat, e.Item, e.Tool, authorities[e.By], e.Status, excerpt(e.Summary, 100)}
		},
	}, func(ctx context.Context, _ []string) (all []index.Effect, err error) {
		if query.Since, err = startOfDay(since, 0); err != nil {
			return nil, err
		}
		if query.Until, err = startOfDay(until, 1); err != nil {
			return nil, err
		}
		for all = []index.Effect{}; ; {
			if query.Limit = 1000; limit > 0 {
				query.Limit = min(1000, limit-len(all))
			}
			page, err := api.ListActivity.Call(ctx, a.client, query)
			if all, query.Cursor = append(all, page.Effects...), page.Next; err != nil || page.Next == "" {
				return all, err
			} else if len(all) == limit {
				a.log.line(dim, "There are more. Add --limit 0 to list all.")
				return all, nil
			}
		}
	})
	command.Flags().StringVar(&query.Chat, "chat", "", "only those of the chat with this `ID`")
	command.Flags().StringVar(&query.Tool, "tool", "", "only those of the tool with this `NAME`")
	command.Flags().StringVar(&since, "since", "", "from this `DAY` on, such as 2027-01-31")
	command.Flags().StringVar(&until, "until", "", "up to and including this `DAY`")
	command.Flags().IntVar(&limit, "limit", 200, "list up to this many, or all with 0")
	return command
}

// startOfDay returns the time at which a day begins here, some days after the one that is named.
func startOfDay(day string, later int) (string, error) {
	if day == "" {
		return "", nil
	}
	at, err := time.ParseInLocation("2006-1-2", strings.NewReplacer("/", "-", ".", "-").Replace(strings.TrimSpace(day)), time.Local)
	if err != nil {
		return "", problem.Invalid.Errorf("%q is not a day. Write the year first, such as 2027-01-31.", day)
	}
	return at.AddDate(0, 0, later).Format(time.RFC3339), nil
}
