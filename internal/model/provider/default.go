package provider

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"tidebreak/internal/problem"
)

const howToChoose = "`tidebreak model list` shows the models; choose one with `tidebreak model use PROVIDER/MODEL`, or for one chat with --model."

// Default returns the ref of the model to use when the owner has chosen none:
// a ready provider's usual model, or else the only one that it serves, or else their organisation's first.
func (r *Registry) Default(ctx context.Context, owner string) (string, error) {
	all, err := r.setups(ctx, owner)
	if err != nil {
		return "", err
	}
	gateway, err := r.gatewayStatus(ctx, owner)
	if err != nil {
		return "", err
	}
	// A key that is in the environment for other programs doesn't draw chats away
	// from a provider that was set up for this one.
	anyChosen := gateway != nil || slices.ContainsFunc(all, func(s setup) bool { return s.chosen })
	var obstacle error
	for _, s := range all {
		switch {
		case anyChosen && !s.chosen:
		case !s.Ready && s.Kind == Hosted && s.keyURL != "":
			obstacle = s.notReady()
		case !s.Ready:
		case s.preset.usual != "":
			return s.Name + "/" + s.preset.usual, nil
		default:
			var ref string
			if ref, obstacle = r.onlyModel(ctx, s); obstacle == nil {
				return ref, nil
			}
		}
	}
	if gateway != nil {
		return r.gatewayDefault(ctx, owner)
	} else if obstacle != nil {
		return "", obstacle
	}
	var ways strings.Builder
	for _, name := range []string{"anthropic", "ollama", Compatible} {
		p, _ := presetNamed(name)
		fmt.Fprintf(&ways, "  %s: %s\n", name, p.howToSetUp())
	}
	return "", problem.Invalid.Errorf("No model is set up. Set up a provider, such as:\n%s`tidebreak provider list` shows them all. Then %s", &ways, howToChoose)
}

func (r *Registry) onlyModel(ctx context.Context, s setup) (string, error) {
	l, err := r.ask(ctx, s, listTimeout)
	l = slices.DeleteFunc(l, func(m listed) bool { return !m.Served })
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case err != nil:
		return "", problem.Invalid.Errorf("No model is chosen, and those of %s can't be listed. %w\n%s", s.Name, err, howToChoose)
	case len(l) != 1:
		return "", problem.Invalid.Errorf("No model is chosen, and %s serves %d. %s", s.BaseURL, len(l), howToChoose)
	}
	return s.Name + "/" + l[0].Name, nil
}
