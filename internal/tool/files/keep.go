package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"tidebreak/internal/blob"
	"tidebreak/internal/tool"
)

// replace gives p new content. In a connected folder the old bytes are on disk
// in a blob before they go, and the change is returned.
func (p place) replace(data []byte, old fs.FileInfo) (*tool.Changes, error) {
	if p.inWorkspace() {
		return nil, p.save(data, old)
	}
	changes := &tool.Changes{Made: missingParents(p), Write: &tool.Write{Path: p.path(), After: blob.Name(data)}}
	if old != nil {
		before, _, err := p.read()
		if err != nil {
			return nil, err
		}
		if changes.Write.Before, err = p.reach.blobs.Put(before); err == nil && p.reach.changing != nil {
			err = p.reach.changing(*changes)
		}
		if err != nil {
			return nil, fmt.Errorf("its present content could not be kept for undoing (%v)", err) //nolint:errorlint // The fault isn't p's.
		}
	}
	if err := p.save(data, old); err != nil {
		return nil, err
	}
	return changes, nil
}

// missingParents returns the directories that making these places would add to connected folders.
func missingParents(places ...place) (missing []string) {
	seen := map[place]bool{}
	for _, p := range places {
		for dir := p.parent(); dir.rel != "." && !dir.inWorkspace() && !seen[dir]; dir = dir.parent() {
			if _, err := dir.stat(); !errors.Is(err, fs.ErrNotExist) {
				break
			}
			seen[dir], missing = true, append(missing, dir.path())
		}
	}
	slices.Sort(missing)
	return missing
}

// moveAll runs a batch. It returns what moved even if the batch stopped partway.
func moveAll(ctx context.Context, moves []move) (result tool.Result, err error) {
	changes := new(tool.Changes)
	var targets []place
	for _, m := range moves {
		targets = append(targets, m.to)
	}
	changes.Made = missingParents(targets...)
	var moved []move
	moved, err = runBatch(ctx, moves)
	for _, m := range moved {
		if changes.Moves = append(changes.Moves, tool.Move{From: m.from.path(), To: m.to.path()}); !m.from.inWorkspace() || !m.to.inWorkspace() {
			result.Changes = changes
		}
	}
	result.Text = fmt.Sprintf("Moved %s:\n%s", count(len(moved), "file"), listMoves(moved))
	return result, err
}
