package oauth

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"sync"
	"time"

	"tidebreak/internal/loopback"
)

const (
	requestTimeout = 30 * time.Second
	maxRedirects   = 5
)

// A network resolves names and opens connections.
type network struct {
	lookUp func(ctx context.Context, network, host string) ([]netip.Addr, error)
	dial   func(ctx context.Context, network, address string) (net.Conn, error)
	proxy  func(*http.Request) (*url.URL, error)
}

var system = network{net.DefaultResolver.LookupNetIP, new(net.Dialer).DialContext, http.ProxyFromEnvironment}

// A reach is how far inside the user's networks an address lies.
type reach int

const (
	public reach = iota
	private
	local
	forbidden // link-local, where clouds keep their metadata, and what is no host at all
)

// These are not on the Internet either, or can stand for an IPv4 address that isn't.
var reserved = []netip.Prefix{
	netip.MustParsePrefix("0.0.0.0/8"), netip.MustParsePrefix("100.64.0.0/10"), netip.MustParsePrefix("192.0.0.0/24"),
	netip.MustParsePrefix("198.18.0.0/15"), netip.MustParsePrefix("240.0.0.0/4"), netip.MustParsePrefix("::/96"),
	netip.MustParsePrefix("64:ff9b:1::/48"), netip.MustParsePrefix("2002::/16"), netip.MustParsePrefix("fec0::/10"),
}

var nat64 = netip.MustParsePrefix("64:ff9b::/96")

func reachOf(ip netip.Addr) reach {
	ip = ip.Unmap().WithZone("")
	switch {
	case nat64.Contains(ip):
		return reachOf(netip.AddrFrom4([4]byte(ip.AsSlice()[12:])))
	case ip.IsLoopback():
		return local
	case !ip.IsGlobalUnicast():
		return forbidden
	case ip.IsPrivate(), slices.ContainsFunc(reserved, func(p netip.Prefix) bool { return p.Contains(ip) }):
		return private
	}
	return public
}

// A guard lets a server lead us no further into the user's networks than it is itself.
type guard struct {
	network
	host            string // of the URL that the user typed
	direct, proxied *http.Transport

	once  sync.Once
	limit reach
}

func newGuard(host string, n network) *guard {
	g := &guard{network: n, host: host}
	g.direct = &http.Transport{DialContext: g.dialChecked, DisableKeepAlives: true}
	g.proxied = &http.Transport{DialContext: n.dial, Proxy: n.proxy, DisableKeepAlives: true}
	return g
}

func (g *guard) client() *http.Client {
	return &http.Client{Transport: g, Timeout: requestTimeout, CheckRedirect: func(_ *http.Request, via []*http.Request) error {
		// A POST carries a code or a token, which goes only where it was meant to.
		if via[0].Method != http.MethodGet || len(via) > maxRedirects {
			return http.ErrUseLastResponse
		}
		return nil
	}}
}

func (g *guard) check(address string) error {
	u, err := url.Parse(address)
	switch {
	case err != nil, u.Host == "":
		return fmt.Errorf("it names %.200q, which is not a web address", address)
	case loopback.Is(u.Hostname()) && !loopback.Is(g.host):
		return fmt.Errorf("it leads to %s on this machine, which only a server on this machine may do", u.Host)
	case u.Scheme == "https", u.Scheme == "http" && loopback.Is(u.Hostname()):
		return nil
	}
	return fmt.Errorf("it leads to %s without https", u.Host)
}

func (g *guard) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := g.check(request.URL.String()); err != nil {
		return nil, err
	}
	if proxy, err := g.proxy(request); proxy == nil && err == nil {
		return g.direct.RoundTrip(request)
	}
	// The proxy chooses the address. A name that only it can resolve is left to its own rules.
	host := request.URL.Hostname()
	ips, _ := g.lookUp(request.Context(), "ip", host)
	if err := g.checkReach(request.Context(), host, ips); err != nil {
		return nil, err
	}
	return g.proxied.RoundTrip(request)
}

func (g *guard) checkReach(ctx context.Context, host string, ips []netip.Addr) error {
	g.once.Do(func() { g.limit = g.serversReach(ctx) })
	if slices.ContainsFunc(ips, func(ip netip.Addr) bool { return reachOf(ip) > g.limit }) {
		return fmt.Errorf("it leads to %s, which has a private address", host)
	}
	return nil
}

// dialChecked connects to the very address that it checked, so a second answer from DNS changes nothing.
func (g *guard) dialChecked(ctx context.Context, network, address string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	ips, err := g.lookUp(ctx, "ip", host)
	if err != nil {
		return nil, err
	}
	if err := g.checkReach(ctx, host, ips); err != nil {
		return nil, err
	}
	failures := []error{fmt.Errorf("%s can't be reached", host)}
	for _, ip := range ips {
		conn, err := g.dial(ctx, network, net.JoinHostPort(ip.Unmap().String(), port))
		if err == nil {
			return conn, nil
		}
		failures = append(failures, err)
	}
	return nil, errors.Join(failures...)
}

func (g *guard) serversReach(ctx context.Context) reach {
	if loopback.Is(g.host) {
		return local
	}
	ips, _ := g.lookUp(ctx, "ip", g.host) // A name that doesn't resolve counts as public.
	if len(ips) > 0 && !slices.ContainsFunc(ips, func(ip netip.Addr) bool { return reachOf(ip) != private }) {
		return private
	}
	return public
}
