package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"sync"
	"time"

	"tidebreak/internal/model"
	"tidebreak/internal/problem"
)

// heartbeat keeps proxies, and the caller, from giving up on a model that is thinking or writing a call.
const heartbeat = 15 * time.Second

// Relay answers a [Link]'s request for a reply, with an event on each line. It returns an error only if it wrote nothing.
func (g *Gateway) Relay(ctx context.Context, user string, body []byte, w http.ResponseWriter) error {
	var p prompt
	err := json.Unmarshal(body, &p)
	if err == nil {
		err = p.check()
	}
	if err != nil {
		return problem.Invalid.Errorf("The gateway can't read the request: %.300s. Use the same version of Tidebreak as the server.", err.Error())
	}
	purpose := g.nativePurpose(ctx, user, p.Model)
	for i := range p.Messages {
		p.Messages[i].Native = g.openNative(ctx, p.Messages[i].Native, purpose)
	}

	ctx, cancel := context.WithCancel(ctx)
	var mu sync.Mutex
	send := func(e event) {
		mu.Lock()
		defer mu.Unlock()
		line := http.NewResponseController(w)
		_ = line.SetWriteDeadline(time.Now().Add(4 * heartbeat)) // Without one, only the caller's leaving ends it.
		if errors.Join(json.NewEncoder(w).Encode(e), line.Flush()) != nil {
			cancel()
		}
		_ = line.SetWriteDeadline(time.Time{})
	}
	w.Header().Set("Content-Type", "application/x-ndjson")
	w.Header().Set("X-Accel-Buffering", "no")
	var beating sync.WaitGroup
	defer beating.Wait()
	defer cancel()
	beating.Go(func() {
		for ticks := time.Tick(heartbeat); ; send(event{}) {
			select {
			case <-ctx.Done():
				return
			case <-ticks:
			}
		}
	})

	reply, err := g.Model(user, p.Model).Reply(ctx, p.request(), func(d model.Delta) { send(event{Delta: &d}) })
	if err == nil {
		reply.Native, err = g.sealNative(ctx, reply.Native, purpose)
	}
	if err == nil {
		send(event{Reply: &reply})
		return nil
	}
	failure, told := errors.AsType[*model.Error](err)
	if cause := context.Cause(ctx); problem.IsMendable(cause) {
		failure = &model.Error{Message: cause.Error()}
	} else if !told {
		failure = &model.Error{Message: err.Error(), Transient: cause != nil} // Another node may take it.
	}
	send(event{Reply: &model.Reply{Usage: reply.Usage}, Error: failure})
	return nil
}

// An adapter puts a message's native part into the provider's request as it is. So a caller gets it
// sealed, and can send back only what this model made for them, by this route.
func (g *Gateway) nativePurpose(ctx context.Context, user, name string) string {
	r, _ := g.heldOne(ctx, user, modelKind, name) // The reply checks again, and says what is wrong.
	return "gateway reply\x00" + digest(user, name, g.route(ctx, r))
}

func (g *Gateway) sealNative(ctx context.Context, native json.RawMessage, purpose string) (json.RawMessage, error) {
	if len(native) == 0 {
		return nil, nil
	}
	sealed, err := g.Secrets.Seal(ctx, native, purpose)
	if err != nil {
		return nil, err
	}
	return json.Marshal(sealed)
}

// openNative drops what doesn't open, as happens to any other model's.
func (g *Gateway) openNative(ctx context.Context, sent json.RawMessage, purpose string) json.RawMessage {
	var sealed []byte
	if json.Unmarshal(sent, &sealed) != nil || len(sealed) == 0 {
		return nil
	}
	native, err := g.Secrets.Open(ctx, sealed, purpose)
	if err != nil {
		return nil
	}
	return native
}
