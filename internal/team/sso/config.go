package sso

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/oauth2"

	"tidebreak/internal/loopback"
	"tidebreak/internal/problem"
	"tidebreak/internal/team/users"
)

// ReturnPath is the page of the web app that the identity provider sends a browser back to.
const ReturnPath = "/sign-in/return"

const variables = "TIDEBREAK_OIDC_"

// New returns the provider that an environment names, or nil if it names none. It makes no request.
func New(getenv func(string) string, publicURL string, directory *users.Directory) (_ *Provider, err error) {
	get := func(name string) string { return strings.TrimSpace(getenv(variables + name)) }
	if get("ISSUER")+get("CLIENT_ID")+get("ALLOW")+get("ADMINS") == "" {
		return nil, nil
	}
	p := &Provider{users: directory, issuer: get("ISSUER"), groupsClaim: cmp.Or(get("GROUPS_CLAIM"), "groups"), client: oauth2.Config{
		ClientID: get("CLIENT_ID"), ClientSecret: get("CLIENT_SECRET"), RedirectURL: publicURL + ReturnPath,
		Scopes: append([]string{"openid", "email", "profile"}, strings.Fields(strings.ReplaceAll(get("SCOPES"), ",", " "))...),
	}}
	if p.allowed, err = parseRules(variables+"ALLOW", get("ALLOW")); err != nil {
		return nil, err
	}
	if p.admins, err = parseRules(variables+"ADMINS", get("ADMINS")); err != nil {
		return nil, err
	}
	if p.trustsEmail, err = strconv.ParseBool(cmp.Or(get("TRUST_EMAIL"), "false")); err != nil {
		return nil, problem.Invalid.Errorf("%sTRUST_EMAIL is %q, but must be true or false.", variables, get("TRUST_EMAIL"))
	}
	switch issuer, err := url.Parse(p.issuer); {
	case err != nil, issuer.Host == "", issuer.Scheme != "https" && (issuer.Scheme != "http" || !loopback.Is(issuer.Hostname())):
		return nil, problem.Invalid.Errorf("%sISSUER must be your identity provider's https URL, such as https://accounts.google.com.", variables)
	case p.client.ClientID == "":
		return nil, problem.Invalid.Errorf("%sCLIENT_ID is not set. Register Tidebreak with your identity provider, and give the id that it gets.", variables)
	case len(p.allowed)+len(p.admins) == 0:
		return nil, problem.Invalid.Errorf("Say who may sign in, since at some identity providers anybody can have an account. "+
			"Set %sALLOW to such as @example.com or group:staff, and %[1]sADMINS to your own address.", variables)
	case slices.Contains(p.admins, anyone):
		return nil, problem.Invalid.Errorf("%sADMINS can't be *: an admin can run programs on the server. List addresses or groups.", variables)
	case publicURL == "":
		return nil, problem.Invalid.Errorf("Signing in with OIDC needs TIDEBREAK_PUBLIC_URL, the address to which the identity provider sends people back.")
	}
	return p, nil
}
