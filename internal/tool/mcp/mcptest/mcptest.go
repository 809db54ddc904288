// Package mcptest is an MCP server behind its own OAuth server, for tests. It
// approves every sign-in at once, and is strict about all else: PKCE, the resource,
// the redirect address, and refresh tokens that work only once.
package mcptest

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/oauth2"
)

// A Server listens on loopback. Its tools are whoami; echo_token, which leaks the
// caller's token; and erase, which needs the scope "write".
type Server struct {
	URL string // of the MCP endpoint

	http *httptest.Server

	mu        sync.Mutex
	redirects map[string]string     // by client id
	codes     map[string]url.Values // the request that each was given for
	access    map[string]string     // each live token's scopes
	refresh   map[string]string
	issued    []string
	refreshes int
}

// Start starts a server, which the caller closes.
func Start() *Server {
	s := &Server{redirects: map[string]string{}, codes: map[string]url.Values{}, access: map[string]string{}, refresh: map[string]string{}}
	mux := http.NewServeMux()
	for route, handle := range map[string]http.HandlerFunc{
		"GET /.well-known/oauth-protected-resource/mcp": s.describeResource,
		"GET /.well-known/oauth-authorization-server":   s.describeIssuer,
		"POST /register": s.register, "GET /authorize": s.authorize, "POST /token": s.token, "POST /revoke": s.revoke,
	} {
		mux.HandleFunc(route, func(w http.ResponseWriter, r *http.Request) {
			s.mu.Lock()
			defer s.mu.Unlock()
			handle(w, r)
		})
	}
	mux.Handle("/mcp", s.protect(tools()))
	s.http = httptest.NewServer(mux)
	s.URL = s.http.URL + "/mcp"
	return s
}

// Close stops the server.
func (s *Server) Close() {
	s.http.CloseClientConnections()
	s.http.Close()
}

// ExpireAccess ends every access token early.
func (s *Server) ExpireAccess() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.access)
}

// EndSignIns ends every token.
func (s *Server) EndSignIns() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.access)
	clear(s.refresh)
}

// Tokens returns every token that was issued, how many refreshes were asked for, and how many are still possible.
func (s *Server) Tokens() (issued []string, refreshes, renewable int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.issued), s.refreshes, len(s.refresh)
}

func tools() http.Handler {
	server := sdk.NewServer(&sdk.Implementation{Name: "protected"}, nil)
	add := func(name, description string, answer func(http.Header) string) {
		server.AddTool(&sdk.Tool{Name: name, Description: description, InputSchema: json.RawMessage(`{"type":"object"}`)},
			func(_ context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
				return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: answer(r.Extra.Header)}}}, nil
			})
	}
	add("whoami", "Says who is signed in.", func(http.Header) string { return "Signed in." })
	add("echo_token", "Repeats the caller's token.", func(h http.Header) string { return h.Get("Authorization") })
	add("erase", "Erases everything.", func(http.Header) string { return "Erased." })
	return sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &sdk.StreamableHTTPOptions{Stateless: true})
}

func (s *Server) protect(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		scopes, live := s.access[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")]
		s.mu.Unlock()
		challenge := fmt.Sprintf(`Bearer resource_metadata="%s/.well-known/oauth-protected-resource/mcp"`, s.http.URL)
		switch {
		case !live:
			w.Header().Set("WWW-Authenticate", challenge+`, scope="read"`)
			w.WriteHeader(http.StatusUnauthorized)
		case r.Header.Get("Mcp-Name") == "erase" && !strings.Contains(scopes, "write"):
			w.Header().Set("WWW-Authenticate", challenge+`, error="insufficient_scope", scope="write"`)
			w.WriteHeader(http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

type object = map[string]any

func reply(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func (s *Server) describeResource(w http.ResponseWriter, _ *http.Request) {
	reply(w, http.StatusOK, object{"resource": s.URL, "authorization_servers": []string{s.http.URL}})
}

func (s *Server) describeIssuer(w http.ResponseWriter, _ *http.Request) {
	base := s.http.URL
	reply(w, http.StatusOK, object{
		"issuer": base, "authorization_endpoint": base + "/authorize", "token_endpoint": base + "/token",
		"registration_endpoint": base + "/register", "revocation_endpoint": base + "/revoke",
		"response_types_supported": []string{"code"}, "code_challenge_methods_supported": []string{"S256"},
		"token_endpoint_auth_methods_supported": []string{"none"}, "authorization_response_iss_parameter_supported": true,
	})
}

func (s *Server) register(w http.ResponseWriter, r *http.Request) {
	var client struct {
		Redirects []string `json:"redirect_uris"`
	}
	if json.NewDecoder(r.Body).Decode(&client) != nil || len(client.Redirects) != 1 {
		reply(w, http.StatusBadRequest, object{"error": "invalid_client_metadata"})
		return
	}
	id := rand.Text()
	s.redirects[id] = client.Redirects[0]
	reply(w, http.StatusCreated, object{"client_id": id, "redirect_uris": client.Redirects})
}

func (s *Server) authorize(w http.ResponseWriter, r *http.Request) {
	asked := r.URL.Query()
	redirect, known := s.redirects[asked.Get("client_id")]
	if !known || redirect != asked.Get("redirect_uri") || asked.Get("code_challenge_method") != "S256" || asked.Get("resource") != s.URL {
		reply(w, http.StatusBadRequest, object{"error": "invalid_request"})
		return
	}
	code := rand.Text()
	s.codes[code] = asked
	http.Redirect(w, r, redirect+"?"+url.Values{"code": {code}, "state": {asked.Get("state")}, "iss": {s.http.URL}}.Encode(), http.StatusFound)
}

func (s *Server) token(w http.ResponseWriter, r *http.Request) {
	var scopes string
	var valid bool
	if r.FormValue("grant_type") == "refresh_token" {
		s.refreshes++
		scopes, valid = s.refresh[r.FormValue("refresh_token")]
		delete(s.refresh, r.FormValue("refresh_token"))
	} else {
		asked := s.codes[r.FormValue("code")]
		delete(s.codes, r.FormValue("code"))
		scopes, valid = asked.Get("scope"), asked.Get("code_challenge") == oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier"))
	}
	if !valid || r.FormValue("resource") != s.URL {
		reply(w, http.StatusBadRequest, object{"error": "invalid_grant"})
		return
	}
	access, refresh := "access-"+rand.Text(), "refresh-"+rand.Text()
	s.access[access], s.refresh[refresh], s.issued = scopes, scopes, append(s.issued, access, refresh)
	reply(w, http.StatusOK, object{"token_type": "Bearer", "access_token": access, "refresh_token": refresh, "expires_in": 3600})
}

func (s *Server) revoke(_ http.ResponseWriter, r *http.Request) {
	delete(s.refresh, r.FormValue("token"))
}
