package turn

import (
	"context"
	"strings"
	"sync"
	"time"

	"tidebreak/internal/model"
	"tidebreak/internal/turn/journal"
)

// draftInterval is how long streamed text gathers before it is recorded.
const draftInterval = 30 * time.Millisecond

// A draft records a reply, or a call's progress, in pieces as it comes, without holding up the stream.
type draft struct {
	claim *journal.Claim

	flushing sync.Mutex // guards the next three, and is taken before mu
	next     journal.Piece
	recorded struct{ text, reasoning int }
	replaces bool // each piece stands alone, so only the last is kept

	mu              sync.Mutex
	text, reasoning strings.Builder
	timer           *time.Timer // set while a flush is due
	closed          bool
}

func (d *draft) add(delta model.Delta) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.write(delta)
}

// replace drops what hasn't been recorded, so that each piece is one whole report of progress.
func (d *draft) replace(delta model.Delta) {
	d.flushing.Lock()
	defer d.flushing.Unlock()
	d.mu.Lock()
	defer d.mu.Unlock()
	d.text.Reset()
	d.recorded.text, d.replaces = 0, true
	d.write(delta)
}

func (d *draft) write(delta model.Delta) {
	d.text.WriteString(delta.Text)
	d.reasoning.WriteString(delta.Reasoning)
	if d.timer == nil {
		d.timer = time.AfterFunc(draftInterval, d.flush)
	}
}

func (d *draft) flush() {
	d.flushing.Lock()
	defer d.flushing.Unlock()
	d.mu.Lock()
	text, reasoning, closed := d.text.String(), d.reasoning.String(), d.closed
	d.timer = nil
	d.mu.Unlock()

	d.next.Delta = model.Delta{Text: text[d.recorded.text:], Reasoning: reasoning[d.recorded.reasoning:]}
	record := d.claim.Draft
	if d.replaces {
		record = d.claim.Redraft
	}
	// A piece that can't be written goes with the next one, or with the reply itself.
	switch {
	case closed:
	case record(context.Background(), d.next) == nil:
		d.next.Number++
		d.recorded.text, d.recorded.reasoning = len(text), len(reasoning)
	default:
		d.add(model.Delta{})
	}
}

// close returns all that was added. No piece is written after it.
func (d *draft) close() model.Delta {
	d.flushing.Lock()
	defer d.flushing.Unlock()
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed = true; d.timer != nil {
		d.timer.Stop()
	}
	return model.Delta{Text: d.text.String(), Reasoning: d.reasoning.String()}
}
