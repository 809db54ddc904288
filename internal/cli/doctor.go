package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"tidebreak/internal/api"
	"tidebreak/internal/doctor"
	"tidebreak/internal/node"
)

func (a *app) doctorCommand() *cobra.Command {
	var asJSON, forgetKey bool
	command := &cobra.Command{
		Use: "doctor", Short: "Check the set-up, and say how to mend what is wrong", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if forgetKey {
				return a.forgetKey(command.Context())
			}
			found, err := a.checkUp(command.Context())
			switch {
			case err != nil:
			case asJSON:
				err = a.printJSON(found)
			default:
				a.out.checkUp(found)
			}
			if err == nil && !found.OK {
				return exitFailed
			}
			return err
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print a JSON object")
	command.Flags().BoolVar(&forgetKey, "forget-key", false, "give up on a lost sealing key, and with it the stored secrets")
	return command
}

func (a *app) forgetKey(ctx context.Context) error {
	if err := a.connect(ctx); err != nil {
		return err
	}
	if err := a.confirm(ctx, "Give up the stored keys, tokens and sign-ins for good?"); err != nil {
		return err
	}
	_, err := api.ForgetKey.Call(ctx, a.client, api.None{})
	return a.done(err, "Done. `tidebreak doctor` lists the providers and servers that need theirs again.")
}

func (a *app) checkUp(ctx context.Context) (doctor.CheckUp, error) {
	if err := a.connect(ctx); err != nil {
		dir, homeless := node.DataDir()
		if a.server != "" || homeless != nil {
			return doctor.CheckUp{}, err
		}
		return doctor.Unopened(dir, err), nil
	}
	a.log.status("Checking…")
	defer a.log.clearStatus()
	return api.RunCheckUp.Call(ctx, a.client, api.None{})
}

func (s *screen) checkUp(found doctor.CheckUp) {
	const indent = "\n         "
	colours := map[string]style{doctor.OK: green, doctor.Warning: yellow, doctor.Failed: red}
	for _, c := range found.Checks {
		fmt.Fprintf(s, "%s  %s: %s\n", s.paint(colours[c.Status], fmt.Sprintf("%-7s", c.Status)), s.paint(bold, c.Name), strings.ReplaceAll(inert(c.Detail), "\n", indent))
	}
	s.line(dim, "Logs are in "+found.Logs)
}
