package cli

import (
	"flag"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"

	"tidebreak/internal/tool"
)

func init() { _ = flag.Set("rapid.seed", "1") } // The command line may choose another.

func TestParseAnswer(t *testing.T) {
	cities := tool.Question{Options: []string{"Oslo", "Rome, Italy", "Bern"}, Multiple: true}
	counts := tool.Question{Options: []string{"2", "1", "Many"}}
	for _, c := range []struct {
		q     tool.Question
		typed string
		want  tool.Answer // zero for an error
	}{
		{cities, " oslo ", tool.Answer{Choices: []string{"Oslo"}}},
		{cities, "rome, italy", tool.Answer{Choices: []string{"Rome, Italy"}}},
		{cities, "3, Oslo,1", tool.Answer{Choices: []string{"Bern", "Oslo"}}},
		{cities, "Oslo, if it is cheap", tool.Answer{Text: "Oslo, if it is cheap"}},
		{cities, "4", tool.Answer{}},
		{counts, "1", tool.Answer{Choices: []string{"1"}}},
		{counts, "3", tool.Answer{Text: "3"}},
		{counts, "1,2", tool.Answer{}},
		{tool.Question{}, "1,000", tool.Answer{Text: "1,000"}},
		{tool.Question{}, "", tool.Answer{}},
	} {
		got, err := parseAnswer(c.q, c.typed)
		if refuse := c.want.String() == ""; (err != nil) != refuse || !refuse && !reflect.DeepEqual(got, c.want) {
			t.Errorf("%q: got %+v, %v", c.typed, got, err)
		}
	}
}

func TestEveryOptionCanBeChosen(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		q := tool.Question{Options: rapid.SliceOfNDistinct(rapid.StringMatching(`[aA12]([aA12, ]*[aA12])?`), 1, 5, rapid.ID).Draw(t, "options")}
		for i, option := range q.Options {
			typed := []string{option}
			if numbered(q) {
				typed = append(typed, strconv.Itoa(i+1))
			}
			for _, text := range typed {
				if got, err := parseAnswer(q, text); err != nil || !slices.Equal(got.Choices, []string{option}) {
					t.Fatalf("%q gave %+v, %v", text, got, err)
				}
			}
		}
	})
}

func TestTextCannotDriveOrHideFromTheTerminal(t *testing.T) {
	if got, want := visible("a\x1b[2J\u202eb\u200b\U000E0041\r\né\t世"), `a\x1b[2J\u202eb\u200b\U000e0041\r`+"\né\t世"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	rapid.Check(t, func(t *rapid.T) {
		text := string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes")) + rapid.String().Draw(t, "text")
		if strings.ContainsFunc(inert(text), func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }) ||
			strings.ContainsFunc(oneLine(text), func(r rune) bool { return !unicode.IsPrint(r) }) {
			t.Fatalf("%q came through", text)
		}
	})
}
