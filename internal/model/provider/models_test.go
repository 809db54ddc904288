package provider

import (
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"tidebreak/internal/model"
	"tidebreak/internal/problem"
)

const (
	down   = "down"
	silent = "silent"
)

// A lister is a server whose models, in JSON, can change.
type lister struct {
	*httptest.Server
	models atomic.Value
	asked  atomic.Int32
}

func (f fixture) lister(models string) *lister {
	l := &lister{}
	l.models.Store(models)
	l.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasSuffix(r.URL.Path, "/models") {
			http.NotFound(w, r)
			return
		}
		switch l.asked.Add(1); l.models.Load() {
		case down:
			w.WriteHeader(http.StatusBadGateway)
		case silent:
			<-r.Context().Done()
		default:
			fmt.Fprintf(w, `{"data":[%s]}`, l.models.Load())
		}
	}))
	f.t.Cleanup(l.Close)
	return l
}

// wantKnown checks a model's context and price of input, where -1 is unknown.
func (f fixture) wantKnown(ref string, context int, input float64) {
	f.t.Helper()
	p, got := f.Profile(f.t.Context(), "ann", ref), -1.0
	if p.Price != nil {
		got = p.Price.Input
	}
	if p.Context != context || got != input {
		f.t.Errorf("%s has a context of %d at $%v, want %d at $%v", ref, p.Context, got, context, input)
	}
}

func TestTheUserIsBelievedThenTheServerThenTheCatalogue(t *testing.T) {
	f := newFixture(t)
	const ref = "deepseek/deepseek-v4-pro"
	f.set("deepseek", f.lister(`{"id":"deepseek-v4-pro","context_length":64000},{"id":"new"}`).URL, "key")
	f.wantKnown(ref, 64000, 0.435)
	f.wantKnown("deepseek/deepseek-v4-flash", 1000000, 0.14)
	f.wantKnown("deepseek/new", 0, -1)

	f.must(f.Override(t.Context(), "ann", ref, model.Profile{Context: 8000, Tools: new(false)}))
	f.must(f.Override(t.Context(), "stranger", ref, model.Profile{Price: &model.Price{}}))
	f.wantKnown(ref, 8000, 0.435)
	if models, err := f.Models(t.Context(), "ann", "deepseek"); len(models) != 2 || !model.Lacks(models[0].Tools) || models[0].Override == nil {
		t.Errorf("Models = %+v, %v", models, err)
	}
	f.must(f.Reset(t.Context(), "ann", ref))
	f.wantKnown(ref, 64000, 0.435)
	wantProblem(t, f.Reset(t.Context(), "ann", ref), problem.NotFound, "Nothing is overridden")

	for _, bad := range []model.Profile{
		{}, {Context: 128}, {MaxOutput: -1}, {Context: 2000, MaxOutput: 3000}, {Efforts: []model.Effort{"huge"}},
		{Price: &model.Price{Input: -1}}, {Price: &model.Price{CacheRead: math.NaN()}},
	} {
		wantProblem(t, f.Override(t.Context(), "ann", ref, bad), problem.Invalid, ".")
	}
}

func TestWhoseModelsHaveAPrice(t *testing.T) {
	f := newFixture(t)
	server := f.lister(`{"id":"m"},{"id":"openai/gpt-oss-20b:free"}`)
	for _, name := range []string{compatible, "lmstudio", "llamacpp", "vllm", "ollama", "openrouter"} {
		f.set(name, server.URL, "key")
	}
	f.wantKnown("lmstudio/m", 0, 0)
	f.wantKnown("llamacpp/gpt-4o", 0, 0)
	f.wantKnown("ollama/m", 0, 0)
	f.wantKnown("ollama/m:cloud", 0, -1)
	f.wantKnown("ollama/m:120b-cloud", 0, -1)
	f.wantKnown("vllm/m", 0, -1)
	f.wantKnown("openrouter/openai/gpt-oss-20b:free", 131072, -1)
	f.wantKnown(compatible+"/gpt-4o", 128000, -1)
	f.wantKnown(compatible+"/deepseek-v4-pro", 0, -1)

	// These addresses are only looked at.
	elsewhere, _ := f.resolve("ann", true, "lmstudio", row{exists: true, baseURL: "http://gpu.example/v1"})
	own, _ := f.resolve("ann", true, "work", row{exists: true, format: "openai", baseURL: "https://api.openai.com/v1"})
	if elsewhere.describe(nil, "m").Price != nil || own.describe(own.listing(nil), "gpt-4o").Price == nil {
		t.Error("a price doesn't follow the address")
	}
}

