package provider

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"tidebreak/internal/db"
	"tidebreak/internal/model/stream"
	"tidebreak/internal/problem"
)

const stallVariable = "TIDEBREAK_MODEL_TIMEOUT"

// A setup is what the database and the environment together say of a provider.
type setup struct {
	Status
	preset  preset // for an endpoint of the user's, only a name, a kind and a format
	adapter format
	owner   string
	stored  row
	guest   bool // its owner may not use the machine
	chosen  bool // it was set up for Tidebreak, and not just found in the environment
	// keyURL is the address of a key that is withheld, being for another than BaseURL.
	keyURL string
}

func (r *Registry) setup(ctx context.Context, owner, name string) (setup, error) {
	rows, err := r.rows(ctx, owner)
	if err != nil {
		return setup{}, err
	}
	trusted, err := r.Host.Allows(ctx, owner)
	if err != nil {
		return setup{}, err
	}
	return r.resolve(owner, trusted, name, rows[name])
}

// setups returns the presets, and then the owner's endpoints.
func (r *Registry) setups(ctx context.Context, owner string) ([]setup, error) {
	rows, err := r.rows(ctx, owner)
	if err != nil {
		return nil, err
	}
	trusted, err := r.Host.Allows(ctx, owner)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, p := range presets {
		names = append(names, p.name)
	}
	for _, name := range slices.Sorted(maps.Keys(rows)) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	all := make([]setup, len(names))
	for i, name := range names {
		if all[i], err = r.resolve(owner, trusted, name, rows[name]); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// resolve prefers the environment's address, and the stored key.
func (r *Registry) resolve(owner string, trusted bool, name string, stored row) (s setup, err error) {
	getenv := r.getenv
	if !trusted {
		getenv = func(string) string { return "" }
	}
	p, known := presetNamed(name)
	var envURL string
	switch {
	case stored.format != "": // It stays the user's, should a preset ever take its name.
		p = preset{name: name, title: name, kind: Custom, format: stored.format}
	case name == GatewayName:
		return s, errNotOurs
	case !known:
		return s, problem.Invalid.Errorf(
			"There is no provider %q. The providers are: %s. Add an endpoint of your own with `tidebreak provider add NAME --base-url URL`.", name, presetNames())
	default:
		if envURL, err = cleanURL(getenv(p.urlVariable()), p.urlVariable()); err != nil {
			return s, err
		}
		if name == "ollama" {
			p.url = cmp.Or(ollamaURL(getenv("OLLAMA_HOST")), p.url)
		}
	}
	s = setup{preset: p, owner: owner, stored: stored, guest: !trusted, chosen: stored.exists || envURL != ""}
	s.Status = Status{
		Name: name, Title: p.title, Kind: p.kind, Format: cmp.Or(p.format, Compatible), BaseURL: cmp.Or(envURL, stored.baseURL, p.url),
		Key: KeyNone, KeyVariable: p.keyVariable, Stored: stored.exists, Added: stored.format != "",
	}
	offer := func(source, forURL string) {
		if forURL == s.BaseURL {
			s.Key = source
		} else {
			s.keyURL = forURL
		}
	}
	if strings.TrimSpace(getenv(p.keyVariable)) != "" {
		// A stored address doesn't draw away a key that is meant for the provider's own.
		offer(KeyEnvironment, cmp.Or(envURL, p.keyURL, p.url, stored.baseURL))
	}
	if len(stored.sealedKey) > 0 {
		offer(KeyStored, stored.baseURL)
	}
	if s.Ready = s.chosen; p.kind == Hosted {
		s.Ready = s.Key != KeyNone
	}
	s.adapter, err = formatNamed(s.Format)
	return s, err
}

// split returns the provider and the model's name from PROVIDER/MODEL.
func (r *Registry) split(ctx context.Context, owner, ref string) (setup, string, error) {
	provider, name, _ := strings.Cut(ref, "/")
	if provider == "" || strings.TrimSpace(name) == "" || name != db.Text(name) {
		return setup{}, "", problem.Invalid.Errorf("%q does not name a model. Write PROVIDER/MODEL, such as %s/%s; `tidebreak model list` shows them.",
			ref, presets[0].name, presets[0].usual)
	}
	s, err := r.setup(ctx, owner, provider)
	return s, name, err
}

// server opens the key, if it is a stored one.
func (r *Registry) server(ctx context.Context, s setup) (server stream.Server, err error) {
	if !s.Ready {
		return server, s.notReady()
	}
	server = stream.Server{Provider: s.Name, BaseURL: s.BaseURL, PublicOnly: s.guest}
	if text := r.getenv(stallVariable); text != "" {
		if server.Stall, err = time.ParseDuration(text); err != nil || server.Stall <= 0 {
			return server, problem.Invalid.Errorf("%s is %q, but must be a length of time, such as 90s or 30m.", stallVariable, text)
		}
	}
	switch s.Key {
	case KeyEnvironment:
		server.Key, err = cleanKey(r.getenv(s.preset.keyVariable), s.preset.keyVariable)
	case KeyStored:
		var key []byte
		key, err = r.box.Open(ctx, s.stored.sealedKey, purpose(s.owner, s.Name, s.BaseURL))
		server.Key = string(key)
	}
	return server, err
}

func (s setup) notReady() error {
	if s.keyURL != "" && s.Kind == Hosted {
		return problem.Invalid.Errorf(
			"The key for %s was given for %s, so it is not sent to %s. Go back to that address, or store a key for this one with `tidebreak provider set %s`.",
			s.Name, s.keyURL, s.BaseURL, s.Name)
	}
	return problem.Invalid.Errorf("The provider %s is not set up: %s.", s.Name, s.preset.howToSetUp())
}

// cleanURL gives an address one spelling. Its errors don't repeat the text,
// which may hold a password.
func cleanURL(text, what string) (string, error) {
	if text = strings.TrimSpace(text); text == "" {
		return "", nil
	}
	u, err := url.Parse(text)
	switch {
	case err != nil, u.Scheme != "http" && u.Scheme != "https", u.Hostname() == "":
		return "", problem.Invalid.Errorf("%s must be an http:// or https:// URL, such as http://localhost:8080/v1.", what)
	case u.User != nil, strings.ContainsAny(text, "?#"):
		return "", problem.Invalid.Errorf("%s must have no user name, password, query or fragment. Give the key on its own.", what)
	}
	u.Host = strings.ToLower(u.Host)
	return strings.TrimRight(u.String(), "/"), nil
}

// cleanKey drops the white space that pasting adds.
func cleanKey(text, what string) (string, error) {
	key := strings.TrimSpace(strings.TrimPrefix(text, "\uFEFF"))
	if strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", problem.Invalid.Errorf("%s has a space, a line break or an unusual character in it. Copy it again, with nothing around it.", what)
	}
	return key, nil
}
