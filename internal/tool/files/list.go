package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"tidebreak/internal/tool"
)

const maxListed = 5000

const (
	listDescription = `List a folder. Subfolders end in /. The path "." is the workspace.`
	listSchema      = `{"type":"object","properties":{"path":{"type":"string"}},"required":["path"],"additionalProperties":false}`
)

type listArgs struct{ Path string }

func prepareList(_ context.Context, r *reach, args listArgs) (tool.Prepared, error) {
	p, err := r.locate(args.Path)
	if err != nil {
		return tool.Prepared{}, err
	}
	return tool.Reading("List "+p.label(), func(ctx context.Context) (string, error) {
		isWorkspace := p.inWorkspace() && p.rel == "."
		lines, err := list(ctx, p)
		if err != nil && (!isWorkspace || !errors.Is(err, fs.ErrNotExist)) {
			return "", p.failed("listed", err)
		}
		if len(lines) == 0 {
			lines = append(lines, fmt.Sprintf("[There is nothing in %s.]", p))
		}
		if isWorkspace && len(r.folders) > 0 { // A model that looks here often wants those.
			lines = append(lines, "["+r.describeFolders()+"]")
		}
		return strings.Join(lines, "\n"), nil
	}), nil
}

func list(ctx context.Context, p place) ([]string, error) {
	dir, err := p.openDir()
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	entries, err := readDir(dir)
	if err != nil {
		return nil, err
	}
	var lines []string
	for _, entry := range entries {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if len(lines) == maxListed {
			return append(lines, fmt.Sprintf("[Cut at %d of %d entries. Find the rest with search_files and a glob.]", maxListed, len(entries))), nil
		}
		if info, err := entry.Info(); err == nil && !p.reach.isData(info) {
			lines = append(lines, describeEntry(info))
		}
	}
	return lines, nil
}

func describeEntry(info fs.FileInfo) string {
	name := quoted(info.Name())
	switch {
	case info.IsDir():
		return name + "/"
	case info.Mode()&fs.ModeSymlink != 0:
		return name + "\t(link)"
	case checkRegular(info) != nil:
		return name + "\t(not a regular file)"
	}
	return fmt.Sprintf("%s\t(%s)", name, count(int(info.Size()), "byte"))
}