func TestAHostedListingKeepsForADay(t *testing.T) {
	f := newFixture(t)
	const ref = "xai/grok-4.5"
	server := f.lister(`{"id":"grok-4.5","context_length":1000}`)
	expire := func() {
		_, err := f.db.Exec(t.Context(), `UPDATE model_listings SET expires = expires - $1`, keptFor.Milliseconds())
		f.must(err)
	}
	f.set("xai", server.URL, "key")
	f.wantKnown(ref, 1000, 2)
	server.models.Store(`{"id":"grok-4.5","context_length":2000}`)
	f.wantKnown(ref, 1000, 2)
	expire()
	f.wantKnown(ref, 2000, 2)

	expire()
	server.models.Store(down)
	f.wantKnown(ref, 2000, 2)
	f.wantKnown(ref, 2000, 2)
	if asked := server.asked.Load(); asked != 3 {
		t.Errorf("it was asked %d times, want 3", asked)
	}
	_, err := f.db.Exec(t.Context(), `UPDATE model_listings SET expires = expires + $1`, 2*keptFor.Milliseconds()) // The clock is set back.
	f.must(err)
	server.models.Store(`{"id":"grok-4.5","context_length":3000}`)
	f.wantKnown(ref, 3000, 2)
	server.models.Store(down)
	f.set("xai", "", "another")
	f.wantKnown(ref, 500000, 2)
}

func TestAnyOtherServerIsAskedEachTime(t *testing.T) {
	f := newFixture(t)
	const ref = compatible + "/m"
	server := f.lister(`{"id":"m","context_length":4096}`)
	f.env[compatibleURL] = server.URL
	f.wantKnown(ref, 4096, -1)
	server.models.Store(`{"id":"m","context_length":8192}`)
	f.wantKnown(ref, 8192, -1)
	server.models.Store(silent)
	f.wantKnown(ref, 8192, -1)
	f.env[compatibleURL] = f.lister(down).URL
	f.wantKnown(ref, 0, -1)
}

func TestUtility(t *testing.T) {
	f := newFixture(t)
	want := func(ref, utility string) {
		t.Helper()
		f.Profile(t.Context(), "ann", ref)
		if got := f.Utility(t.Context(), "ann", ref); got != utility {
			t.Errorf("Utility(%s) = %q, want %q", ref, got, utility)
		}
	}
	f.set("deepseek", f.lister(`{"id":"deepseek-v4-pro"}`).URL, "key")
	want("deepseek/deepseek-v4-pro", "")

	both := f.lister(`{"id":"deepseek-v4-pro"},{"id":"deepseek-v4-flash"}`)
	f.set("deepseek", both.URL, "key")
	f.set(compatible, both.URL, "")
	want("deepseek/deepseek-v4-pro", "deepseek/deepseek-v4-flash")
	for _, ref := range []string{"deepseek/deepseek-v4-flash", "deepseek/unpriced", compatible + "/deepseek-v4-pro", "nonsense"} {
		want(ref, "")
	}
	f.must(f.Override(t.Context(), "ann", "deepseek/deepseek-v4-pro", model.Profile{Price: &model.Price{}}))
	want("deepseek/deepseek-v4-pro", "")
}

// BenchmarkTerms measures what a turn waits for when OpenRouter's listing is stored.
func BenchmarkTerms(b *testing.B) {
	f := newFixture(b)
	f.set("openrouter", f.lister(`{"id":"m"}`).URL, "key")
	f.Profile(b.Context(), "ann", "openrouter/m")
	for b.Loop() {
		f.Profile(b.Context(), "ann", "openrouter/m")
		f.Utility(b.Context(), "ann", "openrouter/m")
	}
}
