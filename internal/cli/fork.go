package cli

import (
	"context"

	"github.com/spf13/cobra"

	"tidebreak/internal/api"
	"tidebreak/internal/turn/chat"
	"tidebreak/internal/turn/fork"
)

func (a *app) chatFork() *cobra.Command {
	var request fork.Request
	var command *cobra.Command
	command = a.command("fork ID", "Go on from an earlier turn in a new chat, and print its id", func(ctx context.Context, args []string) error {
		if command.Flags().Changed("edit") {
			if err := chat.CheckText(request.Text); err != nil {
				return err
			}
		}
		made, err := api.ForkChat.Call(ctx, a.client, api.Forking{Chat: args[0], Body: request})
		if err != nil {
			return err
		}
		a.out.line(plain, made.ID)
		page, err := api.GetTranscript.Call(ctx, a.client, api.TranscriptQuery{Chat: made.ID, Until: made.Forked, Steps: 1})
		if err == nil {
			a.log.item(page.Items[len(page.Items)-1])
		}
		if request.Again || request.Text != "" {
			a.log.line(dim, "Its message is sent. Follow it with `tidebreak chat wait "+made.ID+"`.")
		}
		return err
	})
	command.Long = "Make a chat with this one's turns up to some point, and its workspace as it stood then. The original is kept.\n" +
		"With --edit or --again, the turn is done over in the new chat. `chat show` numbers the turns."
	command.Flags().IntVar(&request.Turn, "turn", 0, "the `NUMBER` of the turn (by default, the last)")
	command.Flags().StringVar(&request.Text, "edit", "", "send this `TEXT` in place of the turn's message")
	command.Flags().BoolVar(&request.Again, "again", false, "send the turn's message again")
	command.Flags().StringVar(&request.Model, "model", "", "use this `PROVIDER/MODEL` in the new chat")
	command.MarkFlagsMutuallyExclusive("edit", "again")
	return command
}
