// Package provider knows which providers of models exist, and each owner's
// address and key for them.
//
// A key goes only to the address that it was given for. A stored key is sealed
// together with that address, and never leaves this package except in a request.
package provider

import (
	"context"
	"database/sql"
	"errors"

	"tidebreak/internal/db"
	"tidebreak/internal/problem"
	"tidebreak/internal/secret"
)

// A Registry finds models. It is safe for concurrent use.
type Registry struct {
	db     *db.DB
	box    *secret.Box
	getenv func(string) string
}

// New returns the registry of a database and an environment. It reads neither yet.
func New(database *db.DB, box *secret.Box, getenv func(string) string) *Registry {
	return &Registry{db: database, box: box, getenv: getenv}
}

// A Status says how a provider is set up.
type Status struct {
	Name        string `json:"name"`
	BaseURL     string `json:"base_url"`
	Key         string `json:"key" enum:"stored,environment,none" doc:"Where the key that is sent comes from"`
	KeyVariable string `json:"key_variable" doc:"The environment variable that can hold its key"`
	Stored      bool   `json:"stored" doc:"An address or a key is stored for it"`
	Ready       bool   `json:"ready" doc:"It has an address, and a key if it needs one"`
}

// The values of [Status.Key].
const (
	KeyStored      = "stored"
	KeyEnvironment = "environment"
	KeyNone        = "none"
)

// List returns the status of every provider. It opens no secret.
func (r *Registry) List(ctx context.Context, owner string) ([]Status, error) {
	var list []Status
	for _, k := range kinds {
		s, err := r.setup(ctx, owner, k.name)
		if err != nil {
			return nil, err
		}
		list = append(list, s.Status)
	}
	return list, nil
}

// Set stores a provider's address, its key, or both; an empty one is left as it
// is. A key alone is for the address now in use. A new address alone drops the key.
func (r *Registry) Set(ctx context.Context, owner, name, baseURL, key string) error {
	s, err := r.setup(ctx, owner, name)
	if err != nil {
		return err
	}
	if key, err = cleanKey(key, "The key"); err != nil {
		return err
	}
	if baseURL, err = cleanURL(baseURL, "The address"); err != nil {
		return err
	}
	switch {
	case baseURL != "":
	case key == "" && s.stored.baseURL != "":
		return nil
	case key == "", s.BaseURL == "":
		return problem.Invalid.Errorf("That is not enough to set up %s: %s.", name, s.kind.howToSetUp())
	default:
		baseURL = s.BaseURL
	}

	if key == "" {
		_, err = r.db.Exec(ctx, `
			INSERT INTO providers (owner, name, base_url) VALUES ($1, $2, $3)
			ON CONFLICT (owner, name) DO UPDATE SET base_url = excluded.base_url, sealed_key = NULL
			WHERE providers.base_url <> excluded.base_url`, owner, name, baseURL)
		return err
	}
	sealed, err := r.box.Seal(ctx, []byte(key), purpose(owner, name, baseURL))
	if err != nil {
		return err
	}
	_, err = r.db.Exec(ctx, `
		INSERT INTO providers (owner, name, base_url, sealed_key) VALUES ($1, $2, $3, $4)
		ON CONFLICT (owner, name) DO UPDATE SET base_url = excluded.base_url, sealed_key = excluded.sealed_key`,
		owner, name, baseURL, sealed)
	return err
}

// Remove forgets a provider's stored address and key.
func (r *Registry) Remove(ctx context.Context, owner, name string) error {
	k, err := kindNamed(name)
	if err != nil {
		return err
	}
	removed, err := r.db.Exec(ctx, `DELETE FROM providers WHERE owner = $1 AND name = $2`, owner, name)
	if err == nil && removed == 0 {
		return problem.NotFound.Errorf("Nothing is stored for %s. If the environment sets it up, unset %s and %s.", name, k.keyVariable, k.urlVariable)
	}
	return err
}

// A row is what is stored for a provider. It is zero if nothing is.
type row struct {
	baseURL   string
	sealedKey []byte
}

func (r *Registry) row(ctx context.Context, owner, name string) (row, error) {
	stored, err := db.One(ctx, r.db, func(scan db.Scan) (stored row, err error) {
		err = scan(&stored.baseURL, &stored.sealedKey)
		return stored, err
	}, `SELECT base_url, sealed_key FROM providers WHERE owner = $1 AND name = $2`, owner, name)
	if errors.Is(err, sql.ErrNoRows) {
		return row{}, nil
	}
	return stored, err
}

func purpose(owner, name, baseURL string) string {
	return "provider\x00" + owner + "\x00" + name + "\x00" + baseURL
}
