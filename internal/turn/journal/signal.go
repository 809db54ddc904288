package journal

import (
	"strings"
	"sync"

	"tidebreak/internal/db"
)

// A Signal says that something may have changed since it last did. It carries
// no data and never blocks its sender, so a slow listener delays nobody.
type Signal struct {
	C       chan struct{}
	topics  []string
	signals *signals
}

// Close stops the signal.
func (s *Signal) Close() {
	s.signals.mu.Lock()
	defer s.signals.mu.Unlock()
	for _, topic := range s.topics {
		if delete(s.signals.byTopic[topic], s); len(s.signals.byTopic[topic]) == 0 {
			delete(s.signals.byTopic, topic)
		}
	}
}

// Raise makes the signal fire.
func (s *Signal) Raise() {
	select {
	case s.C <- struct{}{}:
	default:
	}
}

// Everyone stands for all owners, in [Journal.ListChanges] and [Journal.ListsChanged].
const Everyone = ""

// ListChanges signals changes to an owner's chats' summaries and lists across chats.
func (j *Journal) ListChanges(owner string) *Signal { return j.signals.listen(lists(owner)) }

// ListsChanged raises that signal in every process, for a list that is kept elsewhere.
func (j *Journal) ListsChanged(owner string) { j.tell(lists(owner)) }

// Listen signals each Tell of some topics, in any process. A topic is a short line of text.
func (j *Journal) Listen(topics ...string) *Signal {
	var names []string
	for _, topic := range topics {
		names = append(names, named(topic))
	}
	return j.signals.listen(names...)
}

// Tell raises those signals.
func (j *Journal) Tell(topic string) { j.tell(named(topic)) }

// Refresh raises every signal in every process, for when some may have been missed.
func (j *Journal) Refresh() { j.tell(db.Everything) }

func (j *Journal) tell(topics ...string) {
	j.signals.raise(topics)
	j.db.Announce(topics...)
}

// The topics.
func readers(chat string) string { return "r" + chat }
func worker(chat string) string  { return "w" + chat }
func lists(owner string) string  { return "l" + owner }
func named(topic string) string  { return "t" + topic }

type signals struct {
	mu      sync.Mutex
	byTopic map[string]map[*Signal]bool
}

func (s *signals) listen(topics ...string) *Signal {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byTopic == nil {
		s.byTopic = map[string]map[*Signal]bool{}
	}
	signal := &Signal{make(chan struct{}, 1), topics, s}
	for _, topic := range topics {
		if s.byTopic[topic] == nil {
			s.byTopic[topic] = map[*Signal]bool{}
		}
		s.byTopic[topic][signal] = true
	}
	return signal
}

func (s *signals) raise(topics []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, topic := range topics {
		switch {
		case topic == db.Everything:
			s.raiseAll("")
		case topic == lists(Everyone):
			s.raiseAll(topic)
		case strings.HasPrefix(topic, lists(Everyone)):
			s.raiseOne(lists(Everyone))
			fallthrough
		default:
			s.raiseOne(topic)
		}
	}
}

func (s *signals) raiseAll(prefix string) {
	for topic := range s.byTopic {
		if strings.HasPrefix(topic, prefix) {
			s.raiseOne(topic)
		}
	}
}

func (s *signals) raiseOne(topic string) {
	for signal := range s.byTopic[topic] {
		signal.Raise()
	}
}
