package cli

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"tidebreak/internal/api"
	"tidebreak/internal/model"
	"tidebreak/internal/problem"
	"tidebreak/internal/setting"
	"tidebreak/internal/turn/chat"
)

const automatic = "automatic"

func parseDollars(text string) (float64, error) {
	dollars, err := strconv.ParseFloat(strings.TrimPrefix(strings.TrimSpace(text), "$"), 64)
	if err != nil || !(dollars >= 0 && dollars < 1e15) || text[0] == '.' { // A shell makes .50 of $2.50.
		return 0, problem.Invalid.Errorf("give US dollars, such as 2.50")
	}
	return dollars, nil
}

func (a *app) changeSettings(ctx context.Context, change setting.Settings) error {
	if change == (setting.Settings{}) {
		return problem.Invalid.Errorf("The value is empty, so nothing was changed.")
	}
	_, err := api.ChangeSettings.Call(ctx, a.client, api.SettingsChange{Body: change})
	return a.done(err, "Saved.")
}

type namedValue struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

func (a *app) settingsCommands() *cobra.Command {
	set := a.command("set NAME VALUE", "Change a setting", func(ctx context.Context, args []string) error {
		switch strings.ReplaceAll(strings.ToLower(args[0]), "_", "-") {
		case "model":
			return a.changeSettings(ctx, setting.Settings{Model: args[1]})
		case "utility-model":
			if strings.EqualFold(args[1], automatic) {
				args[1] = ""
			}
			return a.changeSettings(ctx, setting.Settings{UtilityModel: &args[1]})
		case "budget":
			budget, err := parseDollars(args[1])
			if err != nil && !strings.EqualFold(args[1], "none") {
				return problem.Invalid.Errorf("%q is not a budget. Give US dollars, such as 2.50, or none. In a shell, a $ needs single quotes.", args[1])
			}
			return a.changeSettings(ctx, setting.Settings{Budget: &budget})
		case "instructions":
			return a.changeSettings(ctx, setting.Settings{Instructions: &args[1]})
		case "instructions-file":
			text, err := readInstructions(args[1])
			if err != nil {
				return err
			}
			return a.changeSettings(ctx, setting.Settings{Instructions: &text})
		case "while-responding":
			return a.changeSettings(ctx, setting.Settings{WhileResponding: chat.Delivery(strings.ToLower(args[1]))})
		case "time-zone":
			return a.changeSettings(ctx, setting.Settings{TimeZone: args[1]})
		case "agents-at-once":
			n, err := strconv.Atoi(args[1])
			if err != nil {
				return problem.Invalid.Errorf("%q is not a whole number. Give one such as 4.", args[1])
			}
			return a.changeSettings(ctx, setting.Settings{AgentsAtOnce: &n})
		case "trusts-unconfined":
			trusts, err := strconv.ParseBool(args[1])
			if err != nil {
				return problem.Invalid.Errorf("Give true or false, not %q.", args[1])
			}
			return a.changeSettings(ctx, setting.Settings{TrustsUnconfined: &trusts})
		}
		return problem.Invalid.Errorf("There is no setting %q. See `tidebreak settings set --help`.", args[0])
	})
	set.Long = `Change a setting:
  model PROVIDER/MODEL          the model for new chats
  utility-model PROVIDER/MODEL  writes titles and summaries; or automatic
  budget DOLLARS|none           what a turn may spend before it pauses to ask
  instructions TEXT             your own, for every chat; "" for none
  instructions-file FILE        the same from a file, or from standard input with -
  while-responding steer|queue  what a message sent during a turn does
  time-zone ZONE                the IANA zone of new schedules; until it is set, the browser's
  agents-at-once N              how many of a chat's background agents work at a time
  trusts-unconfined true|false  where there is no sandbox, Allow all runs commands without asking`
	return group("settings", "Show and change settings", set,
		listing(a, "list", "List the settings", table[namedValue]{
			header: "NAME\tVALUE", row: func(s namedValue) []string { return []string{s.Name, excerpt(s.Value, 300)} },
		}, func(ctx context.Context, _ []string) ([]namedValue, error) {
			s, err := api.GetSettings.Call(ctx, a.client, api.None{})
			if err != nil {
				return nil, err
			}
			box, err := api.GetSandbox.Call(ctx, a.client, api.None{})
			budget := "none"
			if *s.Budget > 0 {
				budget = model.Dollars(*s.Budget)
			}
			return []namedValue{
				{"model", s.Model}, {"utility-model", cmp.Or(*s.UtilityModel, automatic)}, {"budget", budget},
				{"while-responding", string(s.WhileResponding)}, {"agents-at-once", strconv.Itoa(*s.AgentsAtOnce)},
				{"trusts-unconfined", strconv.FormatBool(*s.TrustsUnconfined)}, {"sandbox", strings.TrimSuffix(box.Name+": "+box.Problem, ": ")},
				{"time-zone", cmp.Or(s.TimeZone, automatic)}, {"instructions", *s.Instructions},
			}, err
		}))
}
