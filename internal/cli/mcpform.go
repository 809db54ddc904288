package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tidebreak/internal/api"
	"tidebreak/internal/problem"
	"tidebreak/internal/tool/mcp"
)

// mcpFlags are what add and edit have in common.
type mcpFlags struct {
	command                         *cobra.Command
	config                          mcp.Config
	env, headers, unset             []string
	clientSecret                    string
	bearerStdin, oauth, noAuth, off bool
}

func (f *mcpFlags) addTo(command *cobra.Command) {
	f.command = command
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.config.Dir, "dir", "", "run it in `DIR` (at first, the current directory)")
	flags.StringArrayVar(&f.config.EnvFrom, "env-from", nil, "forward the variable `VAR` at each start, beside HOME and PATH (repeatable)")
	flags.StringArrayVar(&f.env, "env", nil, "store a sealed value for `NAME`, from that variable now or from a prompt (repeatable)")
	flags.StringVar(&f.config.URL, "url", "", "connect to this `URL`, in place of running a command")
	flags.BoolVar(&f.bearerStdin, "bearer-stdin", false, "store a bearer token from standard input")
	flags.StringVar(&f.config.BearerEnv, "bearer-env", "", "send the bearer token that the variable `VAR` holds")
	flags.BoolVar(&f.oauth, "oauth", false, "sign in with your browser")
	flags.BoolVar(&f.noAuth, "no-auth", false, "send no token")
	flags.StringVar(&f.config.ClientID, "client-id", "", "for OAuth, an `ID` that you have registered")
	flags.StringVar(&f.clientSecret, "client-secret-env", "", "store that id's secret from the variable `VAR`")
	flags.StringArrayVar(&f.headers, "header", nil, "store a sealed header: `NAME=VAR` takes it from a variable, NAME from a prompt (up to 8)")
	flags.IntVar(&f.config.TimeoutMS, "timeout", 0, "give up on a request after this many `MS`")
	flags.BoolVar(&f.off, "disabled", false, "save it switched off, and start nothing")
	command.MarkFlagsMutuallyExclusive("bearer-stdin", "bearer-env", "oauth", "no-auth")
}

// applyMCPFlags changes a draft by the flags that were given, and by a new command line if there is one.
func (a *app) applyMCPFlags(ctx context.Context, f *mcpFlags, commandLine []string, draft *mcp.Draft) (err error) {
	c, given := &draft.Config, f.command.Flags().Changed
	switch {
	case given("url") && len(commandLine) > 0:
		return problem.Invalid.Errorf("A server has a command or a --url, not both.")
	case given("url") && c.URL == "", len(commandLine) > 0 && c.Command == "":
		*c = mcp.Config{TimeoutMS: c.TimeoutMS}
	}
	if c.URL = cmp.Or(f.config.URL, c.URL); len(commandLine) > 0 {
		c.Command, c.Args = commandLine[0], commandLine[1:]
	}
	// Paths on a server are the server's to read.
	if c.Dir = cmp.Or(f.config.Dir, c.Dir); a.node != nil && (given("dir") || len(commandLine) > 0 && c.Dir == "") {
		if c.Dir, err = filepath.Abs(c.Dir); err != nil {
			return err
		}
	}
	if given("timeout") {
		c.TimeoutMS = f.config.TimeoutMS
	}
	if f.off {
		draft.Enabled = new(false)
	}
	for _, name := range f.unset {
		before := len(c.Env) + len(c.EnvFrom) + len(c.Headers)
		named := func(other string) bool { return strings.EqualFold(name, other) }
		c.Env, c.EnvFrom, c.Headers = slices.DeleteFunc(c.Env, named), slices.DeleteFunc(c.EnvFrom, named), slices.DeleteFunc(c.Headers, named)
		if before == len(c.Env)+len(c.EnvFrom)+len(c.Headers) {
			return problem.Invalid.Errorf("The server has no variable or header %q. See `tidebreak mcp-server show %s`.", name, draft.Name)
		}
	}
	for _, name := range f.config.EnvFrom {
		c.EnvFrom = including(c.EnvFrom, name)
	}
	if err := a.applyAuth(ctx, f, draft); err != nil {
		return err
	}
	draft.Secrets.Env, draft.Secrets.Headers = map[string]string{}, map[string]string{}
	for _, name := range f.env {
		if draft.Secrets.Env[name], err = a.secretValue(ctx, name, name); err != nil {
			return err
		}
		c.Env = including(c.Env, name)
	}
	for _, header := range f.headers {
		name, variable, _ := strings.Cut(header, "=")
		if draft.Secrets.Headers[name], err = a.secretValue(ctx, name, variable); err != nil {
			return err
		}
		c.Headers = including(c.Headers, name)
	}
	return nil
}

