package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"tidebreak/internal/api"
	"tidebreak/internal/problem"
	"tidebreak/internal/tool"
	"tidebreak/internal/turn/chat"
	"tidebreak/internal/turn/journal"
	"tidebreak/internal/turn/transcript"
)

func (a *app) chatCommands() *cobra.Command {
	return group("chat", "Make, read and steer chats",
		a.chatCreate(), a.chatList(), a.chatSearch(), a.chatShow(), a.chatAgents(), a.chatSend(), a.chatWait(), a.chatStop(), a.chatRetry(), a.chatCompact(), a.chatUndo(), a.chatFork(), a.chatExport(), a.chatImport(),
		a.chatSet(), a.chatRename(), a.chatArchive("archive", "Take a chat off the list", true), a.chatArchive("unarchive", "Put a chat back on the list", false), a.chatDelete())
}

func (a *app) getChat(ctx context.Context, id string) (api.Chat, error) {
	return api.GetChat.Call(ctx, a.client, api.ChatRef{Chat: id})
}

func (a *app) chatCreate() *cobra.Command {
	var flags settingsFlags
	command := a.command("create", "Make a chat, and print its id", func(ctx context.Context, _ []string) error {
		settings, err := a.chatSettings(ctx, flags)
		if err != nil {
			return err
		}
		created, err := api.CreateChat.Call(ctx, a.client, api.NewChat{Body: settings})
		if err == nil {
			a.out.line(plain, created.ID)
		}
		return err
	})
	flags.addTo(command)
	return command
}

func (a *app) chatSet() *cobra.Command {
	var flags settingsFlags
	command := a.command("set ID", "Change a chat's model, effort, mode, folders or project", func(ctx context.Context, args []string) error {
		settings, err := a.chatSettings(ctx, flags)
		if err != nil {
			return err
		}
		changed, err := api.ChangeChat.Call(ctx, a.client, api.ChatChange{Chat: args[0], Body: settings})
		if err == nil {
			a.log.chat(changed)
		}
		return err
	})
	flags.addTo(command)
	return command
}

func (a *app) chatList() *cobra.Command {
	var archived bool
	var project string
	command := listing(a, "list", "List chats, the last active first", table[journal.Summary]{
		empty: "No chats yet. Start one with `tidebreak -p PROMPT`.", header: "ID\tSTATUS\tUPDATED\tTITLE",
		row: func(c journal.Summary) []string { return []string{c.ID, string(c.Status), when(c.Updated), c.Title} },
	}, func(ctx context.Context, _ []string) ([]journal.Summary, error) {
		all := []journal.Summary{}
		for query := (api.ChatsQuery{Limit: 1000, Archived: archived, Project: project}); ; {
			page, err := api.ListChats.Call(ctx, a.client, query)
			if all, query.Cursor = append(all, page.Chats...), page.Next; err != nil || page.Next == "" {
				return all, err
			}
		}
	})
	command.Flags().BoolVar(&archived, "archived", false, "list the archived chats instead")
	command.Flags().StringVar(&project, "project", "", "only those in this `PROJECT`")
	return command
}

func (a *app) chatAgents() *cobra.Command {
	command := listing(a, "agents ID", "List a chat's background agents", table[chat.Job]{
		empty: "It has started no background agent.", header: "ID\tNAME\tSTATUS\tTOKENS\tCOST\tSTEP",
		row: func(j chat.Job) []string {
			return []string{j.ID, j.Name, string(j.Status), strconv.Itoa(j.Usage.Input + j.Usage.Output), j.Usage.Spent(), excerpt(j.Step, 80)}
		},
	}, func(ctx context.Context, args []string) ([]chat.Job, error) {
		current, err := a.getChat(ctx, args[0])
		slices.Reverse(current.Jobs)
		return current.Jobs, err
	})
	command.Long = "List a chat's background agents, the newest first. Each is a chat: `chat show` prints its transcript, and `chat stop` stops it alone."
	return command
}

