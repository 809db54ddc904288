package provider

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"tidebreak/internal/db/dbtest"
	"tidebreak/internal/model"
	"tidebreak/internal/model/stream/streamtest"
	"tidebreak/internal/problem"
	"tidebreak/internal/secret"
)

const (
	compatible    = "openai-compatible"
	compatibleURL = "TIDEBREAK_OPENAI_COMPATIBLE_BASE_URL"
)

type fixture struct {
	*Registry
	t   testing.TB
	env map[string]string
}

func newFixture(t testing.TB) fixture {
	t.Setenv("TIDEBREAK_SECRET_KEY", strings.Repeat("A", 43)+"=") // which keeps the real credential store out of it
	database, env := dbtest.Open(t), map[string]string{"OPENAI_API_KEY": "for-openai-alone"}
	return fixture{New(database, secret.New(database, t.TempDir()), func(name string) string { return env[name] }), t, env}
}

// serve starts a server that lists these models, and one more named for any key that it got.
func (f fixture) serve(models ...string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var list []string
		for _, id := range append(strings.Fields(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer")), models...) {
			list = append(list, fmt.Sprintf(`{"id":%q}`, id))
		}
		fmt.Fprintf(w, `{"data":[%s]}`, strings.Join(list, ","))
	}))
	f.t.Cleanup(server.Close)
	return server.URL
}

func (f fixture) set(name, baseURL, key string) {
	f.t.Helper()
	f.must(f.Set(f.t.Context(), "ann", name, Credentials{BaseURL: baseURL, Key: key}))
}

// wantSent checks a provider's status, and which key then reaches its server.
func (f fixture) wantSent(name, baseURL, source, key string) {
	f.t.Helper()
	list, err := f.List(f.t.Context(), "ann")
	want := Status{Name: name, BaseURL: baseURL, Key: source, Ready: true}
	if err != nil || !slices.ContainsFunc(list, func(s Status) bool {
		return want == Status{Name: s.Name, BaseURL: s.BaseURL, Key: s.Key, Ready: s.Ready}
	}) {
		f.t.Errorf("List = %+v, %v; want %+v in it", list, err, want)
	}
	models, err := f.Models(f.t.Context(), "ann", name)
	var refs []string
	for _, m := range models {
		refs = append(refs, m.ID)
	}
	if got := strings.TrimPrefix(strings.Join(refs, " "), name+"/"); err != nil || got != key {
		f.t.Errorf("the server got the key %q, %v; want %q", got, err, key)
	}
}

