// Package scrub takes known secrets out of what a server says, however they are escaped there.
package scrub

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf16"

	"tidebreak/internal/problem"
)

// MinSecret is the length from which any value is hidden. A shorter one may be a
// word or a number, such as "root" or "5432", which would blot out half the text.
const MinSecret = 8

// isDistinct accepts a shorter secret too if, like "s3cret", it is neither.
func isDistinct(secret string) bool {
	return len(secret) >= MinSecret ||
		len(secret) > 4 && strings.ContainsFunc(secret, unicode.IsLetter) && strings.ContainsFunc(secret, func(r rune) bool { return !unicode.IsLetter(r) })
}

// A Scrubber hides the secrets that it has learnt. It is safe for concurrent use.
type Scrubber struct {
	mu      sync.RWMutex
	secrets []secretPattern // the longest first, so that one secret inside another leaves nothing
}

type secretPattern struct {
	secret string
	forms  []*regexp.Regexp // apart, since one that starts with a literal is found far sooner
}

// Learn adds secrets.
func (s *Scrubber) Learn(secrets ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, secret := range secrets {
		if isDistinct(secret) && !slices.ContainsFunc(s.secrets, func(p secretPattern) bool { return p.secret == secret }) {
			forms := []*regexp.Regexp{spellings(secret)}
			for _, encoded := range withinBase64(secret) {
				forms = append(forms, spellings(encoded))
			}
			s.secrets = append(s.secrets, secretPattern{secret, forms})
		}
	}
	slices.SortFunc(s.secrets, func(a, b secretPattern) int { return len(b.secret) - len(a.secret) })
}

// withinBase64 returns what a secret becomes inside a longer text in base64, at each of the three
// alignments and in both alphabets. The characters at its ends are left out, as they depend on that text.
func withinBase64(secret string) (all []string) {
	for offset := range 3 {
		data := append(make([]byte, offset), secret...)
		for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
			own := strings.TrimLeft(encoding.EncodeToString(data)[(offset*8+5)/6:len(data)*8/6], "+/-_")
			if len(own) >= MinSecret {
				all = append(all, own)
			}
		}
	}
	return slices.Compact(all)
}

// otherEscapes are those that don't follow from a character's number.
var otherEscapes = map[rune]string{
	'\n': `|\\+n`, '\r': `|\\+r`, '\t': `|\\+t`, '\b': `|\\+b`, '\f': `|\\+f`, ' ': `|\+`,
	'&': "|&amp;", '<': "|&lt;", '>': "|&gt;", '"': "|&quot;", '\'': "|&apos;",
}

// spellings matches a secret with any of its characters escaped for HTML, or for JSON
// or a URL any number of times over. Each language's encoder escapes different ones.
func spellings(secret string) *regexp.Regexp {
	var pattern strings.Builder
	// A server chooses its tokens, and a longer pattern might not compile.
	for _, r := range fmt.Sprintf("%.20000s", secret) {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			pattern.WriteRune(r)
			continue
		}
		fmt.Fprintf(&pattern, `(?:\\*\x{%x}|(?i:&#0*%[1]d;|&#x0*%[1]x;|`, r)
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&pattern, `\\+u%04x`, unit)
		}
		pattern.WriteByte('|')
		for _, b := range []byte(string(r)) {
			fmt.Fprintf(&pattern, `%%(?:25)*%02x`, b)
		}
		pattern.WriteString(")" + otherEscapes[r] + ")")
	}
	return regexp.MustCompile(pattern.String())
}

// Full reports whether it knows so many secrets, such as months of expired tokens, that it should be replaced.
func (s *Scrubber) Full() bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return len(s.secrets) >= 100
}

// Text returns text with "[hidden]" in place of each secret.
func (s *Scrubber) Text(text string) string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, pattern := range s.secrets {
		for _, form := range pattern.forms {
			if form.MatchString(text) { // Replacing copies the text even if nothing is found.
				text = form.ReplaceAllLiteralString(text, "[hidden]")
			}
		}
	}
	return text
}

// MaxErrorText bounds what a server can make us store and show as a problem.
const MaxErrorText = 4 << 10

// Error hides the secrets in an error's text, and bounds it.
func (s *Scrubber) Error(err error) error {
	if err == nil {
		return nil
	}
	text := s.Text(err.Error())
	return problem.Reword(err, strings.ToValidUTF8(text[:min(len(text), MaxErrorText)], ""))
}
