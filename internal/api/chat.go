package api

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"tidebreak/internal/model"
	"tidebreak/internal/permit"
	"tidebreak/internal/problem"
	"tidebreak/internal/source"
	"tidebreak/internal/tool"
	"tidebreak/internal/turn/chat"
	"tidebreak/internal/turn/journal"
)

// The operations on chats.
var (
	ListChats  = define("list-chats", "GET /chats", "List chats, the last active first", listChats)
	CreateChat = define("create-chat", "POST /chats", "Make a chat", createChat)
	GetChat    = define("get-chat", "GET /chats/{chat}", "Get a chat's present state", getChat)
	ChangeChat = define("change-chat", "PATCH /chats/{chat}", "Change a chat's model, effort, mode or title, archive it, or connect folders", changeChat)
	DeleteChat = define("delete-chat", "DELETE /chats/{chat}", "Stop a chat, and delete it with its workspace", deleteChat)
	Send       = define("send-message", "POST /chats/{chat}/messages", "Send a message. It is on disk when this returns.", send)
	Stop       = define("stop-turn", "POST /chats/{chat}/stop", "Stop the turn, and hold the queue", command((*chat.State).Stop))
	Retry      = define("retry-turn", "POST /chats/{chat}/retry", "Take up a failed or stopped turn again", command((*chat.State).Retry))
)

// A Chat is a chat's state as of one event.
type Chat struct {
	ID            string          `json:"id"`
	Title         string          `json:"title"`
	Project       string          `json:"project,omitempty"`
	Status        chat.Activity   `json:"status" enum:"idle,running,waiting"`
	Archived      bool            `json:"archived"`
	Seq           int64           `json:"seq" doc:"The last event that this includes: a cursor to follow from"`
	Model         string          `json:"model"`
	Effort        model.Effort    `json:"effort,omitempty" enum:"none,minimal,low,medium,high,xhigh,max"`
	Usage         model.Usage     `json:"usage" doc:"Its jobs' too"`
	Context       chat.Gauge      `json:"context"`
	Compacting    bool            `json:"compacting"`
	Mode          permit.Mode     `json:"mode" enum:"plan,ask,auto,allow"`
	Workspace     string          `json:"workspace"`
	Folders       []permit.Folder `json:"folders" doc:"Its project's, and its own"`
	Network       permit.Network  `json:"network"`
	Grants        []permit.Grant  `json:"grants" doc:"Its project's, and its own"`
	Off           []string        `json:"off" doc:"The MCP tools and servers that are switched off"`
	Tasks         []tool.Task     `json:"tasks"`
	Cards         []chat.Card     `json:"cards" doc:"Its own, and then its jobs', whose summaries start with their names"`
	Jobs          []chat.Job      `json:"jobs" doc:"Its background agents, the oldest first"`
	Parent        string          `json:"parent,omitempty" doc:"The chat that started it, if it is a background agent"`
	Steering      []chat.Message  `json:"steering" doc:"Accepted, and waiting for the next model call"`
	Queue         []chat.Message  `json:"queue"`
	Paused        bool            `json:"queue_paused"`
	Undone        []string        `json:"undone" doc:"The calls whose changes were taken back"`
	Forked        int64           `json:"forked,omitzero" doc:"The event that made it a fork, if it is one"`
	LastInherited string          `json:"last_inherited,omitempty" doc:"In a fork, calls up to this id are the original's to undo"`
	LastTurn      *chat.Ending    `json:"last_turn,omitempty"`
}

// ChatRef names a chat.
type ChatRef struct {
	Chat string `path:"chat"`
}

