package sso

import (
	"maps"
	"strings"

	"tidebreak/internal/problem"
	"tidebreak/internal/team/users"
)

const google = "https://accounts.google.com"

// claims are what a provider says of a person.
type claims map[string]any

// over adds what c lacks. An address is verified only by whatever gave it.
func (c claims) over(more claims) claims {
	all := claims{}
	maps.Copy(all, more)
	maps.Copy(all, c)
	if c["email"] == nil || c["email"] == more["email"] && c["email_verified"] == nil {
		all["email"], all["email_verified"] = more["email"], more["email_verified"]
	} else {
		all["email_verified"] = c["email_verified"]
	}
	return all
}

// at finds a claim by its name, which may be a URL, or else by a path such as realm_access.roles.
func (c claims) at(name string) any {
	if value, ok := c[name]; ok {
		return value
	}
	first, rest, _ := strings.Cut(name, ".")
	if inner, ok := c[first].(map[string]any); ok {
		return claims(inner).at(rest)
	}
	return nil
}

func (c claims) text(name string) string {
	text, _ := c[name].(string)
	return text
}

// list takes one string for a list of one, as some providers send it.
func (c claims) list(name string) (texts []string) {
	items, isList := c.at(name).([]any)
	if !isList {
		items = []any{c.at(name)}
	}
	for _, item := range items {
		if text, ok := item.(string); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

func (p *Provider) identify(subject string, said claims) (users.Identity, error) {
	id := users.Identity{Issuer: p.issuer, Subject: subject, Email: said.text("email"), Name: said.text("name"), Groups: said.list(p.groupsClaim)}
	switch verified := said["email_verified"]; {
	case id.Email == "":
		return id, problem.Forbidden.Errorf("The identity provider gave no email address for you. Ask whoever runs it to release the claim `email` to Tidebreak.")
	case verified == nil && !p.trustsEmail:
		return id, problem.Forbidden.Errorf("The identity provider doesn't say whether it has verified %.254s. If only its admins can set addresses, an admin here can set %sTRUST_EMAIL=true.", id.Email, variables)
	case verified != nil && verified != true && verified != "true":
		return id, problem.Forbidden.Errorf("%.254s is not verified. Verify it with the identity provider, and sign in again.", id.Email)
	}
	email := strings.ToLower(id.Email)
	domain := email[strings.LastIndexByte(email, '@')+1:]
	// A private Google account keeps the work address that it was made with, after its holder has left.
	if p.issuer == google && said.text("hd") == "" {
		domain = ""
	}
	id.Admin = p.admins.cover(email, domain, id.Groups)
	id.Allowed = id.Admin || p.allowed.cover(email, domain, id.Groups)
	return id, nil
}
