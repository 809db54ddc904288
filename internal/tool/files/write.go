package files

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"unicode/utf8"

	"tidebreak/internal/tool"
)

const (
	writeDescription = "Create a text file, or replace all of one. Makes missing folders. To change part of a file, use edit_file."
	writeSchema      = `{"type":"object","properties":{"path":{"type":"string"},"content":{"type":"string"}},"required":["path","content"],"additionalProperties":false}`
)

type writeArgs struct{ Path, Content string }

func prepareWrite(_ context.Context, r *reach, args writeArgs) (tool.Prepared, error) {
	p, err := r.locateFileToChange(args.Path)
	if err != nil {
		return tool.Prepared{}, err
	}
	if len(args.Content) > maxFile {
		return tool.Prepared{}, p.failed("written", errTooLarge)
	}
	action := changing(p)
	if !p.inWorkspace() {
		// The user may change the file while the card waits, and never agreed to lose that.
		if action.Binding, _, err = p.digest(); err != nil {
			return tool.Prepared{}, p.failed("written", err)
		}
	}
	return tool.Prepared{
		Summary: "Write " + p.String(),
		Action:  action,
		Preview: func() string { return previewWrite(p, args.Content) },
		Run: asResult(func(context.Context) (string, error) {
			if err := write(p, action.Binding, args.Content); err != nil {
				return "", p.failed("written", err)
			}
			return fmt.Sprintf("Wrote %s to %s.", count(len(args.Content), "byte"), p), nil
		}),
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

// digest stands for p's present content, or its absence.
func (p place) digest() (string, fs.FileInfo, error) {
	data, info, err := p.read()
	if errors.Is(err, fs.ErrNotExist) {
		return "absent", nil, nil
	}
	return fmt.Sprintf("%x", sha256.Sum256(data)), info, err
}

func write(p place, binding, content string) error {
	if binding == "" {
		old, _ := p.stat() // Saving meets any fault again.
		return p.save([]byte(content), old)
	}
	digest, old, err := p.digest()
	if err != nil {
		return err
	} else if digest != binding {
		return errChanged
	}
	return p.save([]byte(content), old)
}

func previewWrite(p place, content string) string {
	old, _, err := p.read()
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return diff("/dev/null", p.argument(), "", content)
	case err != nil, !utf8.Valid(old), strings.ContainsRune(string(old), 0):
		return ""
	}
	return diff(p.argument(), p.argument(), string(old), content)
}
