// Package line puts text on one line, for a name or a summary.
package line

import (
	"strings"
	"unicode"
)

// Of has single spaces in place of all spacing and control characters, and is valid UTF-8.
func Of(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, ""), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}

// Short has at most so many characters. It keeps control characters, so that whoever shows it can spell them out.
func Short(text string, most int) string {
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return string(runes)
}
