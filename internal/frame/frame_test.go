package frame

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
)

const (
	chromium = "Mozilla/5.0 Chrome/156.0.0.0 Safari/537.36"
	firefox  = "Mozilla/5.0 Gecko/20100101 Firefox/153.0"
)

type testFrames struct{ open map[string]Loader }

func (f *testFrames) Open(load Loader) string {
	if f.open == nil {
		f.open = map[string]Loader{}
	}
	ticket := rand.Text()
	f.open[ticket] = load
	return Prefix + ticket + "/"
}

func get(frames *testFrames, path, destination, agent string) *httptest.ResponseRecorder {
	r := httptest.NewRequestWithContext(context.Background(), http.MethodGet, "http://127.0.0.1:7460"+path, nil)
	r.Header.Set("Sec-Fetch-Dest", destination)
	r.Header.Set("User-Agent", agent)
	w := httptest.NewRecorder()
	Tickets(func(_ context.Context, ticket string) (Loader, error) { return frames.open[ticket], nil }).ServeHTTP(w, r)
	return w
}

func fixed(content Content) Loader {
	return func(context.Context) (Content, error) { return content, nil }
}

func TestEveryResponseHasThePolicyAndOnlyAFramedPageIsADocument(t *testing.T) {
	var frames testFrames
	root := frames.Open(fixed(Content{Kit: true, Files: Files{"index.html": nil, "more/index.html": nil, "a.svg": nil, "a.js": nil, "a.xml": nil}}))
	bare := frames.Open(fixed(Content{Files: Files{"index.html": nil}}))
	for _, c := range []struct {
		path, destination string
		status            int
		kind              string
	}{
		{root, "iframe", 200, "text/html"},
		{root + "more/", "iframe", 200, "text/html"},
		{root + "a.js", "script", 200, "text/javascript"},
		{root + "a.svg", "image", 200, "image/svg+xml"},
		{root + "_tidebreak/kit.css", "style", 200, "text/css"},
		{root, "", 200, "text/plain"},
		{root, "empty", 200, "text/plain"},
		{root + "a.svg", "", 200, "text/plain"},
		{root + "a.xml", "empty", 200, "text/plain"},
		{root, "document", 403, "text/plain"},
		{root, "object", 403, "text/plain"},
		{root + "a.svg", "document", 403, "text/plain"},
		{root + "a.svg", "iframe", 403, "text/plain"},
		{root + "gone.js", "script", 404, "text/plain"},
		{root + "_tidebreak/../guide.md", "empty", 404, "text/plain"},
		{bare + "_tidebreak/kit.js", "script", 404, "text/plain"},
		{Prefix + "guess;%20script-src%20*/", "iframe", 404, "text/plain"},
		{Prefix + "probe/", "iframe", 200, "text/html"},
		{Prefix + "probe/", "document", 403, "text/plain"},
	} {
		w := get(&frames, c.path, c.destination, chromium)
		if w.Code != c.status || !strings.HasPrefix(w.Header().Get("Content-Type"), c.kind) {
			t.Errorf("%s as %q: %d %s", c.path, c.destination, w.Code, w.Header().Get("Content-Type"))
		}
		policy := w.Header().Get("Content-Security-Policy")
		if !strings.HasPrefix(policy, "sandbox allow-scripts allow-forms; default-src 'none';") || strings.Contains(policy, "*") ||
			!strings.Contains(w.Header().Get("Connection-Allowlist"), Prefix) {
			t.Errorf("%s as %q: %v", c.path, c.destination, w.Header())
		}
	}
}

func TestAFrameServesNothingOnceItsConsentHasGone(t *testing.T) {
	var frames testFrames
	var refusal error
	root := frames.Open(func(context.Context) (Content, error) { return Content{Files: Files{"a.js": []byte("code")}}, refusal })
	if w := get(&frames, root+"a.js", "script", chromium); w.Body.String() != "code" {
		t.Fatalf("before: %s", w.Body)
	}
	refusal = errors.New("revoked")
	if w := get(&frames, root+"a.js", "script", chromium); w.Code != http.StatusForbidden {
		t.Errorf("after: %d", w.Code)
	}
}

func TestThePreludeComesFirstAndAddsNoLine(t *testing.T) {
	const source = "\uFEFF<!-- <head>\n--><link\nrel=stylesheet href=a.css><script\nsrc=a.js></script>\n<p>last"
	var frames testFrames
	root := frames.Open(fixed(Content{Kit: true, Files: Files{"index.html": []byte(source)}, Storage: func(context.Context) (map[string]string, error) {
		return map[string]string{"key": "</script>\n<b>"}, nil
	}}))
	for _, agent := range []string{chromium, firefox} {
		page := get(&frames, root, "iframe", agent).Body.String()
		prelude, own, _ := strings.Cut(page, "<!-- <head>")
		if !strings.Contains(prelude, "kit.js") || strings.ContainsAny(prelude, "\n\uFEFF") || strings.Contains(prelude, "<b>") ||
			strings.Count(own, "\n") != 4 || !strings.Contains(own, "<script crossorigin\nsrc") {
			t.Errorf("%s: %s", agent, page)
		}
	}
}

func TestOnlyABrowserWithoutTheAllowlistGetsTheSeal(t *testing.T) {
	const source = `<link rel="stylesheet" href="a.css"><LINK rel=preconnect><svg><style><p><iframe/srcdoc=""></style></svg><script>i<link ||0</script>`
	var frames testFrames
	root := frames.Open(fixed(Content{Files: Files{"index.html": []byte(source)}}))
	if page := get(&frames, root, "iframe", chromium).Body.String(); page != "<!doctype html>"+source {
		t.Errorf("Chromium: %s", page)
	}
	for _, agent := range []string{firefox, "Chrome/151.0", ""} {
		w := get(&frames, root, "iframe", agent)
		script, own, _ := strings.Cut(w.Body.String(), "</script>")
		const want = `<style media="">@import "a.css";</style><svg><style><p>< iframe/srcdoc=""></style></svg><script>i< link ||0</script>`
		if own != want || !strings.Contains(script, "RTC") || !strings.Contains(w.Header().Get("Content-Security-Policy"), "trusted-types default") {
			t.Errorf("%q: %s", agent, own)
		}
	}
}

func TestThePolicyNamesOnlyTheFramesOwnFolder(t *testing.T) {
	for _, c := range [][3]string{
		{"LocalHost:7460", "http://localhost:7460/frames/", `("http{s}?://localhost:7460/frames/*")`},
		{"[::1]:7460", "'self'", `("http{s}?://[\\:\\:1]:7460/frames/*")`},
		{"localhost:1;*'", "http://localhost:1/frames/", `("http{s}?://localhost:1/frames/*")`},
	} {
		r := &http.Request{URL: &url.URL{}, Host: c[0]}
		if got := [3]string{c[0], Source(r), allowlist(r, Prefix)}; got != c {
			t.Errorf("got %q, want %q", got, c)
		}
	}
}
