package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"tidebreak/internal/api"
	"tidebreak/internal/permit"
	"tidebreak/internal/schedule"
)

func (a *app) scheduleCommands() *cobra.Command {
	commands := group("schedule", "Run a prompt at set times", a.scheduleCreate(), a.schedulePreview(),
		listing(a, "list", "List schedules", table[schedule.Schedule]{
			empty: "No schedules yet. Make one with `tidebreak schedule create WHEN PROMPT`.", header: "ID\tWHEN\tZONE\tNEXT\tNAME",
			row: func(s schedule.Schedule) []string { return []string{s.ID, s.When, s.Zone, nextRuns(s, 1), s.Name} },
		}, func(ctx context.Context, _ []string) ([]schedule.Schedule, error) {
			all, err := api.ListSchedules.Call(ctx, a.client, api.None{})
			if len(all) > 0 {
				a.warnUnlessServed(ctx)
			}
			return all, err
		}),
		a.scheduleShow(), a.scheduleEdit(),
		a.command("pause ID", "Stop a schedule's runs until it is resumed", func(ctx context.Context, args []string) error {
			return a.changeSchedule(ctx, args[0], schedule.Amendment{Paused: new(true)})
		}),
		a.command("resume ID", "Go on from a schedule's next time", func(ctx context.Context, args []string) error {
			return a.changeSchedule(ctx, args[0], schedule.Amendment{Paused: new(false)})
		}),
		a.command("run ID", "Run a schedule now, and print the chat's id", func(ctx context.Context, args []string) error {
			run, err := api.RunSchedule.Call(ctx, a.client, api.ScheduleRef{Schedule: args[0]})
			if err == nil {
				a.out.line(plain, run.Chat)
			}
			return a.done(err, "Follow it with `tidebreak chat wait %s`. Approve with --grant --for-project, and later runs won't ask the same.", run.Chat)
		}),
		listing(a, "runs ID", "List a schedule's runs", table[schedule.Notice]{
			empty: "It has not run yet.", header: "AT\tOUTCOME\tCHAT\tDETAIL",
			row: func(r schedule.Notice) []string { return []string{when(r.At), outcomeOf(r.Run), r.Chat, r.Detail} },
		}, func(ctx context.Context, args []string) ([]schedule.Notice, error) {
			return api.ListRuns.Call(ctx, a.client, api.ScheduleRef{Schedule: args[0]})
		}),
		a.command("delete ID", "Delete a schedule. Its chats and its project stay.", func(ctx context.Context, args []string) error {
			s, err := api.GetSchedule.Call(ctx, a.client, api.ScheduleRef{Schedule: args[0]})
			if err == nil {
				err = a.confirm(ctx, fmt.Sprintf("Delete the schedule %q? Its chats and its project stay.", s.Name))
			}
			if err == nil {
				_, err = api.DeleteSchedule.Call(ctx, a.client, api.ScheduleRef{Schedule: s.ID})
			}
			return a.done(err, "Deleted.")
		}))
	commands.Long = commands.Short + ", each time in a new chat.\nWHEN is like " + schedule.Forms + ".\n" + schedule.MustBeRunning
	return commands
}

func nextRuns(s schedule.Schedule, most int) string {
	switch {
	case s.Paused:
		return "paused"
	case len(s.Next) == 0:
		return "over"
	}
	return schedule.Spell(s.Next[:min(most, len(s.Next))])
}

func outcomeOf(r schedule.Run) string {
	switch {
	case r.Times > 1:
		return fmt.Sprintf("%s %d times", r.Outcome, r.Times)
	case r.Late:
		return string(r.Outcome) + " (was due " + when(r.Due) + ")"
	}
	return string(r.Outcome)
}

func (a *app) warnUnlessServed(ctx context.Context) {
	if a.node != nil && !a.node.IsServed(ctx) {
		a.log.line(yellow, "No server is running here, so no schedule will run. Start one with `tidebreak` or `tidebreak serve`.")
	}
}

// zoneOr leaves the zone to the settings if they have one. Otherwise it is this machine's, which a server's may not be.
func (a *app) zoneOr(ctx context.Context, named string) (string, error) {
	settings, err := api.GetSettings.Call(ctx, a.client, api.None{})
	return cmp.Or(named, settings.Zone()), err
}

func addScheduleFlags(command *cobra.Command, p *schedule.Proposal) {
	flags := command.Flags()
	flags.StringVar(&p.Name, "name", "", "its `NAME` (at first, the start of the prompt)")
	flags.StringVar(&p.Zone, "zone", "", "the IANA time `ZONE` (at first, the one in the settings or this machine's)")
	flags.StringVar(&p.Project, "project", "", `run in the `+"`PROJECT`"+` with this name or id (at first, or with "", one is made)`)
	flags.StringVar(&p.Model, "model", "", "use this `PROVIDER/MODEL`")
	flags.StringVar((*string)(&p.Mode), "permission-mode", "", "the `MODE` of each run: plan, ask (at first), auto or allow")
	complete(command, "permission-mode", "plan", "ask", "auto", "allow")
}

