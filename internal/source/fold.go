package source

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Unspaced reports whether a script is written without spaces between words.
func Unspaced(r rune) bool {
	return r >= 0xE00 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar) || r == 'ー' || r == '。' || r == '、'
}

// fold drops what differs between a passage and an honest quotation of it: letter case, ligatures and
// widths, kinds of quotation mark and dash, Markdown's marks, line breaks, and the hyphens at those.
func fold(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	var last rune
	space, hyphen := false, false
	for _, r := range norm.NFKC.String(strings.ReplaceAll(text, "—", " - ")) { // A long dash parts words, where a hyphen joins them.
		switch r {
		case '*', '_', '`', '\\', '\u00ad', '\u200b', '\ufeff':
			continue
		case '‘', '’', '‚', '“', '”', '„', '"':
			r = '\''
		case '‐', '‑', '–', '−':
			r = '-'
		}
		switch {
		case r == '|' || unicode.IsSpace(r):
			space = true
			continue
		case r == '-' && unicode.IsLetter(last) && !space && !hyphen:
			hyphen = true
			continue
		case hyphen && unicode.IsLetter(r):
			space = false
		case hyphen:
			out.WriteByte('-')
		}
		if space && last != 0 && !Unspaced(last) && !Unspaced(r) {
			out.WriteByte(' ')
		}
		last, space, hyphen = unicode.ToLower(r), false, false
		out.WriteRune(last)
	}
	return out.String()
}

var (
	// link is Markdown's, as fetched pages and Word files have them.
	link = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[([^\[\]]*)\]\((?:[^\s()]|\([^\s()]*\))*\)`) })
	// joint is where folding would make one number of two, as of 10² or 2*3.
	joint = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(\d)(\p{No}|\\?\*\d)`) })
)

// says reports whether a text holds a quotation, which may leave out the addresses of its links.
func says(text, quotation string) bool {
	apart := func(text string) string { return joint().ReplaceAllString(text, "$1^$2") }
	text, quotation = apart(text), apart(quotation)
	return quotes(fold(text), quotation) || strings.Contains(text, "](") && quotes(fold(link().ReplaceAllString(text, "$1")), quotation)
}

// quotes reports whether folded text holds a quotation in one piece. A gap could hide a "not", in any language.
func quotes(text, quotation string) bool {
	piece := trimmed(quotation)
	return piece != "" && hasWhole(text, piece)
}

// trimmed folds a quotation, and drops the punctuation and ellipses around it.
func trimmed(quotation string) string {
	piece := strings.TrimPrefix(strings.TrimLeft(fold(quotation), " '[]"), "...")
	return strings.TrimRight(strings.TrimLeft(piece, " '[]"), " '[].,;:")
}

// hasWhole finds a piece that is not part of a longer word or number: "legal" is not in "illegal", nor "20" in "-20.5",
// "-$20", "(20)" or ".20", nor "can" in "can't".
func hasWhole(text, piece string) bool {
	first, _ := utf8.DecodeRuneInString(piece)
	last, _ := utf8.DecodeLastRuneInString(piece)
	for from := 0; ; from++ {
		at := strings.Index(text[from:], piece)
		if at < 0 {
			return false
		}
		from += at
		before, after := []rune("    "+text[max(0, from-12):from]), []rune(text[from+len(piece):min(len(text), from+len(piece)+8)]+"..")
		near, far := before[len(before)-1], before[len(before)-2]
		negated := last == 'n' && after[0] == '\'' && after[1] == 't'
		minusFollows := unicode.IsDigit(last) && after[0] == '-' && (after[1] == ' ' || after[1] == '.')
		if !negated && !minusFollows && !startsEarlier(before, text[from:]) && !runsOn(first, near, far) && !runsOn(last, after[0], after[1]) {
			return true
		}
	}
}

// amount matches a figure with its currency or unit, and any bracket that closes after it.
var amount = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:\p{Sc} ?)?\.?\d(?:[.,' ]?\d)*(?: ?(?:[%\p{Sc}]|\pL{1,3}))?( ?\))?`)
})

// startsEarlier reports whether a text starts with an amount that has a decimal point
// or a minus sign before it, or the brackets around it that mean a loss in accounts.
func startsEarlier(before []rune, text string) bool {
	found := amount().FindStringSubmatch(text)
	if found == nil {
		return false
	}
	if n := len(before); unicode.Is(unicode.Sc, before[n-1]) {
		before = before[:n-1]
	} else if before[n-1] == ' ' && unicode.Is(unicode.Sc, before[n-2]) {
		before = before[:n-2]
	}
	near, far := before[len(before)-1], before[len(before)-2]
	return near == '-' && !inWord(far) || near == '.' && (strings.ContainsRune(" -(", far) || unicode.Is(unicode.Sc, far)) ||
		found[1] != "" && (near == '(' || near == ' ' && far == '(')
}

func inWord(r rune) bool { return (unicode.IsLetter(r) || unicode.IsDigit(r)) && !Unspaced(r) }

func runsOn(edge, near, far rune) bool {
	return inWord(edge) && inWord(near) || unicode.IsDigit(edge) && (near == '.' || near == ',') && unicode.IsDigit(far)
}
