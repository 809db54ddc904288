package files

import (
	"context"
	"fmt"
	"strings"

	"tidebreak/internal/permit"
	"tidebreak/internal/tool"
)

const (
	readDescription = "Read a text file. In all file tools, a relative path is in your private workspace; the user's files need an absolute path in a connected folder."
	readSchema      = `{"type":"object","properties":{"path":{"type":"string"},` +
		`"offset":{"type":"integer","minimum":0,"description":"First line to read, from 1"},` +
		`"limit":{"type":"integer","minimum":0,"description":"Number of lines; default all"},` +
		`"encoding":{"type":"string","description":"Only if not UTF-8, e.g. windows-1252"}},` +
		`"required":["path"],"additionalProperties":false}`
)

type readArgs struct {
	Path          string
	Offset, Limit int
	Encoding      string
}

func prepareRead(_ context.Context, r *reach, args readArgs) (tool.Prepared, error) {
	p, err := r.locate(args.Path)
	if err != nil {
		return tool.Prepared{}, err
	}
	set, err := charsetNamed(args.Encoding)
	if err != nil {
		return tool.Prepared{}, err
	}
	return reading("Read "+p.String(), func(context.Context) (string, error) {
		data, _, err := p.read()
		if err != nil {
			return "", p.failed("read", err)
		}
		text, err := set.decode(data)
		if err != nil {
			return "", p.failed("read", err)
		}
		return excerpt(text, max(args.Offset, 1), args.Limit)
	}), nil
}

func reading(summary string, run func(context.Context) (string, error)) tool.Prepared {
	return tool.Prepared{Summary: summary, Action: permit.Action{Class: permit.Read}, Run: asResult(run)}
}

func asResult(run func(context.Context) (string, error)) func(context.Context) (tool.Result, error) {
	return func(ctx context.Context) (tool.Result, error) {
		if ctx.Err() != nil {
			return tool.Result{}, fmt.Errorf("%w: %w", tool.ErrNotBegun, ctx.Err())
		}
		text, err := run(ctx)
		return tool.Result{Text: text}, err
	}
}

// excerpt returns limit lines of text from line first on, or with no limit all of them.
func excerpt(text string, first, limit int) (string, error) {
	if text == "" {
		return "[The file is empty.]", nil
	}
	var start, end, last, total int
	for line := range strings.Lines(text) {
		total++
		if total < first {
			start += len(line)
			end = start
		} else if limit <= 0 || total-first < limit {
			end += len(line)
			last = total
		}
	}
	switch {
	case first > total:
		return "", fmt.Errorf("The file has only %s, so offset %d is past its end.", count(total, "line"), first)
	case last < total:
		return fmt.Sprintf("%s[Lines %d-%d of %d. Go on with offset %d.]", text[start:end], first, last, total, last+1), nil
	}
	return text[start:], nil
}
