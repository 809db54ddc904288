package api

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"tidebreak/internal/problem"
	"tidebreak/internal/team/audit"
	"tidebreak/internal/team/users"
)

// ListAudit reads the audit log.
var ListAudit = defineAdmin("list-audit", "GET /audit", "List a page of the audit log, newest first",
	func(ctx context.Context, s session, in audit.Filter) ([]audit.Entry, error) {
		if err := s.needTeam(); err != nil {
			return nil, err
		}
		return s.Audit.List(ctx, in)
	})

// audited notes on a team's server what someone has done or, if err says that they may not, was refused. It returns err.
func (s *Server) audited(ctx context.Context, by users.User, err error, e audit.Entry) error {
	if problem.KindOf(err) == problem.Forbidden {
		e.Outcome = audit.Refused
	} else if err != nil {
		return err
	}
	if s.Team() {
		if _, lost := s.Audit.Record(ctx, by, e); lost != nil {
			s.Log.Error("An entry of the audit log was lost.", "error", lost)
		}
	}
	return err
}

// userEntry says what a user is after a change.
func userEntry(what string, u users.User) audit.Entry {
	facts := []string{map[bool]string{true: "admin", false: "member"}[u.Admin], map[bool]string{true: "disabled"}[u.Disabled]}
	if len(u.Groups) > 0 {
		facts = append(facts, "in "+strings.Join(u.Groups, ", "))
	}
	facts = slices.DeleteFunc(facts, func(fact string) bool { return fact == "" })
	return audit.Entry{Action: audit.User, Target: u.Label(), Detail: fmt.Sprintf("%s: %s", what, strings.Join(facts, "; "))}
}

func tokenEntry(what string, of users.User, id string) audit.Entry {
	return audit.Entry{Action: audit.Token, Target: of.Label(), Detail: strings.TrimSpace(what + " " + id)}
}

// oidcEntry says what a sign-in made of someone, since it sets their role and groups.
func oidcEntry(u users.User, refusal error) audit.Entry {
	e := audit.Entry{Action: audit.SignIn, Target: "Browser, through the identity provider", Detail: userEntry("As", u).Detail}
	if refusal != nil {
		e.Detail = refusal.Error()
	}
	return e
}