func (f fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func wantProblem(t *testing.T, err error, kind problem.Kind, words ...string) {
	t.Helper()
	for _, each := range words {
		if err == nil || problem.KindOf(err) != kind || !strings.Contains(err.Error(), each) {
			t.Errorf("error = %v, want kind %d with %q", err, kind, each)
		}
	}
}

func TestAStoredKeyGoesOnlyWhereItWasEnteredFor(t *testing.T) {
	f := newFixture(t)
	first, second := f.serve(), f.serve()

	f.set(compatible, first, "")
	f.wantSent(compatible, first, KeyNone, "")
	f.env["OPENAI_COMPATIBLE_API_KEY"] = "from-env\n"
	f.wantSent(compatible, first, KeyEnvironment, "from-env")

	f.set(compatible, "", " pasted\r\n")
	f.set(compatible, first+"/", "")
	f.set(compatible, "", "")
	f.wantSent(compatible, first, KeyStored, "pasted")
	if rows, err := f.rows(t.Context(), "ann"); err != nil || bytes.Contains(rows[compatible].sealedKey, []byte("pasted")) {
		t.Errorf("stored = %q, %v", rows[compatible].sealedKey, err)
	}

	f.env[compatibleURL] = second
	f.wantSent(compatible, second, KeyEnvironment, "from-env")
	clear(f.env)
	f.wantSent(compatible, first, KeyStored, "pasted")

	f.set(compatible, second, "")
	f.wantSent(compatible, second, KeyNone, "")
	f.set(compatible, first, "")
	f.wantSent(compatible, first, KeyNone, "")
}

func TestAWithheldKeyIsExplained(t *testing.T) {
	f := newFixture(t)
	proxy := f.serve()
	f.set("anthropic", "", "for-anthropic")
	f.env["TIDEBREAK_ANTHROPIC_BASE_URL"] = proxy
	_, err := f.Model(t.Context(), "ann", "anthropic/m")
	wantProblem(t, err, problem.Invalid, "given for https://api.anthropic.com, so it is not sent to "+proxy)

	f.set("anthropic", "", "for-the-proxy")
	f.wantSent("anthropic", proxy, KeyStored, "for-the-proxy")

	clear(f.env)
	f.env["ANTHROPIC_API_KEY"] = "for-anthropic"
	f.set("anthropic", f.serve(), "")
	_, err = f.Default(t.Context(), "ann")
	wantProblem(t, err, problem.Invalid, "given for https://api.anthropic.com")
}

func TestAKeyIsUselessInAnotherRow(t *testing.T) {
	f := newFixture(t)
	f.set(compatible, f.serve(), "secret")
	if _, err := f.db.Exec(t.Context(), `UPDATE providers SET base_url = $1`, f.serve()); err != nil {
		t.Fatal(err)
	}
	_, err := f.Models(t.Context(), "ann", compatible)
	wantProblem(t, err, problem.Unavailable, "stored for something else")
}

func TestEachOwnerHasTheirOwn(t *testing.T) {
	f := newFixture(t)
	untouched, _ := f.List(t.Context(), "ann")
	f.set("anthropic", "", "anns")
	if list, err := f.List(t.Context(), "stranger"); err != nil || !slices.Equal(list, untouched) {
		t.Errorf("List = %+v, %v", list, err)
	}
	wantProblem(t, f.Remove(t.Context(), "stranger", "anthropic"), problem.NotFound, "Nothing is stored")
	if err := f.Remove(t.Context(), "ann", "anthropic"); err != nil {
		t.Fatal(err)
	}
	if list, err := f.List(t.Context(), "ann"); err != nil || !slices.Equal(list, untouched) {
		t.Errorf("after Remove, List = %+v, %v", list, err)
	}
}

func TestModel(t *testing.T) {
	f := newFixture(t)
	for ref, want := range map[string]string{
		"": "PROVIDER/MODEL", "sonnet": "PROVIDER/MODEL", "anthropic/": "PROVIDER/MODEL", "/m": "PROVIDER/MODEL",
		"acme/m": "anthropic, openai, gemini", "ollama/m": "tidebreak provider set ollama", "anthropic/m": "ANTHROPIC_API_KEY", compatible + "/m": "--base-url URL",
	} {
		_, err := f.Model(t.Context(), "ann", ref)
		wantProblem(t, err, problem.Invalid, want)
	}

	p := streamtest.Serve(t, "/v1/chat/completions", `{"choices":[{"delta":{"content":"Hi"},"finish_reason":"stop"}]}`)
	f.set(compatible, p.BaseURL+"/v1/", streamtest.Key)
	m, err := f.Model(t.Context(), "ann", compatible+"/org/model:q4")
	if err != nil || len(p.Requests) != 0 {
		t.Fatalf("Model: %v, after %d requests", err, len(p.Requests))
	}
	if reply, err := streamtest.Ask(t, m, streamtest.Hello); err != nil || reply.Text != "Hi" || !strings.Contains((<-p.Requests).Body, `"model":"org/model:q4"`) {
		t.Errorf("reply = %+v, %v", reply, err)
	}

	f.env[stallVariable] = "30"
	_, err = f.Model(t.Context(), "ann", compatible+"/m")
	wantProblem(t, err, problem.Invalid, "such as 90s")
}

func TestDefault(t *testing.T) {
	f := newFixture(t)
	if ref, err := f.Default(t.Context(), "ann"); ref != "openai/gpt-5.6-sol" {
		t.Errorf("Default = %q, %v", ref, err)
	}
	clear(f.env)
	_, err := f.Default(t.Context(), "ann")
	wantProblem(t, err, problem.Invalid, "tidebreak provider set anthropic", "--key-stdin", "ANTHROPIC_API_KEY",
		"tidebreak provider set openai-compatible --base-url URL", compatibleURL, "tidebreak model list", "tidebreak model use PROVIDER/MODEL", "--model")

	f.env["OPENAI_API_KEY"] = "for-other-programs"
	broken := httptest.NewServer(http.NotFoundHandler())
	defer broken.Close()
	for url, want := range map[string]string{f.serve("a", "b"): "serves 2", f.serve(): "serves 0", broken.URL: "404 Not Found"} {
		f.env[compatibleURL] = url
		_, err = f.Default(t.Context(), "ann")
		wantProblem(t, err, problem.Invalid, want, "tidebreak model use")
	}

	f.env[compatibleURL] = f.serve("org/only")
	if ref, err := f.Default(t.Context(), "ann"); ref != compatible+"/org/only" {
		t.Errorf("Default = %q, %v", ref, err)
	}
	f.env["ANTHROPIC_API_KEY"] = "key"
	if ref, err := f.Default(t.Context(), "ann"); ref != compatible+"/org/only" {
		t.Errorf("a key for other programs drew chats to %q, %v", ref, err)
	}
	delete(f.env, compatibleURL)
	if ref, err := f.Default(t.Context(), "ann"); ref != "anthropic/claude-sonnet-5" {
		t.Errorf("Default = %q, %v", ref, err)
	}
}

func TestSetRefusesBadInputWithoutRepeatingIt(t *testing.T) {
	f := newFixture(t)
	for _, c := range []struct{ name, baseURL, key, want string }{
		{"acme", "", "hunter2", "no provider"},
		{"anthropic", "", " \n", "not enough"},
		{"anthropic", "", "Bearer hunter2", "Copy it again"},
		{"anthropic", "", "hunter2\u200b", "Copy it again"},
		{compatible, "", "hunter2", "--base-url URL"},
		{compatible, "localhost:8080/v1", "", "http:// or https://"},
		{compatible, "http://:80", "", "http:// or https://"},
		{compatible, "https://me:hunter2@models.example/v1", "", "no user name"},
		{compatible, "https://models.example/v1?key=hunter2", "", "no user name"},
	} {
		err := f.Set(t.Context(), "ann", c.name, Credentials{BaseURL: c.baseURL, Key: c.key})
		wantProblem(t, err, problem.Invalid, c.want)
		if strings.Contains(fmt.Sprint(err), "hunter2") {
			t.Errorf("the error shows the secret: %v", err)
		}
	}
}

func TestEndpoints(t *testing.T) {
	f := newFixture(t)
	first, second := f.serve(), f.serve()
	f.must(f.Add(t.Context(), "ann", "lab", Credentials{BaseURL: first, Key: "for-lab", Verify: true}))
	f.must(f.Add(t.Context(), "ann", "work", Credentials{BaseURL: second, Format: "anthropic"}))
	f.wantSent("lab", first, KeyStored, "for-lab")
	f.wantSent("work", second, KeyNone, "")
	f.set("lab", second, "")
	f.wantSent("lab", second, KeyNone, "")

	for name, want := range map[string]string{"lab": "taken", "groq": "taken", "tour": "taken", "": "lower-case", "a/b": "lower-case", "Lab": "lower-case"} {
		wantProblem(t, f.Add(t.Context(), "ann", name, Credentials{BaseURL: first}), problem.Invalid, want)
	}
	wantProblem(t, f.Add(t.Context(), "ann", "new", Credentials{}), problem.Invalid, "needs an address")
	wantProblem(t, f.Add(t.Context(), "ann", "new", Credentials{BaseURL: first, Format: "soap"}), problem.Invalid, "no format")
	wantProblem(t, f.Set(t.Context(), "ann", "olama", Credentials{BaseURL: first, Format: "ollama"}), problem.Invalid, "no provider", "provider add")
	wantProblem(t, f.Set(t.Context(), "ann", "groq", Credentials{BaseURL: first, Format: "ollama"}), problem.Invalid, "has the format")

	f.must(f.Override(t.Context(), "ann", "lab/m", model.Profile{Context: 4096}))
	f.must(f.Remove(t.Context(), "ann", "lab"))
	if left, err := f.Overridden(t.Context(), "ann"); len(left) > 0 || err != nil {
		t.Errorf("Overridden = %v, %v", left, err)
	}
}

func TestALocalServerIsLeftAloneUntilItIsSetUp(t *testing.T) {
	f := newFixture(t)
	server := f.lister(`{"id":"m"}`)
	clear(f.env)
	f.env["OLLAMA_HOST"], f.env["OLLAMA_API_KEY"] = server.URL, "for-the-cloud"
	_, err := f.Default(t.Context(), "ann")
	wantProblem(t, err, problem.Invalid, "No model is set up")
	if f.Profile(t.Context(), "ann", "ollama/m"); server.asked.Load() > 0 {
		t.Error("it was asked")
	}
	f.set("ollama", "", "")
	if s, err := f.setup(t.Context(), "ann", "ollama"); !s.Ready || s.BaseURL != server.URL || s.Key != KeyNone {
		t.Errorf("status = %+v, %v", s.Status, err)
	}
}

func TestVerifyTriesTheKeyWhereTheListIsPublic(t *testing.T) {
	f := newFixture(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/key" && r.Header.Get("Authorization") != "Bearer right" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprint(w, `{"data":[]}`)
	}))
	defer server.Close()
	f.env["TIDEBREAK_OPENROUTER_BASE_URL"] = server.URL
	wantProblem(t, f.Set(t.Context(), "ann", "openrouter", Credentials{Key: "wrong", Verify: true}), problem.Unavailable, "key")
	f.env["OPENROUTER_API_KEY"] = "right"
	f.must(f.Set(t.Context(), "ann", "openrouter", Credentials{Verify: true}))
	wantProblem(t, f.Remove(t.Context(), "ann", "openrouter"), problem.NotFound, "Nothing is stored")
}

