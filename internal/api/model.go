package api

import (
	"context"

	"tidebreak/internal/model"
	"tidebreak/internal/model/provider"
	"tidebreak/internal/setting"
)

// The operations on providers, models and settings.
var (
	ListProviders  = define("list-providers", "GET /providers", "List providers, and where each one's key comes from", listProviders)
	SetProvider    = define("set-provider", "PUT /providers/{provider}", "Store a provider's address or key. The key is sealed, and never comes back.", setProvider)
	AddProvider    = define("add-provider", "POST /providers", "Add an endpoint with a name of your own", addProvider)
	RemoveProvider = define("remove-provider", "DELETE /providers/{provider}", "Forget a provider's stored address and key", removeProvider)
	ListModels     = define("list-models", "GET /providers/{provider}/models", "Ask a provider which models it serves", listModels)
	GetModel       = define("get-model", "GET /model", "Get what is known of a model, listed or not", getModel)
	ListOverrides  = define("list-model-overrides", "GET /model-overrides", "List the overrides of models", listOverrides)
	OverrideModel  = define("override-model", "PUT /model-overrides", "Override a model's limits, abilities or price, in place of any override before", overrideModel)
	ResetModel     = define("reset-model", "DELETE /model-overrides", "Take a model's override back", resetModel)
	DefaultModel   = define("default-model", "GET /default-model", "Get the id of the model that a new chat would use", defaultModel)
	GetSettings    = define("get-settings", "GET /settings", "Get the settings", getSettings)
	ChangeSettings = define("change-settings", "PATCH /settings", "Change the settings that are given", changeSettings)
)

func listProviders(ctx context.Context, s session, _ None) ([]provider.Status, error) {
	return s.Providers.List(ctx, s.owner)
}

// ProviderRef names a provider.
type ProviderRef struct {
	Provider string `path:"provider"`
}

// ProviderChange is the request to set a provider up.
type ProviderChange struct {
	Provider string `path:"provider"`
	Body     provider.Credentials
}

func setProvider(ctx context.Context, s session, in ProviderChange) (None, error) {
	return None{}, s.Providers.Set(ctx, s.owner, in.Provider, in.Body)
}

// An Endpoint is a provider with a name of the user's.
type Endpoint struct {
	Name string `json:"name"`
	provider.Credentials
}

// NewProvider is the request to add an endpoint.
type NewProvider struct{ Body Endpoint }

func addProvider(ctx context.Context, s session, in NewProvider) (None, error) {
	return None{}, s.Providers.Add(ctx, s.owner, in.Body.Name, in.Body.Credentials)
}

func removeProvider(ctx context.Context, s session, in ProviderRef) (None, error) {
	return None{}, s.Providers.Remove(ctx, s.owner, in.Provider)
}

func listModels(ctx context.Context, s session, in ProviderRef) ([]provider.Model, error) {
	return s.Providers.Models(ctx, s.owner, in.Provider)
}

// ModelRef names a model. It is in the query, since names have slashes.
type ModelRef struct {
	ID string `query:"id" doc:"PROVIDER/MODEL"`
}

func getModel(ctx context.Context, s session, in ModelRef) (provider.Model, error) {
	return s.Providers.Describe(ctx, s.owner, in.ID)
}

func listOverrides(ctx context.Context, s session, _ None) ([]provider.Model, error) {
	return s.Providers.Overridden(ctx, s.owner)
}

// ModelOverride is the request to override what is known of a model.
type ModelOverride struct {
	ID   string `query:"id" doc:"PROVIDER/MODEL"`
	Body model.Profile
}

func overrideModel(ctx context.Context, s session, in ModelOverride) (None, error) {
	return None{}, s.Providers.Override(ctx, s.owner, in.ID, in.Body)
}

func resetModel(ctx context.Context, s session, in ModelRef) (None, error) {
	return None{}, s.Providers.Reset(ctx, s.owner, in.ID)
}

func defaultModel(ctx context.Context, s session, _ None) (provider.Model, error) {
	settings, err := setting.Load(ctx, s.DB, s.owner)
	if err == nil && settings.Model == "" {
		settings.Model, err = s.Providers.Default(ctx, s.owner)
	}
	return provider.Model{ID: settings.Model}, err
}

func getSettings(ctx context.Context, s session, _ None) (setting.Settings, error) {
	return setting.Load(ctx, s.DB, s.owner)
}

// SettingsChange is the request to change settings.
type SettingsChange struct{ Body setting.Settings }

func changeSettings(ctx context.Context, s session, in SettingsChange) (setting.Settings, error) {
	for _, ref := range []*string{&in.Body.Model, in.Body.UtilityModel} {
		if ref != nil {
			if err := s.checkModel(ctx, *ref); err != nil {
				return setting.Settings{}, err
			}
		}
	}
	if err := setting.Change(ctx, s.DB, s.owner, in.Body); err != nil {
		return setting.Settings{}, err
	}
	return setting.Load(ctx, s.DB, s.owner)
}

// checkModel says why a model can't be used, if one is named.
func (s session) checkModel(ctx context.Context, ref string) (err error) {
	if ref != "" {
		_, err = s.Providers.Model(ctx, s.owner, ref)
	}
	return err
}
