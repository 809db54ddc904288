//go:build postgres && linux

package e2e

import (
	"net/http"
	"strings"
	"testing"

	"tidebreak/internal/api"
	"tidebreak/internal/model/scripted"
	"tidebreak/internal/team/users"
)

func TestPrometheusScrapesANodeWithATokenThatReachesNothingElse(t *testing.T) {
	o := newOperator(t, scripted.FromPrompt)
	n := o.start(1)[0]
	issue := func(scope users.Scope, user string) (api.IssuedToken, error) {
		return api.CreateToken.Call(t.Context(), n.Client, api.TokenRequest{Body: api.NewToken{Name: "prometheus", Scope: scope, User: user}})
	}
	made := func(scope users.Scope) api.IssuedToken {
		token, err := issue(scope, "")
		must(t, err)
		return token
	}
	scraper, revoked, full, gateway := made(users.MetricsScope), made(users.MetricsScope), made(""), made(users.GatewayScope)
	fromAfar := func(token api.IssuedToken, want int, says string) {
		t.Helper()
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, n.url+"/metrics", nil)
		must(t, err)
		request.Host = "node-1.example.com:7460"
		if status, body := n.do(request, token.Secret); status != want || !strings.Contains(body, says) {
			t.Errorf("with the scope %q: %d %.200s, want %d %s", token.Scope, status, body, want, says)
		}
	}
	fromAfar(scraper, 200, "tidebreak_database_up 1")
	fromAfar(full, 403, "--scope metrics")
	fromAfar(gateway, 403, "--scope metrics")
	if status, body := n.get("/api/v1/chats", scraper.Secret); status != http.StatusForbidden {
		t.Errorf("the chats, with a token for metrics: %d %s", status, body)
	}
	o.run(0, "user", "add", "member@example.com")
	if _, err := issue(users.MetricsScope, "member@example.com"); err == nil || !strings.Contains(err.Error(), "Only an admin") {
		t.Errorf("a member's token for metrics: %v", err)
	}
	fromAfar(revoked, 200, "")
	_, err := api.RevokeToken.Call(t.Context(), n.Client, api.TokenRef{Token: revoked.ID})
	must(t, err)
	fromAfar(revoked, 401, "revoked")

	o.db.crash()
	fromAfar(scraper, 200, "tidebreak_database_up 0")
	fromAfar(revoked, 503, "not answering")
}
