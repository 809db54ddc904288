package index

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"
	"pgregory.net/rapid"

	"tidebreak/internal/db/dbtest"
	"tidebreak/internal/turn/chat"
	"tidebreak/internal/turn/journal"
)

func open(t testing.TB) *Index {
	database := dbtest.Open(t)
	return New(database, journal.New(database, t.TempDir()))
}

func say(t testing.TB, x *Index, owner string, texts ...string) journal.Chat {
	var rows []chat.Imported
	for _, text := range texts {
		rows = append(rows, chat.Imported{Kind: "user", Text: text})
	}
	c, err := x.journal.Create(t.Context(), owner, func(*chat.State) ([]chat.Event, error) { return chat.Import(rows), nil })
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// found shows each hit's snippet, with what was searched for in brackets.
func found(t testing.TB, x *Index, owner, text string, limit int) (all []string) {
	hits, err := x.Search(t.Context(), owner, text, limit)
	if err != nil {
		t.Errorf("%q: %v", text, err)
	}
	for _, h := range hits {
		for i := 1; i < len(h.Parts); i += 2 {
			h.Parts[i] = "[" + h.Parts[i] + "]"
		}
		all = append(all, strings.Join(h.Parts, ""))
	}
	return all
}

func TestWordsAreFoundAsPeopleTypeThem(t *testing.T) {
	x := open(t)
	say(t, x, "other", "The invoices of someone else")
	say(t, x, "me", "Send the Invoices\nto the Café", "東京都の請求書を送る", "Große STRASSE, ΟΔΟΣ", "a AND b: report_v2.pdf",
		strings.Repeat("Some invoice. ", 30)+"The overdue invoice is here. "+strings.Repeat("More. ", 40))
	for text, want := range map[string][]string{
		"cafe INVOICE":    {"Send the [Invoices] to the [Café]"},
		"請求書":             {"東京都の[請求書]を送る"},
		"京":               {"東[京]都の請求書を送る"},
		"京請":              nil,
		"grosse οδος":     {"[Große] STRASSE, [ΟΔΟΣ]"},
		`"a" AND (b*`:     {"[a] [AND] [b]: report_v2.pdf"},
		"ｒｅｐｏｒｔ_v2.pdf":   {"a AND b: [report]_[v2].[pdf]"},
		"invoice NOT tax": nil,
		"se":              nil,
		"?!":              nil,
	} {
		if got := found(t, x, "me", text, 20); !slices.Equal(got, want) {
			t.Errorf("%s: %q", text, got)
		}
	}
	if got := found(t, x, "me", "invoice overdue", 20); len(got) != 1 || !strings.Contains(got[0], "[overdue] [invoice]") || !strings.HasPrefix(got[0], "…") {
		t.Errorf("in a long message: %q", got)
	}
}

func TestAnyTextFindsItselfAndNothingOfAnothers(t *testing.T) {
	x, owners := open(t), 0
	rapid.Check(t, func(r *rapid.T) {
		syntax := rapid.SampledFrom([]string{`"`, `'`, `\`, "*", ":*", " NEAR(", " OR ", "-", "^", "words:", "&", "\x00", "\xff", "½", "℀", "が", "́", "@me"})
		text := strings.Join(rapid.SliceOfN(rapid.OneOf(rapid.StringN(0, 8, -1), syntax), 1, 8).Draw(r, "pieces"), "")
		owners++
		owner := fmt.Sprint("owner", owners)
		say(t, x, owner, text)
		if hits := found(t, x, owner, text, 20); len(hits) != min(1, len(parseQuery(text))) || !utf8.ValidString(strings.Join(hits, "")) {
			r.Fatalf("%q found %q", text, hits)
		}
	})
}

func TestSearchesAtOnceIndexEachMessageOnce(t *testing.T) {
	x := open(t)
	var texts []string
	for i := range 3 * batchSize {
		texts = append(texts, fmt.Sprint("Note ", i))
	}
	c := say(t, x, "me", texts...)
	var searching errgroup.Group
	for range 4 {
		searching.Go(func() error {
			if got := found(t, x, "me", "note", 1000); len(got) != len(texts) || got[0] != "[Note] 599" {
				t.Errorf("%d hits", len(got))
			}
			return nil
		})
	}
	_ = searching.Wait()
	if err := c.Delete(t.Context()); err != nil || found(t, x, "me", "note", 10) != nil {
		t.Errorf("after deleting: %v", err)
	}
}

// BenchmarkSearch has 100,000 messages of 60 words in 2,000 chats. Their words are as unevenly common as a language's.
func BenchmarkSearch(b *testing.B) {
	x, random := open(b), rand.New(rand.NewPCG(1, 2))
	vocabulary := make([]string, 50_000)
	for i := range vocabulary {
		for range 3 + random.IntN(6) {
			vocabulary[i] += string(rune('a' + random.IntN(26)))
		}
	}
	zipf := rand.NewZipf(random, 1.1, 2, uint64(len(vocabulary)-1))
	for range 2000 {
		texts := make([]string, 50)
		for i := range texts {
			for range 60 {
				texts[i] += vocabulary[zipf.Uint64()] + " "
			}
		}
		say(b, x, "me", texts...)
	}
	began := time.Now()
	found(b, x, "me", vocabulary[0], 20)
	indexing := time.Since(began)
	for _, c := range [][2]string{{"commonest", vocabulary[0]}, {"three common", strings.Join(vocabulary[:3], " ")}, {"common and rare", vocabulary[0] + " " + vocabulary[9000]}, {"three middling", strings.Join(vocabulary[30:33], " ")}, {"rare", vocabulary[20_000]}} {
		b.Run(c[0], func(b *testing.B) {
			for b.Loop() {
				if found(b, x, "me", c[1], 20) == nil {
					b.Fatal("nothing was found")
				}
			}
			b.ReportMetric(indexing.Seconds(), "s-to-index")
		})
	}
}
