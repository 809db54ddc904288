package mcp

import (
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"

	"tidebreak/internal/db"
	"tidebreak/internal/tool/mcp/mcptest"
)

func (f fixture) protected() *mcptest.Server {
	server := mcptest.Start()
	f.Cleanup(server.Close)
	return server
}

func (f fixture) visit(page string) int {
	f.Helper()
	response, err := http.Get(page)
	f.check(err)
	f.check(response.Body.Close())
	return response.StatusCode
}

func (f fixture) beginSignIn() url.Values {
	f.Helper()
	page, err := f.servers.SignIn(f.Context(), owner, "s")
	f.check(err)
	parsed, err := url.Parse(page)
	f.check(err)
	asked := parsed.Query()
	asked.Set("page", page)
	return asked
}

func (f fixture) endSignIn() Server {
	f.Helper()
	server, err := f.servers.AwaitSignIn(f.Context(), owner, "s")
	f.check(err)
	return server
}

// signIn returns the scopes that were asked for.
func (f fixture) signIn() string {
	f.Helper()
	asked := f.beginSignIn()
	f.visit(asked.Get("page"))
	if got := f.endSignIn(); got.Health != Healthy || !got.Stored.SignedIn || got.SignInAvailable || got.Config.Auth != AuthOAuth {
		f.Fatalf("got %+v", got)
	}
	return asked.Get("scope")
}

func (f fixture) wantSignInAvailable(server Server, why string) {
	f.Helper()
	if server.Health != NeedsAttention || !server.SignInAvailable || !strings.Contains(server.Problem, why) {
		f.Errorf("got %+v, want a sign-in because of %q", server, why)
	}
}

func TestFromARefusedBearerToSigningOut(t *testing.T) {
	f := newFixture(t)
	server := f.protected()
	f.wantSignInAvailable(f.mustSave(Config{URL: server.URL}, Secrets{Bearer: planted}), "refused its bearer token")
	f.wantJSON(f.signIn(), `"read"`)
	f.wantText("whoami", "Signed in.")
	f.wantText("echo_token", "Bearer [hidden]")
	row, err := db.One(t.Context(), f.servers.db, func(scan db.Scan) (row [3][]byte, err error) {
		err = scan(&row[0], &row[1], &row[2])
		return row, err
	}, `SELECT sealed_secrets, sealed_grant, config || status FROM mcp_servers`)
	f.check(err)
	issued, _, _ := server.Tokens()
	if stored := string(row[1]) + string(row[2]); row[0] != nil || strings.Contains(stored, issued[0]) || strings.Contains(stored, issued[1]) {
		t.Errorf("the bearer was kept, or a token is in the clear: %q", row)
	}

	out, err := f.servers.SignOut(t.Context(), owner, "s")
	f.check(err)
	f.wantSignInAvailable(out, "sign in")
	if _, _, renewable := server.Tokens(); renewable != 0 || out.Stored.SignedIn {
		t.Errorf("%d refresh tokens live on: %+v", renewable, out)
	}
	_, err = f.call("whoami", `{}`)
	f.wantError(err, false, "The call was not made", "needs you to sign in")
}

func TestARotatingTokenIsRefreshedOnceByManyProcesses(t *testing.T) {
	f := newFixture(t)
	server := f.protected()
	f.wantSignInAvailable(f.add(Config{URL: server.URL, Auth: AuthOAuth}), "needs you to sign in")
	f.signIn()
	before := f.prepare("whoami", `{}`).Action
	f.wantText("whoami", "Signed in.")
	server.ExpireAccess()
	var calls sync.WaitGroup
	for _, process := range []fixture{f, f.another(), f.another()} {
		for range 4 {
			calls.Go(func() { process.wantText("whoami", "Signed in.") })
		}
	}
	calls.Wait()
	if _, refreshes, _ := server.Tokens(); refreshes != 1 {
		t.Errorf("%d refreshes", refreshes)
	}
	if !before.Equal(f.prepare("whoami", `{}`).Action) {
		t.Error("a refresh withdrew consent")
	}

	server.EndSignIns()
	_, err := f.call("whoami", `{}`)
	f.wantError(err, false, "The call was not made", "needs you to sign in")
	f.wantSignInAvailable(f.list(owner)[0], "sign in")
	f.signIn()
	f.wantText("whoami", "Signed in.")
}

func TestMoreScopeIsAskedForOutsideTheTurn(t *testing.T) {
	f := newFixture(t)
	f.add(Config{URL: f.protected().URL})
	f.signIn()
	_, err := f.call("erase", `{}`)
	f.wantError(err, false, "The call was not made", "more access")
	f.wantSignInAvailable(f.list(owner)[0], "more access")
	f.wantJSON(f.signIn(), `"read write"`)
	f.wantText("erase", "Erased.")

	if moved := f.mustSave(Config{URL: f.protected().URL, Auth: AuthOAuth}, Secrets{}); moved.Stored.SignedIn {
		t.Error("the sign-in went along to another URL")
	}
}

func TestOnlyTheRightAnswerEndsASignIn(t *testing.T) {
	f := newFixture(t)
	server := f.protected()
	f.add(Config{URL: server.URL})
	asked := f.beginSignIn()
	f.wantJSON(f.visit(asked.Get("redirect_uri")+"?state=guessed&code=x"), "400")
	f.wantJSON(f.visit(asked.Get("page")), "200")
	f.wantJSON(f.endSignIn().Health, `"healthy"`)

	issuer := strings.TrimSuffix(server.URL, "/mcp")
	for answer, why := range map[string]string{"&code=x&iss=" + issuer + "/other": "did not come from", "&error=access_denied&iss=" + issuer: "access_denied"} {
		asked = f.beginSignIn()
		f.visit(asked.Get("redirect_uri") + "?state=" + asked.Get("state") + answer)
		f.wantSignInAvailable(f.endSignIn(), why)
	}
}
