package files

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tidebreak/internal/tool"
)

// A step is a move under way. The moves of a batch are meant as if at once, so
// one whose target is another's source waits for that one.
type step struct {
	move
	source        fs.FileInfo
	at            place // where the file is until it is done: from, or set aside
	waitsFor      *step
	started, done bool
}

// runBatch returns the moves that happened.
func runBatch(ctx context.Context, moves []move) ([]move, error) {
	steps, err := planBatch(ctx, moves)
	if err != nil && ctx.Err() != nil {
		err = fmt.Errorf("%w: %w", tool.ErrNotBegun, err)
	}
	if err != nil {
		return nil, nothingMoved(err)
	}
	defer syncParents(moves)
	if moved, err := runSteps(ctx, steps); err != nil {
		return moved, err
	}
	return moves, nil
}

func runSteps(ctx context.Context, steps []*step) (partly []move, err error) {
	for _, s := range steps {
		if err := s.run(ctx); err != nil {
			return partlyMoved(steps, err)
		}
	}
	return nil, nil
}

// planBatch checks every move against the disk, and reports all faults together.
func planBatch(ctx context.Context, moves []move) ([]*step, error) {
	var (
		anchors = moves[0].from.reach.anchors()
		steps   []*step
		faults  []error
	)
	for _, m := range moves {
		source, err := m.from.stat()
		if err == nil && slices.ContainsFunc(anchors, func(anchor fs.FileInfo) bool { return os.SameFile(anchor, source) }) {
			err = errors.New("it holds a connected folder or Tidebreak's own data folder. Move the other things in it instead")
		}
		if err != nil {
			faults = append(faults, m.from.failed("moved", err))
		}
		steps = append(steps, &step{move: m, source: source, at: m.from})
	}
	for _, s := range steps {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		faults = append(faults, s.checkTarget(steps))
	}
	return steps, errors.Join(faults...)
}

func (s *step) checkTarget(steps []*step) error {
	occupant, err := s.to.stat()
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return s.to.failed("made", err)
	}
	// Where letter case is ignored, a rename that changes only that waits for itself.
	for _, other := range steps {
		if os.SameFile(other.source, occupant) && strings.EqualFold(other.from.path(), s.to.path()) {
			s.waitsFor = other
			return nil
		}
	}
	if occupant.IsDir() {
		return fmt.Errorf("%s is an existing folder. To move into it, give the full new path: %s", s.to, s.to.join(s.from.name()).argument())
	}
	return taken(s.to)
}

func (s *step) run(ctx context.Context) (err error) {
	if s.done {
		return nil
	}
	s.started = true
	if other := s.waitsFor; other != nil && !other.done {
		if other.started {
			err = other.stepAside(ctx)
		} else {
			err = other.run(ctx)
		}
		if err != nil {
			return err
		}
	}
	switch err := transfer(ctx, s.at, s.to); {
	case errors.Is(err, errOriginalLeft):
		s.done = true
		return fmt.Errorf("%s was copied to the other disk, but %w.", s.from, err)
	case errors.Is(err, fs.ErrExist):
		return taken(s.to)
	case err != nil:
		return s.from.failed("moved to "+s.to.String(), err)
	}
	s.done = true
	return nil
}

// stepAside breaks a ring of moves. The name is a visible one, in case a crash leaves it.
func (s *step) stepAside(ctx context.Context) error {
	aside := s.from.parent().join("moving-" + rand.Text()[:8] + filepath.Ext(s.from.name()))
	if err := transfer(ctx, s.from, aside); err != nil {
		return s.from.failed("moved", err)
	}
	s.at = aside
	return nil
}

func taken(p place) error {
	return fmt.Errorf("%s already exists, and is never overwritten. Choose another name.", p)
}

func partlyMoved(steps []*step, err error) ([]move, error) {
	var moved []move
	for _, s := range steps {
		if s.done {
			moved = append(moved, s.move)
		} else if s.at != s.from {
			moved = append(moved, move{s.from, s.at})
		}
	}
	if len(moved) == 0 {
		return nil, nothingMoved(err)
	}
	return moved, fmt.Errorf("The batch stopped partway. %w\nOnly these moved:\n%s", err, listMoves(moved))
}

// syncParents syncs each directory once, since a sync can cost far more than a rename.
func syncParents(moves []move) {
	parents := map[place]bool{}
	for _, m := range moves {
		parents[m.from.parent()], parents[m.to.parent()] = true, true
	}
	for p := range parents {
		if dir, err := p.openDir(); err == nil {
			syncDir(dir)
			_ = dir.Close()
		}
	}
}
