package cli

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/cli/browser"
	"github.com/spf13/cobra"

	"tidebreak/internal/api"
	"tidebreak/internal/node"
	"tidebreak/internal/problem"
)

func (a *app) serveCommand() *cobra.Command {
	var address string
	command := &cobra.Command{
		Use: "serve", Short: "Start without opening a browser", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return a.serve(command.Context(), address, false) },
	}
	command.Flags().StringVar(&address, "listen", "", "the `ADDR`, beyond loopback only for a team's server (by default 127.0.0.1:7460, or a free port)")
	return command
}

func (a *app) serve(ctx context.Context, address string, open bool) error {
	if a.server != "" && !open {
		return problem.Invalid.Errorf("--server names a server that is already running. Leave it out to start one.")
	}
	if err := a.connect(ctx); err != nil {
		return err
	}
	if a.server != "" {
		return a.invite(ctx, strings.TrimRight(a.server, "/"), open)
	}
	err := a.node.Serve(ctx, address, func(listening node.Listening) {
		if listening.Detour != "" {
			a.log.line(yellow, listening.Detour)
		}
		if public := a.node.PublicURL(); public != "" && !open {
			// A server's output goes to logs, which is no place for the operator's link.
			a.log.line(bold, "Tidebreak is serving at "+public+", and this node listens at "+listening.URL)
			if !a.node.HasSSO() {
				a.log.line(plain, "It has no identity provider, so people sign in with a link from `tidebreak user link USER`.")
			}
		} else if err := a.invite(ctx, cmp.Or(public, listening.URL), open); err != nil {
			a.log.error(err)
		}
	})
	if !open || !errors.Is(err, node.ErrServing) {
		return err
	}
	listening, err := a.node.Listening()
	if err == nil {
		a.client, err = api.Remote(listening.URL, listening.Token)
	}
	if err != nil {
		return err
	}
	return a.invite(ctx, listening.URL, open)
}

// invite prints a link that signs a browser in, and may open it.
func (a *app) invite(ctx context.Context, url string, open bool) error {
	signIn, err := api.NewSignIn.Call(ctx, a.client, api.None{})
	if err != nil {
		return err
	}
	a.log.line(bold, "Tidebreak is serving at "+url)
	a.log.line(plain, "Sign in with this link, which works once: "+signIn.Link(url))
	if open {
		a.openBrowser(signIn.Link(url))
	}
	return nil
}

func (a *app) openBrowser(link string) {
	browser.Stdout, browser.Stderr = nil, nil
	opened := make(chan error, 1)
	// Where the opener is the browser itself, it runs for as long as that does.
	go func() { opened <- browser.OpenURL(link) }()
	select {
	case err := <-opened:
		if err != nil {
			a.log.line(dim, "No browser could be opened here, so open the link yourself.")
		}
	case <-time.After(time.Second):
	}
}
