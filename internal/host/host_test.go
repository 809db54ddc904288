package host_test

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"slices"
	"testing"

	"tidebreak/internal/egress"
	"tidebreak/internal/host"
	"tidebreak/internal/problem"
)

// A world is a network in which every address is one server on loopback.
type world struct {
	admin   bool
	answers []string // to look-ups of site.example.com, in turn; the last one stays
	proxy   *url.URL
	dialled []string
	network egress.Network
}

func newWorld(t *testing.T, answers ...string) *world {
	site := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(site.Close)
	w := &world{answers: answers}
	w.network = host.Keeper(func(context.Context, string) (bool, error) { return w.admin, nil }).Network("someone", egress.Network{
		LookUp: func(_ context.Context, _, name string) ([]netip.Addr, error) {
			if name == "site.example.com" {
				if name = w.answers[0]; len(w.answers) > 1 {
					w.answers = w.answers[1:]
				}
			}
			ip, err := netip.ParseAddr(name)
			if err != nil {
				return nil, errors.New("no such host")
			}
			return []netip.Addr{ip}, nil
		},
		Dial: func(_ context.Context, _, address string) (net.Conn, error) {
			w.dialled = append(w.dialled, address)
			return net.Dial("tcp", site.Listener.Addr().String())
		},
		Proxy: func(*http.Request) (*url.URL, error) { return w.proxy, nil },
	})
	return w
}

func get(t *testing.T, transport http.RoundTripper, address string) error {
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	response, err := transport.RoundTrip(request)
	if err != nil {
		return err
	}
	return response.Body.Close()
}

func anywhere(context.Context, string, string, []netip.Addr) error { return nil }

func TestOnlyAnAdminReachesAPrivateAddress(t *testing.T) {
	for _, address := range []string{"203.0.113.1", "10.0.0.5", "127.0.0.1", "::ffff:192.168.1.1", "fd00::1", "100.64.0.1"} {
		for _, admin := range []bool{false, true} {
			w := newWorld(t, address)
			w.admin = admin
			for _, transport := range []http.RoundTripper{w.network.Limited(&http.Transport{}), w.network.Transport(anywhere)} {
				err := get(t, transport, "http://site.example.com/")
				if allowed := admin || address == "203.0.113.1"; allowed != (err == nil) || !allowed && (w.dialled != nil || problem.KindOf(err) != problem.Forbidden) {
					t.Errorf("%s, admin %v: %v, dialled %v", address, admin, err, w.dialled)
				}
			}
		}
	}
}

func TestANameThatTurnsPrivateIsNotDialled(t *testing.T) {
	w := newWorld(t, "203.0.113.1", "10.0.0.5")
	if err := get(t, w.network.Limited(&http.Transport{}), "http://site.example.com/"); problem.KindOf(err) != problem.Forbidden || w.dialled != nil {
		t.Errorf("%v, dialled %v", err, w.dialled)
	}
}

func TestAKeptConnectionGoesWithTheRight(t *testing.T) {
	w := newWorld(t, "10.0.0.5")
	transport := w.network.Limited(&http.Transport{})
	for _, w.admin = range []bool{true, false} {
		if err := get(t, transport, "http://site.example.com/"); w.admin != (err == nil) {
			t.Errorf("admin %v: %v", w.admin, err)
		}
	}
}

func TestTheMachinesProxyCarriesOnlyWhatIsPublic(t *testing.T) {
	w := newWorld(t, "203.0.113.1")
	w.proxy = &url.URL{Scheme: "http", Host: "10.0.0.1:3128"}
	for address, allowed := range map[string]bool{
		"site.example.com": true, "unknown.example.com": true, "10.0.0.1:3128": false, "wiki": false, "wiki.INTERNAL": false, "127.1": false,
	} {
		for _, transport := range []http.RoundTripper{w.network.Limited(&http.Transport{}), w.network.Transport(anywhere)} {
			if err := get(t, transport, "http://"+address); allowed != (err == nil) {
				t.Errorf("%s: %v", address, err)
			}
		}
	}
	if !slices.Equal(slices.Compact(w.dialled), []string{"10.0.0.1:3128"}) {
		t.Errorf("dialled %v", w.dialled)
	}
}
