package cli

import (
	"context"
	"errors"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"tidebreak/internal/api"
	"tidebreak/internal/tool/mcp"
)

func (a *app) mcpCommands() *cobra.Command {
	var config mcp.Config
	add := a.command("add NAME -- COMMAND [ARG]...", "Verify a local MCP server, and add it", func(ctx context.Context, args []string) (err error) {
		config.Command, config.Args = args[1], args[2:]
		if a.node != nil { // Paths on a server are the server's to read.
			if config.Dir, err = filepath.Abs(config.Dir); err != nil {
				return err
			}
		}
		a.log.status("Starting the server…")
		return a.verified(api.AddMCPServer.Call(ctx, a.client, api.MCPAddition{Body: mcp.Draft{Name: args[0], Config: config}}))
	})
	add.Example = "  tidebreak mcp-server add files -- npx -y @modelcontextprotocol/server-filesystem ~/notes"
	add.Flags().StringArrayVar(&config.EnvFrom, "env-from", nil, "pass on the environment variable `VAR`, beside HOME and PATH (repeatable)")
	add.Flags().StringVar(&config.Dir, "dir", "", "run it in `DIR` (by default, the current directory)")

	return group("mcp-server", "Connect MCP servers", add,
		listing(a, "list", "List MCP servers", table[mcp.Server]{
			empty: "No MCP server is connected. See `tidebreak mcp-server add --help`.", header: "NAME\tHEALTH\tTOOLS\tCOMMAND",
			row: func(s mcp.Server) []string {
				return []string{s.Name, s.Health, strconv.Itoa(len(s.Tools)), strings.Join(append([]string{s.Config.Command}, s.Config.Args...), " ")}
			},
		}, func(ctx context.Context, _ []string) ([]mcp.Server, error) {
			return api.ListMCPServers.Call(ctx, a.client, api.None{})
		}),
		a.command("verify NAME", "Start a server again, and refresh its tools", func(ctx context.Context, args []string) error {
			a.log.status("Starting the server…")
			return a.verified(api.VerifyMCPServer.Call(ctx, a.client, api.MCPRef{Server: args[0]}))
		}),
		a.command("remove NAME", "Remove a server", func(ctx context.Context, args []string) error {
			_, err := api.RemoveMCPServer.Call(ctx, a.client, api.MCPRef{Server: args[0]})
			return a.done(err, "Removed.")
		}))
}

func (a *app) verified(server mcp.Server, err error) error {
	if err != nil {
		return err
	}
	if server.Problem != "" {
		return errors.New(server.Problem)
	}
	a.log.line(green, server.Name+" works. Each call to its tools will ask first, unless the chat allows all:")
	for _, name := range server.Tools {
		a.out.line(plain, oneLine(name))
	}
	return nil
}
