package files

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/git-pkgs/gitignore"
)

func FuzzCharset(f *testing.F) {
	f.Add("shift_jis", []byte("\x93\x8c\x8b\x9e"))
	f.Add("latin-1", []byte("\xff\xfea\x00\xfd\xff"))
	f.Add("", []byte("\xef\xbb\xbfcaf\xc3\xa9"))
	f.Fuzz(func(t *testing.T, name string, data []byte) {
		c, err := charsetNamed(name)
		if err != nil {
			return
		}
		text, err := c.decode(data)
		if err != nil {
			return
		}
		saved, err := c.of(data).encode(text)
		if again, _ := c.decode(saved); !utf8.ValidString(text) || err == nil && again != text {
			t.Fatalf("%q is saved, and reads back as %q", text, again)
		}
	})
}

// The matcher is a library's, but any repository's file reaches it in the server's own process.
func FuzzIgnoreRulesHoldOnlyBelowTheirFolder(f *testing.F) {
	f.Add([]byte("*.log\n!/a/**/b[[:digit:]-z]?\n\\#c\\ \n../d/\r\n"), "a/x.log")
	f.Fuzz(func(t *testing.T, patterns []byte, name string) {
		rules := gitignore.New("")
		rules.AddPatterns(patterns, "inner")
		rules.MatchPath("inner/"+name, false)
		if rules.MatchPath("outer/"+strings.ReplaceAll(name, "..", ""), false) {
			t.Fatal("it is ignored outside the folder")
		}
	})
}
