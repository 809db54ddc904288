package mcp

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf16"
)

// A shorter value may be a word or a number, such as "root" or "5432", which would blot out half the text.
const minSecret = 8

// isDistinct accepts a shorter secret too if, like "s3cret", it is neither.
func isDistinct(secret string) bool {
	return len(secret) >= minSecret ||
		len(secret) > 4 && strings.ContainsFunc(secret, unicode.IsLetter) && strings.ContainsFunc(secret, func(r rune) bool { return !unicode.IsLetter(r) })
}

// A scrubber takes a server's secrets out of what the server says.
type scrubber struct {
	mu      sync.RWMutex
	secrets []secretPattern // the longest first, so that one secret inside another leaves nothing
}

type secretPattern struct {
	secret string
	*regexp.Regexp
}

func (s *scrubber) learn(secrets ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, secret := range secrets {
		if isDistinct(secret) && !slices.ContainsFunc(s.secrets, func(p secretPattern) bool { return p.secret == secret }) {
			s.secrets = append(s.secrets, secretPattern{secret, spellings(secret)})
		}
	}
	slices.SortFunc(s.secrets, func(a, b secretPattern) int { return len(b.secret) - len(a.secret) })
}

// spellings matches a secret with any of its characters escaped for JSON or a
// URL, any number of times over. Each language's encoder escapes different ones.
func spellings(secret string) *regexp.Regexp {
	var pattern strings.Builder
	for _, r := range secret {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			pattern.WriteRune(r)
			continue
		}
		fmt.Fprintf(&pattern, `(?:\\*\x{%x}|(?i:`, r)
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&pattern, `\\+u%04x`, unit)
		}
		pattern.WriteByte('|')
		for _, b := range []byte(string(r)) {
			fmt.Fprintf(&pattern, `%%%02x`, b)
		}
		pattern.WriteString(")" + map[rune]string{'\n': `|\\+n`, '\r': `|\\+r`, '\t': `|\\+t`, ' ': `|\+`}[r] + ")")
	}
	return regexp.MustCompile(pattern.String())
}

var (
	secretName  = regexp.MustCompile(`(?i)key|token|secret|pass|pwd|auth|cred|private|cookie|session`)
	settingName = regexp.MustCompile(`(?i)(^|_)(env|environment|mode|level|region|lang|language|locale|format|transport|type|host|user|username|name|db|database|schema|project|org|profile|branch)$`)
	plainWords  = regexp.MustCompile(`^[a-z]{1,12}([-_.][A-Za-z]{1,9}){0,2}(-\d)?$`)
)

// learnVariable spares a setting such as NODE_ENV=production or NOTES_DIR=/srv/notes, since the
// model needs those words in schemas and results. A value in doubt is hidden.
func (s *scrubber) learnVariable(name, value string) {
	setting := len(value) < minSecret || settingName.MatchString(name) && plainWords.MatchString(value)
	if !isPath(value) && (!setting || secretName.MatchString(name)) {
		s.learn(value)
	}
}

func isPath(value string) bool {
	if !filepath.IsAbs(value) {
		return false
	}
	_, err := os.Stat(value)
	return err == nil
}

func (s *scrubber) text(text string) string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, pattern := range s.secrets {
		text = pattern.ReplaceAllLiteralString(text, "[hidden]")
	}
	return text
}

// maxErrorText bounds what a server can make us store and show as a problem.
const maxErrorText = 4 << 10

func (s *scrubber) error(err error) error {
	if err == nil {
		return nil
	}
	text := s.text(err.Error())
	return reworded{strings.ToValidUTF8(text[:min(len(text), maxErrorText)], ""), err}
}

// A reworded error is still its cause, for errors.Is.
type reworded struct {
	text  string
	cause error
}

func (r reworded) Error() string { return r.text }
func (r reworded) Unwrap() error { return r.cause }
