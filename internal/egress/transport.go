package egress

import (
	"context"
	"net/http"
	"net/netip"
)

// A Check judges a host by all that it resolves to. That is nothing for a name that only the user's proxy can resolve.
type Check = func(ctx context.Context, host, port string, ips []netip.Addr) error

type checked struct {
	network         Network
	check           Check
	direct, proxied *http.Transport
}

// Transport returns one that checks every request's host, a redirect's too, and honours the proxy.
func (n Network) Transport(check Check) http.RoundTripper {
	return checked{n, check,
		&http.Transport{DialContext: n.Dialer(check), DisableKeepAlives: true, ForceAttemptHTTP2: true, TLSClientConfig: n.TLS.Clone()},
		&http.Transport{DialContext: n.Dial, Proxy: n.Proxy, DisableKeepAlives: true, ForceAttemptHTTP2: true, TLSClientConfig: n.TLS.Clone()}}
}

func (c checked) RoundTrip(request *http.Request) (*http.Response, error) {
	if proxy, err := c.network.Proxy(request); proxy == nil && err == nil {
		return c.direct.RoundTrip(request)
	}
	// The proxy chooses the address, so this is the most that can be checked.
	host := request.URL.Hostname()
	ips, _ := c.network.LookUp(request.Context(), "ip", host)
	if err := c.network.checkLimit(request.Context(), host, Port(request.URL), ips); err != nil {
		return nil, err
	}
	if err := c.check(request.Context(), host, Port(request.URL), ips); err != nil {
		return nil, err
	}
	return c.proxied.RoundTrip(request)
}
