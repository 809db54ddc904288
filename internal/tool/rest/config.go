package rest

import (
	"cmp"
	"crypto/x509"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/net/http/httpguts"

	"tidebreak/internal/egress"
	"tidebreak/internal/loopback"
	"tidebreak/internal/problem"
	"tidebreak/internal/tool/rest/openapi"
)

const (
	// AuthNone is the way of an API that takes no credential. The others are the kinds of [openapi.Scheme].
	AuthNone = "none"

	maxName        = 32
	maxHeaders     = 8
	maxSetting     = 256 << 10
	maxSecret      = 16 << 10
	defaultTimeout = 30 * time.Second
	maxTimeoutMS   = 10 * 60 * 1000
)

// A Config says where an API is, and how to reach it.
type Config struct {
	BaseURL string `json:"base_url,omitempty" doc:"By default, the document's first server"`
	Auth    string `json:"auth,omitempty" enum:"none,bearer,header,query,basic,oauth,client_credentials"`
	KeyName string `json:"key_name,omitempty" doc:"The header or query parameter that carries the key. By default, the document's"`

	ClientID         string   `json:"client_id,omitempty"`
	AuthorizationURL string   `json:"authorization_url,omitempty" doc:"By default, the document's"`
	TokenURL         string   `json:"token_url,omitempty" doc:"By default, the document's"`
	Scopes           []string `json:"scopes,omitzero" doc:"If left out, the document's"`

	Headers      []string `json:"headers,omitempty" doc:"The names of further headers, whose values are sealed"`
	Proxy        string   `json:"proxy,omitempty" doc:"In place of the one that HTTPS_PROXY or HTTP_PROXY names"`
	Certificates string   `json:"certificates,omitempty" doc:"PEM: authorities to trust beside the system's"`
	TimeoutMS    int      `json:"timeout_ms,omitzero"`
	Slashes      bool     `json:"slashes,omitzero" doc:"A path value may hold slashes. A server that decodes %2F before routing could take them for a path that the document lacks"`
}

// Secrets are sealed, and never shown. One that is left out stays as it is stored.
type Secrets struct {
	Secret     string            `json:"secret,omitempty" doc:"The token, the key, USER:PASSWORD, or the OAuth client's secret"`
	Headers    map[string]string `json:"headers,omitempty"`
	ProxyLogin string            `json:"proxy_login,omitempty" doc:"USER:PASSWORD"`
}

// Stored says which secrets are stored.
type Stored struct {
	Secret     bool     `json:"secret"`
	Headers    []string `json:"headers,omitempty"`
	ProxyLogin bool     `json:"proxy_login"`
	SignedIn   bool     `json:"signed_in"`
}

func checkName(name string) error {
	illegal := func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_'
	}
	if name == "" || len(name) > maxName || name[0] == '-' || strings.ContainsFunc(name, illegal) {
		return problem.Invalid.Errorf("%.40q can't name a connected app. Use up to %d letters, digits, hyphens and underscores.", name, maxName)
	}
	return nil
}

// webAddress parses a URL that the user gave. No error quotes it, since it may hold a secret.
func webAddress(what, address string) (*url.URL, error) {
	switch u, err := url.Parse(strings.TrimSpace(address)); {
	case err != nil, u.Hostname() == "", u.Scheme != "http" && u.Scheme != "https", len(address) > 2000:
		return nil, problem.Invalid.Errorf("The %s is not a web address. It starts with https:// or http://, and a host.", what)
	case u.User != nil:
		return nil, problem.Invalid.Errorf("A name and password in the %s would be stored unsealed. Enter them as its credential.", what)
	case strings.ContainsFunc(u.Host, func(r rune) bool { return r > unicode.MaxASCII }):
		return nil, problem.Invalid.Errorf("The host of the %s could be mistaken for another. Write it in ASCII, in its xn-- form.", what)
	default:
		return u, nil
	}
}

// normalized fills in what the document knows, checks the rest, and gives equal meanings equal configurations.
func (c Config) normalized(about About) (Config, error) {
	if c.BaseURL = strings.TrimSpace(c.BaseURL); c.BaseURL == "" {
		if c.BaseURL = about.Server; !strings.Contains(c.BaseURL, "://") {
			return c, problem.Invalid.Errorf("Give the API's base URL, such as https://example.com%s. No document names its host.", strings.TrimRight(about.Server, "/"))
		}
	}
	base, err := webAddress("base URL", c.BaseURL)
	if err != nil {
		return c, err
	}
	if strings.ContainsAny(c.BaseURL, "?#{}") || openapi.Climbs(base.EscapedPath()) {
		return c, problem.Invalid.Errorf(`The base URL can't have a query, a fragment, a {variable} or "..". If it held a key, enter that as the credential.`)
	}
	host := strings.TrimSuffix(strings.ToLower(base.Host), map[string]string{"http": ":80", "https": ":443"}[base.Scheme])
	c.BaseURL = base.Scheme + "://" + host + strings.TrimRight(base.EscapedPath(), "/")
	if c.TimeoutMS < 0 || c.TimeoutMS > maxTimeoutMS {
		return c, problem.Invalid.Errorf("The timeout must be between 1 and %d milliseconds, or left out.", maxTimeoutMS)
	}
	err = cmp.Or(c.normalizeAuth(about), c.checkHeaders(), c.normalizeNetwork())
	if err == nil && len(encode(c)) > maxSetting {
		err = problem.Invalid.Errorf("The settings are over the limit of %d KiB. Give only the certificates that this API needs.", maxSetting>>10)
	}
	return c, err
}

