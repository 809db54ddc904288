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

	"tidebreak/internal/tool"
)

const (
	maxSize = 24 << 10
	minSize = 1 << 10
)

// size is the most bytes of a result in one page. A small model gets small pages, so that a compaction can keep the last.
func size(env tool.Env) int { return min(max(env.Room/3, minSize), maxSize) }

// slack keeps a page with its footer, or a result only just too long, from being paged.
func slack(size int) int { return max(size/24, 256) }

// Fit returns what the model gets of a result and, if that isn't all, the blob that is.
func Fit(env tool.Env, text string) (page, name string) {
	size := size(env)
	if len(text) <= size+slack(size) {
		return text, ""
	}
	name, err := env.Blobs.Put([]byte(text))
	page = cut(text, size)
	if err != nil {
		return fmt.Sprintf("%s\n[The other %d bytes could not be stored: %v. Tell the user.]", page, len(text)-len(page), err), ""
	}
	return page + footer(name, 0, len(page), int64(len(text))), name
}

// cut returns the first page of text. It ends with a line if one ends nearby, and never inside a character.
func cut(text string, size int) string {
	if len(text) <= size {
		return text
	}
	if line := strings.LastIndexByte(text[:size], '\n'); line >= size*3/4 {
		return text[:line+1]
	}
	end := size
	for end > size-utf8.UTFMax && !utf8.RuneStart(text[end]) {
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

// Tool reads the later pages, and what a compaction took away.
func Tool() tool.Tool {
	return tool.New("read_tool_result", "Read more of a long or earlier result, by its id and offset.",
		`{"type":"object","properties":{"id":{"type":"string"},"offset":{"type":"integer","minimum":0}},"required":["id"],"additionalProperties":false}`,
		func(_ context.Context, env tool.Env, args arguments) (tool.Prepared, error) {
			return tool.Reading("Read a long or earlier result", func(ctx context.Context) (string, error) { return read(ctx, env, args) }), nil
		})
}

func read(ctx context.Context, env tool.Env, args arguments) (string, error) {
	file, err := env.Blobs.Open(args.ID)
	if errors.Is(err, fs.ErrNotExist) {
		text, err := env.Recall(ctx, args.ID)
		if errors.Is(err, fs.ErrNotExist) {
			return "", fmt.Errorf(`This chat has no stored result %.80q. Copy the id from the last line of a long result, or find a call's in the result with the id "history".`, args.ID)
		} else if err != nil {
			return "", err
		}
		return pageOf(strings.NewReader(text), int64(len(text)), args, size(env))
	} else if err != nil {
		return "", err
	}
	defer file.Close() //nolint:errcheck // It was only read.
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	return pageOf(file, info.Size(), args, size(env))
}

func pageOf(whole io.ReaderAt, total int64, args arguments, size int) (string, error) {
	if args.Offset >= total {
		return "", fmt.Errorf("That result has only %d bytes. Use a smaller offset.", total)
	}
	data, err := io.ReadAll(io.NewSectionReader(whole, args.Offset, int64(size)+1))
	page := cut(string(data), size)
	return page + footer(args.ID, args.Offset, len(page), total), err
}