func getChat(ctx context.Context, s session, in ChatRef) (view Chat, err error) {
	c := s.chat(in.Chat)
	err = c.View(ctx, func(state *chat.State) {
		view = Chat{
			ID: c.ID, Title: state.Title, Status: state.Activity(), Archived: state.Archived, Seq: state.Seq, Undone: orEmpty(state.Undone),
			Model: state.Model, Mode: state.Mode, Network: state.Network, Workspace: c.Workspace(),
			Folders: orEmpty(state.Folders), Grants: orEmpty(state.Grants), Tasks: orEmpty(state.Tasks), Cards: orEmpty(state.Cards()),
			Steering: orEmpty(state.Due), Queue: orEmpty(state.Queue), Paused: state.Paused(), Off: orEmpty(state.Off), LastTurn: state.Last,
			Effort: state.Effort, Usage: state.Usage(), Context: state.Gauge(), Compacting: state.Compacting(),
			Jobs: state.Jobs(), Parent: chat.ParentOf(c.ID), Project: state.Project, Forked: state.Forked, LastInherited: state.LastInherited,
		}
	})
	for _, job := range view.Jobs {
		if job.Cards != nil && err == nil {
			err = s.chat(job.ID).View(ctx, func(state *chat.State) {
				for _, card := range state.Cards() {
					card.Summary = job.Name + ": " + card.Summary
					view.Cards = append(view.Cards, card)
				}
			})
		}
	}
	return view, err
}

// update runs commands on a chat and returns it as it is afterwards.
func (s session) update(ctx context.Context, id string, commands ...journal.Command) (Chat, error) {
	if err := s.chat(id).Update(ctx, commands...); err != nil {
		return Chat{}, err
	}
	return getChat(context.WithoutCancel(ctx), s, ChatRef{id})
}

func command(run journal.Command) func(context.Context, session, ChatRef) (Chat, error) {
	return func(ctx context.Context, s session, in ChatRef) (Chat, error) { return s.update(ctx, in.Chat, run) }
}

func deleteChat(ctx context.Context, s session, in ChatRef) (None, error) {
	c := s.chat(in.Chat)
	changed := s.Journal.ListChanges(s.owner)
	defer changed.Close()
	if chat.ParentOf(c.ID) != "" {
		return None{}, c.Delete(ctx) // It refuses, and nothing has been stopped.
	}
	if err := c.Update(ctx, (*chat.State).Stop); err != nil {
		return None{}, err
	}
	for patience := time.After(10 * time.Second); ; {
		var sources []source.Source
		if row, err := c.Summary(ctx); err == nil && row.Status != chat.Running {
			sources = s.familySources(ctx, c.ID)
		}
		err := c.Delete(ctx)
		if err == nil {
			s.Sources.Forget(s.owner, sources)
		}
		if problem.KindOf(err) != problem.Conflict {
			return None{}, err
		}
		select {
		case <-changed.C:
		case <-patience:
			return None{}, err
		}
	}
}

// ChatsQuery asks for a page of chats.
type ChatsQuery struct {
	Title    string `query:"title" maxLength:"200" doc:"Only those with each of these words in their title"`
	Archived bool   `query:"archived" doc:"List the archived chats instead"`
	Project  string `query:"project" doc:"Only those in the project with this id or name"`
	Cursor   string `query:"cursor" doc:"The page before's next"`
	Limit    int    `query:"limit" minimum:"1" maximum:"1000" default:"100"`
}

// A ChatsPage is some of the chats.
type ChatsPage struct {
	Chats []journal.Summary `json:"chats"`
	Next  string            `json:"next,omitempty" doc:"The cursor of the next page, if there is one"`
}

func listChats(ctx context.Context, s session, in ChatsQuery) (page ChatsPage, err error) {
	var after journal.Summary
	if in.Cursor != "" {
		at, id, _ := strings.Cut(in.Cursor, ".")
		millis, err := strconv.ParseInt(at, 10, 64)
		if err != nil || id == "" {
			return page, problem.Invalid.Errorf("%q is not a cursor. Pass the `next` of the page before, or none.", in.Cursor)
		}
		after = journal.Summary{ID: id, Updated: time.UnixMilli(millis)}
	}
	if in.Project, err = s.projectID(ctx, in.Project); err != nil {
		return page, err
	}
	limit := cmp.Or(in.Limit, 100)
	if page.Chats, err = s.Journal.Chats(ctx, s.owner, journal.Query{Archived: in.Archived, Title: in.Title, Project: in.Project, After: after, Limit: limit + 1}); len(page.Chats) > limit {
		last := page.Chats[limit-1]
		page.Chats, page.Next = page.Chats[:limit], fmt.Sprintf("%d.%s", last.Updated.UnixMilli(), last.ID)
	}
	return page, err
}