func (c *Config) normalizeAuth(about About) (err error) {
	given := *c
	c.Auth, c.KeyName, c.ClientID, c.AuthorizationURL, c.TokenURL, c.Scopes = cmp.Or(c.Auth, AuthNone), "", "", "", "", nil
	var offered openapi.Scheme
	if i := slices.IndexFunc(about.Schemes, func(s openapi.Scheme) bool { return s.Kind == c.Auth }); i >= 0 {
		offered = about.Schemes[i]
	}
	switch c.Auth {
	case AuthNone, openapi.Bearer, openapi.Basic:
		return nil
	case openapi.HeaderKey, openapi.QueryKey:
		if c.KeyName = cmp.Or(strings.TrimSpace(given.KeyName), offered.Name); c.KeyName == "" || strings.ContainsAny(c.KeyName, "=: ") {
			return problem.Invalid.Errorf("Give the name that the key goes by, such as X-Api-Key or api_key, without the key itself.")
		}
		return nil
	case openapi.AuthorizationCode:
		if c.AuthorizationURL, err = c.endpoint("authorization URL", given.AuthorizationURL, offered.AuthorizationURL); err != nil {
			return err
		}
	case openapi.ClientCredentials:
	default:
		return problem.Invalid.Errorf("Authentication is one of none, bearer, header, query, basic, oauth and client_credentials.")
	}
	if c.ClientID = strings.TrimSpace(given.ClientID); c.ClientID == "" {
		return problem.Invalid.Errorf("OAuth needs the id of a client that you have registered with the service.")
	}
	if given.Scopes == nil {
		given.Scopes = offered.Scopes
	}
	c.Scopes = append([]string{}, strings.Fields(strings.Join(given.Scopes, " "))...)
	c.TokenURL, err = c.endpoint("token URL", given.TokenURL, offered.TokenURL)
	return err
}

// endpoint settles an OAuth address. The document's may be relative, and may not lead onto this machine from afar.
func (c Config) endpoint(what, given, offered string) (string, error) {
	base := c.base()
	if reference, err := base.Parse(offered); given == "" && offered != "" && err == nil && (loopback.Is(base.Hostname()) || !loopback.Is(reference.Hostname())) {
		given = reference.String()
	}
	if given == "" {
		return "", problem.Invalid.Errorf("Give the %s for OAuth. The document names none that can be used.", what)
	}
	u, err := webAddress(what, given)
	if err != nil {
		return "", err
	}
	if u.Scheme != "https" && !loopback.Is(u.Hostname()) && !egress.SameOrigin(u, base) {
		return "", problem.Invalid.Errorf("The %s must use https, since secrets go to it.", what)
	}
	return u.String(), nil
}

func (c Config) checkHeaders() error {
	if len(c.Headers) > maxHeaders {
		return problem.Invalid.Errorf("An API can have up to %d further headers. Remove %d.", maxHeaders, len(c.Headers)-maxHeaders)
	}
	seen := map[string]bool{"authorization": c.Auth != AuthNone && c.Auth != openapi.HeaderKey && c.Auth != openapi.QueryKey}
	for _, name := range c.sealed().Headers {
		switch lower := strings.ToLower(name); {
		case !httpguts.ValidHeaderFieldName(name):
			return problem.Invalid.Errorf("A header's name looks like X-Api-Key. Give its name and its value separately.")
		case openapi.ReservedHeader(name) && lower != "authorization" && lower != "cookie":
			return problem.Invalid.Errorf("The header %s can't be set. Remove it.", name)
		case seen[lower]:
			return problem.Invalid.Errorf("The header %s would be set twice. Remove it from the further headers.", name)
		default:
			seen[lower] = true
		}
	}
	return nil
}

func (c *Config) normalizeNetwork() error {
	c.Proxy, c.Certificates = strings.TrimSpace(c.Proxy), strings.TrimSpace(c.Certificates)
	if c.Proxy != "" {
		proxy, err := webAddress("proxy's URL", c.Proxy)
		if err != nil {
			return err
		}
		c.Proxy = proxy.Scheme + "://" + proxy.Host
	}
	switch {
	case strings.Contains(c.Certificates, "PRIVATE KEY"):
		return problem.Invalid.Errorf("That holds a private key, which must stay where it is. Give only the authority's certificate.")
	case c.Certificates != "" && !x509.NewCertPool().AppendCertsFromPEM([]byte(c.Certificates)):
		return problem.Invalid.Errorf("That is not a certificate in PEM. It starts with -----BEGIN CERTIFICATE-----.")
	}
	return nil
}

// base parses a URL that has been checked.
func (c Config) base() *url.URL {
	u, _ := url.Parse(c.BaseURL)
	return u
}

func (c Config) sealed() openapi.Sealed {
	switch c.Auth {
	case openapi.HeaderKey:
		return openapi.Sealed{Headers: append([]string{c.KeyName}, c.Headers...)}
	case openapi.QueryKey:
		return openapi.Sealed{Headers: c.Headers, Key: c.KeyName}
	}
	return openapi.Sealed{Headers: c.Headers}
}
