package source

import (
	"context"
	"iter"
	"strings"

	"tidebreak/internal/blob"
	"tidebreak/internal/extract"
)

// A Unit is one page, slide, line or row. A very long line comes as several with one number.
type Unit struct {
	Sheet  string   `json:"-"`
	Number int      `json:"number"`
	Text   string   `json:"text,omitempty"`
	Cells  []string `json:"cells,omitempty" doc:"From column A"`
}

// words is all that the unit says.
func (u Unit) words() string { return u.Text + strings.Join(u.Cells, " | ") }

// units yields those in a spot that aren't empty, and every page.
func (s Source) units(ctx context.Context, blobs blob.Dir, spot Spot) iter.Seq2[Unit, error] {
	return func(yield func(Unit, error) bool) {
		stored, err := blobs.Open(s.Text)
		if err != nil {
			yield(Unit{}, err)
			return
		}
		defer stored.Close() //nolint:errcheck // It was only read.
		past := false
		for part, err := range extract.Parts(stored, func(p extract.Place) bool {
			first := max(p.Page, p.Slide, p.Line)
			past = p.Sheet == spot.Sheet && first > spot.To
			return past || (spot.Sheet == "" || p.Sheet == spot.Sheet) && first <= spot.To && (first >= spot.From || first+p.Count > spot.From)
		}) {
			if past {
				return
			}
			if err == nil {
				err = ctx.Err()
			}
			if err != nil {
				yield(Unit{}, err)
				return
			}
			for _, u := range split(part) {
				if spot.From <= u.Number && u.Number <= spot.To && !yield(u, nil) {
					return
				}
			}
		}
	}
}

func split(p extract.Part) (units []Unit) {
	if number := max(p.Page, p.Slide); number > 0 {
		return []Unit{{Number: number, Text: p.Text}}
	}
	for i, row := range p.Rows {
		if len(row) > 0 {
			units = append(units, Unit{Sheet: p.Sheet, Number: p.Line + i, Cells: row})
		}
	}
	for i, line := range strings.Split(p.Text, "\n") {
		if line != "" {
			units = append(units, Unit{Number: p.Line + i, Text: line})
		}
	}
	return units
}

// show renders a unit as package extract does the part that it came from.
func (u Unit) show(unit string) string {
	part := extract.Part{Place: extract.Place{Sheet: u.Sheet, Line: u.Number}, Body: extract.Body{Text: u.Text, Rows: [][]string{u.Cells}}}
	switch unit {
	case "page":
		part.Page = u.Number
	case "slide":
		part.Slide = u.Number
	}
	return part.String()
}

// A Passage is a spot with what is around it, for people to look at.
type Passage struct {
	Spot    Spot   `json:"spot"`
	Exists  bool   `json:"exists" doc:"A place was asked for, and the source has it. If not, this is its start."`
	Header  *Unit  `json:"header,omitempty" doc:"The row that names a sheet's columns"`
	Units   []Unit `json:"units"`
	Earlier string `json:"earlier,omitempty" doc:"A place at which to go on"`
	Later   string `json:"later,omitempty"`
}

const maxPassage = 1 << 20

// Passage returns the surroundings of a place.
func (s Source) Passage(ctx context.Context, blobs blob.Dir, at string) (Passage, error) {
	spot, err := s.Find(at)
	p := Passage{Spot: spot, Exists: err == nil && at != "", Units: []Unit{}}
	if !p.Exists {
		if p.Spot = s.all().only(spot.Sheet, 1); p.Spot.Sheet == "" && len(s.Sheets) > 0 {
			p.Spot.Sheet = s.Sheets[0].Name
		}
	}
	reach := map[string]int{"page": 2, "slide": 10, "line": 150, "row": 100}[p.Spot.Unit]
	window := p.Spot.only(p.Spot.Sheet, max(1, p.Spot.From-reach))
	if window.To = end; window.From > 1 {
		p.Earlier = window.only(window.Sheet, window.From).String()
	}
	// A quotation may lie anywhere in a range.
	last, size := max(p.Spot.From+reach, min(p.Spot.To, p.Spot.From+20*reach)), 0
	for u, err := range s.units(ctx, blobs, window) {
		if err != nil {
			return p, err
		}
		if u.Number > p.Spot.From && (u.Number > last || size > maxPassage) {
			p.Later = window.only(window.Sheet, u.Number).String()
			break
		}
		if size += len(u.words()); size <= 2*maxPassage {
			p.Units = append(p.Units, u)
		}
	}
	p.Header, err = s.header(ctx, blobs, p.Spot.Sheet)
	return p, err
}

func (s Source) header(ctx context.Context, blobs blob.Dir, name string) (*Unit, error) {
	if row := s.sheet(name).Header; row > 0 {
		for u, err := range s.units(ctx, blobs, Spot{Sheet: name, From: row, To: row}) {
			return &u, err
		}
	}
	return nil, nil
}
