package oauth

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"testing"

	"tidebreak/internal/egress"
)

var errDialed = errors.New("dialed")

// offline is a network in which no packet is ever sent.
func offline(dialed *string) egress.Network {
	names := map[string]string{"public.test": "203.0.113.1", "login.test": "203.0.113.2", "intranet.test": "10.0.0.1", "sso.test": "10.0.0.2", "sly.test": "127.0.0.1", "localhost": "127.0.0.1"}
	return egress.Network{
		LookUp: func(_ context.Context, _, host string) ([]netip.Addr, error) {
			if address, ok := names[host]; ok {
				host = address
			}
			ip, err := netip.ParseAddr(host)
			if err != nil {
				return nil, err
			}
			return []netip.Addr{ip}, nil
		},
		Proxy: http.ProxyURL(nil),
		Dial: func(_ context.Context, _, address string) (net.Conn, error) {
			*dialed = address
			return nil, errDialed
		},
	}
}

func TestAServerLeadsNoFurtherInThanItIs(t *testing.T) {
	const closed = "has a private address"
	for _, test := range []struct{ server, metadata, dials, refusal string }{
		{"https://public.test", "https://login.test/m", "203.0.113.2:443", ""},
		{"https://public.test", "http://login.test/m", "", "without https"},
		{"https://public.test", "file://host/m", "", "without https"},
		{"https://public.test", "http://localhost/m", "", "on this machine"},
		{"https://public.test", "https://127.0.0.1/m", "", "on this machine"},
		{"https://public.test", "https://sly.test/m", "", closed},
		{"https://public.test", "https://sso.test/m", "", closed},
		{"https://public.test", "https://100.64.0.1/m", "", closed},
		{"https://public.test", "https://[::ffff:10.0.0.1]/m", "", closed},
		{"https://public.test", "https://[64:ff9b::a00:1]/m", "", closed},
		{"https://public.test", "https://[fd00::1]/m", "", closed},
		{"https://intranet.test", "https://sso.test/m", "10.0.0.2:443", ""},
		{"https://intranet.test", "https://sly.test/m", "", closed},
		{"http://localhost:1", "http://127.0.0.1:2/m", "127.0.0.1:2", ""},
		{"http://localhost:1", "http://sso.test/m", "", "without https"},
		{"http://localhost:1", "https://169.254.0.1/m", "", closed},
	} {
		var dialed string
		server, _ := url.Parse(test.server)
		_, err := New(server, offline(&dialed)).Begin(t.Context(), Request{Challenge: Challenge{Metadata: test.metadata}})
		if dialed != test.dials || err == nil || !strings.Contains(err.Error(), test.refusal) {
			t.Errorf("%s to %s: dialed %q, and got %v", test.server, test.metadata, dialed, err)
		}
	}
}

func TestAProxyIsUsedAndLeadsNoFurtherIn(t *testing.T) {
	const proxy = "10.0.0.9:3128"
	for host, want := range map[string]string{"login.test": proxy, "unresolved.test": proxy, "sso.test": "", "sly.test": "", "169.254.0.1": ""} {
		var dialed string
		company := offline(&dialed)
		company.Proxy = http.ProxyURL(&url.URL{Scheme: "http", Host: proxy})
		client := New(&url.URL{Scheme: "https", Host: "public.test"}, company)
		if _, err := client.Refresh(t.Context(), Grant{TokenURL: "https://" + host, RefreshToken: "r"}); dialed != want || err == nil {
			t.Errorf("%s: dialed %q, and got %v", host, dialed, err)
		}
	}
}

func TestARefreshIsGuardedToo(t *testing.T) {
	var dialed string
	client := New(&url.URL{Scheme: "https", Host: "public.test"}, offline(&dialed))
	_, err := client.Refresh(t.Context(), Grant{TokenURL: "https://sso.test/token", RefreshToken: "r"})
	if dialed != "" || err == nil || errors.Is(err, ErrSignedOut) {
		t.Errorf("dialed %q, and got %v", dialed, err)
	}
}

func TestWhichResourcesCoverAServer(t *testing.T) {
	client := New(&url.URL{Scheme: "https", Host: "a.test", Path: "/team/mcp"}, offline(new(string)))
	for resource, want := range map[string]bool{
		"https://a.test/team/mcp": true, "https://A.test:443/": true, "https://a.test/team": true,
		"https://a.test/te": false, "https://b.test/team/mcp": false, "http://a.test/team/mcp": false, "": false,
	} {
		if client.covers(resource) != want {
			t.Errorf("%q: want %v", resource, want)
		}
	}
}
