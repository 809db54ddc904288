package api

import (
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"tidebreak/internal/egress"
	"tidebreak/internal/frame"
	"tidebreak/internal/loopback"
)

// door turns away what crossed a network in the clear, and other sites' pages: any of
// them can reach a loopback port, from its own origin or by pointing its own name at 127.0.0.1.
func (s *Server) door(next http.Handler) http.Handler {
	public, _ := url.Parse(s.PublicURL) // It was checked, or is empty and so matches nothing.
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		if r.URL.Path == "/healthz" { // A probe names whatever host it likes.
			_, _ = w.Write([]byte("ok\n"))
			return
		}
		named, peer := &url.URL{Scheme: public.Scheme, Host: r.Host}, peerOf(r)
		local, isPublic := peer.IsLoopback() && loopback.Is(named.Hostname()), public.Host != "" && egress.SameOrigin(named, public)
		// From here on, these two are the origin as the browser spells it.
		if r.URL.Scheme = "http"; isPublic {
			r.URL.Scheme, r.Host = public.Scheme, public.Host
		} else if r.TLS != nil {
			r.URL.Scheme = "https"
		}
		downgraded := public.Scheme == "https" && strings.EqualFold(r.Header.Get("X-Forwarded-Proto"), "http")
		switch origin := r.Header.Get("Origin"); {
		case !local && public.Host == "":
			refuse(w, http.StatusForbidden, "Tidebreak answers only to localhost and loopback addresses. Use the URL that it printed.")
		case !local && !isPublic:
			refuse(w, http.StatusForbidden, "This server answers at "+s.PublicURL+". Use that address, or have the proxy pass on the Host header unchanged.")
		case !local && r.TLS == nil && (!s.isProxy(peer) || downgraded):
			refuse(w, http.StatusForbidden, "This request was not encrypted on its way from "+peer.String()+". Use "+s.PublicURL+". If that is your proxy's address, add it to TIDEBREAK_TRUSTED_PROXIES.")
		case origin == "null" && strings.HasPrefix(r.URL.Path, frame.Prefix): // A frame loading its own files.
			next.ServeHTTP(w, r)
		case origin != "" && !strings.EqualFold(origin, r.URL.Scheme+"://"+r.Host):
			refuse(w, http.StatusForbidden, "Tidebreak takes no requests from other sites' pages.")
		default:
			if public.Scheme == "https" && !loopback.Is(named.Hostname()) { // On localhost it would bind every other port too.
				w.Header().Set("Strict-Transport-Security", "max-age=31536000")
			}
			next.ServeHTTP(w, r)
		}
	})
}

func peerOf(r *http.Request) netip.Addr {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr) // The zero address is nobody's.
	return peer.Addr().Unmap().WithZone("")
}

func (s *Server) isProxy(ip netip.Addr) bool {
	return slices.ContainsFunc(s.Proxies, func(p netip.Prefix) bool { return p.Contains(ip) })
}

// senderOf names the network that a request came from. Only what our own proxies added to X-Forwarded-For is believed.
func (s *Server) senderOf(r *http.Request) string {
	sender := peerOf(r)
	for _, hop := range slices.Backward(strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")) {
		before, err := netip.ParseAddr(strings.TrimSpace(hop))
		if err != nil || !s.isProxy(sender) {
			break
		}
		sender = before.Unmap().WithZone("")
	}
	if sender.Is6() { // One host may have all of a /64.
		return netip.PrefixFrom(sender, 64).Masked().String()
	}
	return sender.String()
}
