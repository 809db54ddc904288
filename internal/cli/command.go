package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"tidebreak/internal/problem"
)

// command makes a command that runs with a client. Its arguments are checked
// against the usage line: NAME is required, [NAME] optional, NAME... repeats.
func (a *app) command(use, short string, run func(ctx context.Context, args []string) error) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short,
		Args: func(_ *cobra.Command, args []string) error {
			names := strings.Fields(use)[1:]
			required, _, _ := strings.Cut(use, "[")
			switch {
			case len(args) < len(strings.Fields(required))-1:
				return fmt.Errorf("%s is missing.", strings.TrimSuffix(names[len(args)], "..."))
			case len(args) > len(names) && !strings.Contains(use, "..."):
				return fmt.Errorf("%q is one argument too many. Put quotes around text that has spaces.", args[len(names)])
			}
			return nil
		},
		RunE: func(command *cobra.Command, args []string) error {
			if err := a.connect(command.Context()); err != nil {
				return err
			}
			return run(command.Context(), args)
		},
	}
}

func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	parent := &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() }}
	parent.AddCommand(commands...)
	return parent
}

// A table says how a list looks to people.
type table[T any] struct {
	empty  string
	header string // with tabs between the columns
	row    func(T) []string
}

// listing makes a command that prints a table or, with --json, an array.
func listing[T any](a *app, use, short string, t table[T], fetch func(context.Context, []string) ([]T, error)) *cobra.Command {
	var asJSON bool
	command := a.command(use, short, func(ctx context.Context, args []string) error {
		items, err := fetch(ctx, args)
		switch {
		case err != nil:
			return err
		case asJSON:
			return a.printJSON(items)
		case len(items) == 0:
			a.log.line(dim, t.empty)
			return nil
		}
		columns := tabwriter.NewWriter(a.out, 0, 0, 2, ' ', 0)
		fmt.Fprintln(columns, t.header)
		for _, item := range items {
			cells := t.row(item)
			for i := range cells {
				cells[i] = oneLine(cells[i])
			}
			fmt.Fprintln(columns, strings.Join(cells, "\t"))
		}
		return columns.Flush()
	})
	command.Flags().BoolVar(&asJSON, "json", false, "print a JSON array")
	return command
}

func (a *app) printJSON(value any) error {
	encoder := json.NewEncoder(a.out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// confirm asks before something that can't be undone.
func (a *app) confirm(ctx context.Context, question string) error {
	if a.yes {
		return nil
	}
	if !a.interactive() {
		return problem.Invalid.Errorf("%s Add --yes to confirm.", question)
	}
	answer, err := a.ask(ctx, question+" [y/N]")
	if answer = strings.ToLower(answer); err == nil && answer != "y" && answer != "yes" {
		a.log.line(dim, "Nothing was changed.")
		return exitFailed
	}
	return err
}

// done reports success, if err is nil.
func (a *app) done(err error, format string, args ...any) error {
	if err == nil {
		a.log.line(dim, fmt.Sprintf(format, args...))
	}
	return err
}
