package oauth

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"
)

// registeredCallback is tried first for a client that the user registered, since
// many providers want its redirect address to the letter.
const registeredCallback = "127.0.0.1:7461"

// A Request is what a sign-in starts from.
type Request struct {
	Challenge              Challenge
	ClientID, ClientSecret string // without an id, a client is registered
	Previous               Grant  // its scopes are asked for again
	Server                 string // as in [Client.BeginAt]
}

// A Flow is a sign-in that waits for the browser. Finish must be called.
type Flow struct {
	URL string // the page for the user to open

	client          *Client
	provider        provider
	grant           Grant
	callback        string
	listener        net.Listener // nil if the callback is the server's
	state, verifier string
	answers         chan answer
	ended           chan struct{} // closed once Finish takes no answer
}

func (c *Client) newFlow(p provider, grant Grant) *Flow {
	return &Flow{client: c, provider: p, grant: grant, state: rand.Text(), verifier: oauth2.GenerateVerifier(), answers: make(chan answer), ended: make(chan struct{})}
}

// Begin finds the authorization server, and makes ready for its answer.
func (c *Client) Begin(ctx context.Context, request Request) (*Flow, error) {
	p, err := c.discover(ctx, request.Challenge)
	if err != nil {
		return nil, err
	}
	f := c.newFlow(p, Grant{
		Issuer: p.Issuer, Resource: p.resource, TokenURL: p.TokenEndpoint, RevocationURL: p.RevocationEndpoint, Scopes: p.scopesFor(request),
	})
	if err := f.listen(request.Server, request.ClientID != ""); err != nil {
		return nil, err
	}
	if err := f.identify(ctx, request); err != nil {
		if f.listener != nil {
			err = errors.Join(err, f.listener.Close())
		}
		return nil, err
	}
	f.URL = f.config().AuthCodeURL(f.state, f.options(oauth2.S256ChallengeOption(f.verifier))...)
	return f, nil
}

func (f *Flow) options(proof oauth2.AuthCodeOption) []oauth2.AuthCodeOption {
	if f.grant.Resource == "" {
		return []oauth2.AuthCodeOption{proof}
	}
	return []oauth2.AuthCodeOption{proof, oauth2.SetAuthURLParam("resource", f.grant.Resource)}
}

func (f *Flow) listen(server string, registered bool) (err error) {
	if server != "" {
		f.callback = server + "/callback"
		return nil
	}
	if registered {
		f.listener, err = net.Listen("tcp", registeredCallback)
	}
	if !registered || err != nil {
		if f.listener, err = net.Listen("tcp", "127.0.0.1:0"); err != nil {
			return err
		}
	}
	f.callback = "http://" + f.listener.Addr().String() + "/callback"
	return nil
}

func (p provider) scopesFor(request Request) []string {
	scopes := request.Challenge.Scopes
	if len(scopes) == 0 {
		scopes = p.scopes
	}
	if request.Previous.Issuer == p.Issuer {
		scopes = slices.Concat(scopes, request.Previous.Scopes)
	}
	// Asked for alone, it would replace the provider's default scopes.
	if len(scopes) > 0 && slices.Contains(p.ScopesSupported, "offline_access") {
		scopes = slices.Concat(scopes, []string{"offline_access"})
	}
	return slices.Compact(slices.Sorted(slices.Values(scopes)))
}

func (f *Flow) config() *oauth2.Config {
	config := f.grant.config()
	config.Endpoint.AuthURL, config.RedirectURL = f.provider.AuthorizationEndpoint, f.callback
	return config
}

// identify settles which client we are, and how that client proves it.
func (f *Flow) identify(ctx context.Context, request Request) error {
	g, methods := &f.grant, f.provider.TokenEndpointAuthMethodsSupported
	method, kind, callback := "client_secret_basic", "web", f.callback
	if f.listener != nil {
		kind, callback = "native", "http://"+registeredCallback+"/callback"
	}
	if !slices.Contains(methods, method) && slices.Contains(methods, "client_secret_post") {
		method = "client_secret_post"
	}
	switch previous := request.Previous.Issuer; {
	case request.ClientID != "" && previous != "" && previous != g.Issuer:
		return fmt.Errorf("your client id belongs to %s, and the server now names %s", previous, g.Issuer)
	case request.ClientID != "":
		g.ClientID, g.ClientSecret = request.ClientID, request.ClientSecret
	case f.provider.RegistrationEndpoint == "":
		return fmt.Errorf("it doesn't let apps register themselves, so it needs the id of a client whose redirect address is %s", callback)
	default:
		if len(methods) == 0 || slices.Contains(methods, "none") {
			method = "none"
		}
		registered, err := oauthex.RegisterClient(ctx, f.provider.RegistrationEndpoint, &oauthex.ClientRegistrationMetadata{
			ClientName: "Tidebreak", ApplicationType: kind, RedirectURIs: []string{f.callback}, TokenEndpointAuthMethod: method,
			GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"}, Scope: strings.Join(g.Scopes, " "),
		}, f.client.http)
		if err != nil {
			return fmt.Errorf("registering failed: %.500s", err.Error())
		}
		g.ClientID, g.ClientSecret, method = registered.ClientID, registered.ClientSecret, cmp.Or(registered.TokenEndpointAuthMethod, method)
	}
	if method == "none" {
		g.ClientSecret = ""
	}
	g.Basic = g.ClientSecret != "" && method != "client_secret_post"
	return nil
}

func (f *Flow) redeem(ctx context.Context, answer url.Values) error {
	// The issuer comes first: nothing else in another server's answer is to be believed.
	switch issuer := answer.Get("iss"); {
	case !f.grant.Described && issuer != f.provider.Issuer && (issuer != "" || f.provider.AuthorizationResponseIssParameterSupported):
		return fmt.Errorf("the answer did not come from %s", f.provider.Issuer)
	case answer.Has("error"):
		return fmt.Errorf("it was refused (%.300s)", strings.TrimSpace(answer.Get("error")+" "+answer.Get("error_description")))
	}
	token, err := f.config().Exchange(context.WithValue(ctx, oauth2.HTTPClient, f.client.http), answer.Get("code"), f.options(oauth2.VerifierOption(f.verifier))...)
	if err != nil {
		return tokenFailure(err)
	}
	f.grant.take(token)
	return nil
}
