// Package chat is the state machine of a chat, with no I/O and no clock. The
// journal's events fold into a State; Next says what that state needs; and the
// commands check what a user asks for and return the events that record it.
//
// Since only events change a State, replaying them after a crash reaches the
// same decisions.
package chat

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"tidebreak/internal/model"
	"tidebreak/internal/permit"
	"tidebreak/internal/source"
	"tidebreak/internal/tool"
)

// State is a chat as of its last event. Others read its fields and never write
// them. Its slices are replaced or appended to, never changed in place, so a
// copy of one stays valid.
type State struct {
	ID       string
	Seq      int64
	Title    string
	Archived bool
	Model    string
	Effort   model.Effort
	Mode     permit.Mode
	Project  string
	Folders  []permit.Folder // its own and its project's
	Grants   []permit.Grant  // likewise
	Off      []string        // tools, and prefixes of families
	Network  permit.Network
	Outputs  []Output
	Sources  []source.Source
	Tasks    []tool.Task
	Queue    []Message
	// Due holds the messages that steer the turn at its next model call, or else start one.
	Due []Message
	// Last is how the last turn ended, if one has.
	Last *Ending
	// Undone names the calls whose changes the user took back.
	Undone []string
	// Scheduled says that a schedule began it or its original, even if that schedule has gone.
	Scheduled bool
	// Forked is the event that made it a fork, if it is one. Calls up to LastInherited are the original's to undo.
	Forked        int64
	LastInherited string

	own      Access
	shared   Shared
	withheld []string // of the shared grants, from a fork

	pause    pause
	receipts map[string]receipt // by idempotency key
	undoable []Undoable
	turn     *turn
	jobs     []*job
	usage    model.Usage
	// unpricedOK is the model that the user let run though no budget can be kept on it.
	unpricedOK string
	titled     bool // by the user or a model

	assignment *Assigned // if it is a job
	held       bool      // until there is room for it, or money

	terms     Terms
	brief     Brief
	history   []model.Message
	unsaid    []string // for the model, with the next prompt
	unshown   []Image  // likewise
	situation string   // as the model last heard it
	callCount int
	album     album
	shelf     Shelf

	size       size
	compaction compaction
	sayings    []saying
	dropped    int    // how many refused messages the history has lost
	plan       saying // the last that the user accepted
}

// An Ending is how a turn ended.
type Ending struct {
	Outcome Outcome `json:"outcome" enum:"answered,failed,stopped"`
	Error   string  `json:"error,omitempty"`
	Answer  string  `json:"answer,omitempty"`

	cut, onlyCompacts, declined bool
}

type turn struct {
	began int64
	today string   // set once the turn is briefed
	off   []string // as of then

	prompting bool          // a model call is in flight
	attempts  int           // model calls failed in a row
	delay     time.Duration // before the next one
	calls     []*call       // of the present step, until all have results
	begun     string        // the answer so far, if this turn retries one that the output limit cut
	answer    *Replied      // the last reply, if it made no calls

	onlyCompacts bool
	compacts     bool // the model call in flight is for a summary
	overflows    int  // prompts found too long, in a row
	window       int  // the context that those showed the model to have

	usage  model.Usage
	budget budget

	jobs    []*job
	failure string // that waits for them

	live        *liveCard
	stopping    bool
	resumptions int // since the last progress
	repetition  repetition
}

// New returns the state of a chat with no events. Its mode and network are part of the stored format, since only changes to them are recorded.
func New(id string) *State {
	return &State{ID: id, Mode: permit.Ask, Network: permit.Network{Reach: permit.Registries}, size: size{scale: 1}}
}

// Apply folds in the next event.
func (s *State) Apply(e Event) {
	s.Seq++
	e.apply(s)
}

// newID names what the nth event from now brings about.
func (s *State) newID(n int) string { return fmt.Sprintf("%s-%d", s.ID, s.Seq+int64(n)) }

// Of returns the chat that a message, card or grant belongs to, given its id.
func Of(id string) string {
	chat, _, _ := strings.Cut(id, "-")
	return chat
}

func (e Configured) apply(s *State) {
	s.Model = cmp.Or(e.Model, s.Model)
	s.Mode = cmp.Or(e.Mode, s.Mode)
	if s.Effort = cmp.Or(e.Effort, s.Effort); s.Effort == DefaultEffort {
		s.Effort = ""
	}
}

func (e TasksUpdated) apply(s *State) { s.Tasks = e.Tasks }

// without returns a copy of items that lacks those that match.
func without[T any](items []T, match func(T) bool) (kept []T) {
	for _, item := range items {
		if !match(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
