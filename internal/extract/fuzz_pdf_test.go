//go:build faults

package extract

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/klippa-app/go-pdfium/requests"
)

// PDFium parses the file. What is ours is the order and joining of a page's text, which may lose no letter.
func FuzzPDFPage(f *testing.F) {
	f.Add(textAt(50, 0, "High") + textAt(300, 0, "Low wa-") + textAt(50, 1, "tide") + textAt(300, 1, "ter") + "BT /F 6 Tf 70 742 Td (2) Tj 0 1 -1 0 90 90 Tm [(a) -900 (b)] TJ ET")
	fileWith := func(drawn string) *io.SectionReader {
		content := pdfWith("", "", drawn)
		return io.NewSectionReader(strings.NewReader(content), 0, int64(len(content)))
	}
	letters := func(text string) string {
		return string(slices.DeleteFunc(slices.Sorted(slices.Values([]byte(text))), func(b byte) bool { return b < 'a' || b > 'z' }))
	}
	p, err := (&reading{Options: Options{Cache: cache}, file: fileWith("")}).openPDF()
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, drawn string) {
		if p.file = fileWith(drawn); p.reopen() != nil {
			t.Fatal("it doesn't open")
		}
		got, err := p.pageText(p.page(1))
		theirs, failure := p.GetPageText(&requests.GetPageText{Page: p.page(1)})
		if err != nil || failure != nil || len(letters(got)) < len(letters(theirs.Text)) {
			t.Fatalf("got %q, %v\nfrom %+v, %v", got, err, theirs, failure)
		}
	})
}
