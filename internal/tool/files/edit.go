package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"tidebreak/internal/blob"
	"tidebreak/internal/tool"
)

const (
	editDescription = "Replace exact text in a file. old_string must occur once, unless replace_all."
	editSchema      = `{"type":"object","properties":{"path":{"type":"string"},` +
		`"old_string":{"type":"string","description":"Copied exactly, with its whitespace"},"new_string":{"type":"string"},` +
		`"replace_all":{"type":"boolean"},"encoding":{"type":"string"}},` +
		`"required":["path","old_string","new_string"],"additionalProperties":false}`
)

type editArgs struct {
	Path       string
	Old        string `json:"old_string"`
	New        string `json:"new_string"`
	ReplaceAll bool   `json:"replace_all"`
	Encoding   string
}

// prepareEdit leaves the file unread: an earlier call of the step may yet write it.
func prepareEdit(_ context.Context, r *reach, args editArgs) (tool.Prepared, error) {
	p, err := r.locateFileToChange(args.Path)
	if err != nil {
		return tool.Prepared{}, err
	}
	set, err := charsetNamed(args.Encoding)
	switch {
	case err != nil:
		return tool.Prepared{}, err
	case args.Old == "":
		return tool.Prepared{}, errors.New("old_string is empty. Give the text to replace, or use write_file for a whole file.")
	case args.Old == args.New:
		return tool.Prepared{}, errors.New("old_string and new_string are the same, so nothing would change.")
	}
	return tool.Prepared{
		Summary: "Edit " + p.label(),
		File:    p.spelling(),
		Action:  changing(p),
		Preview: func() *tool.Preview { return previewEdit(p, set, args) },
		Run: func(context.Context) (result tool.Result, err error) {
			e, err := planEdit(p, set, args)
			if err == nil {
				result.Changes, err = p.replace(e.encoded, e.file)
			}
			if err != nil {
				return result, p.failed("edited", err)
			}
			result.Text = fmt.Sprintf("Made %s in %s.", count(e.replaced, "replacement"), p)
			return result, nil
		},
	}, nil
}

// previewEdit rests on the changed lines alone, so that a step can make several edits to one file.
func previewEdit(p place, set charset, args editArgs) *tool.Preview {
	e, err := planEdit(p, set, args)
	if err != nil {
		return nil
	}
	text := Diff(p.argument(), p.argument(), e.before, e.after)
	changed := fmt.Appendln(nil, e.replaced)
	for line := range strings.Lines(text) {
		if line[0] == '-' || line[0] == '+' {
			changed = append(changed, line...)
		}
	}
	return &tool.Preview{Text: text, Basis: blob.Name(changed)}
}

type edit struct {
	file          fs.FileInfo
	before, after string
	replaced      int
	encoded       []byte
}

func planEdit(p place, set charset, args editArgs) (e edit, err error) {
	var data []byte
	if data, e.file, err = p.read(); err != nil {
		return e, err
	}
	if e.before, err = set.decode(data); err != nil {
		return e, err
	}
	if set = set.of(data); !set.restores(e.before, data) {
		return e, fmt.Errorf("saving it as %s would change other parts of it too", set.name)
	}
	if e.after, e.replaced, err = replace(e.before, args.Old, args.New, args.ReplaceAll); err != nil {
		return e, err
	}
	e.encoded, err = set.encode(e.after)
	return e, err
}

func replace(text, old, replacement string, all bool) (string, int, error) {
	if wantsCRLF(text, old) {
		old, replacement = toCRLF(old), toCRLF(replacement)
	}
	n := strings.Count(text, old)
	switch {
	case n == 0:
		return "", 0, errors.New("old_string is not in it. Read the file, and copy the text exactly, with its whitespace")
	case !all && strings.Index(text, old) != strings.LastIndex(text, old):
		return "", 0, fmt.Errorf("old_string occurs %d times. Add the text around the one you mean, or set replace_all", max(n, 2))
	case int64(len(text))+int64(n)*int64(len(replacement)-len(old)) > maxFile:
		return "", 0, errTooLarge
	}
	return strings.ReplaceAll(text, old, replacement), n, nil
}

// wantsCRLF reports whether the lines around old end in CRLF, which models write as LF.
func wantsCRLF(text, old string) bool {
	crlf := strings.Count(text, "\r\n")
	return crlf > 0 && (crlf == strings.Count(text, "\n") || !strings.Contains(text, old))
}

func toCRLF(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\n", "\r\n")
}
