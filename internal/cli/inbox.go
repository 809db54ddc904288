package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"tidebreak/internal/api"
	"tidebreak/internal/permit"
	"tidebreak/internal/problem"
	"tidebreak/internal/tool"
	"tidebreak/internal/turn/chat"
)

func (a *app) inboxCommands() *cobra.Command {
	list := chatListing(a, "List what waits for you, across chats", api.ListInbox, table[api.InboxCard]{
		empty: "Nothing is waiting.", header: "ID\tKIND\tSINCE\tCHAT\tWHAT",
		row: func(c api.InboxCard) []string {
			return []string{c.ID, string(c.Kind), when(c.Since), excerpt(c.ChatTitle, 30), c.Summary}
		},
	})
	list.PostRunE = a.mentionNotices
	show := a.command("show ID", "Show all of a card", func(ctx context.Context, args []string) error {
		card, err := a.waitingCard(ctx, args[0])
		if err == nil {
			a.out.card(card)
			for i, offer := range [][]permit.Grant{card.Offer, card.Wider} {
				for _, grant := range offer {
					a.out.line(dim, []string{"--grant", "--grant-" + widerWord(card)}[i]+" also allows later "+oneLine(grant.String()))
				}
			}
		}
		return err
	})

	var grant, reads, prefix, web, project bool
	approve := a.command("approve ID...", "Approve calls, once each", func(ctx context.Context, ids []string) error {
		wider := reads || prefix || web
		if project && !grant && !wider {
			return problem.Invalid.Errorf("--for-project says where a grant holds. Add --grant, or a wider one.")
		}
		for i := 0; wider && i < len(ids); i++ {
			card, err := a.waitingCard(ctx, ids[i])
			if err != nil {
				return err
			}
			if card.Wider != nil && !map[string]bool{"reads": reads, "prefix": prefix, "web": web}[widerWord(card)] {
				return problem.Invalid.Errorf("Card %s offers no such grant. Its wider one takes --grant-%s.", card.ID, widerWord(card))
			}
		}
		return a.decide(ctx, chat.Decision{Verdict: chat.Approve, Grant: grant || wider, Wider: wider, Project: project}, ids...)
	})
	approve.Flags().BoolVar(&grant, "grant", false, "also allow later writes to the same folder or workspace, calls of the same REST operation, reading of the same site (after a search, all web reading) or runs of the same command, in that chat")
	approve.Flags().BoolVar(&reads, "grant-reads", false, "also allow later calls of every GET operation of the same REST API, in that chat")
	approve.Flags().BoolVar(&prefix, "grant-prefix", false, "also allow later commands that start with the same program and subcommand, in that chat")
	approve.Flags().BoolVar(&web, "grant-web", false, "for a page: also allow later web searches, and reading of any site, in that chat")
	approve.Flags().BoolVar(&project, "for-project", false, "with a grant: make it hold in every chat of the project")
	approve.MarkFlagsMutuallyExclusive("grant", "grant-reads", "grant-prefix", "grant-web")

	var reason string
	deny := a.command("deny ID...", "Deny calls, decline questions or reject a plan", func(ctx context.Context, ids []string) error {
		return a.decide(ctx, chat.Decision{Verdict: chat.Deny, Reason: reason}, ids...)
	})
	deny.Flags().StringVar(&reason, "reason", "", "`TEXT` that the model hears")

	return group("inbox", "Answer approvals, questions and plan reviews", list, show, approve, deny, a.inboxAnswer(), a.inboxNotices(), a.inboxDismiss())
}

// chatListing makes the `list` of something that --chat can narrow.
func chatListing[T any](a *app, short string, op api.Operation[api.ChatFilter, []T], t table[T]) *cobra.Command {
	var filter api.ChatFilter
	command := listing(a, "list", short, t, func(ctx context.Context, _ []string) ([]T, error) { return op.Call(ctx, a.client, filter) })
	command.Flags().StringVar(&filter.Chat, "chat", "", "only those of the chat with this `ID`")
	return command
}

