package sso

import (
	"slices"
	"strings"

	"tidebreak/internal/problem"
)

const (
	anyone      = "*"
	groupPrefix = "group:"
)

// rules name people. Each is an address, an @domain, a group:NAME, or anyone.
type rules []string

// parseRules reads a variable's list, which has commas between its rules.
func parseRules(variable, text string) (list rules, err error) {
	for rule := range strings.SplitSeq(text, ",") {
		rule = strings.TrimSpace(rule)
		group, isGroup := strings.CutPrefix(rule, groupPrefix)
		_, domain, _ := strings.Cut(rule, "@")
		switch group = strings.TrimSpace(group); {
		case rule == "":
		case rule == anyone:
			list = append(list, rule)
		case isGroup && group != "":
			list = append(list, groupPrefix+group)
		case domain != "" && !strings.Contains(domain, "@") && !strings.ContainsFunc(rule, func(r rune) bool { return r <= ' ' || r > '~' || r == '*' || r == ':' }):
			list = append(list, strings.ToLower(rule))
		default:
			return nil, problem.Invalid.Errorf("%s holds %q. With commas between them, list addresses, domains as @example.com, and groups as group:NAME.", variable, rule)
		}
	}
	return list, nil
}

// cover reports whether the rules name someone. The domain is theirs, or "" if that proves nothing.
func (r rules) cover(email, domain string, groups []string) bool {
	return slices.ContainsFunc(r, func(rule string) bool {
		if group, isGroup := strings.CutPrefix(rule, groupPrefix); isGroup {
			return slices.Contains(groups, group)
		}
		return rule == anyone || rule == email || rule == "@"+domain
	})
}
