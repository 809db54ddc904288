package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"tidebreak/internal/model/provider"
	"tidebreak/internal/tool/mcp"
)

// connections are an owner's providers and MCP servers.
type connections struct {
	Parts
	owner    string
	unlocked bool // otherwise, each stored secret would raise the store's prompt again
}

const sealedAway = "It can't be checked until the credential store is mended."

func (c connections) check(ctx context.Context) []Check {
	providers, err := c.Providers.List(ctx, c.owner)
	var tries []func() Check
	for _, p := range providers {
		if p.Ready || p.Stored {
			tries = append(tries, func() Check { return c.provider(ctx, p) })
		}
	}
	var checks, last []Check
	if err != nil {
		checks, tries = append(checks, outcome("Providers", "", err)), nil
	} else if len(tries) == 0 {
		checks = append(checks, Check{"Providers", Warning, "None is set up. Add one in Settings → Models, or with `tidebreak provider set NAME`."})
	}
	servers, err := c.MCP.List(ctx, c.owner)
	if err != nil {
		checks = append(checks, outcome("MCP servers", "", err))
	} else if !slices.ContainsFunc(servers, func(s mcp.Server) bool { return s.Enabled }) {
		last = []Check{{"MCP servers", OK, "None is switched on."}}
	}
	for _, s := range servers {
		if s.Enabled {
			tries = append(tries, func() Check { return c.server(ctx, s) })
		}
	}
	found := make([]Check, len(tries))
	var group errgroup.Group
	group.SetLimit(4)
	for i, try := range tries {
		group.Go(func() error { found[i] = try(); return nil })
	}
	_ = group.Wait() // Failures are among the findings.
	return slices.Concat(checks, found, last)
}

func (c connections) provider(ctx context.Context, p provider.Status) Check {
	if p.Kind == provider.GatewayName && p.BaseURL != "" {
		return c.link(ctx)
	}
	name := "Provider " + p.Name
	if !c.unlocked && p.Key == provider.KeyStored {
		return Check{name, Warning, sealedAway}
	}
	models, err := c.Providers.Models(ctx, c.owner, p.Name)
	if err == nil && len(models) == 0 {
		return Check{name, Warning, "It answers, but lists no model. Load one there, or name the model yourself."}
	}
	return outcome(name, "It lists "+count(len(models), "model")+".", err)
}

// link asks the server itself, since its last catalogue stands while it is away.
func (c connections) link(ctx context.Context) Check {
	const name = "Your organisation's server"
	if !c.unlocked {
		return Check{name, Warning, sealedAway}
	}
	status, err := c.Link.Check(ctx, c.owner)
	if fault := cmp.Or(status.Problem, status.Away); fault != "" {
		err = errors.New(fault)
	}
	return outcome(name, status.URL+" answers, and knows you as "+status.Account+".", err)
}

func (c connections) server(ctx context.Context, s mcp.Server) Check {
	name := "MCP server " + s.Name
	if has := s.Stored; !c.unlocked && (has.Bearer || has.ClientSecret || has.SignedIn || len(has.Env)+len(has.Headers) > 0) {
		return Check{name, Warning, sealedAway}
	}
	s, err := c.MCP.Verify(ctx, c.owner, s.Name)
	switch {
	case err != nil:
	case s.SignInAvailable:
		err = errors.New(s.Problem + " Sign in from Settings → Connected apps, or with `tidebreak mcp-server sign-in " + s.Name + "`.")
	case len(s.Missing) > 0:
		return Check{name, Warning, "It doesn't get " + strings.Join(s.Missing, ", ") + ". Set each in Tidebreak's environment, or store its value."}
	}
	return outcome(name, "It has "+count(len(s.Tools), "tool")+".", err)
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
