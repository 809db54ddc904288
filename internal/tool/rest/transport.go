package rest

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"tidebreak/internal/egress"
	"tidebreak/internal/loopback"
)

// A transport is the way to one API: through its proxy, trusting its authorities, and never back to us.
type transport struct {
	*http.Transport
	apis    *APIs
	network egress.Network // as its owner may use it
	proxy   *url.URL       // the API's own, if it has one
}

// newTransport speaks only HTTP/1.1, for which it is certain when net/http sends a request again.
func (a *APIs) newTransport(owner string, config Config, proxyLogin string) transport {
	network := a.options.Host.Network(owner, a.network)
	var own *url.URL
	t := &http.Transport{
		Proxy: network.Proxy, DialContext: network.Dialer(a.checkAddress),
		MaxIdleConnsPerHost: 16, IdleConnTimeout: 30 * time.Second, MaxResponseHeaderBytes: maxReplyHeaders,
	}
	if proxy, err := url.Parse(config.Proxy); err == nil && config.Proxy != "" {
		if user, password, _ := strings.Cut(proxyLogin, ":"); proxyLogin != "" {
			proxy.User = url.UserPassword(user, password)
		}
		own, t.Proxy = proxy, http.ProxyURL(proxy)
	}
	if config.Certificates != "" {
		roots, err := x509.SystemCertPool()
		if err != nil {
			roots = x509.NewCertPool()
		}
		roots.AppendCertsFromPEM([]byte(config.Certificates))
		t.TLSClientConfig = &tls.Config{RootCAs: roots}
	}
	return transport{t, a, network, own}
}

// RoundTrip judges what it can of a host that a proxy will dial.
func (t transport) RoundTrip(request *http.Request) (_ *http.Response, err error) {
	if t.proxy != nil {
		err = t.network.Vet(request.Context(), t.proxy)
	} else {
		request, err = t.network.Admit(request)
	}
	if err != nil {
		return nil, err
	}
	if isOurs := t.apis.options.IsOurs; isOurs != nil && isOurs(request.URL) { // A team's server is known by its name.
		return nil, errOurs
	}
	if proxy, err := t.Proxy(request); proxy != nil && err == nil {
		host := request.URL.Hostname()
		ip, err := netip.ParseAddr(host)
		if loopback.Is(host) {
			ip, err = netip.IPv6Loopback(), nil
		}
		if err == nil {
			if err := t.apis.checkAddress(request.Context(), host, request.URL.Port(), []netip.Addr{ip}); err != nil {
				return nil, err
			}
		}
	}
	return t.Transport.RoundTrip(request)
}

var errOurs = errors.New("that is Tidebreak's own address. Enter the API's")

// checkAddress allows private and local addresses, since the user typed the host.
func (a *APIs) checkAddress(_ context.Context, host, port string, ips []netip.Addr) error {
	for _, ip := range ips {
		if egress.ReachOf(ip) == egress.Forbidden {
			return fmt.Errorf("%s is a link-local address, or no host's. Enter the server's own name, or localhost", host)
		}
		if a.options.IsOurs != nil && a.options.IsOurs(&url.URL{Scheme: "http", Host: net.JoinHostPort(ip.Unmap().String(), port)}) {
			return errOurs
		}
	}
	return nil
}

func (a *APIs) userAgent() string { return "Tidebreak/" + a.options.Version }

// explain puts a network's error in words, without the URL, whose query may hold a key.
func explain(err error) string {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	text := strings.ReplaceAll(err.Error(), "\n", ": ")
	_, untrusted := errors.AsType[x509.UnknownAuthorityError](err)
	failure, _ := errors.AsType[*net.OpError](err)
	switch {
	case untrusted:
		return "its certificate is from an authority that this machine doesn't trust. If that is your company's, add its certificate to the connected app"
	case failure != nil && failure.Op == "proxyconnect":
		return "the proxy failed (" + text + "). Check the proxy's address"
	case failure != nil && failure.Op == "dial":
		return text + ". Check the address, and that the service is running"
	case errors.Is(err, context.DeadlineExceeded):
		return "it did not answer in time"
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return "the connection was lost"
	}
	return text
}
