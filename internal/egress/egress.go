// Package egress decides where requests may go. It judges the very addresses
// that it then dials, so a second answer from DNS changes nothing.
package egress

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"
)

// A Network resolves names and opens connections. Tests replace it, to send no packet.
type Network struct {
	LookUp func(ctx context.Context, network, host string) ([]netip.Addr, error)
	Dial   Dial
	Proxy  func(*http.Request) (*url.URL, error)
	TLS    *tls.Config // for [Network.Transport]; nil trusts the system's authorities
	Limit  Check       // optional: what one user may reach, beyond any other check
}

// A Dial opens a connection, as [net.Dialer.DialContext] does.
type Dial = func(ctx context.Context, network, address string) (net.Conn, error)

// System is this machine's network, with the proxy that its environment names.
var System = Network{LookUp: net.DefaultResolver.LookupNetIP, Dial: (&net.Dialer{Timeout: dialTimeout}).DialContext, Proxy: http.ProxyFromEnvironment}

// dialTimeout leaves time for a host's next address, if its first is silent.
const dialTimeout = 10 * time.Second

// Dialer returns a Dial that connects only if check accepts all that the host resolves to.
func (n Network) Dialer(check Check) Dial {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		host, port, err := net.SplitHostPort(address)
		if err != nil {
			return nil, err
		}
		ips, err := n.LookUp(ctx, "ip", host)
		if err != nil {
			return nil, err
		}
		if err := n.checkLimit(ctx, host, port, ips); err != nil {
			return nil, err
		}
		if err := check(ctx, host, port, ips); err != nil {
			return nil, err
		}
		failures := []error{fmt.Errorf("%s can't be reached", host)}
		for _, ip := range ips {
			conn, err := n.Dial(ctx, network, net.JoinHostPort(ip.Unmap().String(), port))
			if err == nil {
				return conn, nil
			}
			failures = append(failures, err)
		}
		return nil, errors.Join(failures...)
	}
}

// SameOrigin reports whether two URLs agree in scheme, host and port.
func SameOrigin(a, b *url.URL) bool {
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && Port(a) == Port(b)
}

// Port returns the port that a URL names, or else its scheme's.
func Port(u *url.URL) string {
	if u.Scheme == "https" {
		return cmp.Or(u.Port(), "443")
	}
	return cmp.Or(u.Port(), "80")
}
