package api

import (
	"context"
	"net/http"
	"sync"
	"time"

	"tidebreak/internal/quota"
	"tidebreak/internal/sleep"
	"tidebreak/internal/team/users"
)

// What one user may have of a node.
const (
	maxSockets = 32
	maxUploads = 4        // at once; more wait
	maxRelays  = 16       // requests through the gateway at once; more wait
	maxPrompt  = 48 << 20 // of each, images included
	// signInsPerSecond is for each network address, since anybody may begin one.
	signInsPerSecond = 10
)

type limits struct {
	requests, signIns        *quota.Rate
	sockets, uploads, relays *quota.Slots
	footprints               *sync.Map   // of *footprint, by owner
	toMeasure                chan string // the owners of stale ones
}

func newLimits(requestsPerSecond int) limits {
	return limits{quota.NewRate(requestsPerSecond), quota.NewRate(signInsPerSecond), quota.NewSlots(0, maxSockets), quota.NewSlots(0, maxUploads), quota.NewSlots(0, maxRelays), new(sync.Map), make(chan string, 100)}
}

// Counted returns a context whose work counts against an owner's shares. The operator has no limits.
func (s *Server) Counted(ctx context.Context, owner string) context.Context {
	if owner == users.OperatorID {
		return ctx
	}
	return quota.For(ctx, owner)
}

// limited holds a signed-in user to their rate of requests, and to their shares.
func (s *Server) limited(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if owner := s.sessionOf(r.Context()).owner; owner == users.OperatorID {
			next.ServeHTTP(w, r)
		} else if s.limits.requests.Allow(owner) {
			next.ServeHTTP(w, r.WithContext(s.Counted(r.Context(), owner)))
		} else {
			tooMany(w, "You are sending requests faster than this server allows each user. Wait a second, or ask an admin to raise TIDEBREAK_REQUESTS_PER_USER.")
		}
	})
}

// pace counts a WebSocket's message as a request. One too many is not refused, but holds up the next.
func (s session) pace(ctx context.Context) {
	for s.owner != users.OperatorID && !s.limits.requests.Allow(s.owner) {
		if !sleep.For(ctx, 100*time.Millisecond) {
			return
		}
	}
}

func tooMany(w http.ResponseWriter, detail string) {
	w.Header().Set("Retry-After", "1")
	refuse(w, http.StatusTooManyRequests, detail)
}
