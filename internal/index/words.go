package index

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"tidebreak/internal/source"
)

const (
	maxWord = 64 // bytes; a longer one is found by its start
	// maxWords bounds the bytes of a message's distinct words, below what PostgreSQL takes.
	maxWords = 400_000
	// leastPrefix is the length from which a query's word also finds those that start with it.
	leastPrefix = 3
)

// A word is folded, and knows where in its text it stands.
type word struct {
	text     string
	from, to int
}

// wordsOf gives runs of letters and digits. In scripts without spaces, each character is a word, and so is each pair.
func wordsOf(text string) iter.Seq[word] {
	return func(yield func(word) bool) {
		start, before := -1, -1 // of the run, and of the character before if that is unspaced
		say := func(from, to int) bool {
			folded := fold(text[from:to])
			return folded == "" || yield(word{folded, from, to})
		}
		for i, r := range text + " " {
			inWord := unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r)
			alone := inWord && source.Unspaced(r)
			if start >= 0 && (!inWord || alone) {
				if !say(start, i) {
					return
				}
				start = -1
			}
			switch end := i + utf8.RuneLen(r); {
			case alone:
				if before >= 0 && !say(before, end) || !say(i, end) {
					return
				}
				before = i
				continue
			case inWord && start < 0:
				start = i
			}
			before = -1
		}
	}
}

// fold drops letter case, widths and accents. What is left has no punctuation, so no query syntax.
func fold(text string) string {
	text = strings.Map(func(r rune) rune {
		if r >= 0x300 && r <= 0x36F || r < utf8.RuneSelf && !unicode.IsLetter(r) && !unicode.IsDigit(r) || unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToLower(unicode.ToUpper(r))
	}, norm.NFKD.String(text))
	text = strings.ReplaceAll(text, "ß", "ss")
	return strings.ToValidUTF8(text[:min(len(text), maxWord)], "")
}

func indexWords(text string) string {
	var words []string
	seen, size := map[string]bool{}, 0
	for w := range wordsOf(text) {
		if !seen[w.text] {
			if size += len(w.text) + 5; size > maxWords {
				break
			}
			seen[w.text], words = true, append(words, w.text)
		}
	}
	return strings.Join(words, " ")
}

// A query is words that must all occur.
type query []string

func parseQuery(text string) (q query) {
	for w := range wordsOf(text) {
		if !slices.Contains(q, w.text) {
			q = append(q, w.text)
		}
	}
	return q
}

func isPrefix(wanted string) bool { return utf8.RuneCountInString(wanted) >= leastPrefix }

// finds returns the place in the query of the word that finds w, or -1.
func (q query) finds(w word) int {
	return slices.IndexFunc(q, func(wanted string) bool {
		return w.text == wanted || isPrefix(wanted) && strings.HasPrefix(w.text, wanted)
	})
}

// spell writes the query for a database: each word between quotes, with a mark if it is a prefix.
func (q query) spell(quote, prefix, and string) string {
	terms := make([]string, len(q))
	for i, wanted := range q {
		if terms[i] = quote + wanted + quote; isPrefix(wanted) {
			terms[i] += prefix
		}
	}
	return strings.Join(terms, and)
}