func TestOllamaHost(t *testing.T) {
	for host, want := range map[string]string{
		"": "http://127.0.0.1:11434", "0.0.0.0": "http://127.0.0.1:11434", ":9": "http://127.0.0.1:9", "[::]:9": "http://127.0.0.1:9",
		"::1": "http://[::1]:11434", `"GPU.example"`: "http://gpu.example:11434", "https://gpu.example/ollama/": "https://gpu.example/ollama",
		"gpu.example:port": "", "ftp://gpu.example": "",
	} {
		if got := ollamaURL(host); got != want {
			t.Errorf("ollamaURL(%q) = %q, want %q", host, got, want)
		}
	}
}

func TestEachProviderIsSpokenToInItsFormat(t *testing.T) {
	f := newFixture(t)
	paths := make(chan string, 10)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			paths <- r.URL.Path
		}
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer server.Close()
	native := map[string]string{"anthropic": "/v1/messages", "openai": "/responses", "gemini": "/v1beta/models/m:streamGenerateContent", "ollama": "/api/chat"}
	for _, p := range presets {
		f.env[p.urlVariable()], f.env[p.keyVariable] = server.URL, "key"
		f.must(f.Add(t.Context(), "ann", "my-"+p.name, Credentials{BaseURL: server.URL, Format: p.format}))
		for _, name := range []string{p.name, "my-" + p.name} {
			m, err := f.Model(t.Context(), "ann", name+"/m")
			f.must(err)
			_, err = streamtest.Ask(t, m, streamtest.Hello)
			if path := <-paths; path != cmp.Or(native[p.name], "/chat/completions") || !strings.Contains(fmt.Sprint(err), "provider set "+name) {
				t.Errorf("%s was asked at %s: %v", name, path, err)
			}
		}
	}
}
