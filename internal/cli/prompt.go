package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"tidebreak/internal/api"
	"tidebreak/internal/permit"
	"tidebreak/internal/turn/chat"
)

func (a *app) promptCommand() *cobra.Command {
	var (
		prompt, id string
		settings   settingsFlags
		sending    sendFlags
		format     = formatFlag("text")
	)
	root := &cobra.Command{
		Use:   "tidebreak [-p PROMPT]",
		Short: "An AI agent for real work on your own machine",
		Long: `Tidebreak is an AI agent for real work on your own machine. It asks before it
changes anything, and a turn survives a crash. Alone, this command starts it
and opens the app in your browser.

With -p it runs one turn: the answer goes to standard output, and the chat's id
and activity to standard error. Piped input is added to the prompt. It exits
with 0 (answered), 1 (failed or stopped), 2 (usage), 3 (waiting in the Inbox)
or 130 (interrupted).`,
		Example: `  tidebreak provider set anthropic
  tidebreak -p "Summarise these notes into summary.md" --folder ./notes
  git diff | tidebreak -p "Write a commit message"
  tidebreak inbox list`,
	}
	flags := root.Flags()
	flags.SortFlags = false
	flags.StringVarP(&prompt, "prompt", "p", "", "run one turn with this `PROMPT`")
	flags.StringVar(&id, "chat", "", "go on in the chat with this `ID`")
	settings.addTo(root)
	sending.addTo(root)
	format.addTo(root)

	root.RunE = func(command *cobra.Command, _ []string) error {
		ctx := command.Context()
		if !flags.Changed("prompt") {
			var stray error
			command.LocalNonPersistentFlags().VisitAll(func(flag *pflag.Flag) {
				if flag.Changed {
					stray = fmt.Errorf("--%s needs -p PROMPT.", flag.Name)
				}
			})
			if stray != nil {
				return stray
			}
			return a.serve(ctx, "", true)
		}
		if flags.Changed("chat") && id == "" {
			return errors.New("--chat is empty. Give a chat's id, or leave the flag out for a new chat.")
		}
		if sending.key != "" && id == "" {
			return errors.New("--idempotency-key needs --chat: a key counts within one chat. Make one with `tidebreak chat create`.")
		}
		a.began = true
		piped, err := a.piped(ctx)
		if err != nil {
			return err
		}
		if strings.TrimSpace(prompt) == "" {
			prompt = piped
		} else if strings.TrimSpace(piped) != "" {
			prompt += "\n\n" + piped
		}
		if err := chat.CheckText(prompt); err != nil {
			return err
		}
		if err := a.connect(ctx); err != nil {
			return err
		}
		request := sending.request(id, prompt)
		if request.Body.Settings, err = settings.settings(); err != nil {
			return err
		}
		current, err := a.openChat(ctx, &request)
		if err != nil {
			return err
		}
		a.log.line(plain, "chat: "+current.ID)
		return a.watchTurn(ctx, current, format, func(ctx context.Context) (api.Receipt, error) { return api.Send.Call(ctx, a.client, request) })
	}
	return root
}

// openChat returns the chat that a message is for, making one if it names none.
func (a *app) openChat(ctx context.Context, request *api.Sending) (api.Chat, error) {
	if request.Chat != "" {
		return a.getChat(ctx, request.Chat)
	}
	settings := request.Body.Settings
	if settings.Model == "" {
		// Asked first, so that having no model leaves no empty chat behind.
		model, err := api.DefaultModel.Call(ctx, a.client, api.None{})
		if err != nil {
			return api.Chat{}, err
		}
		settings.Model = model.ID
	}
	created, err := api.CreateChat.Call(ctx, a.client, api.NewChat{Body: settings})
	request.Chat, request.Body.Settings = created.ID, api.ChatSettings{}
	return created, err
}

// settingsFlags are the flags that change a chat's settings.
type settingsFlags struct {
	model, mode       string
	folders, readOnly []string
}

func (f *settingsFlags) addTo(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.model, "model", "", "use this `PROVIDER/MODEL`")
	flags.StringArrayVar(&f.folders, "folder", nil, "connect a `DIR` for reading and writing (repeatable)")
	flags.StringArrayVar(&f.readOnly, "read-folder", nil, "connect a `DIR` for reading only (repeatable)")
	flags.StringVar(&f.mode, "permission-mode", "", "the `MODE`: plan, ask, auto or allow (a new chat asks)")
	complete(command, "permission-mode", "plan", "ask", "auto", "allow")
}

func (f settingsFlags) settings() (settings api.ChatSettings, err error) {
	if settings.Model = f.model; f.mode != "" {
		if settings.Mode, err = permit.ParseMode(f.mode); err != nil {
			return settings, err
		}
	}
	for i, dir := range append(f.folders, f.readOnly...) {
		if dir != "" { // An empty one, as from an unset variable, must not become the current directory.
			if dir, err = filepath.Abs(dir); err != nil {
				return settings, err
			}
		}
		settings.Folders = append(settings.Folders, permit.Folder{Path: dir, Writable: i < len(f.folders)})
	}
	return settings, nil
}

// sendFlags are the flags that say how a message is sent.
type sendFlags struct {
	steer, queue bool
	key          string
}

func (f *sendFlags) addTo(command *cobra.Command) {
	command.Flags().BoolVar(&f.steer, "steer", false, "if a turn is under way, steer it")
	command.Flags().BoolVar(&f.queue, "queue", false, "if a turn is under way, wait for it to end")
	command.Flags().StringVar(&f.key, "idempotency-key", "", "send nothing if the chat has had a message with this `KEY`")
	command.MarkFlagsMutuallyExclusive("steer", "queue")
}

func (f sendFlags) request(id, text string) api.Sending {
	message := api.NewMessage{Text: text}
	if f.steer {
		message.Delivery = chat.Steer
	} else if f.queue {
		message.Delivery = chat.Queue
	}
	return api.Sending{Chat: id, Key: f.key, Body: message}
}

// A formatFlag is --output-format.
type formatFlag string

func (f *formatFlag) addTo(command *cobra.Command) {
	command.Flags().Var(f, "output-format", "text, or json for one event a line")
	complete(command, "output-format", "text", "json")
}

func (f *formatFlag) String() string { return string(*f) }
func (*formatFlag) Type() string     { return "FORMAT" }

func (f *formatFlag) Set(value string) error {
	if *f = formatFlag(strings.ToLower(value)); *f != "text" && *f != "json" {
		return errors.New("use text or json")
	}
	return nil
}

func complete(command *cobra.Command, flag string, values ...string) {
	cobra.CheckErr(command.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)))
}
