package mcp

import (
	"context"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"pgregory.net/rapid"

	"tidebreak/internal/problem"
)

func TestAResourceTemplateIsListedAndFilledIn(t *testing.T) {
	f := newFixture(t)
	const template = "tides://ports/{port}{?day}"
	server := newServer()
	server.AddResourceTemplate(&sdk.ResourceTemplate{URITemplate: template, Name: "tides"}, func(_ context.Context, r *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
		return &sdk.ReadResourceResult{Contents: []*sdk.ResourceContents{{Text: r.Params.URI}}}, nil
	})
	f.addRemote(streamable(server, true))
	offers, err := f.servers.Offers(t.Context(), owner, "s")
	f.check(err)
	f.wantJSON(offers.Resources, `[{"uri":"`+template+`","name":"tides","arguments":[{"name":"port","required":true},{"name":"day","required":false}]}]`)
	for want, arguments := range map[string]map[string]string{
		"tides://ports/Hull?day=1%202":       {"port": "Hull", "day": "1 2"},
		"tides://ports/..%2Fa%3Fb":           {"port": "../a?b"},
		"tides://ports/Troms%C3%B8%E6%B8%AF": {"port": "Tromsø港"},
	} {
		uri, err := FillURI(template, arguments)
		f.check(err)
		if got, err := f.servers.ReadResource(t.Context(), owner, "s", uri); got != want {
			t.Errorf("got %q, %v; want %s", got, err, want)
		}
	}
	for want, arguments := range map[string]map[string]string{`a value for "port"`: {"day": "1"}, `no blank named "town"`: {"town": "Hull"}} {
		_, err := FillURI(template, arguments)
		f.wantProblem(err, problem.Invalid, want)
	}
}

func TestAnyTemplateIsFilledOrRefused(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		template := rapid.StringMatching(`x:(\{[+#./;?&]?[ab](:[0-9]{1,4}|\*)?(,c)?\}|[{}%é/a:*]){0,4}`).Draw(t, "template")
		arguments := map[string]string{}
		for _, blank := range blanks(template) {
			arguments[blank.Name] = rapid.StringMatching(`[a{%港]{1,4}`).Draw(t, blank.Name)
		}
		if uri, err := FillURI(template, arguments); err == nil && strings.ContainsAny(uri, "{港") {
			t.Fatalf("%s became %s", template, uri)
		}
	})
}
