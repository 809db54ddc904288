package files

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"tidebreak/internal/blob"
	"tidebreak/internal/tool"
)

const (
	writeDescription = "Create or overwrite a text file. Makes missing folders. For a part, use edit_file."
	writeSchema      = `{"type":"object","properties":{"path":{"type":"string"},"content":{"type":"string"},"encoding":{"type":"string"}},"required":["path","content"],"additionalProperties":false}`
)

// writeArgs takes an encoding because models that have seen read_file's add one.
type writeArgs struct{ Path, Content, Encoding string }

func prepareWrite(_ context.Context, r *reach, args writeArgs) (tool.Prepared, error) {
	p, err := r.locateFileToChange(args.Path)
	if err != nil {
		return tool.Prepared{}, err
	}
	if set, _ := charsetNamed(args.Encoding); set.name != plainUTF8.name {
		return tool.Prepared{}, errors.New("write_file writes only UTF-8. Leave the encoding out, or change a file in another one with edit_file.")
	}
	if len(args.Content) > maxFile {
		return tool.Prepared{}, p.failed("written", errTooLarge)
	}
	return tool.Prepared{
		Summary: "Write " + p.label(),
		File:    p.spelling(),
		Action:  changing(p),
		Preview: func() *tool.Preview { return previewWrite(p, args.Content) },
		Run: func(context.Context) (tool.Result, error) {
			old, _ := p.stat() // Saving meets any fault again.
			changes, err := p.replace([]byte(args.Content), old)
			if err != nil {
				return tool.Result{}, p.failed("written", err)
			}
			return tool.Result{Text: fmt.Sprintf("Wrote %s to %s.", count(len(args.Content), "byte"), p), Changes: changes}, nil
		},
	}, nil
}

func (r *reach) locateFileToChange(name string) (place, error) {
	p, err := r.locate(name)
	if err != nil {
		return p, err
	}
	if p.rel == "." || endsInSlash(name) {
		return p, fmt.Errorf("%q names a folder. End the path with the name of a file.", name)
	}
	return p, p.checkWritable()
}

func previewWrite(p place, content string) *tool.Preview {
	info, err := p.stat()
	if err != nil {
		return &tool.Preview{Text: Diff("/dev/null", p.argument(), "", content)}
	}
	old, _, err := p.read()
	preview := &tool.Preview{Basis: blob.Name(old)}
	if err != nil {
		preview.Basis = fmt.Sprint(info.Size(), info.ModTime().UnixNano())
	} else if utf8.Valid(old) && !bytes.ContainsRune(old, 0) {
		preview.Text = Diff(p.argument(), p.argument(), string(old), content)
	}
	if preview.Text == "" {
		preview.Text = fmt.Sprintf("This replaces the whole of an existing file (%s) with:\n+%s",
			count(int(info.Size()), "byte"), strings.ReplaceAll(content, "\n", "\n+"))
	}
	return preview
}
