package frame

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"
)

const permissions = "accelerometer=(), camera=(), clipboard-read=(), display-capture=(), encrypted-media=(), fullscreen=(), " +
	"geolocation=(), gyroscope=(), hid=(), identity-credentials-get=(), idle-detection=(), local-fonts=(), magnetometer=(), " +
	"microphone=(), midi=(), payment=(), picture-in-picture=(), publickey-credentials-create=(), publickey-credentials-get=(), " +
	"screen-wake-lock=(), serial=(), storage-access=(), usb=(), window-management=(), xr-spatial-tracking=()"

// setPolicy lets a response's document load what lies under root, and reach nothing else.
func setPolicy(h http.Header, r *http.Request, root string) {
	own := source(r, root)
	local := own + " data: blob:"
	policy := "sandbox allow-scripts allow-forms; default-src 'none'; " +
		"script-src " + local + " 'unsafe-inline' 'unsafe-eval'; style-src " + local + " 'unsafe-inline'; " +
		"img-src " + local + "; font-src " + local + "; media-src " + local + "; connect-src " + local + "; " +
		"worker-src blob: data:; base-uri 'none'; form-action 'none'; frame-ancestors 'self'"
	if needsSeal(r) {
		policy += "; require-trusted-types-for 'script'; trusted-types default"
	}
	h.Set("Content-Security-Policy", policy)
	// This closes what a content security policy leaves open: WebRTC, preconnects and name look-ups.
	h.Set("Connection-Allowlist", allowlist(r, root))
	h.Set("X-DNS-Prefetch-Control", "off")
	h.Set("Permissions-Policy", permissions)
	h.Set("Referrer-Policy", "no-referrer")
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Cache-Control", "no-store")
	// To an opaque origin, its own modules and fonts are foreign. The ticket is what guards them.
	h.Set("Access-Control-Allow-Origin", "*")
}

// Source is the narrowest frame-src with which a page can embed frames. It is what keeps them from navigating away.
func Source(r *http.Request) string { return source(r, Prefix) }

func source(r *http.Request, folder string) string {
	if strings.HasPrefix(r.Host, "[") {
		return "'self'" // A content security policy has no way to write an IPv6 address.
	}
	// In a sandbox, WebKit matches nothing that lacks a scheme. Whoever admits a request over https marks its URL so.
	return cmp.Or(r.URL.Scheme, "http") + "://" + host(r) + folder
}

// allowlist holds a URL pattern, in which the colons of an IPv6 address are escaped.
func allowlist(r *http.Request, folder string) string {
	name := host(r)
	address := strings.LastIndexByte(name, ']') + 1
	return `("http{s}?://` + strings.ReplaceAll(name[:address], ":", `\\:`) + name[address:] + folder + `*")`
}

// host leaves out whatever would mean something else in a policy.
func host(r *http.Request) string {
	return strings.Map(func(c rune) rune {
		if strings.ContainsRune("abcdefghijklmnopqrstuvwxyz0123456789.-_:[]", c) {
			return c
		}
		return -1
	}, strings.ToLower(r.Host))
}

// needsSeal reports whether the browser predates Connection-Allowlist, which came with Chromium 152.
// A page can't change this header of its own navigations. Whether an app starts is for the probe to say.
func needsSeal(r *http.Request) bool {
	_, version, _ := strings.Cut(r.UserAgent(), "Chrome/")
	major, _, _ := strings.Cut(version, ".")
	n, err := strconv.Atoi(major)
	return err != nil || n < 152
}
