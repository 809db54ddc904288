package index

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// A text finds itself, no word of it is syntax to a database, and a snippet is a piece of it.
func FuzzQuery(f *testing.F) {
	f.Add(`Straße "NEAR(a*" café's 東京都 ｆｕｌｌ ½ ℀`, "A café in 東京")
	f.Fuzz(func(t *testing.T, typed, other string) {
		q, indexed := parseQuery(typed), strings.Fields(indexWords(typed))
		for _, wanted := range q {
			if !utf8.ValidString(wanted) || strings.ContainsAny(wanted, "\"'\\*:&|() \x00") || len(typed) < MaxQuery && !slices.Contains(indexed, wanted) {
				t.Fatalf("it looks for %q among %q", wanted, indexed)
			}
		}
		if text := strings.ToValidUTF8(other+" "+typed, ""); !utf8.ValidString(strings.Join(q.snippet(text), "|")) {
			t.Fatalf("the snippet %q cuts a character", q.snippet(text))
		}
	})
}