func (a *app) chatRename() *cobra.Command {
	return a.command("rename ID TITLE", "Give a chat a title", func(ctx context.Context, args []string) error {
		_, err := api.ChangeChat.Call(ctx, a.client, api.ChatChange{Chat: args[0], Body: api.ChatSettings{Title: &args[1]}})
		return a.done(err, "Renamed.")
	})
}

func (a *app) chatArchive(name, short string, archived bool) *cobra.Command {
	return a.command(name+" ID", short, func(ctx context.Context, args []string) error {
		_, err := api.ChangeChat.Call(ctx, a.client, api.ChatChange{Chat: args[0], Body: api.ChatSettings{Archived: &archived}})
		return a.done(err, "Done.")
	})
}

func when(t time.Time) string { return t.Local().Format("2006-01-02 15:04") }

func (a *app) chatShow() *cobra.Command {
	var asJSON bool
	var from string
	command := a.command("show ID", "Print a chat's settings and transcript", func(ctx context.Context, args []string) error {
		current, err := a.getChat(ctx, args[0])
		if err != nil {
			return err
		}
		guides, err := api.ListGuides.Call(ctx, a.client, api.ChatRef{Chat: current.ID})
		if err != nil {
			return err
		}
		var pages [][]transcript.Item
		for until := current.Seq; until > 0; {
			page, err := api.GetTranscript.Call(ctx, a.client, api.TranscriptQuery{Chat: current.ID, Until: until, Steps: 1000})
			if err != nil {
				return err
			}
			pages, until = append(pages, page.Items), page.Earlier
		}
		slices.Reverse(pages)
		items := append([]transcript.Item{}, slices.Concat(pages...)...)
		first := slices.IndexFunc(items, func(item transcript.Item) bool { return from == "" || item.ID == from })
		if first < 0 && from != "" {
			return problem.NotFound.Errorf("This chat has no item %q. Use one that `tidebreak chat search` or `tidebreak activity` lists.", from)
		}
		if asJSON {
			return a.printJSON(struct {
				api.Chat
				Instructions []tool.Guide      `json:"instructions"`
				Items        []transcript.Item `json:"items"`
			}{current, guides, items[max(first, 0):]})
		}
		a.out.chat(current)
		a.out.guides(guides)
		turns := 0
		for i, item := range items {
			begins := item.Kind == transcript.User && !item.Steering && !item.Imported
			if begins {
				turns++
			}
			if i < first {
				continue
			} else if item.Kind == transcript.User {
				fmt.Fprintln(a.out)
			}
			if begins {
				a.out.line(dim, fmt.Sprint("Turn ", turns))
			}
			a.out.item(item)
		}
		for _, card := range current.Cards {
			a.out.card(card)
		}
		for _, message := range current.Steering {
			a.out.line(dim, "Steering: "+excerpt(message.Text, 100))
		}
		for _, message := range current.Queue {
			a.out.line(dim, "Queued: "+excerpt(message.Text, 100))
		}
		return nil
	})
	command.Flags().BoolVar(&asJSON, "json", false, "print a JSON object, with each call's arguments and result")
	command.Flags().StringVar(&from, "from", "", "start at the `ITEM` that a search found")
	return command
}

func (s *screen) chat(c api.Chat) {
	s.field("title", c.Title)
	s.field("agent of", c.Parent)
	s.field("project", c.Project)
	s.field("status", string(c.Status))
	s.field("model", c.Model)
	s.field("effort", string(c.Effort))
	s.field("context", fullness(c.Context))
	s.field("usage", used(c.Usage))
	s.field("mode", string(c.Mode))
	s.field("workspace", c.Workspace)
	for _, folder := range c.Folders {
		s.field("folder", folder.Path+" ("+access(folder.Writable)+")")
	}
	s.field("network", c.Network.String())
	s.field("off", strings.Join(c.Off, ", "))
	for _, grant := range c.Grants {
		s.field("grant", grant.String())
	}
}