func (a *app) applyAuth(ctx context.Context, f *mcpFlags, draft *mcp.Draft) (err error) {
	c := &draft.Config
	choose := func(auth string) {
		if c.Auth != auth {
			c.Auth, c.BearerEnv, c.ClientID = auth, "", ""
		}
	}
	switch {
	case f.bearerStdin:
		choose(mcp.AuthBearer)
		draft.Secrets.Bearer, err = a.readSecret(ctx, "Bearer token")
		if draft.Secrets.Bearer = strings.TrimSpace(draft.Secrets.Bearer); err == nil && draft.Secrets.Bearer == "" {
			err = problem.Invalid.Errorf("Standard input held no token.")
		}
	case f.config.BearerEnv != "":
		choose(mcp.AuthBearerEnv)
		c.BearerEnv = f.config.BearerEnv
	case f.oauth, f.config.ClientID != "":
		choose(mcp.AuthOAuth)
		c.ClientID = cmp.Or(f.config.ClientID, c.ClientID)
	case f.noAuth:
		choose(mcp.AuthNone)
	}
	if err == nil && f.clientSecret != "" {
		draft.Secrets.ClientSecret, err = a.secretValue(ctx, "secret", f.clientSecret)
	}
	return err
}

func including(names []string, name string) []string {
	if slices.Contains(names, name) {
		return names
	}
	return append(names, name)
}

// secretValue takes a value from a variable, or else asks. Its errors repeat neither word, since either may be a secret given by mistake.
func (a *app) secretValue(ctx context.Context, name, variable string) (string, error) {
	if value, set := os.LookupEnv(variable); set {
		return value, nil
	}
	if strings.ContainsAny(name, "=: ") || variable != "" && variable != name || !a.interactive() {
		return "", problem.Invalid.Errorf("A secret is never an argument. Put it in an environment variable, and give --env NAME or --header NAME=VAR; that variable is not set.")
	}
	return a.askSecret(ctx, fmt.Sprintf("The value of %s (it won't show):", name))
}

// saved goes on to the sign-in that --oauth asked for.
func (a *app) saved(ctx context.Context, f *mcpFlags, server mcp.Server, err error) error {
	if err == nil && server.Enabled && server.SignInAvailable && (f.oauth || f.config.ClientID != "") {
		return a.mcpSignIn(ctx, api.MCPRef{Server: server.Name})
	}
	if err == nil && a.node != nil && (f.config.BearerEnv != "" || f.config.EnvFrom != nil) {
		a.log.line(dim, "A variable is read by whichever Tidebreak runs the turn, so the app needs it in its environment too.")
	}
	return a.verified(server, err)
}

func (a *app) mcpAdd() *cobra.Command {
	f := new(mcpFlags)
	f.addTo(a.command("add NAME [-- COMMAND ARG...]", "Verify an MCP server, and add it", func(ctx context.Context, args []string) error {
		draft := mcp.Draft{Name: args[0]}
		if len(args) == 1 && f.config.URL == "" {
			return problem.Invalid.Errorf("Give the server's command after --, or its --url.")
		}
		if err := a.applyMCPFlags(ctx, f, args[1:], &draft); err != nil {
			return err
		}
		a.log.status("Connecting…")
		server, err := api.AddMCPServer.Call(ctx, a.client, api.MCPAddition{Body: draft})
		return a.saved(ctx, f, server, err)
	}))
	f.command.Example = `  tidebreak mcp-server add files -- npx -y @modelcontextprotocol/server-filesystem ~/notes
  tidebreak mcp-server add tracker --url https://tracker.example/mcp --oauth`
	return f.command
}

func (a *app) mcpEdit() *cobra.Command {
	f, rename := new(mcpFlags), ""
	f.addTo(a.command("edit NAME [-- COMMAND ARG...]", "Change what the flags name, if the server then verifies", func(ctx context.Context, args []string) error {
		before, err := a.mcpServer(ctx, args[0])
		if err != nil {
			return err
		}
		draft := mcp.Draft{Name: cmp.Or(rename, before.Name), Config: before.Config}
		if err := a.applyMCPFlags(ctx, f, args[1:], &draft); err != nil {
			return err
		}
		stored := before.Stored
		if draft.Config.URL != before.Config.URL && (stored.Bearer || stored.SignedIn || stored.ClientSecret || len(stored.Headers)+len(stored.Env) > 0) {
			if err := a.confirm(ctx, "The stored tokens and values were for the old address, and will be dropped. Go on?"); err != nil {
				return err
			}
		}
		a.log.status("Connecting…")
		server, err := api.EditMCPServer.Call(ctx, a.client, api.MCPEdit{Server: before.Name, Body: draft})
		return a.saved(ctx, f, server, err)
	}))
	f.command.Flags().StringVar(&rename, "name", "", "give it a new `NAMESPACE`")
	f.command.Flags().StringArrayVar(&f.unset, "unset", nil, "remove the variable or header `NAME` (repeatable)")
	return f.command
}
