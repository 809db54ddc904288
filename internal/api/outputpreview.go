package api

import (
	"context"
	"io"
	"os"
	"path"
	"strings"
	"sync"

	"tidebreak/internal/extract"
	"tidebreak/internal/problem"
	"tidebreak/internal/turn/chat"
)

// An OutputKind says how an output is shown. It goes by the file's name alone.
type OutputKind string

const (
	kindMarkdown OutputKind = "markdown"
	kindText     OutputKind = "text"
	kindTable    OutputKind = "table"
	kindImage    OutputKind = "image"
	kindPDF      OutputKind = "pdf"
	kindPage     OutputKind = "page"
	kindOther    OutputKind = "other"
)

// maxPreviewText bounds the text of a preview, and of each side of a comparison.
const maxPreviewText = 2 << 20

func extensionOf(name string) string { return strings.ToLower(strings.TrimPrefix(path.Ext(name), ".")) }

func outputKind(name string) OutputKind {
	switch extensionOf(name) {
	case "md", "markdown", "docx":
		return kindMarkdown
	case "csv", "tsv", "xlsx", "xlsm":
		return kindTable
	case "pdf":
		return kindPDF
	case "html", "htm":
		return kindPage
	case "doc", "ppt", "pptx", "xls", "odt", "ods", "odp", "zip", "gz", "tgz", "tar", "parquet", "sqlite", "mp3", "mp4", "wav", "tif", "tiff":
		return kindOther
	}
	if imageType(name) != "" {
		return kindImage
	}
	return kindText
}

func imageType(name string) string {
	switch extension := extensionOf(name); extension {
	case "png", "jpeg", "gif", "webp", "avif", "bmp":
		return "image/" + extension
	case "jpg":
		return "image/jpeg"
	case "svg":
		return "image/svg+xml"
	}
	return ""
}

// hasContent reports whether an output can be read as text or tables.
func hasContent(name string) bool {
	kind := outputKind(name)
	return kind != kindPDF && kind != kindOther && (kind != kindImage || extensionOf(name) == "svg")
}

// An OutputPreview holds a table's sheets, or else text.
type OutputPreview struct {
	Sheets []extract.Sheet `json:"sheets,omitempty"`
	Text   string          `json:"text,omitempty"`
	Cut    bool            `json:"cut,omitzero" doc:"The text is only the first 2 MiB"`
	Beside map[string]int  `json:"beside,omitempty" doc:"For Markdown: the version of each output that goes with this one"`
}

func previewOutput(ctx context.Context, s session, in OutputRef) (OutputPreview, error) {
	output, beside, err := s.output(ctx, in)
	if err != nil {
		return OutputPreview{}, err
	}
	preview, err := s.readOutput(ctx, in.Chat, output)
	if outputKind(output.Path) == kindMarkdown {
		preview.Beside = map[string]int{}
		for name, other := range beside {
			preview.Beside[name] = other.Version
		}
	}
	return preview, err
}

func (s session) readOutput(ctx context.Context, id string, output chat.Output) (preview OutputPreview, err error) {
	if !hasContent(output.Path) {
		return preview, problem.Invalid.Errorf("%s is neither text nor a table. Export it with `tidebreak output export`, and open it in another program.", output.Path)
	}
	file, err := s.chat(id).Blobs().Open(output.Blob)
	if err != nil {
		return preview, err
	}
	defer file.Close() //nolint:errcheck // It was only read.
	return previewFile(ctx, file, output.Path)
}

func previewFile(ctx context.Context, file *os.File, name string) (preview OutputPreview, err error) {
	switch extension := extensionOf(name); extension {
	case "xlsx", "xlsm":
		preview.Sheets, err = extract.Workbook(ctx, file)
	case "docx":
		preview.Text, preview.Cut, err = documentText(ctx, file.Name(), name)
	case "csv", "tsv":
		preview.Sheets = make([]extract.Sheet, 1)
		preview.Sheets[0], err = extract.Delimited(file, map[string]byte{"csv": ',', "tsv": '\t'}[extension])
	default:
		preview.Text, preview.Cut, err = extract.Text(file, maxPreviewText)
	}
	return preview, err
}

// documentText is a Word document as Markdown, which keeps its structure and emphasis, but not its layout.
func documentText(ctx context.Context, file, name string) (_ string, cut bool, err error) {
	parts, into := io.Pipe()
	var reading sync.WaitGroup
	defer reading.Wait()
	defer parts.Close() //nolint:errcheck // It never fails.
	reading.Go(func() {
		_, err := extract.Document(ctx, file, into, extract.Options{Name: name, ForDisplay: true})
		_ = into.CloseWithError(err)
	})
	var text strings.Builder
	line := 1
	for part, err := range extract.Parts(parts, func(extract.Place) bool { return true }) {
		if err != nil || text.Len() > maxPreviewText {
			return text.String(), true, err
		}
		text.WriteString(strings.Repeat("\n", max(0, part.Line-line)) + part.Text)
		line = part.Line + strings.Count(part.Text, "\n")
	}
	return text.String(), false, nil
}
