package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// over returns the secrets that a configuration uses: those given, or else those stored.
func (given Secrets) over(stored Secrets, c Config) Secrets {
	merged := Secrets{
		Env:     pick(c.Env, given.Env, stored.Env, func(a, b string) bool { return a == b }),
		Headers: pick(c.Headers, given.Headers, stored.Headers, strings.EqualFold),
	}
	if c.Auth == AuthBearer {
		merged.Bearer = cmp.Or(strings.TrimPrefix(given.Bearer, "Bearer "), stored.Bearer)
	}
	if c.ClientID != "" {
		merged.ClientSecret = cmp.Or(given.ClientSecret, stored.ClientSecret)
	}
	return merged
}

func pick(names []string, given, stored map[string]string, same func(a, b string) bool) map[string]string {
	picked := map[string]string{}
	for _, name := range names {
		for storedName, value := range stored {
			if same(name, storedName) {
				picked[name] = value
			}
		}
		if value := given[name]; value != "" {
			picked[name] = value
		}
	}
	return picked
}

func (given Secrets) names() Stored {
	return Stored{
		Env:     append([]string{}, slices.Sorted(maps.Keys(given.Env))...),
		Headers: append([]string{}, slices.Sorted(maps.Keys(given.Headers))...),
		Bearer:  given.Bearer != "", ClientSecret: given.ClientSecret != "",
	}
}

// credentials are what goes into requests.
func (given Secrets) credentials() []string {
	values := []string{given.Bearer, given.ClientSecret}
	for _, value := range given.Headers {
		_, credential, _ := strings.Cut(value, " ") // as in "Basic dXNlcg=="
		values = append(values, value, credential)
	}
	return values
}

// purpose ties a sealed value to its server and its endpoint: for any other, it doesn't open.
func (r record) purpose(kind string) string {
	return "mcp " + kind + " " + r.id + " " + r.audience
}

// sealSecrets leaves the key alone if there is nothing to seal.
func (s *Servers) sealSecrets(ctx context.Context, r record, secrets Secrets) ([]byte, error) {
	plaintext := encode(secrets)
	if plaintext == "{}" {
		return nil, nil
	}
	return s.options.Secrets.Seal(ctx, []byte(plaintext), r.purpose("secrets"))
}

// unseal returns the zero value if nothing is sealed.
func unseal[T any](ctx context.Context, s *Servers, sealed []byte, purpose string) (value T, err error) {
	if sealed == nil {
		return value, nil
	}
	plaintext, err := s.options.Secrets.Open(ctx, sealed, purpose)
	if err == nil {
		err = json.Unmarshal(plaintext, &value)
	}
	return value, err
}

func (s *Servers) secretsOf(ctx context.Context, r record) (Secrets, error) {
	return unseal[Secrets](ctx, s, r.secrets, r.purpose("secrets"))
}
