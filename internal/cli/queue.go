package cli

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"tidebreak/internal/api"
	"tidebreak/internal/problem"
	"tidebreak/internal/turn/chat"
)

func (a *app) queueCommands() *cobra.Command {
	pause := func(paused bool, said string) func(context.Context, []string) error {
		return func(ctx context.Context, args []string) error {
			_, err := api.PauseQueue.Call(ctx, a.client, api.QueuePause{Chat: args[0], Body: chat.QueuePaused{Paused: paused}})
			return a.done(err, "%s", said)
		}
	}
	change := func(ctx context.Context, id string, edit api.QueuedEdit) error {
		_, err := api.ChangeQueued.Call(ctx, a.client, api.QueuedChange{Chat: chat.Of(id), Message: id, Body: edit})
		return a.done(err, "Changed.")
	}
	apply := func(op api.Operation[api.QueuedRef, api.Chat], said string) func(context.Context, []string) error {
		return func(ctx context.Context, args []string) error {
			_, err := op.Call(ctx, a.client, api.QueuedRef{Chat: chat.Of(args[0]), Message: args[0]})
			return a.done(err, "%s", said)
		}
	}
	return group("queue", "Manage the messages that wait for a turn to end",
		listing(a, "list CHAT", "List a chat's queue, in the order that it will run", table[chat.Message]{
			empty: "The queue is empty.", header: "ID\tTEXT",
			row: func(m chat.Message) []string { return []string{m.ID, excerpt(m.Text, 100)} },
		}, func(ctx context.Context, args []string) ([]chat.Message, error) {
			current, err := a.getChat(ctx, args[0])
			if current.Paused {
				a.log.line(yellow, "The queue is paused.")
			}
			return current.Queue, err
		}),
		a.command("pause CHAT", "Keep queued messages from starting", pause(true, "Paused.")),
		a.command("resume CHAT", "Let queued messages start", pause(false, "Resumed.")),
		a.command("edit ID TEXT", "Rewrite a queued message", func(ctx context.Context, args []string) error {
			if err := chat.CheckText(args[1]); err != nil {
				return err
			}
			return change(ctx, args[0], api.QueuedEdit{Text: &args[1]})
		}),
		a.command("move ID POSITION", "Move a queued message; 1 is next", func(ctx context.Context, args []string) error {
			position, err := strconv.Atoi(args[1])
			if err != nil {
				return problem.Invalid.Errorf("%q is not a position. Give a number, from 1.", args[1])
			}
			return change(ctx, args[0], api.QueuedEdit{Position: &position})
		}),
		a.command("remove ID", "Remove a queued message", apply(api.RemoveQueued, "Removed.")),
		a.command("send-now ID", "Steer the turn with a queued message, or start one with it", apply(api.SendNow, "Sent.")),
	)
}
