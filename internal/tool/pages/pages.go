// Package pages keeps long results from flooding the model: the whole is
// stored, and the model gets it a page at a time.
package pages

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"unicode/utf8"

	"tidebreak/internal/blob"
	"tidebreak/internal/permit"
	"tidebreak/internal/tool"
)

const (
	// Size is the most bytes of a result in one page.
	Size = 24 << 10
	// slack keeps a page with its footer, or a result only just too long, from being paged.
	slack = 1 << 10
)

// Fit returns what the model gets of a result and, if that isn't all, the blob that is.
func Fit(blobs blob.Dir, text string) (page, name string) {
	if len(text) <= Size+slack {
		return text, ""
	}
	name, err := blobs.Put([]byte(text))
	page = cut(text)
	if err != nil {
		return fmt.Sprintf("%s\n[The other %d bytes could not be stored: %v. Tell the user.]", page, len(text)-len(page), err), ""
	}
	return page + footer(name, 0, len(page), int64(len(text))), name
}

// cut returns the first page of text. It ends with a line if one ends nearby, and never inside a character.
func cut(text string) string {
	if len(text) <= Size {
		return text
	}
	if line := strings.LastIndexByte(text[:Size], '\n'); line >= Size*3/4 {
		return text[:line+1]
	}
	end := Size
	for end > Size-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end]
}

func footer(name string, offset int64, length int, total int64) string {
	end := offset + int64(length)
	if end == total {
		return fmt.Sprintf("\n[Bytes %d to %d: the end.]", offset, end)
	}
	return fmt.Sprintf("\n[Bytes %d to %d of %d. For more, call read_tool_result with {\"id\":%q,\"offset\":%d}.]", offset, end, total, name, end)
}

type arguments struct {
	ID     string `json:"id"`
	Offset int64  `json:"offset"`
}

// Tool reads the later pages.
func Tool() tool.Tool {
	return tool.New("read_tool_result", "Read more of a long result, using the id and offset given at its end.",
		`{"type":"object","properties":{"id":{"type":"string"},"offset":{"type":"integer","minimum":0}},"required":["id"],"additionalProperties":false}`,
		func(_ context.Context, env tool.Env, args arguments) (tool.Prepared, error) {
			return tool.Prepared{
				Summary: "Read more of a long result",
				Action:  permit.Action{Class: permit.Read},
				Run: func(context.Context) (tool.Result, error) {
					text, err := read(env.Blobs, args)
					return tool.Result{Text: text}, err
				},
			}, nil
		})
}

func read(blobs blob.Dir, args arguments) (string, error) {
	file, err := blobs.Open(args.ID)
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("This chat has no stored result %.80q. Copy the id from the last line of a long result.", args.ID)
	} else if err != nil {
		return "", err
	}
	defer file.Close() //nolint:errcheck // It was only read.
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	if args.Offset >= info.Size() {
		return "", fmt.Errorf("That result has only %d bytes. Use a smaller offset.", info.Size())
	}
	data, err := io.ReadAll(io.NewSectionReader(file, args.Offset, Size+1))
	page := cut(string(data))
	return page + footer(args.ID, args.Offset, len(page), info.Size()), err
}
