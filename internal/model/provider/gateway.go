package provider

import (
	"context"
	"strings"

	"tidebreak/internal/model"
	"tidebreak/internal/problem"
)

// GatewayName is the name, kind and format of the provider whose models an organisation grants.
const GatewayName = "gateway"

// A Gateway has the models that an organisation grants. Their keys are never here.
type Gateway interface {
	// Standing asks no server.
	Standing(ctx context.Context, owner string) (Standing, error)
	// Models puts first the one for new chats.
	Models(ctx context.Context, owner string) ([]Granted, error)
	// Model returns one that checks its grant at each reply.
	Model(owner, name string) model.Model
}

// A Standing is zero for an owner to whom a gateway offers nothing.
type Standing struct {
	URL      string // empty on the organisation's own server
	Revision string // changes with what is granted
}

// Granted is a model of an organisation's.
type Granted struct {
	Name    string        `json:"name" doc:"Its id is gateway/NAME"`
	Profile model.Profile `json:"profile"`
	Route   string        `json:"route" doc:"Changes with the format, address or key behind it"`
}

// IsGranted reports whether a ref names a gateway's model.
func IsGranted(ref string) bool { return strings.HasPrefix(ref, GatewayName+"/") }

func grantedName(ref string) string { return strings.TrimPrefix(ref, GatewayName+"/") }

var errNotOurs = problem.Invalid.Errorf("The gateway's models are set up by your organisation's admins, and can't be changed here. See `tidebreak gateway status`.")

// gatewayStatus returns one status, or none.
func (r *Registry) gatewayStatus(ctx context.Context, owner string) ([]Status, error) {
	if r.Gateway == nil {
		return nil, nil
	}
	standing, err := r.Gateway.Standing(ctx, owner)
	if standing == (Standing{}) {
		return nil, err
	}
	return []Status{{
		Name: GatewayName, Title: "Your organisation", Kind: GatewayName, Format: GatewayName, BaseURL: standing.URL, Key: KeyNone, Ready: true, Revision: standing.Revision,
	}}, nil
}

func (r *Registry) gatewayModels(ctx context.Context, owner string) ([]Model, error) {
	granted, err := r.Gateway.Models(ctx, owner)
	models := make([]Model, len(granted))
	for i, g := range granted {
		models[i] = Model{ID: GatewayName + "/" + g.Name, Profile: g.Profile}
	}
	return models, err
}

// granted returns nothing of a model that isn't, or while that can't be learnt. Asking it for a reply says why.
func (r *Registry) granted(ctx context.Context, owner, ref string) Granted {
	all, _ := r.Gateway.Models(ctx, owner)
	for _, g := range all {
		if g.Name == grantedName(ref) {
			return g
		}
	}
	return Granted{}
}

func (r *Registry) gatewayDefault(ctx context.Context, owner string) (string, error) {
	models, err := r.gatewayModels(ctx, owner)
	if len(models) > 0 {
		return models[0].ID, nil
	} else if err == nil {
		err = problem.Invalid.Errorf("Your organisation grants you no model. Ask one of its admins, or set up a provider of your own.")
	}
	return "", err
}
