package rest

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"tidebreak/internal/loopback"
)

func TestEachCredentialIsSentAndNeverComesBack(t *testing.T) {
	for auth, carried := range map[string]func(*http.Request) string{
		"bearer": func(r *http.Request) string { return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ") },
		"header": func(r *http.Request) string { return r.Header.Get("Key") },
		"query":  func(r *http.Request) string { return r.FormValue("key") },
		"basic":  func(r *http.Request) string { _, password, _ := r.BasicAuth(); return password },
	} {
		t.Run(auth, func(t *testing.T) {
			f := newFixture(t, func(w http.ResponseWriter, r *http.Request) {
				if carried(r) != planted || r.Header.Get("Tenant") != "planted-tenant" {
					w.WriteHeader(http.StatusUnauthorized)
				}
				w.Header().Set("Link", r.RequestURI+r.Header.Get("Authorization"))
				w.Header().Set("Set-Cookie", "session=unknown-to-us")
				w.Header().Set("Content-Type", "application/json")
				_ = json.NewEncoder(w).Encode([]any{carried(r), r.Header, r.RequestURI})
			})
			given := map[bool]string{true: "user:"}[auth == "basic"] + planted
			api := f.add(Config{Auth: auth, KeyName: "key", Headers: []string{"Tenant"}}, Secrets{Secret: given, Headers: map[string]string{"Tenant": "planted-tenant"}})
			response, err := f.call("getIssue", first)
			f.check(err)
			r, err := f.load(t.Context(), owner, "tracker")
			f.check(err)
			all := encode(response) + encode(api) + string(r.secrets)
			if response.Status != http.StatusOK || !bytes.HasPrefix(response.Body, []byte(`["[hidden]",`)) ||
				strings.Contains(all, "planted") || strings.Contains(all, inBase64(given)) || strings.Contains(all, "unknown-to-us") {
				t.Errorf("got %s", all)
			}
		})
	}
}

func TestTheFormsOfAReply(t *testing.T) {
	replies := []struct{ contentType, body, want string }{
		{"application/problem+json", "{\"id\": 9007199254740993}\n", `{"id":9007199254740993}`},
		{"application/json", "{broken", `"{broken"`},
		{"application/json", `"\u0070` + encode(planted)[2:], `"[hidden]"`},
		{"text/plain", "12", `"12"`},
		{"text/plain", "[12]", `[12]`},
		{"text/plain; charset=iso-8859-1", "caf\xe9", `"café"`},
		{"text/csv", "\xff\xfeh\x00i\x00", `"hi"`},
		{"application/pdf; charset=iso-8859-1", "\x89\x00", `{"base64":"iQA="}`},
		{"image/png", "\x89" + planted, `{"base64":"` + inBase64("\x89[hidden]") + `"}`},
		{"application/json", "", "null"},
	}
	f := newFixture(t, func(w http.ResponseWriter, r *http.Request) {
		i, _ := strconv.Atoi(path.Base(r.URL.Path))
		w.Header().Set("Content-Type", replies[i].contentType)
		fmt.Fprint(w, replies[i].body)
	})
	f.add(Config{Auth: "bearer"}, Secrets{Secret: planted})
	for i, reply := range replies {
		f.wantReply("getIssue", fmt.Sprintf(`{"path": {"id": %d}}`, i), "200 "+reply.want)
	}
}

func TestAReplyThatIsStillCompressedIsRefused(t *testing.T) {
	f := newFixture(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Encoding", path.Base(r.URL.Path))
		fmt.Fprint(w, "bytes")
	})
	f.add(Config{}, Secrets{})
	for _, coding := range []string{"x-gzip", "gzip, gzip", "identity, BR"} {
		_, err := f.call("getIssue", `{"path": {"id": "`+coding+`"}}`)
		f.wantError(err, true, "compressed with "+coding)
	}
	f.wantReply("getIssue", `{"path": {"id": "UTF-8"}}`, `200 "bytes"`)
}

