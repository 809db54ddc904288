package node

import (
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tidebreak/internal/egress"
	"tidebreak/internal/loopback"
)

func TestAPublicURLIsItsOwnOriginAndNeverPlainBeyondLoopback(t *testing.T) {
	texts := rapid.StringMatching(`(https|http|HTTPS|ftp)://(a@)?(Example\.com|localhost|127\.0\.0\.1|\[::1\]|[a-z;é:.]{0,4})(:|:80|:443|:8443)?(/|/a|\?|#)?`)
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.OneOf(texts, rapid.String()).Draw(t, "text")
		origin, err := parsePublicURL(text)
		if err != nil || origin == "" {
			return
		}
		given, _ := url.Parse(strings.TrimSpace(text))
		u, err := url.Parse(origin)
		again, _ := parsePublicURL(origin)
		if err != nil || again != origin || !egress.SameOrigin(u, given) || origin != strings.ToLower(u.Scheme+"://"+u.Host) ||
			u.Port() == egress.Port(&url.URL{Scheme: u.Scheme}) || u.Scheme != "https" && !loopback.Is(u.Hostname()) {
			t.Fatalf("got %q, and then %q", origin, again)
		}
		if !listensAt("", origin, given) {
			t.Fatal("it is not known as ours")
		}
	})
}

func TestProxiesAreThoseListedAndNoOthers(t *testing.T) {
	addresses := rapid.Custom(func(t *rapid.T) netip.Addr {
		size := rapid.SampledFrom([]int{4, 16}).Draw(t, "size")
		ip, _ := netip.AddrFromSlice(rapid.SliceOfN(rapid.Byte(), size, size).Draw(t, "bytes"))
		return ip.Unmap()
	})
	rapid.Check(t, func(t *rapid.T) {
		listed, other := rapid.SliceOf(addresses).Draw(t, "listed"), addresses.Draw(t, "other")
		var text strings.Builder
		for _, ip := range listed {
			text.WriteString(ip.String() + rapid.SampledFrom([]string{",", " ", ", "}).Draw(t, "gap"))
		}
		proxies, err := parseProxies(text.String())
		for _, ip := range append(listed, other) {
			if err != nil || slices.Contains(listed, ip) != slices.ContainsFunc(proxies, func(p netip.Prefix) bool { return p.Contains(ip) }) {
				t.Fatalf("%s in %v: %v", ip, proxies, err)
			}
		}
		if _, err := parseProxies(text.String() + rapid.SampledFrom([]string{"proxy", "::/0", "10.0.0.1/33"}).Draw(t, "bad")); err == nil {
			t.Fatal("it took a bad one")
		}
	})
}
