package chat

import (
	"slices"

	"tidebreak/internal/permit"
	"tidebreak/internal/tool"
)

// This file is a chat's place in a project. The project's folders and grants are
// copied into the journal, so a replay meets the gate as each call did.

type (
	// Moved puts the chat in a project, or in none. What the last one shared ends with it.
	Moved struct {
		Project string `json:"project"`
	}
	// Shared replaces the chat's copy of its project's folders and grants.
	Shared struct {
		Revision int64 `json:"revision"`
		Access
	}
	// GrantedToProject adds a standing grant to the project, in the same transaction.
	GrantedToProject struct{ permit.Grant }
)

// Access is folders and grants: a chat's own, or its project's.
type Access struct {
	Folders []permit.Folder `json:"folders,omitempty"`
	Grants  []permit.Grant  `json:"grants,omitempty"`
}

// Own returns the folders and grants that aren't the project's.
func (s *State) Own() Access { return s.own }

// SharedRevision says which revision of its project the chat has copied, or 0 for none.
func (s *State) SharedRevision() int64 { return s.shared.Revision }

// GuidedBy returns the project whose instructions the chat follows. A background agent follows its parent's.
func (s *State) GuidedBy() string {
	if s.assignment != nil {
		return s.assignment.Project
	}
	return s.Project
}

// Guides returns the instructions and skills of the turn under way, if it has fixed them.
func (s *State) Guides() (guides []tool.Guide, fixed bool) {
	return s.brief.Guides, s.turn != nil && s.IsBriefed()
}

// Move puts the chat in a project, or with "" in none.
func (s *State) Move(project string) ([]Event, error) {
	if project == s.Project {
		return nil, nil
	}
	return append(s.revokeUnshared(nil), Moved{project}), nil
}

// Share returns the events that bring the chat up to a revision of its project.
func (s *State) Share(now Shared) []Event {
	if now.Revision == s.shared.Revision {
		return nil
	}
	return append(s.revokeUnshared(now.Folders), now)
}

// revokeUnshared ends the chat's own grants on the folders that its project no longer gives it.
func (s *State) revokeUnshared(kept []permit.Folder) (events []Event) {
	lost := without(s.shared.Folders, func(f permit.Folder) bool {
		return slices.Contains(kept, f) || slices.ContainsFunc(s.own.Folders, atPath(f.Path))
	})
	for _, grant := range s.own.Grants {
		if slices.ContainsFunc(lost, func(f permit.Folder) bool { return grant.RestsOn(f.Path) }) {
			events = append(events, Revoked{grant})
		}
	}
	return events
}

// canShare reports whether grants could be the project's. One that rests on
// a folder of this chat's alone would outlast that folder's connection.
func (s *State) canShare(grants []permit.Grant) bool {
	return s.Project != "" && len(grants) > 0 && !slices.ContainsFunc(grants, func(g permit.Grant) bool {
		var needed []permit.Folder
		if g.Command != nil {
			needed = g.Command.Folders
		} else if g.Path != "" {
			return !slices.Contains(s.shared.Folders, permit.Folder{Path: g.Path, Writable: true})
		}
		return slices.ContainsFunc(needed, func(f permit.Folder) bool {
			return !slices.Contains(narrow([]permit.Folder{f}, s.shared.Folders), f)
		})
	})
}

func (e Moved) apply(s *State) {
	s.Project, s.shared = e.Project, Shared{}
	s.combine()
}

func (e Shared) apply(s *State) {
	s.shared = e
	s.combine()
}

func (e GrantedToProject) apply(s *State) {
	s.shared.Grants = append(slices.Clip(s.shared.Grants), e.Grant)
	s.combine()
}

// combine works out what the chat has in all. Its own setting for a folder beats the project's.
func (s *State) combine() {
	shared := without(s.shared.Folders, func(f permit.Folder) bool { return slices.ContainsFunc(s.own.Folders, atPath(f.Path)) })
	granted := without(s.shared.Grants, func(g permit.Grant) bool { return slices.Contains(s.withheld, g.ID) })
	s.Folders, s.Grants = slices.Concat(shared, s.own.Folders), slices.Concat(granted, s.own.Grants)
}
