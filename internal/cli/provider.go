package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tidebreak/internal/api"
	"tidebreak/internal/model/provider"
	"tidebreak/internal/problem"
)

const providerSaved = "Saved. Check it with `tidebreak model list`."

func (a *app) providerCommands() *cobra.Command {
	return group("provider", "Set up model providers", a.providerSet(), a.providerAdd(),
		listing(a, "list", "List providers", table[provider.Status]{
			header: "NAME\tREADY\tKEY\tFORMAT\tADDRESS",
			row: func(p provider.Status) []string {
				return []string{p.Name, map[bool]string{true: "yes", false: "no"}[p.Ready], p.Key, p.Format, p.BaseURL}
			},
		}, func(ctx context.Context, _ []string) ([]provider.Status, error) {
			return api.ListProviders.Call(ctx, a.client, api.None{})
		}),
		a.command("verify NAME", "Check that a provider answers, and takes its key", func(ctx context.Context, args []string) error {
			_, err := api.SetProvider.Call(ctx, a.client, api.ProviderChange{Provider: args[0], Body: provider.Credentials{Verify: true}})
			return a.done(err, "It works.")
		}),
		a.command("remove NAME", "Forget a provider's stored address and key", func(ctx context.Context, args []string) error {
			if err := a.confirm(ctx, fmt.Sprintf("Forget the stored address and key of %s?", args[0])); err != nil {
				return err
			}
			_, err := api.RemoveProvider.Call(ctx, a.client, api.ProviderRef{Provider: args[0]})
			return a.done(err, "Removed.")
		}))
}

// providerFlags are the flags that set a provider up.
type providerFlags struct {
	provider.Credentials
	fromStdin bool
}

func (f *providerFlags) addTo(command *cobra.Command) {
	command.Flags().StringVar(&f.BaseURL, "base-url", "", "the provider's `URL`")
	command.Flags().StringVar(&f.Format, "format", "", "an added endpoint's `FORMAT`: openai-compatible (at first), anthropic, openai, gemini or ollama")
	command.Flags().BoolVar(&f.Verify, "verify", false, "save only if the provider accepts it")
	command.Flags().BoolVar(&f.fromStdin, "key-stdin", false, "read the key from standard input")
	complete(command, "format", provider.Compatible, "anthropic", "openai", "gemini", "ollama")
}

// readKey reads one if the flags say so, or if one is needed.
func (a *app) readKey(ctx context.Context, f *providerFlags, needed bool) (err error) {
	switch {
	case !f.fromStdin && !needed:
		return nil
	case a.interactive(), f.fromStdin:
		f.Key, err = a.readSecret(ctx, "API key")
	}
	if err == nil && strings.TrimSpace(f.Key) == "" {
		return problem.Invalid.Errorf("No key was given. Pipe it in with --key-stdin, or give just an address with --base-url.")
	}
	return err
}

func (a *app) providerSet() *cobra.Command {
	var f providerFlags
	command := a.command("set NAME", "Store a provider's key or address", func(ctx context.Context, args []string) error {
		all, err := api.ListProviders.Call(ctx, a.client, api.None{})
		if err != nil {
			return err
		}
		takesKey := slices.ContainsFunc(all, func(p provider.Status) bool { return p.Name == args[0] && p.Kind != provider.Local })
		if err := a.readKey(ctx, &f, takesKey && f.BaseURL == "" && f.Format == ""); err != nil {
			return err
		}
		_, err = api.SetProvider.Call(ctx, a.client, api.ProviderChange{Provider: args[0], Body: f.Credentials})
		return a.done(err, providerSaved)
	})
	command.Long = "Store a provider's key or address. The key is sealed, and is sent only to that address.\n`tidebreak provider list` shows the providers."
	command.Example = `  tidebreak provider set anthropic
  tidebreak provider set ollama
  tidebreak provider set llamacpp --base-url http://localhost:9000/v1`
	f.addTo(command)
	return command
}

func (a *app) providerAdd() *cobra.Command {
	var f providerFlags
	command := a.command("add NAME", "Add an endpoint with a name of your own", func(ctx context.Context, args []string) error {
		if err := a.readKey(ctx, &f, false); err != nil {
			return err
		}
		_, err := api.AddProvider.Call(ctx, a.client, api.NewProvider{Body: api.Endpoint{Name: args[0], Credentials: f.Credentials}})
		return a.done(err, providerSaved)
	})
	command.Example = `  tidebreak provider add lab --base-url http://gpu.example:8000/v1
  tidebreak provider add work --base-url https://gateway.example --format anthropic --key-stdin`
	f.addTo(command)
	return command
}