func (a *app) chatSend() *cobra.Command {
	var flags sendFlags
	var attaching attachFlags
	command := a.command("send ID TEXT", "Record a message, without waiting for its turn", func(ctx context.Context, args []string) error {
		if err := chat.CheckText(args[1]); err != nil {
			return err
		}
		request := flags.request(args[0], args[1])
		remarks, err := a.attach(ctx, attaching, &request.Body)
		if a.log.remarks(remarks); err != nil {
			return err
		}
		receipt, err := api.Send.Call(ctx, a.client, request)
		if err == nil {
			a.out.line(plain, receipt.ID)
		}
		return err
	})
	command.Long = "Record a message and print its id. A running server takes it up; without one, `tidebreak chat wait ID` does."
	attaching.addTo(command)
	flags.addTo(command)
	return command
}

func (a *app) chatWait() *cobra.Command {
	return a.watching("wait ID", "Follow a chat until it rests, and run it if nothing else does", nil)
}

func (a *app) chatRetry() *cobra.Command {
	return a.watching("retry ID", "Take up a failed or stopped turn again, and follow it", func(ctx context.Context, id string) error {
		_, err := api.Retry.Call(ctx, a.client, api.ChatRef{Chat: id})
		return err
	})
}

func (a *app) watching(use, short string, first func(ctx context.Context, id string) error) *cobra.Command {
	format := formatFlag("text")
	command := a.command(use, short, func(ctx context.Context, args []string) error {
		current, err := a.getChat(ctx, args[0])
		if err != nil {
			return err
		}
		if first == nil {
			return a.watchTurn(ctx, current, format, nil)
		}
		return a.watchTurn(ctx, current, format, func(ctx context.Context) (api.Receipt, error) { return api.Receipt{}, first(ctx, current.ID) })
	})
	command.Long = short + ". It exits with 0 (answered), 1 (failed or stopped), 3 (waiting in the Inbox) or 130 (interrupted)."
	format.addTo(command)
	return command
}

func (a *app) chatStop() *cobra.Command {
	return a.command("stop ID", "Stop a chat's turn. Queued messages are kept, and paused.", func(ctx context.Context, args []string) error {
		before, err := a.getChat(ctx, args[0])
		if err != nil || before.Status == chat.Idle {
			return a.done(err, "No turn is under way.")
		}
		return a.done(a.stop(ctx, before), "Stopped.")
	})
}

// stop returns once the turn has ended, which may take a worker if the last one died.
func (a *app) stop(ctx context.Context, before api.Chat) error {
	request := func(ctx context.Context) error {
		_, err := api.Stop.Call(ctx, a.client, api.ChatRef{Chat: before.ID})
		return err
	}
	return a.attend(ctx, before.ID, request, func(ctx context.Context) error {
		err := a.client.Follow(ctx, before.ID, before.Seq, func(update api.Update) error {
			if update.Type == chat.Name(chat.TurnEnded{}) {
				return errEnough
			}
			return nil
		})
		if errors.Is(err, errEnough) {
			return nil
		}
		return err
	})
}

func (a *app) chatDelete() *cobra.Command {
	return a.command("delete ID", "Delete a chat, with its workspace", func(ctx context.Context, args []string) error {
		current, err := a.getChat(ctx, args[0])
		if err != nil {
			return err
		}
		if err := a.confirm(ctx, fmt.Sprintf("Delete chat %s (%q) and its workspace for good?", current.ID, current.Title)); err != nil {
			return err
		}
		// Stopping may take a worker: the last has died, or the chat waits on agents whose files are to come back.
		if current.Status != chat.Idle && chat.ParentOf(current.ID) == "" {
			if err := a.stop(ctx, current); err != nil {
				return err
			}
		}
		_, err = api.DeleteChat.Call(ctx, a.client, api.ChatRef{Chat: current.ID})
		return a.done(err, "Deleted.")
	})
}