func TestOnlyAReadIsRedirectedAndOnlyWithinItsOperation(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("another origin was reached") }))
	defer elsewhere.Close()
	f := newFixture(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/v1/issues/2" {
			w.Header().Set("Location", cmp.Or(r.FormValue("q"), "/v1/issues/"+map[bool]string{true: "2"}[r.Method == http.MethodPut]))
			w.WriteHeader(http.StatusTemporaryRedirect)
		}
	})
	f.add(Config{Auth: "query", KeyName: "key"}, Secrets{Secret: "planted-key"})
	to := func(location string) string { return `{"path": {"id": 1}, "query": {"q": ` + encode(location) + `}}` }
	asked := func(location string) string {
		return "GET /v1/issues/1?q=" + url.QueryEscape(location) + "&key=planted-key"
	}

	f.wantReply("getIssue", to("2?key=other"), "200 null")
	f.wantSeen(asked("2?key=other"), "GET /v1/issues/2?key=planted-key")
	for _, location := range []string{elsewhere.URL + "/v1/issues/2", "/v1/issues/private", "/admin", "/v1/%2e%2e/admin", "/v10/issues/2"} {
		if got := f.wantReply("getIssue", to(location), "307 null"); got.Headers["location"] != location {
			t.Errorf("got %v", got.Headers)
		}
		f.wantSeen(asked(location))
	}
	f.wantReply("putIssue", first, "307 null")
	f.wantSeen("PUT /v1/issues/1?key=planted-key")
	f.wantReply("getIssue", to("#again"), "307 null")
	f.wantSeen(slices.Repeat([]string{asked("#again")}, 1+maxRedirects)...)
}

func TestAWriteIsSentOnce(t *testing.T) {
	f := newFixture(t, func(_ http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Idempotency-Key") != "" {
			panic(http.ErrAbortHandler)
		}
	})
	f.add(Config{}, Secrets{})
	// net/http repeats a request only on a connection that it has used before.
	for _, body := range []string{"null", "{}"} {
		f.wantReply("getIssue", first, "200 null")
		request, err := f.Prepare(t.Context(), owner, "tracker", "putIssue", json.RawMessage(`{"path": {"id": 1}, "headers": {"Idempotency-Key": "k"}, "body": `+body+`}`))
		f.check(err)
		_, err = request.Send(t.Context())
		f.wantError(err, true, "It may have been carried out")
		_, err = request.Send(t.Context())
		f.wantError(err, false, "sent already")
		f.wantSeen("GET /v1/issues/1", "PUT /v1/issues/1")
	}
}

func TestTimeAndSizeAreBounded(t *testing.T) {
	f := newFixture(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/v1/issues/1" {
			<-r.Context().Done()
			return
		}
		w.Header().Set("Content-Encoding", "gzip")
		packed := gzip.NewWriter(w)
		_, _ = packed.Write(make([]byte, MaxReply+1))
		_ = packed.Close()
	})
	config := f.add(Config{Auth: "query", KeyName: "key"}, Secrets{Secret: planted}).Config
	_, err := f.call("getIssue", `{"path": {"id": 2}}`)
	f.wantError(err, true, "over the limit of 8 MiB")

	config.TimeoutMS = 20
	f.edit(Settings{Config: config})
	if _, err = f.call("getIssue", first); err == nil || !strings.Contains(err.Error(), "within the limit of 20ms") {
		t.Errorf("got %v", err)
	}

	config.TimeoutMS = 0
	f.edit(Settings{Config: config})
	f.service.Close()
	_, err = f.call("putIssue", first)
	f.wantError(err, false, "was not sent")
}

