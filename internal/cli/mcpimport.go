package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"tidebreak/internal/api"
	"tidebreak/internal/problem"
	"tidebreak/internal/tool/mcpjson"
)

func (a *app) mcpImport() *cobra.Command {
	command := a.command("import FILE [NAME]...", "Review the servers in a JSON file, and add them", func(ctx context.Context, args []string) error {
		text, err := a.readText(ctx, args[0])
		if err != nil {
			return err
		}
		request := api.MCPImportRequest{Body: api.MCPImport{Text: text, Names: args[1:]}}
		candidates, err := api.ReviewMCPImport.Call(ctx, a.client, request)
		if err != nil {
			return err
		}
		var outcome error
		for _, c := range candidates {
			if len(args) > 1 && !slices.Contains(args[1:], c.Name) {
				continue
			}
			a.log.line(bold, c.Name)
			a.log.mcpConfig(c.Config)
			for _, note := range c.Notes {
				a.log.line(yellow, oneLine(note))
			}
			if c.Problem != "" {
				a.log.line(red, "Left out: "+c.Problem)
				outcome = exitFailed
			} else if len(args) == 1 {
				request.Body.Names = append(request.Body.Names, c.Name)
			}
		}
		if len(request.Body.Names) == 0 {
			return outcome
		}
		if err := a.confirm(ctx, fmt.Sprintf("Add these (%d), running their commands and connecting to their addresses?", len(request.Body.Names))); err != nil {
			return err
		}
		a.log.status("Connecting…")
		results, err := api.ImportMCP.Call(ctx, a.client, request)
		for _, result := range results {
			if result.Health == "" {
				a.log.line(red, result.Name+" was not added: "+result.Problem)
				outcome = exitFailed
			} else {
				a.out.line(plain, result.Name+": "+result.Health)
			}
		}
		return cmp.Or(err, outcome)
	})
	command.Long = "Review the servers in the mcpServers JSON of a README, Claude Desktop, Cursor or VS Code,\nand add them, or just those named. Nothing starts before you confirm. The FILE - is standard input."
	return command
}

func (a *app) readText(ctx context.Context, path string) (string, error) {
	if path == "-" {
		return a.piped(ctx)
	}
	text, err := readInput(path, mcpjson.MaxSize+1)
	if err == nil && !utf8.Valid(text) {
		err = problem.Invalid.Errorf("%s is not UTF-8 or UTF-16 text. Save it as UTF-8.", path)
	}
	return string(text), err
}
