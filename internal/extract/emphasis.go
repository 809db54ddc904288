package extract

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Word cuts text into runs anywhere, but Markdown's asterisks must hug whole stretches. So a run
// only tags its text with one of these, which no XML has, and its paragraph sets the asterisks.
const (
	plainTag = iota + 1
	italicTag
	boldTag
	boldItalicTag
)

func isTag(r rune) bool { return r >= plainTag && r <= boldItalicTag }

// literal keeps the document's own characters from being taken for emphasis or a footnote's mark.
var literal = strings.NewReplacer("*", `\*`, "[^", `\[^`, `\`, `\\`)

func (w *wordReader) tagged(text string, format *node) string {
	tag := plainTag
	if w.switchedOn(format, "i") {
		tag += italicTag - plainTag
	}
	if w.switchedOn(format, "b") {
		tag += boldTag - plainTag
	}
	return string(rune(tag)) + text + string(rune(plainTag))
}

// switchedOn looks in a run's own format, and then in its style and those that it is based on.
func (w *wordReader) switchedOn(format *node, name string) bool {
	found, style := format.child(name), w.styles[format.val("rStyle")]
	for hops := 0; found == nil && style != nil && hops < 20; hops++ {
		found, style = style.child("rPr", name), w.styles[style.val("basedOn")]
	}
	return on(found)
}

func untagged(text string) string { return strings.Join(strings.FieldsFunc(text, isTag), "") }

// A stretch is text of one look, within a line.
type stretch struct {
	tag  rune
	text []byte
}

func stretches(tagged string) (all []stretch) {
	tag := rune(plainTag)
	for _, r := range tagged {
		if isTag(r) {
			tag = r
			continue
		}
		own := tag
		if r == '\n' {
			own = plainTag
		}
		if len(all) == 0 || all[len(all)-1].tag != own {
			all = append(all, stretch{tag: own})
		}
		all[len(all)-1].text = utf8.AppendRune(all[len(all)-1].text, r)
	}
	return all
}

// emphasised turns tags into asterisks.
func emphasised(tagged string) string {
	var out strings.Builder
	all := stretches(tagged)
	for i, s := range all {
		before, after := ' ', ' '
		if i > 0 {
			before, _ = utf8.DecodeLastRune(all[i-1].text)
		}
		if i+1 < len(all) {
			after, _ = utf8.DecodeRune(all[i+1].text)
		}
		text := string(s.text)
		rest := strings.TrimLeftFunc(text, leftOutside(before))
		core := strings.TrimRightFunc(rest, leftOutside(after))
		if stars := strings.Repeat("*", int(s.tag-plainTag)); core != "" {
			text = text[:len(text)-len(rest)] + stars + core + stars + rest[len(core):]
		}
		out.WriteString(text)
	}
	return out.String()
}

// leftOutside says what asterisks can't enclose at an edge: spaces and, next to a word, punctuation.
func leftOutside(neighbour rune) func(rune) bool {
	breaksWords := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsPunct(r) || unicode.IsSymbol(r) }
	if breaksWords(neighbour) {
		return unicode.IsSpace
	}
	return breaksWords
}
