package journal_test

import (
	"encoding/json"
	"testing"

	"tidebreak/internal/db/dbtest"
	"tidebreak/internal/permit"
	"tidebreak/internal/problem"
	"tidebreak/internal/project"
	"tidebreak/internal/tool"
	"tidebreak/internal/turn/chat"
	"tidebreak/internal/turn/journal"
)

// A member is a chat in a project, whose model is about to reply. Nobody tells it of the project's changes.
type member struct {
	t        *testing.T
	journal  *journal.Journal
	chat     journal.Chat
	projects *project.Store
}

var workspaceGrant = permit.Grant{ID: "g", Kind: permit.WorkspaceWrites}

func record(events ...chat.Event) journal.Command {
	return func(*chat.State) ([]chat.Event, error) { return events, nil }
}

func newMember(t *testing.T, edits ...project.Edit) member {
	database := dbtest.Open(t)
	m := member{t: t, journal: journal.New(database, t.TempDir()), projects: project.New(database, t.TempDir())}
	p, err := m.projects.Create(t.Context(), "me", append(edits, project.Rename("P"))...)
	m.check(err)
	m.chat, err = m.journal.Create(t.Context(), "me", record(chat.Moved{Project: p.ID}),
		record(chat.Sent{Message: chat.Message{ID: "m", Text: "Go"}}), record(chat.Briefed{Today: "today"}, chat.Prompted{}))
	m.check(err)
	return m
}

func (m member) check(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

func (m member) change(edit project.Edit) {
	_, err := m.projects.Change(m.t.Context(), "me", "P", edit)
	m.check(err)
}

func (m member) cards() []journal.Listed[chat.Card] {
	cards, err := m.journal.Cards(m.t.Context(), "me", "")
	m.check(err)
	return cards
}

func calling(call chat.Call) journal.Command {
	call.ID, call.Arguments = "c", json.RawMessage("{}")
	return record(chat.Replied{Calls: []chat.Call{call}})
}

var scratch = calling(chat.Call{Action: permit.Action{Class: permit.Workspace}})

func TestTheGateSeesTheProjectAsItIs(t *testing.T) {
	m := newMember(t, project.Allow(workspaceGrant))
	m.change(project.Revoke("g"))
	m.check(m.chat.Update(t.Context(), scratch))
	cards := m.cards()
	if len(cards) != 1 || !cards[0].Value.Shareable {
		t.Fatalf("a revoked grant left these cards: %+v", cards)
	}

	m.change(project.Allow(workspaceGrant))
	err := m.chat.Update(t.Context(), func(s *chat.State) ([]chat.Event, error) {
		return s.Decide(chat.Decision{Card: cards[0].Value.ID, Verdict: chat.Approve})
	})
	if problem.KindOf(err) != problem.Conflict || len(m.cards()) != 0 {
		t.Errorf("a card that a new grant covers still waits: %v", err)
	}
}

func TestAJobLosesTheProjectsFolderAndHasNoGrant(t *testing.T) {
	notes := permit.Folder{Path: t.TempDir(), Writable: true}
	m := newMember(t, project.Connect(notes), project.Allow(permit.Grant{ID: "g", Kind: permit.FolderWrites, Path: notes.Path}))
	spec := &tool.Job{Task: "Work", Folders: []permit.Folder{notes}, Network: permit.Network{Reach: permit.NoNetwork}, AtOnce: 1}
	m.check(m.chat.Update(t.Context(), record(chat.Configured{Mode: permit.Allow}), calling(chat.Call{Action: permit.Action{Class: permit.Sensitive}, Job: spec})))
	job := m.journal.Chat("me", m.chat.ID+"_1")
	for _, folders := range []int{1, 0} {
		m.check(job.Update(t.Context(), func(s *chat.State) ([]chat.Event, error) {
			if len(s.Folders) != folders || len(s.Grants) != 1 || s.Grants[0].Kind != permit.WorkspaceWrites {
				t.Errorf("it has %v and %v, want %d folders and only its workspace", s.Folders, s.Grants, folders)
			}
			return nil, nil
		}))
		if folders > 0 {
			m.change(project.Disconnect(notes.Path))
		}
	}
}

func TestAChatOutlivesItsProject(t *testing.T) {
	m := newMember(t, project.Allow(workspaceGrant))
	if _, err := m.projects.Get(t.Context(), "another", "P"); problem.KindOf(err) != problem.NotFound {
		t.Errorf("another owner got %v", err)
	}
	p, err := m.projects.Get(t.Context(), "me", "p")
	m.check(err)
	if chats, err := m.journal.Chats(t.Context(), "me", journal.Query{Project: p.ID, Limit: 9}); len(chats) != 1 {
		t.Errorf("the project lists %v, %v", chats, err)
	}
	m.check(m.projects.Delete(t.Context(), "me", p))
	m.check(m.chat.View(t.Context(), func(s *chat.State) {
		if s.Project != "" || len(s.Grants) > 0 {
			t.Errorf("it is in %q with %v", s.Project, s.Grants)
		}
	}))
}
