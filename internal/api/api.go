// Package api is everything that a user can ask of Tidebreak. Each operation
// is defined once, and from that definition it is served over HTTP, described
// in the OpenAPI document, and called by the Go client, over HTTP or directly.
//
// A direct call skips the schema, so the rules live below this package.
package api

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/netip"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"tidebreak/internal/app"
	"tidebreak/internal/db"
	"tidebreak/internal/disk"
	"tidebreak/internal/guide"
	"tidebreak/internal/host"
	"tidebreak/internal/index"
	"tidebreak/internal/model/provider"
	"tidebreak/internal/problem"
	"tidebreak/internal/project"
	"tidebreak/internal/schedule"
	"tidebreak/internal/secret"
	"tidebreak/internal/source"
	"tidebreak/internal/team/audit"
	"tidebreak/internal/team/gateway"
	"tidebreak/internal/team/sso"
	"tidebreak/internal/team/users"
	"tidebreak/internal/tool/mcp"
	"tidebreak/internal/tool/rest"
	"tidebreak/internal/tool/web"
	"tidebreak/internal/turn/chat"
	"tidebreak/internal/turn/journal"
)

const prefix = "/api/v1"

// A Server has the parts that operations act on.
type Server struct {
	Version   string
	DataDir   string
	DB        *db.DB
	Secrets   *secret.Box
	Journal   *journal.Journal
	Providers *provider.Registry
	MCP       *mcp.Servers
	Sources   source.Store
	Index     *index.Index
	Projects  *project.Store
	Schedules *schedule.Store
	Guides    guide.Library
	Web       *web.Web
	Apps      *app.Library
	REST      *rest.APIs
	Users     *users.Directory
	Audit     *audit.Log
	Gateway   *gateway.Gateway // nil unless it is a team's
	Link      *gateway.Link
	Log       *slog.Logger

	Host              host.Keeper    // nil unless it is a team's
	OperatorToken     string         // the data folder's, once it serves
	SSO               *sso.Provider  // nil without an identity provider
	Proxies           []netip.Prefix // whose plain requests were encrypted as far as there
	StoragePerUser    int64          // in bytes
	RequestsPerSecond int            // for each user
	PublicURL         string         // the origin at which browsers reach a team's server, or "" if that is where it listens

	limits limits
}

// Team reports whether it has users besides the operator.
func (s *Server) Team() bool { return s.Host != nil }

// A session is the server as one owner may use it.
type session struct {
	*Server
	caller
	owner string // the user's id
}

func (s session) chat(id string) journal.Chat { return s.Journal.Chat(s.owner, id) }

// An Operation takes In, whose field tags place it in a request, and gives Out as the response's body.
type Operation[In, Out any] struct {
	method, path string
	handle       func(context.Context, session, In) (Out, error)
}

// None is the input or output of an operation that has none.
type None struct{}

// routes holds each operation's registration. Only a process that listens pays for running them.
var routes []func(huma.API, *Server)

const (
	// maxBody leaves room for the largest message, escaped.
	maxBody = 8 * chat.MaxMessage
	// bodyTime is enough for that at a megabit a second.
	bodyTime = 5 * time.Minute
)

// define makes an operation from a route such as "GET /chats/{chat}".
func define[In, Out any](id, route, summary string, handle func(context.Context, session, In) (Out, error)) Operation[In, Out] {
	if strings.HasPrefix(route, "GET ") || strings.Contains(route, " /chats") { // The journal announces its own changes.
		return defineUnlisted(id, route, summary, handle)
	}
	return defineUnlisted(id, route, summary, func(ctx context.Context, s session, in In) (Out, error) {
		defer s.Journal.ListsChanged(s.owner)
		return handle(ctx, s, in)
	})
}

// defineUnlisted makes an operation after which other windows need not fetch their lists again.
func defineUnlisted[In, Out any](id, route, summary string, handle func(context.Context, session, In) (Out, error)) Operation[In, Out] {
	method, path, _ := strings.Cut(route, " ")
	handle = despiteTheDisk(method == http.MethodDelete || strings.HasSuffix(path, "/stop"), handle)
	op := Operation[In, Out]{method, prefix + path, handle}
	routes = append(routes, func(api huma.API, server *Server) {
		described := huma.Operation{OperationID: id, Method: method, Path: op.path, Summary: summary, MaxBodyBytes: maxBody, BodyReadTimeout: bodyTime}
		if _, empty := any(*new(Out)).(None); empty {
			described.DefaultStatus = http.StatusNoContent
			huma.Register(api, described, func(ctx context.Context, in *In) (*None, error) {
				_, err := handle(ctx, server.sessionOf(ctx), *in)
				return nil, server.httpError(err)
			})
			return
		}
		huma.Register(api, described, func(ctx context.Context, in *In) (*struct{ Body Out }, error) {
			out, err := handle(ctx, server.sessionOf(ctx), *in)
			return &struct{ Body Out }{out}, server.httpError(err)
		})
	})
	return op
}

// despiteTheDisk words a disk's faults. What frees space or takes back authority is urgent, and may use the reserve.
func despiteTheDisk[In, Out any](urgent bool, handle func(context.Context, session, In) (Out, error)) func(context.Context, session, In) (Out, error) {
	return func(ctx context.Context, s session, in In) (Out, error) {
		if urgent {
			defer disk.Reserve(s.DataDir).Lend()()
		}
		out, err := handle(ctx, s, in)
		return out, disk.Explain(err)
	}
}

// databaseAway is the type that tells this 503 from one about a provider or a connected app.
const databaseAway = "urn:tidebreak:database-away"

func (s *Server) httpError(err error) error {
	if err == nil {
		return nil
	}
	kind := problem.KindOf(err)
	if errors.Is(err, db.ErrAway) {
		return &huma.ErrorModel{Type: databaseAway, Title: http.StatusText(kind.Status()), Status: kind.Status(), Detail: err.Error()}
	} else if kind == problem.Unexpected {
		s.Log.Error("A request failed.", "error", err)
	}
	return huma.NewError(kind.Status(), err.Error())
}

// orEmpty keeps a list from being null on the wire.
func orEmpty[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}
