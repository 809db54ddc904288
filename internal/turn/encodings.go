package turn

import (
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"tidebreak/internal/model"
)

// encodings keeps recent chats' encoded messages between stints, so that the
// step after an approval costs no more than any other.
type encodings struct {
	mu     sync.Mutex
	recent *simplelru.LRU[string, *model.Encoded]
}

func (e *encodings) take(id string) *model.Encoded {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.recent == nil {
		e.recent, _ = simplelru.NewLRU[string, *model.Encoded](16, nil) // It fails only for a size below 1.
	}
	if encoded, ok := e.recent.Peek(id); ok {
		e.recent.Remove(id) // A worker that has lost its lease may overlap with the next.
		return encoded
	}
	return new(model.Encoded)
}

func (e *encodings) keep(id string, encoded *model.Encoded) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.recent.Add(id, encoded)
}
