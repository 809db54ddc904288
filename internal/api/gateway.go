package api

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"sync"

	"github.com/danielgtaylor/huma/v2"

	"tidebreak/internal/model/provider"
	"tidebreak/internal/problem"
	"tidebreak/internal/team/gateway"
	"tidebreak/internal/team/users"
)

// The operations under /gateway/ are all that a token with the scope gateway reaches.
var (
	GetGatewayAccount = define("get-gateway-account", "GET /gateway/account", "Say whose catalogue this is", getGatewayAccount)
	ListGatewayModels = define("list-gateway-models", "GET /gateway/models", "List the models that your organisation grants you", listGatewayModels)
	ListGatewayAPIs   = define("list-gateway-apis", "GET /gateway/apis", "List the operations that your organisation grants you", listGatewayAPIs)
	GetGatewayTypes   = define("get-gateway-types", "GET /gateway/types", "Describe a granted operation, or a type that it names", getGatewayTypes)
	RelayCall         = defineUnlisted("relay-call", "POST /gateway/calls", "Call a granted operation with the organisation's credential", onGateway(relayCall))
	EndGatewayToken   = define("end-gateway-token", "DELETE /gateway/token", "Revoke the token that this request carries", signOut)

	AuthorizeGateway = defineUnlisted("authorize-gateway", "POST /gateway-authorizations", "Answer a Tidebreak that asks to use the gateway as you", onGateway(authorizeGateway))
)

var errNoGateway = problem.Conflict.Errorf("This Tidebreak serves one person, and has no gateway of its own. Add --server URL to work on your organisation's.")

// onGateway refuses an operation anywhere but on a team's server.
func onGateway[In, Out any](handle func(context.Context, session, In) (Out, error)) func(context.Context, session, In) (Out, error) {
	return func(ctx context.Context, s session, in In) (out Out, err error) {
		if s.Gateway == nil {
			return out, errNoGateway
		}
		return handle(ctx, s, in)
	}
}

// Catalogue returns where this Tidebreak's users find what their organisation grants.
func (s *Server) Catalogue() gateway.Source {
	if s.Gateway != nil {
		return s.Gateway
	}
	return s.Link
}

func getGatewayAccount(_ context.Context, s session, _ None) (users.User, error) { return s.user, nil }

func listGatewayModels(ctx context.Context, s session, _ None) ([]provider.Granted, error) {
	return s.Catalogue().Models(ctx, s.owner)
}

func listGatewayAPIs(ctx context.Context, s session, _ None) ([]gateway.API, error) {
	return s.Catalogue().APIs(ctx, s.owner)
}

// GatewayTypeRef names an operation or a type.
type GatewayTypeRef struct {
	API  string `query:"api" required:"true"`
	Name string `query:"name" required:"true"`
}

// GatewayTypes describe one.
type GatewayTypes struct {
	Types string `json:"types" doc:"As TypeScript"`
}

func getGatewayTypes(ctx context.Context, s session, in GatewayTypeRef) (GatewayTypes, error) {
	types, err := s.Catalogue().Types(ctx, s.owner, in.API, in.Name)
	return GatewayTypes{types}, err
}

// GatewayCallRequest is the request to relay a call.
type GatewayCallRequest struct{ Body gateway.Call }

func relayCall(ctx context.Context, s session, in GatewayCallRequest) (gateway.Answer, error) {
	release, err := s.awaitRelay(ctx)
	if err != nil {
		return gateway.Answer{}, err
	}
	defer release()
	return s.Gateway.Answer(ctx, s.owner, in.Body)
}

// awaitRelay takes one of the user's slots. A request that waited through its token's end is refused.
func (s session) awaitRelay(ctx context.Context) (release func(), err error) {
	var waited bool
	if release, err = s.limits.relays.Take(ctx, func() { waited = true }); err != nil || !waited || s.token.ID == "" {
		return release, err
	}
	tokens, err := s.Users.Tokens(ctx, s.owner)
	if err == nil && !slices.ContainsFunc(tokens, func(t users.Token) bool { return t.ID == s.token.ID }) {
		err = errTokenEnded
	}
	if err != nil {
		release()
		return nil, err
	}
	return release, nil
}

// GatewayConsentRequest is the request to answer a sign-in.
type GatewayConsentRequest struct{ Body gateway.Consent }

// A GatewayPage is where a browser goes next in a sign-in.
type GatewayPage struct {
	URL string `json:"url"`
}

func authorizeGateway(ctx context.Context, s session, in GatewayConsentRequest) (GatewayPage, error) {
	next, err := s.Gateway.Authorize(ctx, s.user, s.token.Bequest(), in.Body)
	return GatewayPage{next}, err
}

// serveGatewayToken is an OAuth token endpoint, which anybody may ask.
func (s *Server) serveGatewayToken(w http.ResponseWriter, r *http.Request) {
	if s.Gateway == nil {
		s.fail(w, errNoGateway)
		return
	} else if !s.limits.signIns.Allow(s.senderOf(r)) {
		tooMany(w, "Too many sign-ins are coming from your network. Wait a moment.")
		return
	}
	r.Body = http.MaxBytesReader(w, r.Body, 8<<10)
	_ = r.ParseForm() // No code is a wrong code.
	switch issued, err := s.Gateway.Exchange(r.Context(), r.PostForm); {
	case errors.Is(err, users.ErrUnknown):
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusBadRequest)
		_, _ = io.WriteString(w, `{"error":"invalid_grant"}`)
	case err != nil:
		s.fail(w, err)
	default:
		answer(w, issued)
	}
}

var errTokenEnded = problem.Forbidden.Errorf("Your sign-in to the gateway has expired, or was revoked. Sign in again under Settings → Organisation.")

func (s *Server) serveGatewayReply(w http.ResponseWriter, r *http.Request) {
	if s.Gateway == nil {
		s.fail(w, errNoGateway)
		return
	}
	asking := s.sessionOf(r.Context())
	release, err := asking.awaitRelay(r.Context())
	if err != nil {
		if r.Context().Err() == nil {
			s.fail(w, err)
		}
		return
	}
	defer release()
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxPrompt))
	if err != nil {
		refuse(w, http.StatusRequestEntityTooLarge, "The conversation is over the gateway's limit, or did not all arrive.")
		return
	}
	ctx, end := context.WithCancelCause(r.Context())
	var watching sync.WaitGroup
	defer watching.Wait()
	defer end(nil)
	if asking.token.ID != "" {
		watching.Go(func() { asking.untilRevoked(ctx, tokenOf(r)); end(errTokenEnded) })
	}
	if err := s.Gateway.Relay(ctx, asking.owner, body, w); err != nil {
		s.fail(w, err)
	}
}

func describeGatewayReply(document *huma.OpenAPI) {
	document.AddOperation(&huma.Operation{
		OperationID: "relay-reply", Method: http.MethodPost, Path: gateway.RepliesPath, Summary: "Ask a granted model for a reply, with the organisation's key",
		Description: "For another Tidebreak of the same version. The body is its conversation, and the answer has an event on each line.",
		Responses:   map[string]*huma.Response{"200": {Description: "The reply, as it is written", Content: map[string]*huma.MediaType{"application/x-ndjson": {}}}},
	})
}
