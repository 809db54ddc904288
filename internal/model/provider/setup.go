package provider

import (
	"cmp"
	"context"
	"net/url"
	"strings"
	"time"

	"tidebreak/internal/model/stream"
	"tidebreak/internal/problem"
)

const stallVariable = "TIDEBREAK_MODEL_TIMEOUT"

// A setup is what the database and the environment together say of a provider.
type setup struct {
	Status
	kind   kind
	owner  string
	stored row
	// keyURL is the address of a key that is withheld, being for another than BaseURL.
	keyURL string
}

// setup prefers the environment's address, and the stored key.
func (r *Registry) setup(ctx context.Context, owner, name string) (setup, error) {
	k, err := kindNamed(name)
	if err != nil {
		return setup{}, err
	}
	stored, err := r.row(ctx, owner, name)
	if err != nil {
		return setup{}, err
	}
	envURL, err := cleanURL(r.getenv(k.urlVariable), k.urlVariable)
	if err != nil {
		return setup{}, err
	}
	s := setup{kind: k, owner: owner, stored: stored}
	s.Status = Status{Name: name, BaseURL: cmp.Or(envURL, stored.baseURL, k.defaultURL), Key: KeyNone, KeyVariable: k.keyVariable, Stored: stored.baseURL != ""}
	offer := func(source, forURL string) {
		if forURL == s.BaseURL {
			s.Key = source
		} else {
			s.keyURL = forURL
		}
	}
	if strings.TrimSpace(r.getenv(k.keyVariable)) != "" {
		// A stored address doesn't draw away a key that is meant for the provider's own.
		offer(KeyEnvironment, cmp.Or(envURL, k.defaultURL, stored.baseURL))
	}
	if len(stored.sealedKey) > 0 {
		offer(KeyStored, stored.baseURL)
	}
	s.Ready = s.BaseURL != "" && (s.Key != KeyNone || !k.needsKey)
	return s, nil
}

// server opens the key, if it is a stored one.
func (r *Registry) server(ctx context.Context, s setup) (server stream.Server, err error) {
	if !s.Ready {
		return server, s.notReady()
	}
	server = stream.Server{Provider: s.Name, BaseURL: s.BaseURL}
	if text := r.getenv(stallVariable); text != "" {
		if server.Stall, err = time.ParseDuration(text); err != nil || server.Stall <= 0 {
			return server, problem.Invalid.Errorf("%s is %q, but must be a length of time, such as 90s or 30m.", stallVariable, text)
		}
	}
	switch s.Key {
	case KeyEnvironment:
		server.Key, err = cleanKey(r.getenv(s.kind.keyVariable), s.kind.keyVariable)
	case KeyStored:
		var key []byte
		key, err = r.box.Open(ctx, s.stored.sealedKey, purpose(s.owner, s.Name, s.BaseURL))
		server.Key = string(key)
	}
	return server, err
}

func (s setup) notReady() error {
	if s.keyURL != "" {
		return problem.Invalid.Errorf(
			"The key for %s was given for %s, so it is not sent to %s. Go back to that address, or store a key for this one with `tidebreak provider set %s`.",
			s.Name, s.keyURL, s.BaseURL, s.Name)
	}
	return problem.Invalid.Errorf("The provider %s is not set up: %s.", s.Name, s.kind.howToSetUp())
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
