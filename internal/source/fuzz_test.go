package source

import (
	"slices"
	"strings"
	"testing"

	"tidebreak/internal/extract"
	"tidebreak/internal/problem"
)

func FuzzMarks(f *testing.F) {
	f.Add("So<cite ref=\"a\" at='p. 2'>b &amp; c</cite>[^1] `[^2]`\n```\n[^3]\n```\n<cite ref=\"s\"/>: <cite <Source>", uint8(3))
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		var whole, streamed Marks
		var got strings.Builder
		for piece := range slices.Chunk([]byte(text), int(size)+1) {
			got.WriteString(streamed.Write(string(piece)))
		}
		got.WriteString(streamed.All(""))
		if want := whole.All(text); got.String() != want || !slices.Equal(streamed.References, whole.References) {
			t.Fatalf("in pieces it is %q, and whole %q", &got, want)
		}
		replaced := 0
		ReplaceReferences(text, func(n int) string { replaced = n; return "" })
		if replaced != len(whole.References) || len(Unmarked(text)) != len(text) || ourTags().MatchString(Defused(text)) {
			t.Fatalf("%d of %d references are replaced; unmarked %q; defused %q", replaced, len(whole.References), Unmarked(text), Defused(text))
		}
	})
}

func FuzzPlace(f *testing.F) {
	for _, at := range []string{"pp. 2–3", "lines 4-", "'Q1 ''25'!$B$2:C9", "sheet Q1 rows 2 to 3"} {
		f.Add(at, "Q1 '25")
	}
	f.Fuzz(func(t *testing.T, at, sheet string) {
		sheets := []extract.SheetInfo{{Name: "Q1", Rows: 9, Columns: 30}, {Name: "Of " + sheet, Rows: 9, Columns: 3}}
		for _, info := range []extract.Info{{Pages: 9}, {Slides: 9}, {Lines: 9}, {Sheets: sheets[:1]}, {Sheets: sheets}} {
			s := Source{Info: info}
			for _, at := range []string{at, sheets[1].Name + "!" + at} {
				spot, err := s.Find(at)
				if err != nil {
					if problem.KindOf(err) == problem.Unexpected {
						t.Fatal(err)
					}
				} else if again, err := s.Find(spot.String()); spot.To != end && (err != nil || again != spot || spot.From < 1 || spot.From > 9) {
					t.Fatalf("%#v reads back as %#v, %v", spot, again, err)
				}
			}
		}
	})
}