// ChatSettings are a chat's settings. What is left out stays as it is.
type ChatSettings struct {
	Model    string          `json:"model,omitempty" doc:"PROVIDER/MODEL, from the next model call on"`
	Effort   model.Effort    `json:"effort,omitempty" enum:"default,none,minimal,low,medium,high,xhigh,max" doc:"How hard the model reasons. It gets the nearest level that it has."`
	Mode     permit.Mode     `json:"mode,omitempty" enum:"plan,ask,auto,allow" doc:"From the next call on"`
	Folders  []permit.Folder `json:"folders,omitempty" doc:"Folders to connect, beside those that already are"`
	Tools    map[string]bool `json:"tools,omitempty" doc:"Switch mcp__SERVER__TOOL, or a whole server as mcp__SERVER__, on or off"`
	Network  *permit.Network `json:"network,omitempty" doc:"How far a command may go that is allowed the network"`
	Project  *string         `json:"project,omitempty" doc:"The id or name of the project to move it to, or empty for none"`
	Title    *string         `json:"title,omitempty"`
	Archived *bool           `json:"archived,omitempty"`
}

func (s session) configure(ctx context.Context, settings ChatSettings) ([]journal.Command, error) {
	if err := s.checkModel(ctx, settings.Model); err != nil {
		return nil, err
	}
	commands := []journal.Command{func(state *chat.State) ([]chat.Event, error) { return state.Configure(settings.Model, settings.Mode) }}
	if settings.Effort != "" {
		commands = append(commands, func(state *chat.State) ([]chat.Event, error) { return state.SetEffort(settings.Effort) })
	}
	if settings.Project != nil {
		id, err := s.projectID(ctx, *settings.Project)
		if err != nil {
			return nil, err
		}
		commands = append(commands, func(state *chat.State) ([]chat.Event, error) { return state.Move(id) })
	}
	if policy := settings.Network; policy != nil {
		commands = append(commands, func(state *chat.State) ([]chat.Event, error) { return state.SetNetwork(*policy) })
	}
	if title := settings.Title; title != nil {
		commands = append(commands, func(state *chat.State) ([]chat.Event, error) { return state.Rename(*title) })
	}
	if archived := settings.Archived; archived != nil {
		commands = append(commands, func(state *chat.State) ([]chat.Event, error) { return state.Archive(*archived) })
	}
	for _, name := range slices.Sorted(maps.Keys(settings.Tools)) {
		commands = append(commands, func(state *chat.State) ([]chat.Event, error) { return state.Switch(name, settings.Tools[name]) })
	}
	for _, folder := range settings.Folders {
		var err error
		if folder.Path, err = s.connectable(folder.Path); err != nil {
			return nil, err
		}
		commands = append(commands, func(state *chat.State) ([]chat.Event, error) { return state.Connect(folder) })
	}
	return commands, nil
}

// NewChat is the request to make a chat.
type NewChat struct{ Body ChatSettings }

func createChat(ctx context.Context, s session, in NewChat) (Chat, error) {
	if err := s.checkRoom(ctx, 0); err != nil {
		return Chat{}, err
	}
	commands, err := s.configure(ctx, in.Body)
	if err != nil {
		return Chat{}, err
	}
	c, err := s.Journal.Create(ctx, s.owner, commands...)
	if err != nil {
		return Chat{}, err
	}
	return getChat(context.WithoutCancel(ctx), s, ChatRef{c.ID})
}

// ChatChange is the request to change a chat.
type ChatChange struct {
	Chat string `path:"chat"`
	Body ChatSettings
}

func changeChat(ctx context.Context, s session, in ChatChange) (Chat, error) {
	commands, err := s.configure(ctx, in.Body)
	if err != nil {
		return Chat{}, err
	}
	return s.update(ctx, in.Chat, commands...)
}
