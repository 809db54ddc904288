package journal

import (
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"tidebreak/internal/turn/chat"
)

// idleStates is how many states are kept beyond those in use.
const idleStates = 32

// A cache keeps folded states, so that a step reads only the events that are new to it.
type cache struct {
	mu    sync.Mutex
	inUse map[string]*cached
	idle  *simplelru.LRU[string, *cached]
}

type cached struct {
	id    string
	users int // guarded by the cache's mutex

	mu           sync.Mutex
	state        *chat.State
	checkpointed int64 // the event as of which its checkpoint was read or written
}

func newCache() *cache {
	idle, _ := simplelru.NewLRU[string, *cached](idleStates, nil) // It fails only for a size below 1.
	return &cache{inUse: map[string]*cached{}, idle: idle}
}

// pin keeps a chat's state from eviction until unpin.
func (c *cache) pin(id string) *cached {
	c.mu.Lock()
	defer c.mu.Unlock()
	entry, ok := c.inUse[id]
	if !ok {
		if entry, ok = c.idle.Peek(id); !ok {
			entry = &cached{id: id, state: chat.New(id)}
		}
		c.idle.Remove(id)
		c.inUse[id] = entry
	}
	entry.users++
	return entry
}

func (c *cache) unpin(entry *cached) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if entry.users--; entry.users == 0 {
		delete(c.inUse, entry.id)
		c.idle.Add(entry.id, entry)
	}
}

// acquire returns a chat's state, possibly behind the journal, for the caller alone.
func (c *cache) acquire(id string) *cached {
	entry := c.pin(id)
	entry.mu.Lock()
	return entry
}

func (c *cache) release(entry *cached) {
	entry.mu.Unlock()
	c.unpin(entry)
}

func (c *cache) forget(id string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.idle.Remove(id)
}
