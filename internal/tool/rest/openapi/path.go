package openapi

import (
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// A template is text with {names} in it. There is one more literal than there are names.
type template struct{ literals, names []string }

func parseTemplate(s string) (t template) {
	for {
		before, rest, _ := strings.Cut(s, "{")
		name, after, closed := strings.Cut(rest, "}")
		if !closed {
			t.literals = append(t.literals, s)
			return t
		}
		t.literals, t.names, s = append(t.literals, before), append(t.names, name), after
	}
}

func (t template) fill(value func(name string) string) string {
	var out strings.Builder
	for i, name := range t.names {
		out.WriteString(t.literals[i] + value(name))
	}
	return out.String() + t.literals[len(t.names)]
}

func (t template) matches(s string) bool {
	s, ok := strings.CutPrefix(s, t.literals[0])
	if !ok || len(t.names) == 0 {
		return ok && s == ""
	}
	for _, literal := range t.literals[1:len(t.names)] {
		if _, s, ok = strings.Cut(s, literal); !ok {
			return false
		}
	}
	return strings.HasSuffix(s, t.literals[len(t.names)])
}

func (t template) fixedLength() int { return len(strings.Join(t.literals, "")) }

// checkPath holds a template to the base URL, and to what a consent sheet can show.
func checkPath(path string) error {
	switch {
	case len(path) > maxPath || !printable(path):
		return errors.New("it is too long, or has an invisible character")
	case Climbs(path):
		return errors.New(`it has a segment that is "." or ".."`)
	}
	return nil
}

// segments splits a path as the most lenient servers do.
func segments(path string) []string {
	return strings.FieldsFunc(path, func(r rune) bool { return r == '/' || r == '\\' })
}

// bare leaves out what some servers ignore of a segment: parameters, padding and all after a NUL.
func bare(segment string) string {
	if i := strings.IndexAny(segment, ";\x00"); i >= 0 {
		segment = segment[:i]
	}
	return strings.TrimSpace(segment)
}

func isDots(segment string) bool { return bare(segment) == "." || bare(segment) == ".." }

// readings returns a path, and what it becomes as each server on the way decodes it once more.
func readings(path string) []string {
	all := []string{path}
	for range 3 {
		var decoded strings.Builder
		for i := 0; i < len(path); i++ {
			b, err := hex.DecodeString(path[i+1 : min(i+3, len(path))])
			if path[i] == '%' && err == nil && len(b) == 1 {
				decoded.WriteByte(b[0])
				i += 2
			} else {
				decoded.WriteByte(path[i])
			}
		}
		path = decoded.String()
		all = append(all, path)
	}
	return slices.Compact(all)
}

// escape leaves only the characters that mean nothing in any part of a URL.
func escape(s string) string { return strings.ReplaceAll(url.QueryEscape(s), "+", "%20") }

// fillPath puts escaped values in a path, and refuses those that any reading takes out of their segments.
func fillPath(path string, values map[string]string) (string, error) {
	parts := strings.Split(path, "/")
	for i, part := range parts {
		t := parseTemplate(part)
		for j, literal := range t.literals {
			if plain, err := url.PathUnescape(literal); err == nil {
				literal = plain
			}
			t.literals[j] = strings.ReplaceAll((&url.URL{Path: literal}).EscapedPath(), "/", "%2F")
		}
		if parts[i] = t.fill(func(name string) string { return values[name] }); len(t.names) == 0 {
			continue
		}
		for _, reading := range readings(parts[i]) {
			for piece := range strings.SplitSeq(strings.ReplaceAll(reading, `\`, "/"), "/") {
				if strings.TrimSpace(piece) == "" || isDots(piece) {
					return "", fmt.Errorf(`path.%s can't be or hold an empty segment, "." or "..", which would lead to another operation`, t.names[0])
				}
			}
		}
	}
	return strings.Join(parts, "/"), nil
}

// A Route is an operation's place among the others.
type Route struct {
	id, method string
	segments   []template
}

// NewRoute returns an operation's route. Many servers ignore letter case, so routes do.
func NewRoute(id, method, path string) Route {
	route := Route{id: id, method: strings.Replace(method, http.MethodHead, http.MethodGet, 1)}
	for _, segment := range segments(strings.ToLower(path)) {
		route.segments = append(route.segments, parseTemplate(segment))
	}
	return route
}

func (r Route) matches(path []string) bool {
	return slices.EqualFunc(r.segments, path, template.matches)
}

// outranks reports whether a server could prefer r to other, for a path that both match.
func (r Route) outranks(other Route) bool {
	for i, segment := range r.segments {
		if segment.fixedLength() > other.segments[i].fixedLength() {
			return true
		}
	}
	return false
}

// Rival returns the id of another operation that a server could take an escaped path for, or "".
func (r Route) Rival(all []Route, path string) string {
	for _, reading := range readings(path) {
		whole := segments(strings.ToLower(reading))
		var stripped []string
		for _, segment := range whole {
			if segment = bare(segment); segment != "" {
				stripped = append(stripped, segment)
			}
		}
		for _, form := range slices.CompactFunc([][]string{whole, stripped}, slices.Equal) {
			own := r.matches(form)
			for _, other := range all {
				if other.method == r.method && other.id != r.id && other.matches(form) && (!own || other.outranks(r)) {
					return other.id
				}
			}
		}
	}
	return ""
}

// Deepens reports whether any reading of an escaped path has more segments than the route.
func (r Route) Deepens(path string) bool {
	return slices.ContainsFunc(readings(path), func(reading string) bool { return len(segments(reading)) > len(r.segments) })
}

// Climbs reports whether any reading of an escaped path has a segment that is "." or "..".
func Climbs(path string) bool {
	return slices.ContainsFunc(readings(path), func(reading string) bool { return slices.ContainsFunc(segments(reading), isDots) })
}
