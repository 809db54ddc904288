package egress

import (
	"context"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"tidebreak/internal/loopback"
)

// IsPublic reports whether a host is on the Internet, by all that it resolves to or else by its name.
func IsPublic(host string, ips []netip.Addr) bool {
	if ip, err := netip.ParseAddr(host); err == nil {
		ips = append(slices.Clip(ips), ip)
	}
	return !loopback.Is(host) && (len(ips) > 0 || isPublicName(host)) &&
		!slices.ContainsFunc(ips, func(ip netip.Addr) bool { return ReachOf(ip) != Public })
}

// isPublicName refuses what a proxy would take for a host of its own network, or for an address such as 127.1.
func isPublicName(host string) bool {
	dot := strings.LastIndexByte(host, '.')
	last := strings.ToLower(host[dot+1:])
	return dot > 0 && last != "" && (last[0] < '0' || last[0] > '9') && !slices.Contains([]string{"localhost", "local", "internal", "lan", "arpa"}, last)
}

// Vet holds an address to the limit without dialling it, for a request that
// will go through a proxy, or over a connection made when the limit was wider.
func (n Network) Vet(ctx context.Context, address *url.URL) error {
	if n.Limit == nil {
		return nil
	}
	ips, _ := n.LookUp(ctx, "ip", address.Hostname()) // Then its name is judged.
	return n.Limit(ctx, address.Hostname(), Port(address), ips)
}

type toProxyKey struct{}

// Admit vets a request. If the machine's own proxy is to carry it, the one that it returns may dial that, private or not.
func (n Network) Admit(request *http.Request) (*http.Request, error) {
	if n.Limit == nil {
		return request, nil
	}
	if err := n.Vet(request.Context(), request.URL); err != nil {
		return nil, err
	}
	if proxy, _ := n.Proxy(request); proxy != nil { // The transport reports a failure.
		request = request.WithContext(context.WithValue(request.Context(), toProxyKey{}, true))
	}
	return request, nil
}

func (n Network) checkLimit(ctx context.Context, host, port string, ips []netip.Addr) error {
	if n.Limit == nil || ctx.Value(toProxyKey{}) != nil {
		return nil
	}
	return n.Limit(ctx, host, port, ips)
}

// Limited holds a transport that keeps its connections to the limit, if there is one. It takes over its dialling.
func (n Network) Limited(t *http.Transport) http.RoundTripper {
	if n.Limit == nil {
		return t
	}
	t.Proxy, t.DialContext = n.Proxy, n.Dialer(func(context.Context, string, string, []netip.Addr) error { return nil })
	return limited{n, t}
}

type limited struct {
	network Network
	next    http.RoundTripper
}

func (l limited) RoundTrip(request *http.Request) (*http.Response, error) {
	request, err := l.network.Admit(request)
	if err != nil {
		return nil, err
	}
	return l.next.RoundTrip(request)
}
