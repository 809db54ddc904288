package sso

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"
	"golang.org/x/oauth2"
	"pgregory.net/rapid"

	"tidebreak/internal/db/dbtest"
	"tidebreak/internal/team/users"
)

// An issuer answers the last visit with an ID token, in which a test can change any claim.
type issuer struct {
	key     *rsa.PrivateKey
	asked   url.Values
	changes claims
}

// start returns what makes nodes that share a database.
func (i *issuer) start(t *testing.T) func() *Provider {
	i.key, _ = rsa.GenerateKey(rand.Reader, 2048)
	keys, mux := &oidctest.Server{PublicKeys: []oidctest.PublicKey{{PublicKey: i.key.Public(), KeyID: "key", Algorithm: oidc.RS256}}}, http.NewServeMux()
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	keys.SetIssuer(server.URL)
	mux.Handle("/", keys)
	mux.HandleFunc("/token", func(w http.ResponseWriter, r *http.Request) {
		if oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) != i.asked.Get("code_challenge") {
			http.Error(w, "wrong verifier", http.StatusBadRequest)
			return
		}
		said := claims{"iss": server.URL, "aud": "tidebreak", "sub": "1", "exp": time.Now().Add(time.Hour).Unix(), "nonce": i.asked.Get("nonce"),
			"email": "member@example.com", "email_verified": true, "realm": claims{"roles": []string{"staff"}}}
		maps.Copy(said, i.changes)
		encoded, _ := json.Marshal(said)
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(claims{"access_token": "access", "id_token": oidctest.SignIDToken(i.key, "key", oidc.RS256, string(encoded))})
	})
	directory := users.New(dbtest.Open(t), func(string) {})
	env := map[string]string{"ISSUER": server.URL, "CLIENT_ID": "tidebreak", "GROUPS_CLAIM": "realm.roles", "ALLOW": "group:staff", "ADMINS": "Admin@example.com"}
	return func() *Provider {
		p, err := New(func(name string) string { return env[strings.TrimPrefix(name, variables)] }, "https://tidebreak.example.com", directory)
		if err != nil {
			t.Fatal(err)
		}
		return p
	}
}

func (i *issuer) visit(t *testing.T, p *Provider) (back url.Values, proof string) {
	leaving, err := p.Begin(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	address, _ := url.Parse(leaving.URL)
	i.asked = address.Query()
	return url.Values{"code": {"code"}, "state": i.asked["state"]}, leaving.Proof
}

func TestAVisitIsFinishedOnceByItsOwnBrowserOnAnyNode(t *testing.T) {
	var i issuer
	node := i.start(t)
	_, othersProof := i.visit(t, node())
	back, proof := i.visit(t, node())
	for n, c := range []struct {
		proof string
		works bool
	}{{"", false}, {othersProof, false}, {proof, true}, {proof, false}} {
		if id, err := node().Finish(t.Context(), back, c.proof); (err == nil) != c.works || id.Allowed != c.works || id.Admin {
			t.Errorf("try %d: %+v, %v", n, id, err)
		}
	}
}

func TestWhatIsWrongWithAnIDTokenIsRefused(t *testing.T) {
	var i issuer
	p := i.start(t)()
	finish := func(changes claims) (users.Identity, error) {
		back, proof := i.visit(t, p)
		i.changes = changes
		return p.Finish(t.Context(), back, proof)
	}
	for want, changes := range map[string]claims{
		"another sign-in": {"nonce": "other"}, "audience": {"aud": "other"}, "different provider": {"iss": "https://other.example.com"}, "expired": {"exp": 1},
		"no subject": {"sub": ""}, "no email": {"email": ""}, "is not verified": {"email_verified": false}, "TRUST_EMAIL": {"email_verified": nil},
	} {
		if _, err := finish(changes); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: %v", changes, err)
		}
	}
	if id, err := finish(claims{"realm": claims{"roles": "guests"}}); err != nil || id.Allowed || !slices.Equal(id.Groups, []string{"guests"}) {
		t.Errorf("a guest: %+v, %v", id, err)
	}
	if id, err := finish(claims{"email": "admin@EXAMPLE.com", "realm": claims{"roles": []string{}}}); err != nil || !id.Allowed || !id.Admin {
		t.Errorf("an admin: %+v, %v", id, err)
	}
	i.key, _ = rsa.GenerateKey(rand.Reader, 2048)
	if _, err := finish(nil); err == nil || !strings.Contains(err.Error(), "signature") {
		t.Errorf("signed by another: %v", err)
	}
}

func TestAPrivateGoogleAccountIsNotOfItsAddressesDomain(t *testing.T) {
	p := &Provider{issuer: google, allowed: rules{"@example.com"}}
	for _, hosted := range []string{"", "example.com"} {
		if id, err := p.identify("1", claims{"email": "member@example.com", "email_verified": true, "hd": hosted}); err != nil || id.Allowed != (hosted != "") {
			t.Errorf("hd %q: %+v, %v", hosted, id, err)
		}
	}
}

func TestUserInfoVerifiesOnlyItsOwnAddress(t *testing.T) {
	info := claims{"email": "member@example.com", "email_verified": true}
	for email, want := range map[any]any{nil: true, "member@example.com": true, "admin@example.com": nil} {
		if got := (claims{"email": email}).over(info); got["email_verified"] != want {
			t.Errorf("%v: %v", email, got)
		}
	}
}

func TestRulesCoverThoseTheyNameAndNoOthers(t *testing.T) {
	domains, groups := rapid.SampledFrom([]string{"example.com", "sub.example.com", "notexample.com"}), rapid.SampledFrom([]string{"staff", "Staff", "all staff", "a@example.com"})
	rapid.Check(t, func(t *rapid.T) {
		domain, group := domains.Draw(t, "domain"), groups.Draw(t, "group")
		email := rapid.SampledFrom([]string{"a@", "aa@"}).Draw(t, "local") + domain
		var written []string
		want := false
		for range rapid.IntRange(0, 4).Draw(t, "count") {
			named := domains.Draw(t, "named")
			rule := rapid.SampledFrom([]string{"A@" + named, "@" + named, groupPrefix + groups.Draw(t, "of")}).Draw(t, "rule")
			written, want = append(written, rule), want || strings.EqualFold(rule, email) || rule == "@"+domain || rule == groupPrefix+group
		}
		if parsed, err := parseRules("ALLOW", strings.Join(written, " , ")); err != nil || parsed.cover(email, domain, []string{group}) != want {
			t.Fatalf("%q, %v", parsed, err)
		}
		// No text lets in someone of whom nothing is known, unless it says so.
		if parsed, _ := parseRules("ALLOW", rapid.StringMatching(`(@|\*|group:|,| |a){0,6}`).Draw(t, "text")); parsed.cover("", "", []string{""}) != slices.Contains(parsed, anyone) {
			t.Fatalf("%q", parsed)
		}
	})
}
