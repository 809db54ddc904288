package provider

import (
	"context"
	"crypto/sha256"
	"fmt"

	"tidebreak/internal/model"
	"tidebreak/internal/model/tour"
)

// A Model is one that a chat can use, with what is known of it: by the user's
// word, or else the server's, or else the catalogue's.
type Model struct {
	ID string `json:"id" doc:"PROVIDER/MODEL"`
	model.Profile
	Override *model.Profile `json:"override,omitempty" doc:"The part that is the user's word"`
}

func (s setup) model(l listing, name string, overrides map[string]*model.Profile) Model {
	m := Model{ID: s.Name + "/" + name, Profile: s.describe(l, name)}
	if m.Override = overrides[m.ID]; m.Override != nil {
		m.Profile = m.Override.Over(m.Profile)
	}
	return m
}

// Model returns the model that ref names as PROVIDER/MODEL. It makes no request,
// so a model that the provider lacks fails only when it is asked for a reply.
func (r *Registry) Model(ctx context.Context, owner, ref string) (model.Model, error) {
	if ref == tour.Ref {
		return tour.Model{}, nil
	} else if r.Gateway != nil && IsGranted(ref) {
		return r.Gateway.Model(owner, grantedName(ref)), nil
	}
	s, name, err := r.split(ctx, owner, ref)
	if err != nil {
		return nil, err
	}
	server, err := r.server(ctx, s)
	if err != nil {
		return nil, err
	}
	return s.adapter.model(server, name), nil
}

// Models asks a provider which models it serves.
func (r *Registry) Models(ctx context.Context, owner, name string) ([]Model, error) {
	if r.Gateway != nil && name == GatewayName {
		return r.gatewayModels(ctx, owner)
	}
	s, err := r.setup(ctx, owner, name)
	if err != nil {
		return nil, err
	}
	l, err := r.ask(ctx, s, listTimeout)
	if err != nil {
		return nil, err
	}
	r.keep(ctx, s, l, keptFor)
	overrides, err := r.overrides(ctx, owner)
	models := []Model{}
	for _, each := range l {
		if each.Served {
			models = append(models, s.model(l, each.Name, overrides))
		}
	}
	return models, err
}

// Describe returns what is known of any model, listed or not. A provider that doesn't answer is no error.
func (r *Registry) Describe(ctx context.Context, owner, ref string) (Model, error) {
	if ref == tour.Ref {
		return Model{ID: ref, Profile: model.Profile{Reasoning: new(false), Price: &model.Price{}}}, nil
	} else if r.Gateway != nil && IsGranted(ref) {
		return Model{ID: ref, Profile: r.granted(ctx, owner, ref).Profile}, nil
	}
	s, name, err := r.split(ctx, owner, ref)
	if err != nil {
		return Model{}, err
	}
	overrides, err := r.overrides(ctx, owner)
	return s.model(r.known(ctx, s), name, overrides), err
}

// Profile returns what is known of a model, which may be nothing.
func (r *Registry) Profile(ctx context.Context, owner, ref string) model.Profile {
	m, _ := r.Describe(ctx, owner, ref) // What is wrong with the ref is said when the model is called.
	return m.Profile
}

// Remembered is Profile for every step: it asks the provider only if it has never answered.
func (r *Registry) Remembered(ctx context.Context, owner, ref string) model.Profile {
	if s, name, err := r.split(ctx, owner, ref); err == nil {
		overrides, err := r.overrides(ctx, owner)
		if l, _ := r.kept(ctx, s); err == nil && l != nil {
			return s.model(l, name, overrides).Profile
		}
	}
	return r.Profile(ctx, owner, ref)
}

// Route names the format, address and stored key by which a model is reached. What
// was encoded or signed for one route is refused on another, though the ref is the same.
func (r *Registry) Route(ctx context.Context, owner, ref string) string {
	if r.Gateway != nil && IsGranted(ref) {
		return r.granted(ctx, owner, ref).Route
	}
	s, _, _ := r.split(ctx, owner, ref) // As in Profile.
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%s %s %s", s.Format, s.BaseURL, s.stored.sealedKey)))
}

// Utility returns the ref of a model of the same provider that is known to be
// served and to cost less, or else "". It goes by what [Registry.Profile] stored.
func (r *Registry) Utility(ctx context.Context, owner, ref string) string {
	s, name, err := r.split(ctx, owner, ref)
	if err != nil || len(s.preset.cheap) == 0 {
		return ""
	}
	overrides, err := r.overrides(ctx, owner)
	if err != nil {
		return ""
	}
	l, _ := r.kept(ctx, s)
	own := s.model(l, name, overrides).Price
	for _, each := range s.preset.cheap {
		m := s.model(l, each, overrides)
		if l.find(each).Served && own != nil && m.Price != nil && m.Price.Input < own.Input && m.Price.Output <= own.Output {
			return m.ID
		}
	}
	return ""
}
