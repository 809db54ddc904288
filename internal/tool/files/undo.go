package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"tidebreak/internal/blob"
	"tidebreak/internal/tool"
)

// An Undoing takes back what calls changed. It never destroys what they didn't
// write: a file that was edited since is set aside, and no move overwrites.
type Undoing struct{ reach *reach }

// NewUndoing works in env's folders, with the old contents in env's blobs.
func NewUndoing(dataDir string, env tool.Env) (Undoing, error) {
	r, err := newReach(dataDir, env)
	return Undoing{r}, err
}

// Warnings rehearses undoing each of changes in turn, and says what is no longer as the calls left it.
func (u Undoing) Warnings(changes []tool.Changes) (warnings []string) {
	future := forecast{reach: u.reach}
	for _, c := range changes {
		var skipped []string
		c.Moves, skipped = future.movable(c.Moves)
		warnings = append(warnings, skipped...)
		if w := c.Write; w != nil {
			if now := future.content(w.Path); now == "" && w.Before != "" {
				warnings = append(warnings, w.Path+" has been moved or deleted since. Its earlier content would be put back there.")
			} else if now != w.After && now != w.Before {
				warnings = append(warnings, w.Path+" has changed since. The present version would be kept beside it, marked “before undo”.")
			}
		}
		future.undone = append(future.undone, c)
	}
	return warnings
}

// Undo takes back one call's changes, and fails if it can't take back all. After Warnings
// has been heard, anyway lets it leave out the moves that it can't reverse, which it counts.
func (u Undoing) Undo(ctx context.Context, c tool.Changes, anyway bool) (left int, err error) {
	now := forecast{reach: u.reach}
	if w := c.Write; w != nil {
		if err := u.restore(ctx, *w, now.content(w.Path)); err != nil {
			return 0, fmt.Errorf("%s could not be restored: %w", w.Path, err)
		}
	}
	var back []move
	movable, blocked := now.movable(c.Moves)
	if blocked != nil && !anyway {
		return 0, errors.New(strings.Join(blocked, " "))
	}
	for _, m := range movable {
		reversed, err := u.reach.locateMove(m.To, m.From)
		if err != nil {
			return 0, err
		}
		back = append(back, reversed)
	}
	if len(back) > 0 {
		if _, err := runBatch(ctx, back); err != nil {
			return 0, err
		}
	}
	for _, path := range slices.Backward(c.Made) {
		if p, err := u.reach.locateEntry(path); err == nil {
			if info, err := p.stat(); err == nil && info.IsDir() {
				_ = p.remove() // One that has been put to use stays.
			}
		}
	}
	return len(blocked), nil
}

func (u Undoing) restore(ctx context.Context, w tool.Write, now string) error {
	p, err := u.reach.locateEntry(w.Path)
	if err != nil || now == w.Before {
		return err
	}
	var before []byte
	if w.Before != "" {
		if before, err = u.reach.blobs.Read(w.Before); err != nil {
			return err
		}
	}
	if now != w.After && now != "" {
		if err := p.setAside(ctx); err != nil {
			return err
		}
	}
	info, _ := p.stat()
	switch {
	case w.Before != "":
		return p.save(before, info)
	case info != nil:
		return p.remove()
	}
	return nil
}

func (p place) setAside(ctx context.Context) error {
	extension := filepath.Ext(p.name())
	for n, mark := 2, "before undo"; ; n, mark = n+1, fmt.Sprint("before undo ", n) {
		aside := p.parent().join(fmt.Sprintf("%s (%s)%s", strings.TrimSuffix(p.name(), extension), mark, extension))
		if err := transfer(ctx, p, aside); !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
}

func (p place) remove() error {
	dir, err := p.parent().openDir()
	if err != nil {
		return err
	}
	defer dir.Close()
	defer syncDir(dir)
	return dir.Remove(p.name())
}

// A forecast is the disk as it will be once some changes are undone.
type forecast struct {
	reach  *reach
	undone []tool.Changes
}

// trace returns where what will be at path is now or, if that is nowhere, the content that it will have.
func (f forecast) trace(path string) (now, content string) {
	for _, c := range slices.Backward(f.undone) {
		if c.Write != nil && c.Write.Path == path {
			return "", c.Write.Before
		}
		if i := slices.IndexFunc(c.Moves, func(m tool.Move) bool { return within(m.From, path) }); i >= 0 {
			path = c.Moves[i].To + path[len(c.Moves[i].From):]
		} else if slices.Contains(c.Made, path) || slices.ContainsFunc(c.Moves, func(m tool.Move) bool { return within(m.To, path) }) {
			return "", ""
		}
	}
	return path, ""
}

func within(dir, path string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && (rest == "" || rest[0] == filepath.Separator)
}

func (f forecast) exists(path string) bool {
	now, content := f.trace(path)
	if now == "" {
		return content != ""
	}
	p, err := f.reach.locateEntry(now)
	if err == nil {
		_, err = p.stat()
	}
	return err == nil
}

// content names what path will hold as a blob is named, or is empty if there will be nothing.
func (f forecast) content(path string) string {
	now, content := f.trace(path)
	if now == "" || !f.exists(path) {
		return content
	}
	p, _ := f.reach.locateEntry(now) // It exists, so it is within reach.
	data, _, err := p.read()
	if err != nil {
		return "unreadable"
	}
	return blob.Name(data)
}

// movable returns the moves that can be reversed, and why the others can't.
func (f forecast) movable(moves []tool.Move) (movable []tool.Move, warnings []string) {
	movable = slices.Clone(moves)
	// Leaving one file where it is may block another, so this repeats until nothing more drops out.
	for before := -1; len(movable) != before; {
		before = len(movable)
		vacated := map[string]bool{}
		for _, m := range movable {
			vacated[pathKey(m.To)] = true
		}
		movable = slices.DeleteFunc(movable, func(m tool.Move) bool {
			switch {
			case !f.exists(m.To):
				warnings = append(warnings, m.To+" is no longer there, so it can't be moved back.")
			case !vacated[pathKey(m.From)] && f.exists(m.From):
				warnings = append(warnings, fmt.Sprintf("%s is taken now, so %s would stay where it is.", m.From, m.To))
			default:
				return false
			}
			return true
		})
	}
	return movable, warnings
}
