package journal

import "sync"

// A Signal says that something may have changed since it last did. It carries
// no data and never blocks its sender, so a slow listener delays nobody.
type Signal struct {
	C       chan struct{}
	topic   topic
	signals *signals
}

// Close stops the signal.
func (s *Signal) Close() {
	s.signals.mu.Lock()
	defer s.signals.mu.Unlock()
	if delete(s.signals.byTopic[s.topic], s); len(s.signals.byTopic[s.topic]) == 0 {
		delete(s.signals.byTopic, s.topic)
	}
}

// Raise makes the signal fire.
func (s *Signal) Raise() {
	select {
	case s.C <- struct{}{}:
	default:
	}
}

// ListChanges signals changes to the chats' summaries and to the lists across chats.
func (j *Journal) ListChanges() *Signal { return j.signals.listen(lists) }

// ListsChanged raises that signal, for a list that is kept elsewhere.
func (j *Journal) ListsChanged() { j.signals.raise(lists) }

type topic struct {
	chat      string
	forWorker bool
}

var lists topic

func readers(chat string) topic { return topic{chat, false} }
func worker(chat string) topic  { return topic{chat, true} }

type signals struct {
	mu      sync.Mutex
	byTopic map[topic]map[*Signal]bool
}

func (s *signals) listen(t topic) *Signal {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byTopic == nil {
		s.byTopic = map[topic]map[*Signal]bool{}
	}
	if s.byTopic[t] == nil {
		s.byTopic[t] = map[*Signal]bool{}
	}
	signal := &Signal{make(chan struct{}, 1), t, s}
	s.byTopic[t][signal] = true
	return signal
}

func (s *signals) raise(topics ...topic) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, t := range topics {
		for signal := range s.byTopic[t] {
			signal.Raise()
		}
	}
}

func (s *signals) raiseAll() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, listeners := range s.byTopic {
		for signal := range listeners {
			signal.Raise()
		}
	}
}
