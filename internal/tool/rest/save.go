package rest

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"

	"tidebreak/internal/problem"
	"tidebreak/internal/tool/rest/openapi"
)

// Settings are all that the user says about an API.
type Settings struct {
	Source  Source  `json:"source,omitzero" doc:"In an edit, leave it out to keep the operations"`
	Config  Config  `json:"config"`
	Secrets Secrets `json:"secrets,omitzero"`
	// Revision keeps a review honest: the agent may redraft while the user reads.
	Revision string `json:"revision,omitempty" doc:"In an edit: refuse it unless the API still has this revision"`
}

// Add reads an API's operations and stores it. It calls none of them.
func (a *APIs) Add(ctx context.Context, owner, name string, settings Settings) (API, error) {
	if err := checkName(name); err != nil {
		return API{}, err
	}
	return a.save(ctx, record{owner: owner, name: name}, settings, false)
}

// Edit replaces an API's settings, and makes a draft callable. On failure, it stays as it was.
func (a *APIs) Edit(ctx context.Context, owner, name string, settings Settings) (API, error) {
	old, err := a.load(ctx, owner, name)
	if err != nil {
		return API{}, err
	}
	if (settings.Revision != "" || old.draft) && settings.Revision != old.revision {
		return API{}, changedMeanwhile(name)
	}
	return a.save(ctx, old, settings, false)
}

func (a *APIs) save(ctx context.Context, old record, settings Settings, draft bool) (API, error) {
	stored, err := a.secretsOf(ctx, old)
	if err != nil && encode(settings.Secrets) == "{}" { // Entering them again is the remedy for damaged ones.
		return API{}, err
	}
	r := old
	r.id, r.draft = cmp.Or(old.id, rand.Text()), draft
	var c *contents
	if old.id == "" || settings.Source.given() {
		login := cmp.Or(settings.Secrets.ProxyLogin, stored.keptFor(old.config, settings.Config).ProxyLogin)
		var document *openapi.Document
		if document, r.about, err = a.read(ctx, r.owner, settings.Source, settings.Config, login); err != nil {
			return API{}, err
		}
		c = contentsOf(document)
		r.digest = c.digest
	}
	if r.config, err = settings.Config.normalized(r.about); err != nil {
		return API{}, err
	}
	if err := a.options.Host.CheckURL(ctx, r.owner, cmp.Or(r.config.Proxy, r.config.BaseURL)); err != nil {
		return API{}, err
	}
	if a.options.IsOurs != nil && a.options.IsOurs(r.config.base()) {
		return API{}, problem.Invalid.Errorf("That base URL is Tidebreak's own address. Enter the API's.")
	}
	secrets, err := stored.keptFor(old.config, r.config).with(settings.Secrets, r.config)
	if err != nil {
		return API{}, err
	}
	if err := a.seal(ctx, old, &r, secrets, secrets.Secret != stored.Secret); err != nil {
		return API{}, err
	}
	before := old.config
	before.TimeoutMS = r.config.TimeoutMS // Consent doesn't rest on it.
	if encode(r.config) != encode(before) || encode(secrets) != encode(stored) || r.digest != old.digest || r.draft != old.draft {
		r.revision = rand.Text()
	}
	if err := a.store(ctx, old, r, c); err != nil {
		return API{}, err
	}
	if r.revision != old.revision {
		a.retire(ctx, old)
	}
	return r.view(), nil
}

// seal gives r its secrets, and ends a sign-in that was made under other terms.
func (a *APIs) seal(ctx context.Context, old record, r *record, secrets Secrets, newSecret bool) (err error) {
	r.stored = secrets.names()
	if r.secrets, err = a.options.Secrets.SealJSON(ctx, secrets, r.purpose("secrets")); err != nil {
		return err
	}
	if newSecret || !r.config.sameAudience(old.config) || !slices.Equal(r.config.Scopes, old.config.Scopes) {
		r.grant = nil
	}
	if r.grant == nil && r.config.Auth == openapi.ClientCredentials && secrets.Secret != "" {
		r.grant, err = a.options.Secrets.SealJSON(ctx, r.config.blankGrant(secrets), r.purpose("grant"))
	}
	return err
}