func modeIfGiven(mode permit.Mode) (permit.Mode, error) {
	if mode == "" {
		return "", nil
	}
	return permit.ParseMode(string(mode))
}

func (a *app) scheduleCreate() *cobra.Command {
	var p schedule.Proposal
	command := a.command("create WHEN PROMPT", "Make a schedule, and print its id", func(ctx context.Context, args []string) (err error) {
		p.When, p.Prompt = args[0], args[1]
		if p.Mode, err = modeIfGiven(p.Mode); err != nil {
			return err
		}
		if p.Zone, err = a.zoneOr(ctx, p.Zone); err != nil {
			return err
		}
		s, err := api.CreateSchedule.Call(ctx, a.client, api.NewSchedule{Body: p})
		if err == nil {
			a.out.line(plain, s.ID)
			a.log.schedule(s)
			a.log.line(dim, schedule.MustBeRunning)
			a.warnUnlessServed(ctx)
		}
		return err
	})
	command.Long = command.Short + ".\nWHEN is like " + schedule.Forms + "."
	command.Example = `  tidebreak schedule create "weekdays 8:30" "Summarise yesterday's notes"`
	addScheduleFlags(command, &p)
	return command
}

func (a *app) schedulePreview() *cobra.Command {
	var zone string
	command := a.command("preview WHEN", "Print when a schedule would run, without saving it", func(ctx context.Context, args []string) (err error) {
		if zone, err = a.zoneOr(ctx, zone); err != nil {
			return err
		}
		f, err := api.ForecastSchedule.Call(ctx, a.client, api.ForecastQuery{When: args[0], Zone: zone})
		if err == nil {
			a.out.field("when", f.When+" ("+f.Zone+")")
			a.out.field("next", schedule.Spell(f.Next))
		}
		return err
	})
	command.Flags().StringVar(&zone, "zone", "", "the IANA time `ZONE`")
	return command
}

func (a *app) scheduleEdit() *cobra.Command {
	var (
		p       schedule.Proposal
		command *cobra.Command
	)
	given := func(flag string, value *string) *string {
		if command.Flags().Changed(flag) {
			return value
		}
		return nil
	}
	command = a.command("edit ID", "Change a schedule", func(ctx context.Context, args []string) error {
		mode, err := modeIfGiven(p.Mode)
		if err != nil {
			return err
		}
		return a.changeSchedule(ctx, args[0], schedule.Amendment{
			When: given("when", &p.When), Prompt: given("prompt", &p.Prompt), Name: given("name", &p.Name), Project: given("project", &p.Project),
			Zone: p.Zone, Model: p.Model, Mode: mode,
		})
	})
	command.Flags().StringVar(&p.When, "when", "", "`WHEN` it runs")
	command.Flags().StringVar(&p.Prompt, "prompt", "", "the `TEXT` that each run is sent")
	addScheduleFlags(command, &p)
	command.MarkFlagsOneRequired("when", "prompt", "name", "zone", "project", "model", "permission-mode")
	return command
}

func (a *app) changeSchedule(ctx context.Context, id string, change schedule.Amendment) error {
	s, err := api.ChangeSchedule.Call(ctx, a.client, api.ScheduleChange{Schedule: id, Body: change})
	if err != nil {
		return err
	}
	if a.log.schedule(s); len(s.Next) > 0 {
		a.warnUnlessServed(ctx)
	}
	return nil
}

func (a *app) scheduleShow() *cobra.Command {
	var asJSON bool
	command := a.command("show ID", "Print a schedule, with its prompt", func(ctx context.Context, args []string) error {
		s, err := api.GetSchedule.Call(ctx, a.client, api.ScheduleRef{Schedule: args[0]})
		if err != nil {
			return err
		} else if asJSON {
			return a.printJSON(s)
		}
		a.out.schedule(s)
		fmt.Fprintf(a.out, "\n%s\n", visible(strings.TrimSpace(s.Prompt)))
		a.warnUnlessServed(ctx)
		return nil
	})
	command.Flags().BoolVar(&asJSON, "json", false, "print a JSON object")
	return command
}

func (s *screen) schedule(of schedule.Schedule) {
	s.field("name", of.Name)
	s.field("when", of.When+" ("+of.Zone+")")
	s.field("next", nextRuns(of, len(of.Next)))
	s.field("project", of.ProjectName)
	s.field("model", of.Model)
	s.field("mode", string(of.Mode))
	s.field("problem", of.Problem)
}
