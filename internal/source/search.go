package source

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"

	"tidebreak/internal/blob"
	"tidebreak/internal/problem"
)

const (
	maxTerms    = 12
	maxHits     = 20
	snippetSize = 400 // characters
)

// A Hit is a place that has some of a query's words.
type Hit struct {
	Source  string `json:"source"`
	Name    string `json:"name"`
	At      string `json:"at"`
	Snippet string `json:"snippet"`
}

// terms splits a query into words, and a run of an unspaced script into pairs of characters.
// The whole query comes first, so that a place that has it as written ranks highest.
func terms(query string) (all []string) {
	whole := strings.Trim(fold(query), "'")
	add := func(term string) {
		if term != "" && !slices.Contains(all, term) && len(all) < maxTerms {
			all = append(all, term)
		}
	}
	add(whole)
	for word := range strings.FieldsFuncSeq(whole, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("'?!;()。、", r) }) {
		runes := []rune(strings.Trim(word, ".,:"))
		if len(runes) < 3 || !slices.ContainsFunc(runes, Unspaced) {
			add(string(runes))
			continue
		}
		for i := range len(runes) - 1 {
			add(string(runes[i : i+2]))
		}
	}
	return all
}

// Search returns the best places, and how many have any of the query's words. A rare word counts for more.
// It reads the sources through, and so needs no index, and no more memory for a larger source.
func Search(ctx context.Context, blobs blob.Dir, sources []Source, query string) (best []Hit, total int, err error) {
	wanted := terms(query)
	if len(wanted) == 0 {
		return nil, 0, problem.Invalid.Errorf("The query is empty. Give some words to look for.")
	}
	// Places that have the same terms rank alike, so only the first few of each set are kept.
	bySet, having, searched := map[int][]Hit{}, make([]int, len(wanted)), 0
	for _, s := range sources {
		for u, err := range s.units(ctx, blobs, s.all()) {
			if err != nil {
				return nil, 0, err
			}
			folded, set := fold(u.words()), 0
			for i, term := range wanted {
				if strings.Contains(folded, term) {
					set, having[i] = set|1<<i, having[i]+1
				}
			}
			if searched++; set == 0 {
				continue
			}
			if total++; len(bySet[set]) < maxHits {
				bySet[set] = append(bySet[set], Hit{s.ID, s.Name, s.all().only(u.Sheet, u.Number).String(), snippet(u.words(), folded, wanted)})
			}
		}
	}
	score := func(set int) (sum float64) {
		for i := range wanted {
			if set&(1<<i) != 0 {
				sum += math.Log(1 + float64(searched)/float64(having[i]))
			}
		}
		return sum
	}
	best = []Hit{}
	for _, set := range slices.SortedFunc(maps.Keys(bySet), func(a, b int) int { return cmp.Or(cmp.Compare(score(b), score(a)), a-b) }) {
		best = append(best, bySet[set]...)
	}
	return best[:min(len(best), maxHits)], total, nil
}

// snippet is the text around the longest term that it has. Folding changes lengths little, so proportion finds that.
func snippet(text, folded string, wanted []string) string {
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) <= snippetSize {
		return string(runes)
	}
	at, longest := 0, 0
	for _, term := range wanted {
		if i := strings.Index(folded, term); i >= 0 && len(term) > longest {
			at, longest = i, len(term)
		}
	}
	middle := len([]rune(folded[:at])) * len(runes) / len([]rune(folded))
	start := min(max(0, middle-snippetSize/2), len(runes)-snippetSize)
	return fmt.Sprintf("…%s…", string(runes[start:start+snippetSize]))
}