func TestAddressesAreCheckedAsTheyAreDialed(t *testing.T) {
	f := newFixture(t, echoAuthorization)
	var resolved, dialed string
	f.options.IsOurs = func(u *url.URL) bool { return loopback.Is(u.Hostname()) && u.Port() == "7460" }
	f.network.LookUp = func(context.Context, string, string) ([]netip.Addr, error) {
		return []netip.Addr{netip.MustParseAddr(resolved)}, nil
	}
	f.network.Dial = func(_ context.Context, _, address string) (net.Conn, error) {
		dialed = address
		return nil, errors.New("dialed")
	}
	f.add(Config{BaseURL: "http://tracker.test:7460"}, Secrets{})
	for ip, want := range map[string]string{"10.0.0.1": "dialed", "127.0.0.1": "own address", "::ffff:127.0.0.1": "own address", "0.0.0.0": "no host's", "169.254.0.1": "link-local"} {
		resolved, dialed = ip, ""
		_, err := f.call("getIssue", first)
		f.wantError(err, false, want)
		_, err = f.Inspect(t.Context(), owner, Settings{Source: Source{URL: "http://tracker.test:7460/openapi.json"}})
		if f.wantError(err, false, want); (dialed != "") != (want == "dialed") {
			t.Errorf("%s: dialed %q", ip, dialed)
		}
	}
	_, err := f.Edit(t.Context(), owner, "tracker", Settings{Config: Config{BaseURL: "http://localhost:7460"}})
	f.wantError(err, false, "own address")
}

func TestACompanysProxyAndAuthority(t *testing.T) {
	inner := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, map[bool]string{true: document, false: "inside"}[r.URL.Path == "/openapi.yaml"])
	}))
	inner.Config.ErrorLog = log.New(io.Discard, "", 0)
	inner.StartTLS()
	defer inner.Close()
	// The service is the proxy here. Whatever host it is asked for, it connects to the inner server.
	f := newFixture(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Proxy-Authorization") != "Basic "+inBase64("user:"+planted) {
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		far, _ := net.Dial("tcp", inner.Listener.Addr().String())
		near, _, _ := http.NewResponseController(w).Hijack()
		fmt.Fprint(near, "HTTP/1.1 200 OK\r\n\r\n")
		var copying sync.WaitGroup
		copying.Go(func() { _, _ = io.Copy(far, near); _ = far.Close() })
		_, _ = io.Copy(near, far)
		_ = near.Close()
		copying.Wait()
	})
	f.network.LookUp = func(_ context.Context, _, host string) ([]netip.Addr, error) {
		ip, err := netip.ParseAddr(host) // No name is resolved, so only the proxy can be dialed.
		return []netip.Addr{ip}, err
	}
	settings := Settings{Source: Source{URL: "https://example.com/openapi.yaml"}, Config: Config{Proxy: f.service.URL}}
	_, err := f.Inspect(t.Context(), owner, settings)
	f.wantError(err, false, "Proxy Authentication Required")
	settings.Secrets.ProxyLogin = "user:" + planted
	_, err = f.Inspect(t.Context(), owner, settings)
	f.wantError(err, false, "add its certificate")
	settings.Config.Certificates = string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: inner.Certificate().Raw}))
	api, err := f.Add(t.Context(), owner, "tracker", settings)
	f.check(err)
	f.wantReply("getIssue", first, `200 "inside"`)

	fromEnvironment, _ := url.Parse(f.service.URL)
	fromEnvironment.User = url.UserPassword("user", planted)
	f.network.Proxy, api.Config.Proxy = http.ProxyURL(fromEnvironment), ""
	f.edit(Settings{Config: api.Config})
	f.wantReply("getIssue", first, `200 "inside"`)
	f.wantSeen(slices.Repeat([]string{"CONNECT example.com:443"}, 5)...)
}

func TestAPathValueHoldsASlashOnlyIfTheUserAllowsIt(t *testing.T) {
	f := newFixture(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, path.Base(r.URL.EscapedPath())) })
	config := f.add(Config{}, Secrets{}).Config
	const args = `{"path": {"id": "1/secrets"}}`
	_, err := f.call("getIssue", args)
	f.wantError(err, false, "--slashes")
	config.Slashes = true
	f.edit(Settings{Config: config})
	f.wantReply("getIssue", args, `200 "1%2Fsecrets"`)
}
