package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"tidebreak/internal/api"
	"tidebreak/internal/problem"
	"tidebreak/internal/tool/rest"
	"tidebreak/internal/turn/chat"

	"github.com/spf13/cobra"
)

func (a *app) restCommands() *cobra.Command {
	named := func(name, short string, run func(context.Context, api.RESTRef) error) *cobra.Command {
		return a.command(name+" NAME", short, func(ctx context.Context, args []string) error { return run(ctx, api.RESTRef{API: args[0]}) })
	}
	operations := table[rest.Operation]{
		empty: "No operation matches.", header: "ID\tMETHOD\tPATH\tSUMMARY",
		row: func(op rest.Operation) []string { return []string{op.ID, op.Method, op.Path, excerpt(op.Summary, 60)} },
	}
	search := func(ctx context.Context, args []string) ([]rest.Operation, error) {
		return api.ListAPIOperations.Call(ctx, a.client, api.RESTSearch{API: args[0], Query: strings.Join(args[1:], " ")})
	}
	return group("api", "Connect REST APIs", a.restAdd(), a.restEdit(),
		listing(a, "list", "List connected APIs", table[rest.API]{
			empty: "No API is connected. See `tidebreak api add --help`.", header: "NAME\tSTATE\tOPERATIONS\tAUTH\tBASE URL",
			row: func(c rest.API) []string {
				return []string{c.Name, restState(c), strconv.Itoa(c.About.Operations), c.Config.Auth, c.Config.BaseURL}
			},
		}, func(ctx context.Context, _ []string) ([]rest.API, error) {
			return api.ListAPIs.Call(ctx, a.client, api.None{})
		}),
		a.command("show NAME [OPERATION]", "Show an API's settings, or what an operation takes and returns", a.restShow),
		listing(a, "operations NAME", "List an API's operations", operations, search),
		listing(a, "search NAME WORD...", "Find operations, the best match first", operations, search),
		a.restCall(),
		named("sign-in", "Sign in to an API with OAuth, in your browser", a.restSignIn),
		named("sign-out", "Forget an API's OAuth tokens", func(ctx context.Context, ref api.RESTRef) error {
			_, err := api.SignOutAPI.Call(ctx, a.client, ref)
			return a.done(err, "Signed out.")
		}),
		named("remove", "Remove an API, with its credentials", func(ctx context.Context, ref api.RESTRef) error {
			_, err := api.RemoveAPI.Call(ctx, a.client, ref)
			return a.done(err, "Removed.")
		}))
}

func restState(c rest.API) string {
	switch {
	case c.Draft:
		return "draft"
	case c.Problem != "":
		return "needs attention"
	}
	return "ready"
}

func (a *app) restShow(ctx context.Context, args []string) error {
	if len(args) == 2 {
		detail, err := api.DescribeAPIOperation.Call(ctx, a.client, api.RESTOperationRef{API: args[0], ID: args[1]})
		if err == nil {
			a.out.exact(detail.Types)
		}
		return err
	}
	connected, err := api.GetAPI.Call(ctx, a.client, api.RESTRef{API: args[0]})
	if err == nil {
		a.out.field("state", restState(connected))
		a.out.field("problem", connected.Problem)
		a.out.restSettings(connected.Config, connected.About)
	}
	return err
}

func (s *screen) restSettings(c rest.Config, about rest.About) {
	s.field("title", about.Title)
	s.field("document", about.URL)
	s.field("base URL", c.BaseURL)
	s.field("auth", strings.TrimSpace(c.Auth+" "+c.KeyName+c.ClientID))
	s.field("sign-in", c.AuthorizationURL)
	s.field("tokens", c.TokenURL)
	s.field("scopes", strings.Join(c.Scopes, " "))
	s.field("headers", strings.Join(c.Headers, ", "))
	s.field("proxy", c.Proxy)
	if n := strings.Count(c.Certificates, "BEGIN CERTIFICATE"); n > 0 {
		s.field("trusts", fmt.Sprint("further authorities: ", n))
	}
	if c.Slashes {
		s.field("slashes", "allowed in path values")
	}
	if c.TimeoutMS > 0 {
		s.field("timeout", fmt.Sprint(c.TimeoutMS, " ms"))
	}
	for _, o := range about.Outlines {
		takes := strings.TrimSpace(strings.Join(slices.Concat(o.Query, o.Headers, []string{o.Body}), " "))
		if takes != "" {
			takes = " (takes " + takes + ")"
		}
		s.field("operation", strings.TrimSpace(o.ID+"  "+o.Method+" "+o.Path+takes+"  "+o.Summary))
	}
	for _, warning := range about.Warnings {
		s.field("warning", warning)
	}
}

func (a *app) restCall() *cobra.Command {
	var arguments string
	command := a.command("call NAME OPERATION", "Call an operation, and print its status, headers and body as JSON", func(ctx context.Context, args []string) (err error) {
		if arguments == "-" {
			if arguments, err = a.piped(ctx); err != nil {
				return err
			}
			if len(arguments) > chat.MaxMessage { // The rest was not read.
				return problem.Invalid.Errorf("Arguments on standard input are over the limit of %d MiB. Send less at a time.", chat.MaxMessage>>20)
			}
		}
		reply, err := api.CallAPI.Call(ctx, a.client, api.RESTCalling{API: args[0], Body: api.RESTCall{Operation: args[1], Arguments: arguments}})
		if err != nil {
			return err
		}
		if err := a.printJSON(rest.Response{Status: reply.Status, Headers: reply.Headers, Body: json.RawMessage(reply.Body)}); err != nil || reply.Status < http.StatusBadRequest {
			return err
		}
		return fmt.Errorf("%s answered %d %s.", args[0], reply.Status, http.StatusText(reply.Status))
	})
	command.Aliases = []string{"try"}
	command.Flags().StringVar(&arguments, "args", "", "`JSON` with any of path, query, headers and body, or - for standard input")
	command.Example = `  tidebreak api call tracker listIssues --args '{"path": {"repo": "tides"}, "query": {"state": "open"}}'`
	return command
}

func (a *app) restSignIn(ctx context.Context, ref api.RESTRef) error {
	signIn, err := api.SignInAPI.Call(ctx, a.client, ref)
	if err != nil {
		return err
	}
	stop := a.offerSignIn(ctx, signIn.URL)
	connected, err := api.AwaitAPISignIn.Call(ctx, a.client, ref)
	stop()
	if err == nil && !connected.Stored.SignedIn {
		err = errors.New("The sign-in was abandoned, since another began or the API was changed.")
	}
	return a.done(err, "Signed in.")
}
