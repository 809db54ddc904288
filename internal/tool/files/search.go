package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"tidebreak/internal/tool"
)

const (
	maxResults    = 200
	searchTimeout = 30 * time.Second
	sniffBytes    = 8000 // as far as git looks to tell a binary file
)

const (
	searchDescription = "Find lines by pattern, files by glob, or both. Skips binary and git-ignored files."
	searchSchema      = `{"type":"object","properties":{"pattern":{"type":"string","description":"Regular expression"},` +
		`"glob":{"type":"string","description":"E.g. *.md or src/**/*.{js,ts}"},` +
		`"path":{"type":"string","description":"Default: everywhere"},` +
		`"literal":{"type":"boolean","description":"pattern is plain text"},"ignore_case":{"type":"boolean"}},"additionalProperties":false}`
)

// Each of these cuts a search short, and says why.
var (
	errEnough  = fmt.Errorf("[Cut at %d results, and there are more. Narrow the pattern, the glob or the path.]", maxResults)
	errTooSlow = fmt.Errorf("[Cut after %s, with files left to search. Narrow the glob or the path.]", searchTimeout)
)

type searchArgs struct {
	Pattern, Glob, Path string
	Literal             bool
	IgnoreCase          bool `json:"ignore_case"`
}

func prepareSearch(_ context.Context, r *reach, args searchArgs) (tool.Prepared, error) {
	q, err := newQuery(args)
	if err != nil {
		return tool.Prepared{}, err
	}
	start, err := r.locate(args.Path)
	if err != nil {
		return tool.Prepared{}, err
	}
	starts, where, label := []place{start}, start.String(), start.label()
	if args.Path == "" && len(r.folders) > 0 {
		where = "the workspace and the connected folders"
		label = where
		for _, f := range r.folders {
			if p, err := r.locate(f.Path); err == nil {
				starts = append(starts, p)
			}
		}
	}
	return tool.Reading(fmt.Sprintf("Search %s for %s", label, q), func(ctx context.Context) (string, error) {
		s := search{query: q, starts: starts}
		return s.run(ctx, where)
	}), nil
}

type search struct {
	query
	starts               []place
	results              []string
	tooLarge, unreadable int
}

func (s *search) run(ctx context.Context, where string) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, searchTimeout, errTooSlow)
	defer cancel()
	var notes []string
	for _, start := range s.starts {
		err := s.under(ctx, start)
		if errors.Is(err, errEnough) || errors.Is(err, errTooSlow) {
			notes = append(notes, err.Error())
			break
		}
		if unmade := start.inWorkspace() && start.rel == "." && errors.Is(err, fs.ErrNotExist); err != nil && !unmade {
			return "", start.failed("searched", err)
		}
	}
	if len(s.results) == 0 {
		s.results = append(s.results, fmt.Sprintf("[Nothing matches in %s.]", where))
		if only := s.starts[0]; len(s.starts) == 1 && only.inWorkspace() && len(only.reach.folders) > 0 {
			notes = append(notes, "["+only.reach.describeFolders()+"]")
		}
	}
	if s.tooLarge > 0 {
		notes = append(notes, fmt.Sprintf("[Not searched: %s over %d MiB.]", count(s.tooLarge, "file"), maxFile>>20))
	}
	if s.unreadable > 0 {
		notes = append(notes, fmt.Sprintf("[Not searched: %s that could not be read.]", count(s.unreadable, "path")))
	}
	return strings.Join(append(s.results, notes...), "\n"), nil
}

func (s *search) under(ctx context.Context, start place) error {
	info, err := start.stat()
	if err != nil {
		return err
	}
	if info.IsDir() {
		return walk{
			visit:      func(dir *os.Root, p place, entry fs.DirEntry) error { return s.file(ctx, start, dir, p, entry.Type()) },
			leaveOut:   s.isStart, // It has its own turn.
			unreadable: func() { s.unreadable++ },
		}.from(ctx, start)
	}
	dir, err := start.parent().openDir()
	if err != nil {
		return err
	}
	defer dir.Close()
	return s.file(ctx, start.parent(), dir, start, info.Mode())
}

func (s *search) isStart(p place) bool {
	return slices.ContainsFunc(s.starts, func(start place) bool { return start.path() == p.path() })
}

func (s *search) file(ctx context.Context, start place, dir *os.Root, p place, mode fs.FileMode) error {
	switch {
	case !s.matchesName(start, p):
		return nil
	case s.pattern == nil:
		return s.add(p.argument())
	case mode&fs.ModeSymlink != 0:
		return nil
	}
	text, err := searchableText(dir, p.name())
	switch {
	case errors.Is(err, errTooLarge):
		s.tooLarge++
	case err != nil && !errors.Is(err, errBinary) && !errors.Is(err, errSpecial):
		s.unreadable++
	}
	number := 0
	for line := range strings.Lines(text) {
		if number++; number%256 == 0 && ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if shown, ok := s.matchLine(line); ok {
			if err := s.add(fmt.Sprintf("%s:%d: %s", p.argument(), number, shown)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *search) add(result string) error {
	if len(s.results) == maxResults {
		return errEnough
	}
	s.results = append(s.results, result)
	return nil
}

// searchableText is lenient, so that the ASCII in a file of any encoding is found.
func searchableText(dir *os.Root, name string) (string, error) {
	file, info, err := openFile(dir, name)
	if err != nil {
		return "", err
	}
	defer file.Close() //nolint:errcheck // It was only read.
	head := make([]byte, min(info.Size(), sniffBytes))
	n, err := file.ReadAt(head, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return "", err
	}
	text := plainUTF8.decodeLeniently(head[:n])
	if strings.ContainsRune(text, 0) {
		return "", errBinary
	} else if n < sniffBytes {
		return text, nil
	}
	data, err := readAll(file, info.Size())
	return plainUTF8.decodeLeniently(data), err
}
