// Package oauth signs a user in to a remote server: discovery, registration,
// the browser's round trip with PKCE, refresh and revocation.
//
// Every address here but the server's own is the server's choice. So each must use
// https, and may be no more private than the server is.
package oauth

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"tidebreak/internal/egress"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
)

const maxMetadata = 1 << 20

// A Client does OAuth for one server.
type Client struct {
	server *url.URL
	guard  *egress.Guard
	http   *http.Client
}

// New returns the client for the server at a URL that the user typed.
func New(server *url.URL, n egress.Network) *Client {
	g := egress.NewGuard(server.Hostname(), n)
	return &Client{server: server, guard: g, http: g.Client()}
}

// A Challenge is what a server said when it refused a request.
type Challenge struct {
	Metadata  string   `json:"metadata,omitempty"`
	Scopes    []string `json:"scopes,omitempty"`
	WantsMore bool     `json:"wants_more,omitzero"` // the token is good, but its scopes are too few
}

// ParseChallenge reads a refusal's headers.
func ParseChallenge(header http.Header) (c Challenge) {
	challenges, _ := oauthex.ParseWWWAuthenticate(header.Values("WWW-Authenticate")) // Discovery can do without.
	for _, challenge := range challenges {
		if strings.EqualFold(challenge.Scheme, "bearer") {
			params := challenge.Params
			return Challenge{params["resource_metadata"], strings.Fields(params["scope"]), params["error"] == "insufficient_scope"}
		}
	}
	return c
}

// A provider is the authorization server of a resource.
type provider struct {
	*oauthex.AuthServerMeta
	resource string
	scopes   []string // that the resource lists
	guessed  bool     // nothing was published, so the endpoints are the customary ones
}

// OnOffer reports whether the server publishes a way to sign in.
func (c *Client) OnOffer(ctx context.Context, challenge Challenge) bool {
	p, err := c.discover(ctx, challenge)
	return err == nil && !p.guessed
}

func (c *Client) discover(ctx context.Context, challenge Challenge) (provider, error) {
	resource, err := c.describeResource(ctx, challenge)
	if err != nil {
		return provider{}, err
	}
	issuer := resource.AuthorizationServers[0]
	if err := c.guard.Check(issuer); err != nil {
		return provider{}, err
	}
	p := provider{resource: resource.Resource, scopes: resource.ScopesSupported}
	p.AuthServerMeta, err = auth.GetAuthServerMetadata(ctx, issuer, c.http)
	switch {
	case err != nil:
		return provider{}, err
	case p.AuthServerMeta == nil:
		base := strings.TrimSuffix(issuer, "/")
		p.guessed, p.AuthServerMeta = true, &oauthex.AuthServerMeta{
			Issuer: issuer, AuthorizationEndpoint: base + "/authorize", TokenEndpoint: base + "/token", RegistrationEndpoint: base + "/register",
		}
	case !slices.Contains(p.CodeChallengeMethodsSupported, "S256"):
		return provider{}, errors.New("its authorization server doesn't support PKCE with S256")
	}
	return p, cmp.Or(c.guard.Check(p.AuthorizationEndpoint), c.guard.Check(p.TokenEndpoint))
}

// describeResource takes a server that publishes nothing to be its own authorization server, as early ones were.
func (c *Client) describeResource(ctx context.Context, challenge Challenge) (*oauthex.ProtectedResourceMetadata, error) {
	origin := c.server.Scheme + "://" + c.server.Host
	wellKnown := origin + "/.well-known/oauth-protected-resource"
	path := strings.TrimSuffix(c.server.EscapedPath(), "/")
	for _, address := range slices.Compact([]string{challenge.Metadata, wellKnown + path, wellKnown}) {
		if address == "" {
			continue
		}
		described, err := c.fetchMetadata(ctx, address)
		switch {
		case err != nil:
			return nil, err
		case described == nil:
			continue
		case !c.covers(described.Resource):
			return nil, fmt.Errorf("its metadata asks for a token for another resource, %.200q", described.Resource)
		case len(described.AuthorizationServers) == 0:
			return nil, errors.New("its metadata names no authorization server")
		}
		return described, nil
	}
	return &oauthex.ProtectedResourceMetadata{Resource: origin + path, AuthorizationServers: []string{origin}}, nil
}

// fetchMetadata returns nil if there is none at that address.
func (c *Client) fetchMetadata(ctx context.Context, address string) (*oauthex.ProtectedResourceMetadata, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var described oauthex.ProtectedResourceMetadata
	if response.StatusCode == http.StatusOK && json.NewDecoder(io.LimitReader(response.Body, maxMetadata)).Decode(&described) == nil {
		return &described, nil
	}
	return nil, nil
}

// covers reports whether a resource is the server, or a folder that holds it.
func (c *Client) covers(resource string) bool {
	u, err := url.Parse(resource)
	return err == nil && egress.SameOrigin(u, c.server) && strings.HasPrefix(c.server.Path+"/", strings.TrimSuffix(u.Path, "/")+"/")
}
