package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/netutil"

	"tidebreak/internal/egress"
	"tidebreak/internal/loopback"
	"tidebreak/internal/permit"
)

const (
	maxConnections = 128
	maxRefusals    = 10
)

// A Proxy carries one command's HTTP and CONNECT requests, as far as a policy allows.
type Proxy struct {
	Policy     permit.Network
	Registries Registries
	Network    egress.Network
	IsOurs     func(*url.URL) bool
	PublicOnly bool // whatever the policy lists

	mu      sync.Mutex
	refused []string
}

// Refused returns the first few hosts that were refused, each with the reason.
func (p *Proxy) Refused() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.refused)
}

// named returns the hosts that the user wrote down, in the policy or as mirrors.
func (p *Proxy) named() permit.Network {
	if p.Policy.Reach == permit.Registries || p.Policy.Reach == permit.Public {
		return permit.Network{Hosts: p.Registries.mirrors}
	}
	return p.Policy
}

// NamesLoopback reports whether the user named a host on this machine.
func (p *Proxy) NamesLoopback() bool {
	return slices.ContainsFunc(p.named().Hosts, func(host string) bool { return loopback.Is((&url.URL{Host: host}).Hostname()) })
}

type refusal struct{ error }

func (p *Proxy) refuse(host, port, reason string) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	text := fmt.Sprintf("%.260s (%s)", net.JoinHostPort(host, port), reason)
	if len(p.refused) < maxRefusals && !slices.Contains(p.refused, text) {
		p.refused = append(p.refused, text)
	}
	return refusal{errors.New("Tidebreak refused " + text)}
}

// checkName comes before any look-up, since a query for a name is itself a message to its owner.
func (p *Proxy) checkName(host, port string) error {
	listed, _ := p.named().Lists(host, port)
	if listed || p.Policy.Reach == permit.Public ||
		p.Policy.Reach == permit.Registries && slices.Contains(publicRegistries, host) && (port == "443" || port == "80") {
		return nil
	}
	return p.refuse(host, port, "outside the chat's network policy")
}

func (p *Proxy) checkAddresses(_ context.Context, host, port string, ips []netip.Addr) error {
	if p.PublicOnly && !egress.IsPublic(host, ips) {
		return p.refuse(host, port, "a private address, which only admins may reach")
	}
	_, byName := p.named().Lists(host, port)
	for _, ip := range ips {
		switch reach := egress.ReachOf(ip); {
		case p.IsOurs(&url.URL{Scheme: "http", Host: "localhost:" + port}) && isThisMachine(ip):
			return p.refuse(host, port, "Tidebreak's own address")
		// A name's owner could point it at a cloud's metadata, so that takes the address itself.
		case reach != egress.Public && !byName, reach == egress.Forbidden && host != ip.Unmap().String():
			return p.refuse(host, port, "a private address that the user has not listed")
		}
	}
	return nil
}

func isThisMachine(ip netip.Addr) bool {
	ip = ip.Unmap().WithZone("")
	own, err := net.InterfaceAddrs()
	return err != nil || ip.IsLoopback() || ip.IsUnspecified() ||
		slices.ContainsFunc(own, func(a net.Addr) bool { return strings.HasPrefix(a.String(), ip.String()+"/") })
}

// route checks a target, respells it as it was checked, and returns the user's own proxy for it, if there is one.
func (p *Proxy) route(ctx context.Context, target *url.URL) (*url.URL, error) {
	host, port := permit.CanonicalHost(target.Hostname()), strings.TrimLeft(target.Port(), "0")
	if port == "" {
		port = map[string]string{"http": "80", "https": "443"}[target.Scheme]
	}
	target.Host = net.JoinHostPort(host, port)
	if err := p.checkName(host, port); err != nil {
		return nil, err
	}
	upstream, err := p.Network.Proxy(&http.Request{URL: target})
	if upstream == nil {
		return nil, err
	}
	// That proxy chooses the address. A name that only it can resolve is left to its rules, unless it could be a number or a neighbour.
	ips, _ := p.Network.LookUp(ctx, "ip", host)
	_, byName := p.named().Lists(host, port)
	if dot := strings.LastIndexByte(host, '.'); len(ips) == 0 && !byName && (dot < 0 || host[dot+1:] < "a") {
		return nil, p.refuse(host, port, "not a public name")
	}
	return upstream, p.checkAddresses(ctx, host, port, ips)
}

