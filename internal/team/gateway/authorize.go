package gateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strings"
	"time"
	"unicode"

	"golang.org/x/oauth2"

	"tidebreak/internal/problem"
	"tidebreak/internal/team/audit"
	"tidebreak/internal/team/users"
)

// Where a server has the parts of a sign-in, and the routes that its token reaches.
const (
	consentPath = "/authorize"
	TokenPath   = "/sign-in/gateway"
	routes      = "/api/v1/gateway"
	RepliesPath = routes + "/replies"
)

const (
	codePurpose   = "gateway"
	codeLifetime  = 2 * time.Minute
	tokenLifetime = 30 * 24 * time.Hour
)

// A Consent is a user's answer to a Tidebreak that asks to use the gateway as them.
type Consent struct {
	Query string `json:"query" doc:"That of the page's address: an OAuth authorization request, with PKCE"`
	Allow bool   `json:"allow"`
}

// A pass is what a code stands for.
type pass struct {
	User, Parent, Device, Redirect, Challenge string
	Expires                                   time.Time
}

// Authorize returns the address that takes the user's answer back. The token will end with parent, if there is one.
func (g *Gateway) Authorize(ctx context.Context, by users.User, parent string, c Consent) (string, error) {
	asked, err := url.ParseQuery(strings.TrimPrefix(c.Query, "?"))
	if err != nil || asked.Get("response_type") != "code" || asked.Get("code_challenge_method") != "S256" || len(asked.Get("code_challenge")) != 43 {
		return "", problem.Invalid.Errorf("This is not a request that Tidebreak makes. Begin again in your own Tidebreak, under Settings → Organisation.")
	}
	p := pass{by.ID, parent, deviceName(asked.Get("device")), asked.Get("redirect_uri"), asked.Get("code_challenge"), time.Now().Add(codeLifetime)}
	if !isLoopbackCallback(p.Redirect) {
		return "", problem.Invalid.Errorf("This request would send your sign-in somewhere other than your own computer, so it was refused. Don't follow that link again.")
	}
	answer := url.Values{"state": {asked.Get("state")}}
	if c.Allow {
		code, err := g.Users.NewCode(ctx, codePurpose, p)
		if err != nil {
			return "", err
		}
		answer.Set("code", code)
	} else {
		answer.Set("error", "access_denied")
		g.note(ctx, by, p.entry(audit.Refused, "They declined"))
	}
	return p.Redirect + "?" + answer.Encode(), nil
}

func (p pass) entry(outcome audit.Outcome, detail string) audit.Entry {
	return audit.Entry{Action: audit.SignIn, Target: "Gateway, from " + p.Device, Outcome: outcome, Detail: detail}
}

// isLoopbackCallback takes one spelling, so that no browser can read another host into it.
func isLoopbackCallback(address string) bool {
	at, err := netip.ParseAddrPort(strings.TrimSuffix(strings.TrimPrefix(address, "http://"), "/callback"))
	return err == nil && at.Addr().IsLoopback() && at.Addr().Zone() == "" && address == "http://"+at.String()+"/callback"
}

func deviceName(text string) string {
	text = strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, ""), func(r rune) bool { return !unicode.IsGraphic(r) || unicode.IsSpace(r) }), " ")
	return fmt.Sprintf("%.80s", cmp.Or(text, "a computer"))
}

// Issued is an OAuth token response.
type Issued struct {
	AccessToken string `json:"access_token"`
	TokenType   string `json:"token_type"`
	ExpiresIn   int    `json:"expires_in"`
}

// Exchange trades the code in an OAuth token request for a token, or returns [users.ErrUnknown]. Any try uses the code up.
func (g *Gateway) Exchange(ctx context.Context, form url.Values) (Issued, error) {
	var p pass
	if err := g.Users.Redeem(ctx, codePurpose, form.Get("code"), &p); err != nil {
		return Issued{}, err
	}
	by, err := g.Users.Get(ctx, p.User)
	if err != nil {
		return Issued{}, err
	}
	if form.Get("grant_type") != "authorization_code" || form.Get("redirect_uri") != p.Redirect || time.Now().After(p.Expires) ||
		oauth2.S256ChallengeFromVerifier(form.Get("code_verifier")) != p.Challenge {
		g.note(ctx, by, p.entry(audit.Refused, "The code came late, or without its proof"))
		return Issued{}, users.ErrUnknown
	}
	t, secret, err := g.Users.Issue(ctx, by.ID, users.Token{
		Name: "Tidebreak on " + p.Device, Scope: users.GatewayScope, Parent: p.Parent, Expires: time.Now().Add(tokenLifetime),
	})
	if problem.IsMendable(err) {
		g.note(ctx, by, p.entry(audit.Refused, err.Error()))
		return Issued{}, errors.Join(users.ErrUnknown, err)
	} else if err != nil {
		return Issued{}, err
	}
	g.note(ctx, by, p.entry(audit.Done, "Token "+t.ID))
	return Issued{secret, "Bearer", int(time.Until(t.Expires).Seconds())}, nil
}
