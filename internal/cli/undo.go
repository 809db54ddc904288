package cli

import (
	"context"

	"github.com/spf13/cobra"

	"tidebreak/internal/api"
)

func (a *app) chatUndo() *cobra.Command {
	command := a.command("undo ID [CALL]...", "Take back what the last turn, or some calls, changed in connected folders", func(ctx context.Context, args []string) error {
		request := api.UndoRequest{Chat: args[0], Body: api.UndoChoice{Calls: args[1:]}}
		result, err := api.Undo.Call(ctx, a.client, request)
		if err == nil && len(result.Undone) == 0 {
			for _, warning := range result.Warnings {
				a.log.line(yellow, oneLine(warning))
			}
			if err = a.confirm(ctx, "Undo anyway?"); err == nil {
				request.Body.Anyway = true
				result, err = api.Undo.Call(ctx, a.client, request)
			}
		}
		for _, summary := range result.Undone {
			a.log.line(plain, "Undid: "+oneLine(summary))
		}
		return err
	})
	command.Long = command.Short + ".\nRun it again for the turn before. `chat show --json` has the calls' ids."
	return command
}
