package chat

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tidebreak/internal/model"
	"tidebreak/internal/permit"
)

// Forked ends the events that a chat has copied from another, which end between two turns. It keeps the
// conversation, and drops all that could act: grants, messages that waited, and the right to undo.
// Its settings are the other's present ones, so no access comes back that the user has since taken away.
type Forked struct {
	ForkOrigin
	Title   string          `json:"title,omitempty"`
	Model   string          `json:"model,omitempty"`
	Effort  model.Effort    `json:"effort,omitempty"`
	Mode    permit.Mode     `json:"mode"`
	Network permit.Network  `json:"network"`
	Project string          `json:"project,omitempty"`
	Folders []permit.Folder `json:"folders,omitempty"`
	Off     []string        `json:"off,omitempty"`
	// Withheld names the project's grants so far, under which the fork would do again what the original did.
	Withheld []string `json:"withheld,omitempty"`
	// Scheduled is kept here too, for a fork that does the run's own turn over.
	Scheduled bool `json:"scheduled,omitzero"`
}

// A ForkOrigin says where a fork is from, and what the original did outside its workspace after that point.
type ForkOrigin struct {
	From         string   `json:"from"`
	FromTitle    string   `json:"from_title"`
	Standing     []Effect `json:"standing,omitempty" doc:"The first of the effects since then that still stand"`
	More         int      `json:"more,omitzero" doc:"How many more there are"`
	LeftAllowAll bool     `json:"left_allow_all,omitzero" doc:"The fork is in Auto mode, so that it asks before it does any of those again"`
	Undone       []string `json:"undone,omitempty" doc:"Changes from before that point that the user has since taken back"`
}

// An Effect is a call that changed something outside the workspace, or may have.
type Effect struct {
	Summary string `json:"summary"`
	Unsure  bool   `json:"unsure,omitzero" doc:"It failed, was cut off or is still running"`
}

func (e Effect) String() string {
	if e.Unsure {
		return e.Summary + " (it may or may not have taken effect)"
	}
	return e.Summary
}

// Fork returns the event that starts a fork of this chat.
func (s *State) Fork(origin ForkOrigin) Forked {
	origin.From, origin.FromTitle = s.ID, s.Title
	title := fmt.Sprintf("%.*s (fork)", maxTitle-10, strings.TrimSuffix(cmp.Or(s.Title, "Untitled"), " (fork)"))
	mode := s.Mode
	if origin.LeftAllowAll = mode == permit.Allow && len(origin.Standing) > 0; origin.LeftAllowAll {
		mode = permit.Auto
	}
	var withheld []string
	for _, grant := range s.shared.Grants {
		withheld = append(withheld, grant.ID)
	}
	return Forked{origin, title, s.Model, s.Effort, mode, s.Network, s.Project, s.own.Folders, s.Off, withheld, s.Scheduled}
}

func (e Forked) apply(s *State) {
	s.Title, s.titled, s.Archived = e.Title, e.Title != "", false
	s.Model, s.Effort, s.Mode, s.Network, s.Project, s.Off, s.Scheduled = e.Model, e.Effort, e.Mode, e.Network, e.Project, e.Off, e.Scheduled
	s.own, s.shared, s.withheld, s.unpricedOK = Access{Folders: e.Folders}, Shared{}, e.Withheld, ""
	s.combine()
	s.Queue, s.Due, s.pause, s.receipts, s.compaction.wanted = nil, nil, flowing, nil, false
	s.undoable, s.usage, s.Forked, s.LastInherited = nil, model.Usage{}, s.Seq, CallID(s.callCount)
	for _, j := range s.jobs {
		j.Usage = model.Usage{}
	}
	if lines := e.Lines(); lines != nil {
		s.unsaid = append(s.unsaid, note("This chat is a fork: the user went back to this point. Your workspace is as it was then, but the world is not. Don't repeat what is done already, unless asked to.")+"\n"+Quoted(strings.Join(lines, "\n")))
	}
}

// Lines say what has happened in the world since the point of the fork, if anything has.
func (o ForkOrigin) Lines() (lines []string) {
	if len(o.Standing) > 0 {
		lines = append(lines, "Done in the original since this point, and still standing:")
	}
	for _, effect := range o.Standing {
		lines = append(lines, "- "+effect.String())
	}
	if o.More > 0 {
		lines = append(lines, fmt.Sprintf("- and %d more", o.More))
	}
	if o.LeftAllowAll {
		lines = append(lines, "So this fork is in Auto mode, which asks before it changes anything outside the workspace.")
	}
	for _, summary := range o.Undone {
		lines = append(lines, "Undone since this point: "+summary)
	}
	return lines
}

// TurnBegan returns the number of the event that began the turn under way.
func (s *State) TurnBegan() int64 { return s.turn.began }

func (s *State) withholds(grant permit.Grant) bool {
	return slices.ContainsFunc(s.shared.Grants, func(g permit.Grant) bool { return g.Same(grant) && slices.Contains(s.withheld, g.ID) })
}
