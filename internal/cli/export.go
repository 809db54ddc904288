package cli

import (
	"context"
	"encoding/json"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"tidebreak/internal/api"
	"tidebreak/internal/problem"
)

func (a *app) chatExport() *cobra.Command {
	var format string
	var asJSON bool
	command := a.command("export ID", "Print a chat as Markdown, or as JSON that `chat import` takes", func(ctx context.Context, args []string) error {
		if format = strings.ToLower(format); asJSON {
			format = "json"
		} else if format == "md" {
			format = "markdown"
		}
		content, err := api.ExportChat.Open(ctx, a.client, api.ExportRef{Chat: args[0], Format: format})
		if err != nil {
			return err
		}
		defer content.Close()
		text, err := io.ReadAll(content)
		if err == nil {
			a.out.exact(string(text))
		}
		return err
	})
	command.Flags().StringVar(&format, "format", "markdown", "markdown or json")
	command.Flags().BoolVar(&asJSON, "json", false, "the same as --format json")
	return command
}

func (a *app) chatImport() *cobra.Command {
	return a.command("import FILE", "Make a chat of an exported JSON file, and print its id", func(ctx context.Context, args []string) (err error) {
		text, err := readInput(args[0], api.MaxImport+1)
		switch {
		case err != nil:
			return err
		case len(text) > api.MaxImport:
			return problem.Invalid.Errorf("A chat of over %d MiB can't be imported. Move it with `tidebreak backup`.", api.MaxImport>>20)
		case !json.Valid(text):
			return problem.Invalid.Errorf("%s is not JSON, or is cut short. Import a file made by `tidebreak chat export ID --format json`.", args[0])
		}
		made, err := api.ImportChat.Call(ctx, a.client, api.ChatImport{Body: text})
		if err == nil {
			a.out.line(plain, made.ID)
		}
		return err
	})
}
