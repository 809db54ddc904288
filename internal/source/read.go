package source

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"tidebreak/internal/blob"
	"tidebreak/internal/extract"
)

const (
	// readingSize keeps a reading within one page of a tool's result.
	readingSize = 22 << 10
	maxPictures = 5
	maxLine     = 1 << 20
)

// A Reading is some of a source, for a model.
type Reading struct {
	Text     string
	Pictures [][]byte
	Whole    bool // it has all that was asked for
}

// Heading introduces a source to a model.
func (s Source) Heading() string {
	heading := fmt.Sprintf("Source %s: %q, %s.", s.ID, s.Name, s.Extent())
	if s.URL != "" {
		heading += " From " + s.URL
	}
	return strings.Join(append([]string{heading}, s.Notes...), "\nNote: ")
}

// Read returns a source at a place, or with none from its start, as far as fits one result.
// Pages without text come as pictures.
func (st Store) Read(ctx context.Context, blobs blob.Dir, s Source, at string) (Reading, error) {
	return st.read(ctx, blobs, s, at, false)
}

// Look is Read with a picture of every page.
func (st Store) Look(ctx context.Context, blobs blob.Dir, s Source, at string) (Reading, error) {
	return st.read(ctx, blobs, s, at, s.Pages > 0)
}

func (st Store) read(ctx context.Context, blobs blob.Dir, s Source, at string, look bool) (r Reading, err error) {
	spot, err := s.Find(at)
	if err != nil {
		return r, err
	}
	var text strings.Builder
	text.WriteString(s.Heading() + "\n")
	if s.Kind == "image" {
		picture, err := st.Picture(ctx, blobs, s, 1)
		return Reading{text.String(), [][]byte{picture}, true}, err
	}
	var last Unit
	for u, err := range s.units(ctx, blobs, spot) {
		if err != nil {
			return r, err
		}
		shown, pictured := u.show(spot.Unit), look || slices.Contains(s.Pictures, u.Number) && spot.Unit == "page"
		if last.Number != 0 && (u.Number != last.Number || u.Sheet != last.Sheet) && (text.Len()+len(shown) > readingSize || pictured && len(r.Pictures) == maxPictures) {
			rest := Spot{Unit: spot.Unit, Sheet: u.Sheet, From: u.Number, To: spot.To}
			if len(s.Sheets) > 1 {
				text.WriteString("[Each sheet is read by its own name.]\n")
			}
			r.Text = fmt.Sprintf("%s[There is more. Go on with read_source at %q, or use search_sources.]", &text, rest)
			return r, nil
		}
		if text.Len() > maxLine && u.Number == last.Number && u.Sheet == last.Sheet {
			r.Text = text.String() + "[The rest of this line is left out. Use search_sources.]"
			return r, nil
		}
		if u.Sheet != last.Sheet {
			if err := s.introduce(ctx, &text, blobs, u); err != nil {
				return r, err
			}
		}
		if text.WriteString(shown); pictured {
			picture, err := st.Picture(ctx, blobs, s, u.Number)
			if err != nil {
				fmt.Fprintf(&text, "[Its picture could not be made: %s]\n", err)
			} else {
				r.Pictures = append(r.Pictures, picture)
				fmt.Fprintf(&text, "[It is given as picture %d.]\n", len(r.Pictures))
			}
		}
		last = u
	}
	if last.Number == 0 {
		text.WriteString("[There is nothing there.]")
	}
	r.Text, r.Whole = text.String(), true
	return r, nil
}

// introduce heads a sheet's rows, and repeats its header if they start below that.
func (s Source) introduce(ctx context.Context, text *strings.Builder, blobs blob.Dir, first Unit) error {
	fmt.Fprintf(text, "[sheet %s: each row's number, then its cells from column A]\n", first.Sheet)
	header, err := s.header(ctx, blobs, first.Sheet)
	if header != nil && header.Number < first.Number {
		text.WriteString(header.show("row"))
	}
	return err
}

// Picture returns a page, or an image, at a size that every model takes.
func (st Store) Picture(ctx context.Context, blobs blob.Dir, s Source, page int) ([]byte, error) {
	return extract.Picture(ctx, filepath.Join(string(blobs), s.Blob), page, st.options(s.Origin))
}
