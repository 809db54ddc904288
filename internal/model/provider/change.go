package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"path"
	"strings"

	"tidebreak/internal/db"
	"tidebreak/internal/model/stream"
	"tidebreak/internal/model/tour"
	"tidebreak/internal/problem"
)

// Credentials say where a provider is and how to sign in. What is left out
// stays, except that a new address drops the old one's key.
type Credentials struct {
	BaseURL string `json:"base_url,omitempty"`
	Key     string `json:"key,omitempty" writeOnly:"true"`
	Format  string `json:"format,omitempty" doc:"Of an added endpoint: openai-compatible (the default), anthropic, openai, gemini or ollama"`
	Verify  bool   `json:"verify,omitzero" doc:"Store them only if the provider then lists its models. Alone, it checks the present ones."`
}

// Add makes an endpoint with a name of the owner's. Set never does, so a misspelt preset can't become one.
func (r *Registry) Add(ctx context.Context, owner, name string, c Credentials) error {
	rows, err := r.rows(ctx, owner)
	_, isPreset := presetNamed(name)
	switch {
	case err != nil:
		return err
	case name == "" || len(name) > 40 || name[0] == '-' || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_") != "":
		return problem.Invalid.Errorf("An endpoint's name is up to 40 lower-case letters, digits, - and _, such as my-gateway.")
	case isPreset, rows[name].exists, name == path.Dir(tour.Ref), name == GatewayName:
		return problem.Invalid.Errorf("The name %s is taken. Choose another, or change that provider with `tidebreak provider set %[1]s`.", name)
	case strings.TrimSpace(c.BaseURL) == "":
		return problem.Invalid.Errorf("An endpoint needs an address. Give it with --base-url URL.")
	}
	trusted, err := r.Host.Allows(ctx, owner)
	if err != nil {
		return err
	}
	s, err := r.resolve(owner, trusted, name, row{format: cmp.Or(c.Format, Compatible)})
	if err != nil {
		return err
	}
	return r.set(ctx, s, c)
}

// Set changes a provider. A key alone is for the address now in use, and a local server needs nothing.
func (r *Registry) Set(ctx context.Context, owner, name string, c Credentials) error {
	s, err := r.setup(ctx, owner, name)
	if err != nil {
		return err
	}
	return r.set(ctx, s, c)
}

func (r *Registry) set(ctx context.Context, s setup, c Credentials) error {
	key, keyErr := cleanKey(c.Key, "The key")
	baseURL, err := cleanURL(c.BaseURL, "The address")
	if err = cmp.Or(keyErr, err); err != nil {
		return err
	}
	if err := r.Host.CheckURL(ctx, s.owner, cmp.Or(baseURL, s.BaseURL)); err != nil {
		return err
	}
	next := s.stored
	if c.Format != "" && c.Format != s.Format {
		if !s.Added {
			return problem.Invalid.Errorf("%s has the format %s. For another, use `tidebreak provider add NAME --format FORMAT --base-url URL`.", s.Name, s.Format)
		}
		if s.adapter, err = formatNamed(c.Format); err != nil {
			return err
		}
		next.format = c.Format
	}
	switch {
	case baseURL != "":
		if baseURL != next.baseURL {
			next.baseURL, next.sealedKey = baseURL, nil
		}
	case key != "" && s.BaseURL != "":
		next.baseURL = s.BaseURL
	case c.Verify && s.Ready && next.format == s.stored.format: // There is nothing to store.
		return r.verify(ctx, s, s.BaseURL, "")
	case !s.Stored && s.Kind != Local:
		return problem.Invalid.Errorf("That is not enough to set up %s: %s.", s.Name, s.preset.howToSetUp())
	}
	if c.Verify {
		if err := r.verify(ctx, s, cmp.Or(baseURL, s.BaseURL), key); err != nil {
			return err
		}
	}
	if key != "" {
		if next.sealedKey, err = r.box.Seal(ctx, []byte(key), purpose(s.owner, s.Name, next.baseURL)); err != nil {
			return err
		}
	}
	return r.db.Write(ctx, func(tx *db.Tx) error {
		if _, err := tx.Exec(ctx, `
			INSERT INTO providers (owner, name, format, base_url, sealed_key) VALUES ($1, $2, $3, $4, $5)
			ON CONFLICT (owner, name) DO UPDATE SET format = excluded.format, base_url = excluded.base_url, sealed_key = excluded.sealed_key`,
			s.owner, s.Name, next.format, next.baseURL, db.OrNull(next.sealedKey)); err != nil {
			return err
		}
		return forgetListing(ctx, tx, s) // Another key may be served other models.
	})
}

// verify tries an address with a key or else, if the address is the present one, with the key that it has.
func (r *Registry) verify(ctx context.Context, s setup, baseURL, key string) (err error) {
	server := stream.Server{Provider: s.Name, BaseURL: baseURL, Key: key, PublicOnly: s.guest}
	if key == "" && baseURL == s.BaseURL {
		s.Ready = s.Ready || s.Kind == Local
		if server, err = r.server(ctx, s); err != nil {
			return err
		}
	}
	return within(ctx, listTimeout, server, func(ctx context.Context) error {
		_, err := s.adapter.list(ctx, server)
		if err == nil && s.preset.keyCheck != "" {
			err = server.Get(ctx, s.preset.keyCheck, new(json.RawMessage))
		}
		return err
	})
}

// Remove forgets a provider's stored address and key. An added endpoint goes whole, with its overrides.
func (r *Registry) Remove(ctx context.Context, owner, name string) error {
	s, err := r.setup(ctx, owner, name)
	if err != nil {
		return err
	}
	if !s.Stored {
		return problem.NotFound.Errorf("Nothing is stored for %s. If the environment sets it up, unset %s and %s.", name, s.KeyVariable, s.preset.urlVariable())
	}
	return r.db.Write(ctx, func(tx *db.Tx) error {
		_, err := tx.Exec(ctx, `DELETE FROM providers WHERE owner = $1 AND name = $2`, owner, name)
		if err == nil && s.Added {
			_, err = tx.Exec(ctx, `DELETE FROM model_overrides WHERE owner = $1 AND provider = $2`, owner, name)
		}
		if err != nil {
			return err
		}
		return forgetListing(ctx, tx, s)
	})
}
