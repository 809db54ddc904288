package files

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"tidebreak/internal/permit"
	"tidebreak/internal/tool"
)

const maxMoves = 1000

const (
	moveDescription = "Move or rename files and folders. Put all moves in one call. Never overwrites."
	moveSchema      = `{"type":"object","properties":{"moves":{"type":"array","minItems":1,"items":{"type":"object","properties":{` +
		`"from":{"type":"string"},"to":{"type":"string","description":"The full new path, ending in the name"}},` +
		`"required":["from","to"],"additionalProperties":false}}},"required":["moves"],"additionalProperties":false}`
)

type moveArgs struct {
	Moves []struct{ From, To string }
}

type move struct{ from, to place }

func (m move) String() string { return m.from.argument() + " → " + m.to.argument() }

// prepareMove checks only the paths: an earlier call of the step may yet make the files.
func prepareMove(ctx context.Context, r *reach, args moveArgs) (tool.Prepared, error) {
	if n := len(args.Moves); n == 0 || n > maxMoves {
		return tool.Prepared{}, fmt.Errorf("Give between 1 and %d moves in a call.", maxMoves)
	}
	var (
		moves   []move
		changed []place
	)
	for _, each := range args.Moves {
		m, err := r.locateMove(each.From, each.To)
		if err != nil {
			return tool.Prepared{}, nothingMoved(err)
		}
		moves = append(moves, m)
		changed = append(changed, m.from, m.to)
		if rel := m.firstUngrantable(ctx); rel != "" {
			changed = append(changed, m.from.join(rel), m.to.join(rel))
		}
		if err := ctx.Err(); err != nil {
			return tool.Prepared{}, err
		}
	}
	if err := checkOverlaps(moves); err != nil {
		return tool.Prepared{}, nothingMoved(err)
	}
	summary := "Move " + count(len(moves), "file")
	if len(moves) == 1 {
		summary = fmt.Sprintf("Move %s to %s", moves[0].from.label(), moves[0].to.label())
	}
	return tool.Prepared{
		Summary: summary,
		Action:  changing(changed...),
		Preview: func() *tool.Preview {
			preview := &tool.Preview{Text: listMoves(moves)}
			for _, m := range moves {
				preview.Moves = append(preview.Moves, tool.Move{From: m.from.spelling(), To: m.to.spelling()})
			}
			return preview
		},
		Run: func(ctx context.Context) (tool.Result, error) { return moveAll(ctx, moves) },
	}, nil
}

func (r *reach) locateMove(from, to string) (m move, err error) {
	if endsInSlash(to) && !endsInSlash(from) { // as mv takes it
		to += filepath.Base(from)
	}
	if m.from, err = r.locateEnd(from); err != nil {
		return m, err
	}
	if m.to, err = r.locateEnd(to); err != nil {
		return m, err
	}
	if m.from.holdsCredential() {
		return m, fmt.Errorf("%s can't be moved: part of %w.", m.from, errCredentials)
	}
	if m.from.path() == m.to.path() {
		return m, fmt.Errorf("%s would move onto itself. Leave it out.", m.from)
	}
	return m, nil
}

func (r *reach) locateEnd(name string) (place, error) {
	p, err := r.locateEntry(name)
	if err != nil {
		return p, err
	}
	if p.rel == "." {
		return p, fmt.Errorf("%q is the workspace or a connected folder itself. Give a path inside it, ending in a name.", name)
	}
	return p, p.checkWritable()
}

// firstUngrantable finds, inside a directory that moves, a path that no grant
// covers. Naming it keeps a directory from carrying in a .git unasked.
func (m move) firstUngrantable(ctx context.Context) (found string) {
	judged := m.to
	if judged.inWorkspace() {
		judged = m.from
	}
	if judged.inWorkspace() {
		return ""
	}
	dir, err := m.from.openDir()
	if err != nil {
		return ""
	}
	defer dir.Close()
	folders := []permit.Folder{{Path: judged.root, Writable: true}}
	_ = fs.WalkDir(dir.FS(), ".", func(rel string, _ fs.DirEntry, err error) error {
		if rel != "." && (err != nil || permit.Offer(folders, changing(judged.join(rel))) == nil) {
			found = rel
			return fs.SkipAll
		}
		return ctx.Err()
	})
	return found
}

// checkOverlaps refuses a batch whose meaning would depend on its order.
func checkOverlaps(moves []move) error {
	sources, targets := map[string]bool{}, map[string]bool{}
	for _, m := range moves {
		from, to := pathKey(m.from.path()), pathKey(m.to.path())
		if sources[from] {
			return fmt.Errorf("%s is moved twice. Give each file one move.", m.from)
		}
		if targets[to] {
			return fmt.Errorf("Two files would move to %s. Give each its own name.", m.to)
		}
		sources[from], targets[to] = true, true
	}
	for _, m := range moves {
		for _, p := range []place{m.from, m.to} {
			for dir := range lineage(filepath.Dir(p.path())) {
				if key := pathKey(dir); sources[key] || targets[key] {
					return fmt.Errorf("%s lies inside %s, which this batch also moves or makes. Use separate calls, and never move a folder into itself.", p, quoted(filepath.Base(dir)))
				}
			}
		}
	}
	return nil
}

// pathKey is the same for two spellings that this system usually takes for one file.
func pathKey(path string) string {
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		return strings.ToLower(path)
	}
	return path
}

// anchors returns what must stay where it is: whatever leads to the data
// folder, the workspace or a connected folder.
func (r *reach) anchors() (anchors []fs.FileInfo) {
	data, _ := filepath.EvalSymlinks(r.dataDir)
	paths := []string{r.dataDir, data, r.workspace}
	for _, f := range r.folders {
		paths = append(paths, f.Path)
	}
	for _, path := range paths {
		for dir := range lineage(path) {
			if info, err := os.Lstat(dir); err == nil {
				anchors = append(anchors, info)
			}
		}
	}
	return anchors
}

func listMoves(moves []move) string {
	lines := make([]string, len(moves))
	for i, m := range moves {
		lines[i] = m.String()
	}
	return strings.Join(lines, "\n")
}

func nothingMoved(err error) error { return fmt.Errorf("Nothing was moved. %w", err) }
