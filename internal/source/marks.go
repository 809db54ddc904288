package source

import (
	"bytes"
	"fmt"
	"html"
	"regexp"
	"strings"
	"sync"
)

// A Reference is what a model wrote as <cite ref="SOURCE" at="PLACE">quotation</cite>.
type Reference struct{ Source, At, Quote string }

const (
	opening = "<cite "
	closing = "</cite>"
	// maxReference is how far a tag may run before it is taken for ordinary text.
	maxReference = 4000
)

var attribute = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(\w+) ?= ?(?:"([^"]*)"|'([^']*)')`) })

// Marks turns the references in a text into [^1], [^2] and so on. A mark that the text
// has of its own becomes [?1], unless it is in code. The result is the same however the
// text is cut into pieces. The zero value is ready.
type Marks struct {
	References []Reference
	held       string // may be the start of a reference or a mark
	code       code
	plain      bool // references stay as they are
}

// Write takes more of the text, and returns as much as is settled.
func (m *Marks) Write(piece string) string { return m.write(piece, true) }

// All takes a whole text, and numbers on from those before.
func (m *Marks) All(text string) string {
	defer func() { m.code = code{} }()
	return m.write(text, false)
}

// Unmarked is a text in which nothing was checked, so nothing may look so. It is as long as before.
func Unmarked(text string) string {
	if !strings.Contains(text, "[^") {
		return text
	}
	return (&Marks{plain: true}).All(text)
}

// ReplaceReferences puts a mark of the caller's in place of each reference, numbered as [Marks] does, and changes nothing else.
func ReplaceReferences(text string, mark func(n int) string) string {
	var out strings.Builder
	for n := 1; ; {
		start := strings.Index(text, opening)
		if start < 0 {
			return out.String() + text
		}
		out.WriteString(text[:start])
		_, length, _ := readReference(text[start:])
		if length == 0 {
			out.WriteByte('<')
		} else {
			out.WriteString(mark(n))
			n++
		}
		text = text[start+max(length, 1):]
	}
}

func (m *Marks) write(piece string, more bool) string {
	var out strings.Builder
	for m.held += piece; m.held != ""; {
		text, length, undecided := m.next()
		if undecided && more {
			break
		}
		out.WriteString(text)
		m.code.follow(text)
		m.held = m.held[length:]
	}
	return out.String()
}

// next returns what the start of the held text becomes if no more follows, and whether more could change that.
func (m *Marks) next() (text string, length int, undecided bool) {
	switch m.held[0] {
	case '<':
		reference, length, undecided := readReference(m.held)
		if length == 0 || m.plain {
			return "<", 1, undecided
		}
		m.References = append(m.References, reference)
		return m.last(), length, false
	case '[':
		number, raised := strings.CutPrefix(m.held, "[^")
		rest := strings.TrimLeft(number, "0123456789")
		if !raised || rest == number || !strings.HasPrefix(rest, "]") {
			return "[", 1, m.held == "[" || raised && rest == ""
		}
		inCode, undecided := m.code.holds(rest)
		if inCode {
			return "[", 1, undecided
		}
		return "[?", 2, undecided
	case ':':
		if m.References != nil && string(bytes.TrimSpace(m.code.line)) == m.last() { // The line would pass for the footnote.
			return " :", 1, false
		}
	}
	if length = 1 + strings.IndexAny(m.held[1:], "<[:"); length == 0 {
		length = len(m.held)
	}
	return m.held[:length], length, false
}

func (m *Marks) last() string { return fmt.Sprintf("[^%d]", len(m.References)) }

// readReference returns no length if text doesn't start with one.
func readReference(text string) (r Reference, length int, undecided bool) {
	if !strings.HasPrefix(text, opening) {
		return r, 0, strings.HasPrefix(opening, text)
	}
	more := len(text) < maxReference
	text = text[:min(len(text), maxReference)]
	tag, rest, whole := strings.Cut(text, ">")
	if !whole {
		return r, 0, more
	}
	for _, m := range attribute().FindAllStringSubmatch(tag, -1) {
		if field := map[string]*string{"ref": &r.Source, "at": &r.At}[m[1]]; field != nil {
			*field = strings.TrimSpace(html.UnescapeString(m[2] + m[3]))
		}
	}
	quote, _, closed := strings.Cut(rest, closing)
	switch {
	case r.Source == "":
		return r, 0, false
	case strings.HasSuffix(tag, "/"):
		return r, len(tag) + 1, false
	case strings.Contains(quote, opening):
		return r, 0, false
	case !closed:
		return r, 0, more
	}
	r.Quote = strings.Join(strings.Fields(html.UnescapeString(quote)), " ")
	return r, len(tag) + 1 + len(quote) + len(closing), false
}
