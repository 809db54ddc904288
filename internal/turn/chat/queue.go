package chat

import (
	"crypto/sha256"
	"slices"
	"strings"
	"unicode/utf8"

	"tidebreak/internal/problem"
)

// The limits on what a user sends.
const (
	MaxMessage = 4 << 20 // bytes
	MaxPending = 1000    // messages that the model hasn't heard
	maxKey     = 200     // bytes
)

// A Delivery is what becomes of a message sent during a turn.
type Delivery string

// The deliveries.
const (
	Steer Delivery = "steer"
	Queue Delivery = "queue"
)

type pause int

const (
	flowing pause = iota
	paused        // by the user, until they resume
	held          // by a stop or a failure, until a retry, a resume or an empty queue
)

// Paused reports whether queued messages stay where they are when a turn ends.
func (s *State) Paused() bool { return s.pause != flowing }

type receipt struct {
	id   string
	text [sha256.Size]byte
}

// A Sending is a message that has yet to be accepted.
type Sending struct {
	Text     string
	Attached *Attached
	// Key makes sending again harmless. It is optional.
	Key string
	// Delivery is the sender's choice. Without one, Usual applies during a turn.
	Delivery, Usual Delivery
	Scheduled       bool // a schedule sends it
}

// Send accepts a message and returns its id. A key that was used before
// returns the id that it got then, and no events.
func (s *State) Send(m Sending) (id string, events []Event, err error) {
	if before, ok := s.receipts[m.Key]; ok {
		if before.text != sha256.Sum256([]byte(m.Text)) {
			return "", nil, problem.Conflict.Errorf("The idempotency key %q was used for a different message. Use a new key for each message.", m.Key)
		}
		return before.id, nil, nil
	}
	if err := CheckText(m.Text); err != nil {
		return "", nil, err
	}
	switch {
	case m.Delivery != "" && m.Delivery != Steer && m.Delivery != Queue:
		return "", nil, problem.Invalid.Errorf("%q is not a delivery. Use steer or queue.", m.Delivery)
	case len(m.Key) > maxKey || !utf8.ValidString(m.Key):
		return "", nil, problem.Invalid.Errorf("An idempotency key is text of at most %d bytes.", maxKey)
	case len(s.Queue)+len(s.Due) >= MaxPending:
		return "", nil, problem.Conflict.Errorf("%d messages already wait in this chat. Let some run, or remove them from the queue.", MaxPending)
	}
	busy := s.turn != nil && !s.turn.stopping
	queued := m.Delivery == Queue || m.Delivery == "" && busy && m.Usual != Steer
	id = s.newID(1)
	return id, []Event{Sent{Message{id, m.Text, m.Attached}, m.Key, queued, m.Scheduled}}, nil
}

// CheckText says what, if anything, keeps text from being a message.
func CheckText(text string) error {
	switch {
	case strings.TrimSpace(text) == "":
		return problem.Invalid.Errorf("The message is empty. Say what you would like done.")
	case len(text) > MaxMessage:
		return problem.Invalid.Errorf("The message is larger than %d MiB. Save it as a file in a connected folder, and name the file instead.", MaxMessage>>20)
	case !utf8.ValidString(text) || strings.ContainsRune(text, 0):
		return problem.Invalid.Errorf("The message is not UTF-8 text. Convert it, for instance with iconv, and send it again.")
	}
	return nil
}

func (e Sent) apply(s *State) {
	if s.Archived = false; e.Queued {
		s.Queue = append(s.Queue, e.Message)
	} else {
		s.Due = append(s.Due, e.Message)
	}
	if e.Key != "" {
		if s.receipts == nil {
			s.receipts = map[string]receipt{}
		}
		s.receipts[e.Key] = receipt{e.ID, sha256.Sum256([]byte(e.Text))}
	}
	s.Scheduled = s.Scheduled || e.Scheduled
}

// EditQueued rewrites a queued message.
func (s *State) EditQueued(id, text string) ([]Event, error) {
	if err := CheckText(text); err != nil {
		return nil, err
	}
	return s.ifQueued(id, QueueEdited{Message{ID: id, Text: text}})
}

func (e QueueEdited) apply(s *State) {
	s.Queue = slices.Clone(s.Queue)
	s.Queue[slices.IndexFunc(s.Queue, withID(e.ID))].Text = e.Text
}

// MoveQueued puts a queued message at a position from 1, or last if that is past the end.
func (s *State) MoveQueued(id string, position int) ([]Event, error) {
	if position < 1 {
		return nil, problem.Invalid.Errorf("Positions in the queue start at 1.")
	}
	return s.ifQueued(id, QueueMoved{id, min(position, len(s.Queue))})
}

func (e QueueMoved) apply(s *State) {
	s.Queue = slices.Insert(without(s.Queue, withID(e.ID)), e.Position-1, s.queued(e.ID))
}

// RemoveQueued withdraws a queued message.
func (s *State) RemoveQueued(id string) ([]Event, error) { return s.ifQueued(id, QueueRemoved{id}) }

func (e QueueRemoved) apply(s *State) { s.dequeue(e.ID) }

// SendNow takes a message from the queue, paused or not, to steer the turn or start one.
func (s *State) SendNow(id string) ([]Event, error) { return s.ifQueued(id, SentNow{id}) }

func (e SentNow) apply(s *State) {
	s.Due = append(s.Due, s.queued(e.ID))
	s.dequeue(e.ID)
}

// PauseQueue pauses or resumes the queue.
func (s *State) PauseQueue(pause bool) ([]Event, error) { return []Event{QueuePaused{pause}}, nil }

func (e QueuePaused) apply(s *State) {
	s.pause = flowing
	if e.Paused {
		s.pause = paused
	}
}

func (s *State) ifQueued(id string, e Event) ([]Event, error) {
	if !slices.ContainsFunc(s.Queue, withID(id)) {
		return nil, problem.NotFound.Errorf("Message %s is not in the queue. It may have been sent or removed since you looked.", id)
	}
	return []Event{e}, nil
}

func (s *State) queued(id string) Message { return s.Queue[slices.IndexFunc(s.Queue, withID(id))] }

func (s *State) dequeue(id string) {
	if s.Queue = without(s.Queue, withID(id)); len(s.Queue) == 0 && s.pause == held {
		s.pause = flowing
	}
}

func withID(id string) func(Message) bool { return func(m Message) bool { return m.ID == id } }
