// Package gateway lets an organisation's people use its models and connected apps without holding its keys.
//
// A [Gateway], on the team's server, decides what each user is granted and makes their calls. A [Link], in a
// person's own Tidebreak, carries the same requests to it. Both are a [Source], so what uses one knows
// neither. Nothing that a user is granted is remembered on the server: each call reads the grants again.
package gateway

import (
	"context"
	"encoding/json"
	"log/slog"

	"tidebreak/internal/db"
	"tidebreak/internal/model/provider"
	"tidebreak/internal/secret"
	"tidebreak/internal/team/audit"
	"tidebreak/internal/team/users"
	"tidebreak/internal/tool/rest"
)

// A Source is where an owner's catalogue comes from, and where their calls go.
type Source interface {
	provider.Gateway
	// APIs returns the connected apps of which an owner is granted any operation, with only those.
	APIs(ctx context.Context, owner string) ([]API, error)
	// Types describes a granted operation, or a type that its API names.
	Types(ctx context.Context, owner, api, name string) (string, error)
	// Call makes one call. Its error wraps [tool.ErrOutcomeUnknown] if the request may have arrived.
	Call(ctx context.Context, owner string, call Call) (rest.Response, error)
	// mayHaveAPIs asks no server.
	mayHaveAPIs(ctx context.Context, owner string) (bool, error)
}

// An API is a connected app of the organisation's, as one user sees it.
type API struct {
	Name       string           `json:"name"`
	Where      string           `json:"where" doc:"Its base URL"`
	Revision   string           `json:"revision" doc:"New with each change of its address, document or credential"`
	Operations []rest.Operation `json:"operations"`
}

// Operation returns one that is granted.
func (a API) Operation(id string) (rest.Operation, bool) {
	for _, op := range a.Operations {
		if op.ID == id {
			return op, true
		}
	}
	return rest.Operation{}, false
}

// A Call asks for one operation.
type Call struct {
	API       string          `json:"api"`
	Revision  string          `json:"revision" doc:"The one that the user consented to. The call is refused if it has passed"`
	Operation string          `json:"operation"`
	Arguments json.RawMessage `json:"arguments,omitzero"`
}

// A Gateway is the one on a team's server. It is safe for concurrent use.
type Gateway struct {
	DB        *db.DB
	Secrets   *secret.Box
	Users     *users.Directory
	Providers *provider.Registry
	REST      *rest.APIs
	Audit     *audit.Log
	Log       *slog.Logger
	// Changed tells every node that a user's grants have changed; with none, that anyone's may have.
	Changed func(user string)
	// Watch signals that, and each change to one user, until stop is called.
	Watch func(user string) (changes <-chan struct{}, stop func())
}

// note records what has happened already, so a failure is only logged.
func (g *Gateway) note(ctx context.Context, by users.User, e audit.Entry) {
	_, err := g.Audit.Record(ctx, by, e)
	g.lost(err)
}

func (g *Gateway) lost(err error) {
	if err != nil {
		g.Log.Error("An entry of the audit log was lost.", "error", err)
	}
}
