package office

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"io/fs"
	"strings"
	"testing"
)

// Word refuses a whole file for one part that is not well formed.
func FuzzMarkdownMakesAWellFormedFile(f *testing.F) {
	f.Add("# A & <b>\n\n1. *c* **d** ~~e~~ `f`<cite ref=\"g\">h</cite>\n   - [x] [i](https://example.com/?a&b=\"c\") <https://example.com>\n\n> j\\\n> &#1;\n\n| k |\n|:-:|\n| l<br>m | n |\n\n```\no\x0b\n```\n---\n")
	f.Fuzz(func(t *testing.T, markdown string) {
		file, err := writeDocument(markdown, nil, func(string) ([]byte, error) { return nil, fs.ErrNotExist })
		if err != nil {
			return
		}
		archive, err := zip.NewReader(bytes.NewReader(file), int64(len(file)))
		if err != nil {
			t.Fatal(err)
		}
		for _, part := range archive.File {
			content, err := fs.ReadFile(archive, part.Name)
			if err != nil || xml.Unmarshal(content, new(struct{})) != nil || strings.Contains(string(content), noteMark) {
				t.Fatalf("%s is %s (%v)", part.Name, content, err)
			}
		}
	})
}
