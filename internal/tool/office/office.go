// Package office has the tools that write Word documents and workbooks. They need
// no other program and no network, and what they cite is checked as an answer's is.
package office

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"tidebreak/internal/source"
	"tidebreak/internal/tool"
	"tidebreak/internal/tool/files"
)

// Cite checks each reference in some texts. It returns them with [^N] in place
// of each, where N counts from 1 across all of them, and the citations in that order.
type Cite func(ctx context.Context, env tool.Env, texts []string) ([]string, []source.Citation)

type writers struct {
	dataDir string
	cite    Cite
}

// Tools returns write_document and write_workbook.
func Tools(dataDir string, cite Cite) []tool.Tool {
	w := writers{dataDir, cite}
	return []tool.Tool{
		tool.New("write_document", "Make a Word file (.docx only; other files take write_file) from Markdown. Citations become footnotes, and images are PNG or JPEG files.",
			`{"type":"object","properties":{"path":{"type":"string"},"markdown":{"type":"string"}},"required":["path","markdown"],"additionalProperties":false}`, w.document),
		tool.New("write_workbook", `Write an Excel file. Each sheet's first row is its header. A cell is a number, a boolean, null, text (always text; its citations go in a Source column), `+
			`{"formula":"SUM(B2:B9)"}, {"date":"2027-01-31"} or {"value":0.25}; those take a "format" such as "0.0%".`,
			`{"type":"object","properties":{"path":{"type":"string"},"sheets":{"type":"array","minItems":1,"items":{"type":"object","properties":{"name":{"type":"string"},`+
				`"rows":{"type":"array","items":{"type":"array","items":{}}}},"required":["rows"],"additionalProperties":false}}},"required":["path","sheets"],"additionalProperties":false}`, w.workbook),
	}
}

func (w writers) target(env tool.Env, path, extension string) (files.File, error) {
	if !strings.EqualFold(filepath.Ext(path), extension) {
		return files.File{}, fmt.Errorf("The path must end in %s, such as output/report%[1]s. For any other kind of file, use write_file.", extension)
	}
	return files.Find(w.dataDir, env, path)
}

type documentArgs struct{ Path, Markdown string }

const maxImage = 16 << 20

func (w writers) document(_ context.Context, env tool.Env, args documentArgs) (tool.Prepared, error) {
	file, err := w.target(env, args.Path, ".docx")
	if err != nil {
		return tool.Prepared{}, err
	}
	// As in Markdown, a path is from the document's folder; or else, as models often write it, from the workspace.
	image := func(path string) (content []byte, err error) {
		for _, from := range []string{filepath.Join(filepath.Dir(file.Path()), path), path} {
			if content, err = w.read(env, from); err == nil {
				break
			}
		}
		return content, err
	}
	call, err := file.Saving(func(ctx context.Context) ([]byte, string, error) {
		_, citations := w.cite(ctx, env, []string{args.Markdown})
		content, err := writeDocument(args.Markdown, citations, image)
		return content, unverified(citations), err
	})
	return showing(call, func() string { return documentProof(args.Markdown) }), err
}

func (w writers) read(env tool.Env, path string) ([]byte, error) {
	found, err := files.Find(w.dataDir, env, path)
	if err != nil {
		return nil, err
	}
	file, err := found.Open()
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // It was only read.
	content, err := io.ReadAll(io.LimitReader(file, maxImage+1))
	if len(content) > maxImage {
		return nil, fmt.Errorf("It is over the limit of %d MiB.", maxImage>>20)
	}
	return content, err
}

// unverified tells the model what to mend.
func unverified(citations []source.Citation) string {
	const maxNamed = 20
	var faults []string
	for _, c := range citations {
		if !c.Verified {
			faults = append(faults, c.Footnote())
		}
	}
	if faults == nil {
		return ""
	}
	return fmt.Sprintf(" Citations that are unverified, and marked so in it: %d. Mend them, and write it again.\n- %s", len(faults), strings.Join(faults[:min(len(faults), maxNamed)], "\n- "))
}
