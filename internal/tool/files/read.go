package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"tidebreak/internal/problem"
	"tidebreak/internal/tool"
)

const (
	readDescription = "Read a text file. The user's files need an absolute path."
	readSchema      = `{"type":"object","properties":{"path":{"type":"string"},` +
		`"offset":{"type":"integer","minimum":0,"description":"First line, from 1"},` +
		`"limit":{"type":"integer","minimum":0,"description":"Lines; default all"},` +
		`"encoding":{"type":"string","description":"Only if not UTF-8, e.g. windows-1252"}},` +
		`"required":["path"],"additionalProperties":false}`
)

type readArgs struct {
	Path          string
	Offset, Limit int
	Encoding      string
}

func prepareRead(ctx context.Context, r *reach, args readArgs) (tool.Prepared, error) {
	p, err := r.locate(args.Path)
	if err != nil {
		return tool.Prepared{}, err
	}
	if info, err := p.stat(); err == nil && info.IsDir() { // Small models ask this way, and give up at an error.
		return prepareList(ctx, r, listArgs{args.Path})
	}
	set, err := charsetNamed(args.Encoding)
	if err != nil {
		return tool.Prepared{}, err
	}
	prepared := tool.Reading("Read "+p.label(), func(context.Context) (string, error) {
		data, _, err := p.read()
		if err != nil {
			return "", p.failed("read", err)
		}
		text, err := set.decode(data)
		if err != nil {
			return "", p.failed("read", err)
		}
		return excerpt(text, max(args.Offset, 1), args.Limit)
	})
	prepared.File = p.spelling()
	return prepared, nil
}

// Read returns the text of a file within env's reach, for the user to look at.
func Read(dataDir string, env tool.Env, path string) (string, error) {
	data, err := Bytes(dataDir, env, path)
	if err != nil {
		return "", err
	}
	set, _ := charsetNamed("") // The default is always known.
	text, err := set.decode(data)
	if err != nil {
		return "", problem.Invalid.Errorf("%s can't be shown, since it is not UTF-8 or UTF-16 text. Open it in another program.", quoted(path))
	}
	return text, nil
}

// Bytes is Read for any kind of file.
func Bytes(dataDir string, env tool.Env, path string) ([]byte, error) {
	r, err := newReach(dataDir, env)
	if err != nil {
		return nil, err
	}
	p, err := r.locate(path)
	if err != nil {
		return nil, problem.NotFound.Errorf("%s is not in this chat's workspace or connected folders. Connect its folder to see it.", quoted(path))
	}
	data, _, err := p.read()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, problem.NotFound.Errorf("There is no %s now. It may have been moved, deleted or undone.", p)
	} else if err != nil {
		return nil, problem.Invalid.Errorf("%s can't be shown, since it is not a readable file of at most %d MiB. Open it in another program.", p, maxFile>>20)
	}
	return data, nil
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
