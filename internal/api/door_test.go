package api

import (
	"crypto/tls"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"testing"
)

func behindProxy() *Server {
	return &Server{PublicURL: "https://tidebreak.example.com", Proxies: []netip.Prefix{netip.MustParsePrefix("10.0.0.0/24")}}
}

func TestWhoGetsThroughTheDoor(t *testing.T) {
	const public, proxy, stranger, local = "tidebreak.example.com", "10.0.0.5:1", "203.0.113.1:1", "127.0.0.1:1"
	door := behindProxy().door(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	for _, c := range []struct {
		peer, host, path, header, value string
		tls, admitted                   bool
	}{
		{peer: proxy, host: public, admitted: true},
		{peer: "[::ffff:10.0.0.5]:1", host: "Tidebreak.example.com:443", header: "Origin", value: "https://" + public, admitted: true},
		{peer: stranger, host: public, tls: true, admitted: true},
		{peer: local, host: "127.0.0.1:7460", header: "Origin", value: "http://127.0.0.1:7460", admitted: true},
		{peer: stranger, host: "10.0.0.9:7460", path: "healthz", admitted: true},
		{peer: stranger, host: public},
		{peer: stranger, host: public, header: "X-Forwarded-Proto", value: "https"},
		{peer: stranger, host: public, header: "X-Forwarded-For", value: "10.0.0.5"},
		{peer: stranger, host: "localhost:7460"},
		{peer: local, host: public},
		{peer: proxy, host: "localhost:7460"},
		{peer: proxy, host: public + ":8443"},
		{peer: proxy, host: public, header: "X-Forwarded-Proto", value: "http"},
		{peer: proxy, host: public, header: "Origin", value: "http://" + public},
		{peer: proxy, host: public, header: "Origin", value: "https://other.example.com"},
		{peer: proxy, host: public, header: "Origin", value: "null"},
	} {
		r, w := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/"+c.path, nil), httptest.NewRecorder()
		r.RemoteAddr, r.Host, r.Header = c.peer, c.host, http.Header{c.header: {c.value}}
		if c.tls {
			r.TLS = &tls.ConnectionState{}
		}
		if door.ServeHTTP(w, r); (w.Code == http.StatusOK) != c.admitted {
			t.Errorf("%+v: %d %s", c, w.Code, w.Body)
		}
	}
}

func TestOnlyOurProxiesSayWhoSentARequest(t *testing.T) {
	for _, c := range []struct{ peer, forwarded, want string }{
		{"203.0.113.1:1", "198.51.100.1", "203.0.113.1"},
		{"10.0.0.5:1", "198.51.100.1, 203.0.113.1, 10.0.0.6", "203.0.113.1"},
		{"10.0.0.5:1", "nonsense", "10.0.0.5"},
		{"10.0.0.5:1", "2001:db8::7", "2001:db8::/64"},
	} {
		if got := behindProxy().senderOf(&http.Request{RemoteAddr: c.peer, Header: http.Header{"X-Forwarded-For": {c.forwarded}}}); got != c.want {
			t.Errorf("%+v: %s", c, got)
		}
	}
}
