package stream

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"time"
)

const (
	firstByteWait = 10 * time.Minute // A local model may take this long to read its prompt,
	nextByteWait  = 5 * time.Minute  // and some servers say nothing while a call is written.
	progressWait  = 20 * time.Minute // Hidden reasoning sends only keep-alives.
	errorBodyWait = 5 * time.Second
	drainWait     = 250 * time.Millisecond
)

var errStalled = errors.New("stalled")

// A watchedBody is the body of a response that is cut off if it stalls or grows too long.
type watchedBody struct {
	body   io.Reader
	size   int
	wait   time.Duration
	timer  *time.Timer
	cancel context.CancelCauseFunc

	content  int
	patience time.Duration
	stuck    *time.Timer // runs while the server sends bytes and no content
}

// watch returns the context for a request. Its clock runs from now, so that it
// also covers connecting, sending, and the wait for headers.
func watch(ctx context.Context, stall time.Duration) (context.Context, *watchedBody) {
	ctx, cancel := context.WithCancelCause(ctx)
	stalled := func() { cancel(errStalled) }
	w := &watchedBody{wait: cmp.Or(stall, nextByteWait), patience: cmp.Or(stall, progressWait), cancel: cancel}
	w.timer, w.stuck = time.AfterFunc(cmp.Or(stall, firstByteWait), stalled), time.AfterFunc(w.patience, stalled)
	return ctx, w
}

// progress takes the size of the reply so far.
func (w *watchedBody) progress(content int) {
	if content > w.content {
		w.content = content
		w.stuck.Reset(w.patience)
	}
}

// Read returns only at the end of a line or of p. The event parser rescans all
// that it holds after each read, which is quadratic if a long line comes in packets.
func (w *watchedBody) Read(p []byte) (total int, err error) {
	for ended := false; !ended && err == nil && total < len(p); {
		var n int
		n, err = w.body.Read(p[total:])
		w.timer.Reset(w.wait)
		piece := p[total : total+n]
		ended = bytes.IndexByte(piece, '\n') >= 0 || bytes.IndexByte(piece, '\r') >= 0
		total += n
	}
	if w.size += total; w.size > maxReply {
		return 0, Final("The provider's reply ran past %d MB, so the model may be stuck in a loop. Try again, or choose another model.", maxReply>>20)
	}
	return total, err
}

// hurry leaves the server at most this long to finish.
func (w *watchedBody) hurry(wait time.Duration) { w.timer.Reset(min(wait, w.wait)) }

// drain reads to the end, without which the connection would not be used again.
func (w *watchedBody) drain() {
	w.hurry(drainWait)
	_, _ = io.Copy(io.Discard, w.body) // A failure costs only the connection.
}

func (w *watchedBody) stop() {
	w.timer.Stop()
	w.stuck.Stop()
	w.cancel(nil)
}
