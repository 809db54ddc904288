package app

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"tidebreak/internal/problem"
	"tidebreak/internal/tool"
)

// The limits of one app's calls.
const (
	maxMessage     = 8 << 20 // of arguments, and of a reply
	callsPerSecond = 50
	burst          = 500
	callsAtOnce    = 8
)

// A Call is what a frame asks for.
type Call struct {
	Connection string          `json:"connection" doc:"The name of a connected app or folder in the manifest"`
	Operation  string          `json:"operation" doc:"For a folder: list, read, write or remove"`
	Arguments  json.RawMessage `json:"arguments,omitzero"`
}

// A throttle keeps one app from crowding out the rest of Tidebreak.
type throttle struct {
	rate     *rate.Limiter
	running  chan struct{}
	changing sync.Mutex     // from reading what a call will write over until it has
	noted    rate.Sometimes // a flood is logged once a second, or the log would carry it to the disk
}

func (l *Library) throttle(owner, id string) *throttle {
	key := [2]string{owner, id}
	t, ok := l.throttles.Load(key)
	if !ok {
		t, _ = l.throttles.LoadOrStore(key, &throttle{rate: rate.NewLimiter(callsPerSecond, burst), running: make(chan struct{}, callsAtOnce), noted: rate.Sometimes{Interval: time.Second}})
	}
	return t.(*throttle)
}

// Call makes one call for an app, if its current manifest and grant allow it, and logs it either way.
// One that writes is on disk in the log before it runs, and runs at most once.
func (l *Library) Call(ctx context.Context, owner, id string, call Call) (Result, error) {
	r, err := l.load(ctx, owner, id)
	if err != nil {
		return Result{}, err
	}
	t := l.throttle(owner, id)
	if !t.rate.Allow() {
		flood := problem.TooMany.Errorf("An app may make %d calls a second, or %d in a burst. This one and those right after it were refused. Slow down.", callsPerSecond, burst)
		t.noted.Do(func() { err = l.log(ctx, r, new(entryFor(r, call).ended(Refused, flood))) })
		return Result{}, errors.Join(flood, err)
	}
	// Waiting comes before the check, so that a call that waited through a revocation is refused.
	select {
	case t.running <- struct{}{}:
		defer func() { <-t.running }()
	case <-ctx.Done():
		return Result{}, ctx.Err()
	}
	if folderOperations[call.Operation].Writes && slices.ContainsFunc(r.manifest.Capabilities, func(c Capability) bool { return c.Folder == call.Connection }) {
		t.changing.Lock()
		defer t.changing.Unlock()
	}
	r, p, err := l.admit(ctx, owner, id, call)
	entry := entryFor(r, call)
	if entry.Target, entry.Writes = p.target, p.writes; r.id == "" { // It was deleted or unshared meanwhile.
		return Result{}, err
	} else if err != nil {
		if problem.KindOf(err) == problem.Conflict { // An admin's change may have ended the grant, unknown to the open page.
			l.changed(owner)
		}
		return Result{}, errors.Join(err, l.log(ctx, r, new(entry.ended(Refused, err))))
	}
	if p.writes {
		ctx = context.WithoutCancel(ctx) // A closed tab doesn't leave the outcome unknown.
		entry.replaces = p.replaces
		if err := l.log(ctx, r, &entry); err != nil {
			return Result{}, err
		}
	}
	result, err := p.run(ctx)
	if entry.Status = result.Status; len(result.Body) > maxMessage {
		result, err = Result{}, problem.Invalid.Errorf("The reply is over the limit of %d MiB. Ask for less at a time.", maxMessage>>20)
	}
	switch {
	case errors.Is(err, tool.ErrOutcomeUnknown) && p.writes:
		entry = entry.ended(Unknown, err)
	case err != nil, result.Status >= 400:
		entry = entry.ended(Failed, err)
	default:
		entry = entry.ended(Done, nil)
	}
	// The call has been made, so its result matters more than its line in the log.
	_ = l.log(ctx, r, &entry)
	return result, err
}

// admit is the boundary: nothing else gives a call that can run.
func (l *Library) admit(ctx context.Context, owner, id string, call Call) (record, prepared, error) {
	r, now, err := l.granted(ctx, owner, id)
	t, known := now.find(call.Connection)
	switch {
	case err != nil:
		return r, prepared{}, err
	case !known:
		return r, prepared{}, problem.Invalid.Errorf("The app's manifest names no connection %.100q. A new revision must ask for it.", call.Connection)
	case !slices.Contains(t.Operations, call.Operation):
		return r, prepared{}, problem.Invalid.Errorf("The app's manifest doesn't allow %.100q on %s. A new revision must ask for it.", call.Operation, t.Name)
	case len(call.Arguments) > maxMessage:
		return r, prepared{}, problem.Invalid.Errorf("The arguments are over the limit of %d MiB. Send less at a time.", maxMessage>>20)
	case len(call.Arguments) == 0, string(call.Arguments) == "null":
		call.Arguments = json.RawMessage("{}")
	}
	p, err := l.kinds[t.Kind].prepare(ctx, r, call)
	if err == nil && p.basis != t.Basis { // It was reconfigured this very moment.
		err = r.notGranted()
	}
	return r, p, err
}