// Serve answers until ctx ends, and leaves no connection open.
func (p *Proxy) Serve(ctx context.Context, listener net.Listener) {
	quiet := log.New(io.Discard, "", 0)
	server := &http.Server{
		ReadHeaderTimeout: time.Minute, MaxHeaderBytes: 64 << 10, ErrorLog: quiet,
		BaseContext: func(net.Listener) context.Context { return ctx },
		Handler:     http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { p.answer(w, r, quiet) }),
	}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	_ = server.Serve(netutil.LimitListener(listener, maxConnections)) // It ends only by being closed.
}

func (p *Proxy) answer(w http.ResponseWriter, r *http.Request, quiet *log.Logger) {
	target := *r.URL
	if r.Method == http.MethodConnect {
		target.Scheme = "https"
	}
	if target.Hostname() == "" || target.Scheme != "http" && target.Scheme != "https" {
		http.Error(w, "This is a proxy. Send CONNECT, or a whole http:// address.", http.StatusBadRequest)
		return
	}
	lent := p.Registries.loginFor(r.Method, &target, net.JoinHostPort(target.Hostname(), cmp.Or(target.Port(), "80")))
	if lent != nil {
		target.Scheme, target.Host = lent.origin.Scheme, lent.address
	}
	upstream, err := p.route(r.Context(), &target)
	if err != nil {
		fail(w, r, err)
		return
	}
	dial := p.Network.Dialer(p.checkAddresses)
	if r.Method == http.MethodConnect {
		if upstream != nil {
			dial = p.Network.Through(upstream)
		}
		tunnel(w, r, dial, target.Host)
		return
	}
	if upstream != nil {
		dial = p.Network.Dial
	}
	transport := &http.Transport{DialContext: dial, Proxy: http.ProxyURL(upstream), DisableKeepAlives: true, DisableCompression: lent == nil}
	forward := httputil.ReverseProxy{
		Rewrite: func(out *httputil.ProxyRequest) {
			// The header is what an upstream proxy goes by, so it too must be what was checked.
			out.Out.URL, out.Out.Host = &target, strings.TrimSuffix(target.Host, map[string]string{"http": ":80", "https": ":443"}[target.Scheme])
			if lent != nil { // No other header of the command's can turn the download into something else.
				out.Out.Header = http.Header{"Authorization": {lent.authorization}, "Accept": r.Header["Accept"], "User-Agent": r.Header["User-Agent"]}
			}
		},
		Transport: transport, ErrorHandler: fail, ErrorLog: quiet,
	}
	if lent != nil {
		transport.TLSClientConfig, forward.ModifyResponse = p.Registries.trust(), lent.relink
	}
	forward.ServeHTTP(w, r)
}

func fail(w http.ResponseWriter, _ *http.Request, err error) {
	status := http.StatusBadGateway
	if refused, ok := errors.AsType[refusal](err); ok {
		status, err = http.StatusForbidden, refused
	}
	http.Error(w, err.Error(), status)
}

func tunnel(w http.ResponseWriter, r *http.Request, dial egress.Dial, address string) {
	far, err := dial(r.Context(), "tcp", address)
	if err != nil {
		fail(w, r, err)
		return
	}
	defer far.Close() //nolint:errcheck // All that could be sent has been.
	near, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer near.Close() //nolint:errcheck // As above.
	defer context.AfterFunc(r.Context(), func() { _, _ = near.Close(), far.Close() })()
	fmt.Fprint(near, "HTTP/1.1 200 Connection established\r\n\r\n")
	var sending sync.WaitGroup
	sending.Go(func() {
		_, _ = io.Copy(far, io.MultiReader(io.LimitReader(buffered, int64(buffered.Reader.Buffered())), near))
		if half, ok := far.(interface{ CloseWrite() error }); ok {
			_ = half.CloseWrite()
		}
	})
	_, _ = io.Copy(near, far)
	_, _ = near.Close(), far.Close()
	sending.Wait()
}
