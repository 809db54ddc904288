package files

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// maxShown is how much of a matching line is shown, in bytes.
const maxShown = 300

// A query is what a search looks for.
type query struct {
	args    searchArgs
	pattern *regexp.Regexp // nil if only names are wanted
}

func newQuery(args searchArgs) (q query, err error) {
	q.args = args
	switch {
	case args.Pattern == "" && args.Glob == "":
		return q, errors.New(`Give a pattern to find text, or a glob to find files by name ("*" finds all).`)
	case !doublestar.ValidatePattern(args.Glob):
		return q, fmt.Errorf("%q is not a valid glob. Use one such as *.md or src/**/*.go.", args.Glob)
	case args.Pattern == "":
		return q, nil
	}
	expression := args.Pattern
	if args.Literal {
		expression = regexp.QuoteMeta(expression)
	}
	if args.IgnoreCase {
		expression = "(?i)" + expression
	}
	if q.pattern, err = regexp.Compile(expression); err != nil {
		return q, fmt.Errorf("The pattern is not valid RE2 (%w). Mend it, or set literal to true to find that exact text.", err)
	}
	return q, nil
}

func (q query) String() string {
	switch {
	case q.args.Glob == "":
		return fmt.Sprintf("%q", q.args.Pattern)
	case q.args.Pattern == "":
		return quoted(q.args.Glob)
	}
	return fmt.Sprintf("%q in %s", q.args.Pattern, quoted(q.args.Glob))
}

// matchesName holds the glob against p's name or, if it has a slash, against its path.
func (q query) matchesName(start, p place) bool {
	glob, name := q.args.Glob, p.name()
	switch {
	case glob == "":
		return true
	case filepath.IsAbs(glob):
		name = p.path()
	case strings.Contains(glob, "/"):
		glob = strings.TrimPrefix(glob, "./")
		name, _ = filepath.Rel(start.rel, p.rel)
	}
	if q.args.IgnoreCase {
		glob, name = strings.ToLower(glob), strings.ToLower(name)
	}
	return doublestar.MatchUnvalidated(glob, filepath.ToSlash(name))
}

// matchLine returns a matching line, or of a long one the part around the match.
func (q query) matchLine(line string) (string, bool) {
	line = strings.TrimRight(line, "\r\n")
	match := q.pattern.FindStringIndex(line)
	if match == nil {
		return "", false
	}
	if len(line) <= maxShown {
		return strings.ToValidUTF8(line, "\uFFFD"), true
	}
	start := max(0, match[0]-maxShown/3)
	end := min(len(line), start+maxShown)
	shown := strings.ToValidUTF8(line[start:end], "")
	if start > 0 {
		shown = "…" + shown
	}
	if end < len(line) {
		shown += "…"
	}
	return shown, true
}
