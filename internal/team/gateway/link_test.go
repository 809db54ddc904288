package gateway_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"golang.org/x/oauth2"

	"tidebreak/internal/model"
	"tidebreak/internal/team/audit"
	"tidebreak/internal/team/gateway"
	"tidebreak/internal/team/users"
)

const callback = "http://127.0.0.1:7461/callback"

func (o *org) authorize(redirect, method, verifier string) (code string, err error) {
	back, err := o.Authorize(o.Context(), o.member, "", gateway.Consent{Allow: true, Query: url.Values{
		"response_type": {"code"}, "redirect_uri": {redirect}, "code_challenge_method": {method}, "code_challenge": {oauth2.S256ChallengeFromVerifier(verifier)},
	}.Encode()})
	address, _ := url.Parse(back)
	return address.Query().Get("code"), err
}

func TestACodeGoesOnlyToLoopbackAndWorksOnceWithItsProof(t *testing.T) {
	o := newOrg(t)
	for _, redirect := range []string{
		"https://example.com/callback", "http://192.0.2.1:7461/callback", "http://127.0.0.1:7461@example.com/callback", "http://127.0.0.1.example.com:7461/callback",
		"http://127.0.0.1:7461/other", callback + "?next=a", "127.0.0.1:7461", "javascript://127.0.0.1:7461/callback", "",
	} {
		_, err := o.authorize(redirect, "S256", "proof")
		o.refused(err, "other than your own computer")
	}
	_, err := o.authorize(callback, "plain", "proof")
	o.refused(err, "not a request")

	exchange := func(code, redirect, verifier string) (gateway.Issued, error) {
		return o.Exchange(o.Context(), url.Values{"grant_type": {"authorization_code"}, "code": {code}, "redirect_uri": {redirect}, "code_verifier": {verifier}})
	}
	for _, try := range []struct {
		redirect, verifier string
		late, works        bool
	}{{callback, "wrong", false, false}, {"http://127.0.0.1:1/callback", "proof", false, false}, {callback, "proof", true, false}, {callback, "proof", false, true}} {
		code, err := o.authorize(callback, "S256", "proof")
		o.check(err)
		if try.late {
			_, err = o.DB.Exec(o.Context(), `UPDATE sign_in_codes SET body = REPLACE(body, '"Expires":"2', '"Expires":"1')`)
			o.check(err)
		}
		issued, err := exchange(code, try.redirect, try.verifier)
		if _, again := exchange(code, callback, "proof"); (err == nil) != try.works || !errors.Is(again, users.ErrUnknown) {
			t.Errorf("%+v: %v, and then %v", try, err, again)
		}
		if u, token, _ := o.Users.Authenticate(o.Context(), issued.AccessToken); try.works && (u.ID != o.member.ID || token.Scope != users.GatewayScope) {
			t.Errorf("%+v, %+v", u, token)
		}
	}
	if got := o.logged(audit.SignIn); got != "refused refused refused done" {
		t.Errorf("logged %s", got)
	}
}

func TestSigningInNeedsATeamsServerAndTheUsersWord(t *testing.T) {
	o := newOrg(t)
	link, other := o.newLink(), httptest.NewServer(http.NotFoundHandler())
	defer other.Close()
	for address, words := range map[string]string{
		"http://tidebreak.invalid": "unencrypted", "ftp://127.0.0.1": "not a server's address", "https://a:b@127.0.0.1": "not a server's address", other.URL: "did not answer as a Tidebreak",
	} {
		_, err := link.SignIn(o.Context(), local, address)
		o.refused(err, words)
	}
	page, err := link.SignIn(o.Context(), local, o.server.URL+"/settings")
	o.check(err)
	o.answer(page, false)
	_, err = link.AwaitSignIn(o.Context(), local)
	o.refused(err, "access_denied")
	if tools, err := gateway.Tools(o.Context(), link, local); len(tools) != 0 || err != nil {
		t.Errorf("with no gateway: %d tools, %v", len(tools), err)
	}
}

func (o *org) tokens() []users.Token {
	tokens, err := o.Users.Tokens(o.Context(), o.member.ID)
	o.check(err)
	return tokens
}

func TestARevokedSignInSaysSoAndSigningOutRevokes(t *testing.T) {
	o := newOrg(t)
	o.grant(gateway.Offer{Model: "house/a"})
	link := o.laptop()
	_, err := seat{link, local}.ask(o.Context(), "house/a", "=> say Well + hang", func(model.Delta) { o.check(o.Users.Revoke(o.Context(), o.member.ID, o.tokens()[0].ID)) })
	o.refused(err, "Sign in again")
	if status, _ := link.Status(o.Context(), local); status.Account != o.member.Email || !strings.Contains(status.Problem, "has expired, or was revoked") {
		t.Errorf("%+v", status)
	}

	link = o.laptop()
	o.check(link.SignOut(o.Context(), local))
	if _, err = link.Models(o.Context(), local); len(o.tokens()) != 0 {
		t.Errorf("left: %+v", o.tokens())
	}
	o.refused(err, "signed in to no")

	link = o.laptop()
	o.server.Close()
	o.refused(link.SignOut(o.Context(), local), "was not revoked")
}

func TestTheTokenFollowsNoRedirect(t *testing.T) {
	o := newOrg(t)
	s := seat{o.laptop(), local}
	o.proxy.Store(new(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		http.Redirect(w, r, o.crm.URL, http.StatusTemporaryRedirect)
	}))
	_, asked := s.ask(o.Context(), "house/a", "Hello", ignore)
	if _, err := s.Types(o.Context(), local, "crm", "get"); asked == nil || err == nil || o.arrived.Load() != 0 {
		t.Errorf("%v, %v; %d arrived", asked, err, o.arrived.Load())
	}
}
