// Package provider knows which providers of models exist, each owner's address
// and key for them, and what their models can do and cost.
//
// A key goes only to the address that it was given for. A stored key is sealed
// together with that address, and never leaves this package except in a request.
package provider

import (
	"context"

	"tidebreak/internal/db"
	"tidebreak/internal/host"
	"tidebreak/internal/secret"
)

// A Registry finds models. It is safe for concurrent use.
type Registry struct {
	// Host says who gets the keys and addresses in the environment, and private addresses. Set it before use.
	Host host.Keeper
	// Gateway, unless nil, has the models that an organisation grants. Set it before use.
	Gateway Gateway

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
	Title       string `json:"title"`
	Kind        string `json:"kind" enum:"hosted,local,custom,gateway"`
	Format      string `json:"format" enum:"openai-compatible,anthropic,openai,gemini,ollama,gateway"`
	BaseURL     string `json:"base_url"`
	Key         string `json:"key" enum:"stored,environment,none" doc:"Where the key that is sent comes from"`
	KeyVariable string `json:"key_variable" doc:"The environment variable that can hold its key"`
	Stored      bool   `json:"stored" doc:"It was set up here, and not only in the environment"`
	Added       bool   `json:"added" doc:"It is an endpoint with a name of the user's"`
	Ready       bool   `json:"ready" doc:"It is set up, with a key if it needs one"`
	Revision    string `json:"revision,omitempty" doc:"Of a gateway: changes with what it grants"`
}

// The values of [Status.Key].
const (
	KeyStored      = "stored"
	KeyEnvironment = "environment"
	KeyNone        = "none"
)

// List returns the status of every provider. It opens no secret.
func (r *Registry) List(ctx context.Context, owner string) ([]Status, error) {
	all, err := r.setups(ctx, owner)
	if err != nil {
		return nil, err
	}
	list := make([]Status, len(all))
	for i, s := range all {
		list[i] = s.Status
	}
	granted, err := r.gatewayStatus(ctx, owner)
	return append(list, granted...), err
}

// A row is what is stored for a provider. It is zero if nothing is.
type row struct {
	exists          bool
	format, baseURL string
	sealedKey       []byte
}

func (r *Registry) rows(ctx context.Context, owner string) (map[string]row, error) {
	rows := map[string]row{}
	_, err := db.All(ctx, r.db, func(scan db.Scan) (name string, err error) {
		stored := row{exists: true}
		err = scan(&name, &stored.format, &stored.baseURL, &stored.sealedKey)
		rows[name] = stored
		return name, err
	}, `SELECT name, format, base_url, sealed_key FROM providers WHERE owner = $1`, owner)
	return rows, err
}

func purpose(owner, name, baseURL string) string {
	return "provider\x00" + owner + "\x00" + name + "\x00" + baseURL
}
