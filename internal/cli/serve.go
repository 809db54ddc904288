package cli

import (
	"context"

	"github.com/spf13/cobra"

	"tidebreak/internal/node"
	"tidebreak/internal/problem"
)

func (a *app) serveCommand() *cobra.Command {
	var address string
	command := &cobra.Command{
		Use: "serve", Short: "Serve the API, and run every unfinished turn", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return a.serve(command.Context(), address) },
	}
	command.Flags().StringVar(&address, "listen", "", "a loopback `ADDR` (by default 127.0.0.1:7460, or a free port)")
	return command
}

func (a *app) serve(ctx context.Context, address string) error {
	if a.server != "" {
		return problem.Invalid.Errorf("--server names a server that is already running. Leave it out to start one.")
	}
	if err := a.connect(ctx); err != nil {
		return err
	}
	return a.node.Serve(ctx, address, func(listening node.Listening) {
		a.log.line(bold, "Tidebreak is serving at "+listening.URL)
		a.log.line(dim, "The API's token is in listen.json in the data folder. Start a turn with `tidebreak -p PROMPT`, or see `tidebreak --help`.")
	})
}