func (a *app) waitingCard(ctx context.Context, id string) (chat.Card, error) {
	current, err := a.getChat(ctx, chat.Of(id))
	if i := slices.IndexFunc(current.Cards, func(card chat.Card) bool { return card.ID == id }); i >= 0 {
		return current.Cards[i], nil
	}
	if err == nil || problem.KindOf(err) == problem.NotFound {
		err = problem.NotFound.Errorf("No card %q is waiting: it may have been answered already. See `tidebreak inbox list`.", id)
	}
	return chat.Card{}, err
}

// decide gives each card the same decision.
func (a *app) decide(ctx context.Context, decision chat.Decision, ids ...string) error {
	var decisions []chat.Decision
	var chats []string
	for _, id := range ids {
		decision.Card = id
		decisions, chats = append(decisions, decision), append(chats, chatToFollow(id))
	}
	if _, err := api.Decide.Call(ctx, a.client, api.Deciding{Body: api.Decisions{Decisions: decisions}}); err != nil {
		return err
	}
	slices.Sort(chats)
	for _, id := range slices.Compact(chats) {
		a.log.line(dim, "Recorded. Follow the turn with `tidebreak chat wait "+id+"`.")
	}
	return nil
}

func (a *app) inboxAnswer() *cobra.Command {
	var (
		execute      bool
		mode, revise string
		comments     []string
		command      *cobra.Command
	)
	command = a.command("answer ID [ANSWER]...", "Answer questions, or review a plan", func(ctx context.Context, args []string) error {
		card, err := a.waitingCard(ctx, args[0])
		if err != nil {
			return err
		}
		var decision chat.Decision
		if revise != "" {
			comments = append(comments, revise)
		}
		for _, text := range comments {
			decision.Comments = append(decision.Comments, chat.Comment{Text: text})
		}
		if mode != "" {
			if decision.Mode, err = permit.ParseMode(mode); err != nil {
				return err
			}
		}
		switch typed := args[1:]; {
		case card.Kind == chat.Questions && len(typed) == len(card.Questions) && !execute:
			decision.Verdict, decision.Answers = chat.Reply, make([]tool.Answer, len(typed))
			for i := range typed {
				if decision.Answers[i], err = parseAnswer(card.Questions[i], typed[i]); err != nil {
					return err
				}
			}
		case len(typed) == 0 && execute:
			decision.Verdict = chat.Execute
		case len(typed) == 0 && command.Flags().Changed("revise"):
			decision.Verdict = chat.Revise
		case len(typed) == 0 && comments != nil:
			decision.Verdict = chat.Remark
		case len(typed) == 0 && mode == "" && a.interactive():
			a.log.card(card)
			decisions, err := a.askDecisions(ctx, []chat.Card{card})
			if err != nil {
				return err
			}
			decision = decisions[0]
		default:
			a.log.card(card)
			a.sayWaiting([]chat.Card{card})
			return exitUsage
		}
		return a.decide(ctx, decision, card.ID)
	})
	command.Long = `Answer questions, with one argument for each: an option's name or number,
several with commas between, or your own words. Review a plan with the flags.
With neither, at a terminal, it shows the card and asks.`
	command.Example = `  tidebreak inbox answer ID 2 "1,3" "By Friday"
  tidebreak inbox answer ID --revise "Leave the archive alone"
  tidebreak inbox answer ID --execute --permission-mode auto`
	flags := command.Flags()
	flags.BoolVar(&execute, "execute", false, "carry the plan out")
	flags.StringVar(&mode, "permission-mode", "", "the `MODE` to carry it out in: ask (the default), auto or allow")
	flags.StringVar(&revise, "revise", "", "ask for a new plan, with this `TEXT` as a comment")
	flags.StringArrayVar(&comments, "comment", nil, "add `TEXT` as a comment; alone, it leaves the plan under review (repeatable)")
	command.MarkFlagsMutuallyExclusive("execute", "revise")
	complete(command, "permission-mode", "ask", "auto", "allow")
	return command
}
