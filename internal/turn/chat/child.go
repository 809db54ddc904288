package chat

import (
	"fmt"
	"slices"

	"tidebreak/internal/permit"
	"tidebreak/internal/problem"
	"tidebreak/internal/tool"
)

// This file is a job's own chat. It has one turn, and its settings are not its
// own: they follow its parent's, in the transaction in which those change.

type (
	// Assigned makes a chat a background agent.
	Assigned struct {
		Name     string   `json:"name"`
		Files    []string `json:"files,omitempty"`
		Families []string `json:"families,omitempty"`
		Project  string   `json:"project,omitempty"` // for its instructions alone
	}
	// Released lets it begin, or go on.
	Released struct{}
)

func (e Assigned) apply(s *State) {
	s.Title, s.titled, s.assignment, s.held = e.Name, true, &e, true
	Granted{permit.Grant{Kind: permit.WorkspaceWrites}}.apply(s) // The delegation covers that much.
	if len(e.Files) > 0 {
		var names []string
		for _, file := range e.Files {
			names = append(names, tool.CopyName(file))
		}
		s.unsaid = append(s.unsaid, note(fmt.Sprintf("You were given copies of these, in your workspace: %q", names)))
	}
}

func (Released) apply(s *State) { s.held = false }

// Given returns the files that a background agent starts with, as its parent names them.
func (s *State) Given() []string {
	if s.assignment == nil {
		return nil
	}
	return s.assignment.Files
}

// Scope says which tools the chat has now.
func (s *State) Scope() tool.Scope {
	if s.assignment == nil {
		return tool.Scope{Off: s.Off}
	}
	return tool.Scope{Off: s.Off, Delegated: true, Families: s.assignment.Families, Reach: s.Network.Reach}
}

// Align returns the events that make a job's chat, or bring it into line with its parent as that is now.
func (s *State) Align(parent *State) (events []Event) {
	j, isNew := parent.job(s.ID), s.Seq == 0
	if j.Ended() || !isNew && s.turn == nil {
		return nil
	}
	if isNew {
		events = append(events, Assigned{j.Name, j.spec.Files, j.spec.Families, parent.Project}, Configured{Model: parent.Model, Effort: parent.Effort})
	}
	if s.Mode != parent.Mode {
		events = append(events, Configured{Mode: parent.Mode})
	}
	if network := j.spec.Network.Within(parent.Network); !network.Equal(s.Network) {
		events = append(events, NetworkSet{network})
	}
	folders := narrow(j.spec.Folders, parent.Folders)
	for _, lost := range without(s.Folders, func(f permit.Folder) bool { return slices.Contains(folders, f) }) {
		events = append(events, FolderDisconnected{lost.Path})
	}
	for _, gained := range without(folders, func(f permit.Folder) bool { return slices.Contains(s.Folders, f) }) {
		events = append(events, FolderConnected{gained})
	}
	for _, name := range slices.Concat(s.Off, parent.Off) {
		if off := slices.Contains(parent.Off, name); off != slices.Contains(s.Off, name) {
			events = append(events, Switched{name, !off})
		}
	}
	switch {
	case isNew:
		events = append(events, Sent{Message: Message{ID: s.newID(len(events) + 1), Text: j.spec.Task}})
	case parent.Stopping() && !s.Stopping():
		events = append(events, StopRequested{})
	case parent.turn.budget.card != nil:
		if !s.held {
			events = append(events, Held{})
		}
	case j.begun && s.held:
		events = append(events, Released{})
	}
	return events
}

// narrow returns as much of the wanted folders as the held ones allow. Of nested
// folders the innermost decides, so a read-only one inside a wanted one comes along.
func narrow(wanted, held []permit.Folder) (allowed []permit.Folder) {
	for _, f := range slices.Concat(wanted, without(held, func(f permit.Folder) bool { return f.Writable })) {
		want, inWanted := permit.Innermost(wanted, f.Path)
		hold, inHeld := permit.Innermost(held, f.Path)
		if inWanted && inHeld && !slices.ContainsFunc(allowed, atPath(f.Path)) {
			allowed = append(allowed, permit.Folder{Path: f.Path, Writable: want.Writable && hold.Writable})
		}
	}
	return allowed
}

// asJob updates a job's line from its own chat.
func (s *State) asJob(j Job) Job {
	j.Usage, j.Step, j.Cards = s.usage, "", nil
	cards := s.Cards()
	for _, card := range cards {
		j.Cards = append(j.Cards, card.ID)
	}
	switch {
	case s.turn == nil:
		j.Status, j.Step = JobStatus(s.Last.Outcome), s.Last.Error
	case s.held && len(cards) == 0 && s.Next().Task == Wait:
		j.Status = JobQueued
	case len(cards) > 0 && (s.Activity() == Waiting || cards[len(cards)-1].Live):
		j.Status, j.Step = JobWaiting, cards[0].Summary
	default:
		if j.Status, j.Step = JobRunning, "Thinking"; len(s.RunningCalls()) > 0 {
			j.Step = s.RunningCalls()[0].Summary
		}
	}
	j.Step = fmt.Sprintf("%.1000s", j.Step)
	return j
}

// CheckForJob refuses what only a parent may do to a job's chat. Its user can answer its cards, and stop it.
func CheckForJob(id string, events []Event) error {
	for _, event := range events {
		switch event.(type) {
		case Sent, TurnStarted, Configured, FolderConnected, FolderDisconnected, Switched, NetworkSet, Granted, Revoked, Moved, GrantedToProject, Archived, Renamed, CompactionRequested:
			return problem.Conflict.Errorf("Chat %s is a background agent, which takes its task and its settings from chat %s. Say or change it there.", id, ParentOf(id))
		}
	}
	return nil
}
