package quota

import (
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"
)

const (
	// burstSeconds is how much of their rate a caller can save up.
	burstSeconds = 10
	// maxCallers bounds memory. Whoever is forgotten starts afresh.
	maxCallers = 1 << 16
)

// A Rate bounds how often each caller may ask. It is safe for concurrent use.
type Rate struct {
	perSecond int
	mu        sync.Mutex
	callers   *lru.Cache[string, *rate.Limiter]
}

// NewRate allows each caller so many a second, and ten seconds' worth at once.
func NewRate(perSecond int) *Rate {
	callers, _ := lru.New[string, *rate.Limiter](maxCallers) // Only a size below one is an error.
	return &Rate{perSecond: perSecond, callers: callers}
}

// Allow counts a request, unless it is one too many. There is then room again within a second.
func (r *Rate) Allow(caller string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	limiter, ok := r.callers.Get(caller)
	if !ok {
		limiter = rate.NewLimiter(rate.Limit(r.perSecond), burstSeconds*r.perSecond)
		r.callers.Add(caller, limiter)
	}
	return limiter.AllowN(time.Now(), 1)
}
