package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tidebreak/internal/api"
	"tidebreak/internal/problem"
	"tidebreak/internal/team/users"
)

func roleOf(u users.User) string {
	switch {
	case u.Disabled:
		return "disabled"
	case u.Admin:
		return "admin"
	}
	return "member"
}

func (a *app) userCommands() *cobra.Command {
	list := listing(a, "list", "List the users", table[users.User]{
		empty: "There are no users yet. Add one with `tidebreak user add EMAIL`.", header: "ID\tEMAIL\tNAME\tROLE\tGROUPS",
		row: func(u users.User) []string {
			return []string{u.ID, u.Email, u.Name, roleOf(u), strings.Join(u.Groups, ", ")}
		},
	}, func(ctx context.Context, _ []string) ([]users.User, error) {
		return api.ListUsers.Call(ctx, a.client, api.None{})
	})
	whoami := a.command("whoami", "Say who you are to Tidebreak", func(ctx context.Context, _ []string) error {
		account, err := api.GetAccount.Call(ctx, a.client, api.None{})
		if err == nil {
			a.out.line(plain, cmp.Or(account.User.Email, account.User.Name)+" ("+roleOf(account.User)+")")
		}
		return err
	})
	return group("user", "Manage the users of a team's server", a.addUserCommand(), list, a.editUserCommand(),
		a.userSwitch("promote", "Make a user an admin", "Let %s run programs on the server, and manage its users?", users.Change{Admin: new(true)}),
		a.userSwitch("demote", "Make an admin a member", "Make %s a member, and stop their turns?", users.Change{Admin: new(false)}),
		a.userSwitch("disable", "Shut a user out, and keep their work", "Disable %s, revoke their tokens and stop their turns?", users.Change{Disabled: new(true)}),
		a.userSwitch("enable", "Let a disabled user sign in again", "Let %s sign in again?", users.Change{Disabled: new(false)}),
		a.command("link USER", "Print a link that signs one browser in as a user; `local` is the operator", a.printLink), whoami)
}

func (a *app) addUserCommand() *cobra.Command {
	var added users.NewUser
	command := a.command("add EMAIL", "Add a user, and print their id", func(ctx context.Context, args []string) error {
		added.Email = args[0]
		u, err := api.AddUser.Call(ctx, a.client, api.UserAddition{Body: added})
		if err == nil {
			a.out.line(plain, u.ID)
		}
		return err
	})
	command.Flags().StringVar(&added.Name, "name", "", "their `NAME`")
	command.Flags().BoolVar(&added.Admin, "admin", false, "make them an admin")
	command.Flags().StringArrayVar(&added.Groups, "group", nil, "a `GROUP` that they are in; repeat it for more")
	return command
}

func (a *app) editUserCommand() (command *cobra.Command) {
	var (
		change users.Change
		name   string
		groups []string
	)
	command = a.command("edit USER", "Change a user's name or groups", func(ctx context.Context, args []string) error {
		if command.Flags().Changed("name") {
			change.Name = &name
		}
		if command.Flags().Changed("group") {
			change.Groups = new(slices.DeleteFunc(groups, func(group string) bool { return group == "" }))
		}
		if change == (users.Change{}) {
			return problem.Invalid.Errorf("Nothing was changed. Give --name, --group or --unlink.")
		}
		return a.changeUser(ctx, args[0], "Change %s?", change)
	})
	command.Flags().StringVar(&name, "name", "", "their `NAME`")
	command.Flags().StringArrayVar(&groups, "group", nil, "a `GROUP` that they are in, in place of the present ones; \"\" for none")
	command.Flags().BoolVar(&change.Unlink, "unlink", false, "give the account to whoever next signs in with its address, as after a change of identity provider")
	return command
}

func (a *app) userSwitch(name, short, question string, change users.Change) *cobra.Command {
	return a.command(name+" USER", short, func(ctx context.Context, args []string) error { return a.changeUser(ctx, args[0], question, change) })
}

func (a *app) changeUser(ctx context.Context, ref, question string, change users.Change) error {
	if err := a.confirm(ctx, strings.Replace(question, "%s", ref, 1)); err != nil {
		return err
	}
	u, err := api.ChangeUser.Call(ctx, a.client, api.UserChange{User: ref, Body: change})
	return a.done(err, "Saved: %s (%s).", u.Email, roleOf(u))
}

func (a *app) printLink(ctx context.Context, args []string) error {
	signIn, err := api.InviteUser.Call(ctx, a.client, api.UserRef{User: args[0]})
	if err != nil {
		return err
	}
	url := strings.TrimRight(a.server, "/")
	if a.node != nil {
		listening, _ := a.node.Listening() // None may be running.
		if url = cmp.Or(a.node.PublicURL(), listening.URL); url == "" {
			return problem.Invalid.Errorf("The server's address is not known. Set TIDEBREAK_PUBLIC_URL, or start `tidebreak serve` first.")
		}
	}
	a.out.line(plain, signIn.Link(url))
	return a.done(nil, "It works once, within ten minutes.")
}
