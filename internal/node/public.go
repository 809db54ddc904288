package node

import (
	"crypto/tls"
	"net/netip"
	"net/url"
	"os"
	"strings"

	"tidebreak/internal/egress"
	"tidebreak/internal/loopback"
	"tidebreak/internal/problem"
	"tidebreak/internal/team/sso"
)

const (
	publicVariable  = "TIDEBREAK_PUBLIC_URL"
	proxiesVariable = "TIDEBREAK_TRUSTED_PROXIES"
	certVariable    = "TIDEBREAK_TLS_CERT"
	keyVariable     = "TIDEBREAK_TLS_KEY"
	howToEncrypt    = "Set " + certVariable + " and " + keyVariable + " to serve TLS, or " + proxiesVariable + " to the addresses of the proxy that does."
)

// parsePublicURL spells an address as browsers spell its origin.
func parsePublicURL(text string) (string, error) {
	if text = strings.TrimSpace(text); text == "" {
		return "", nil
	}
	u, err := url.Parse(text)
	switch {
	case err != nil, u.Scheme != "https" && u.Scheme != "http", u.Hostname() == "", u.User != nil, strings.Trim(u.Path, "/") != "", strings.ContainsAny(text, "?#"),
		strings.Trim(strings.ToLower(u.Host), "abcdefghijklmnopqrstuvwxyz0123456789.-_:[]") != "", strings.Contains(u.Hostname(), ":") && u.Host[0] != '[':
		return "", problem.Invalid.Errorf("%s must be a scheme and an ASCII host with no path, such as https://tidebreak.example.com.", publicVariable)
	case u.Scheme == "http" && !loopback.Is(u.Hostname()):
		return "", problem.Invalid.Errorf("%s must be https, or tokens would cross the network in the clear. %s", publicVariable, howToEncrypt)
	}
	host := strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(u.Host), ":"), ":"+egress.Port(&url.URL{Scheme: u.Scheme}))
	return u.Scheme + "://" + host, nil
}

// parseProxies reads addresses and ranges, with commas or spaces between them.
func parseProxies(text string) (proxies []netip.Prefix, err error) {
	for word := range strings.FieldsSeq(strings.ReplaceAll(text, ",", " ")) {
		prefix, err := netip.ParsePrefix(word)
		if ip, notOne := netip.ParseAddr(word); notOne == nil {
			prefix, err = ip.Unmap().Prefix(ip.Unmap().BitLen())
		}
		if err != nil {
			return nil, problem.Invalid.Errorf("%s holds %q. List addresses or ranges, such as 10.0.0.5 or 10.0.0.0/24.", proxiesVariable, word)
		} else if prefix.Bits() == 0 {
			return nil, problem.Invalid.Errorf("%s holds %s, which is everyone. List only your proxy's addresses.", proxiesVariable, word)
		}
		proxies = append(proxies, prefix.Masked())
	}
	return proxies, nil
}

// openDoors reads how people reach the server and sign in. It returns what to serve TLS with, if it is to.
func (n *Node) openDoors() (config *tls.Config, err error) {
	s := n.server
	for _, variable := range []string{"TIDEBREAK_OIDC_ISSUER", publicVariable, proxiesVariable, certVariable} {
		if !s.Team() && os.Getenv(variable) != "" {
			return nil, problem.Invalid.Errorf("%s is for a team's server, which keeps its data in PostgreSQL. Set TIDEBREAK_DATABASE_URL too, or unset it.", variable)
		}
	}
	if s.RequestsPerSecond, err = countIn("TIDEBREAK_REQUESTS_PER_USER", 200); err != nil {
		return nil, err
	}
	megabytes, err := countIn("TIDEBREAK_MEGABYTES_PER_USER", 20_000)
	if s.StoragePerUser = int64(megabytes) * 1e6; err != nil {
		return nil, err
	}
	if s.Proxies, err = parseProxies(os.Getenv(proxiesVariable)); err != nil {
		return nil, err
	}
	if s.SSO, err = sso.New(os.Getenv, s.PublicURL, s.Users); err != nil {
		return nil, err
	}
	cert, key, secure := os.Getenv(certVariable), os.Getenv(keyVariable), strings.HasPrefix(s.PublicURL, "https:")
	switch {
	case (cert == "") != (key == ""):
		return nil, problem.Invalid.Errorf("%s and %s go together. Set both, to files in PEM.", certVariable, keyVariable)
	case cert != "" && !secure, s.Proxies != nil && s.PublicURL == "":
		return nil, problem.Invalid.Errorf("Set %s to the https address at which people reach this server.", publicVariable)
	case cert != "":
		return servingTLS(cert, key, s.Log)
	case secure && s.Proxies == nil:
		return nil, problem.Invalid.Errorf("%s is https, but nothing here serves that. %s", publicVariable, howToEncrypt)
	}
	return nil, nil
}

// PublicURL is where people reach a team's server, or "" if that is not set.
func (n *Node) PublicURL() string { return n.server.PublicURL }

// HasSSO reports whether people sign in through an identity provider, once the node serves.
func (n *Node) HasSSO() bool { return n.server.SSO != nil }
