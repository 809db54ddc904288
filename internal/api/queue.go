package api

import (
	"context"

	"tidebreak/internal/problem"
	"tidebreak/internal/turn/chat"
	"tidebreak/internal/turn/journal"
)

// The operations on a chat's queue, which GetChat shows.
var (
	PauseQueue   = define("pause-queue", "PATCH /chats/{chat}/queue", "Pause or resume the queue", pauseQueue)
	ChangeQueued = define("change-queued", "PATCH /chats/{chat}/queue/{message}", "Edit or move a queued message", changeQueued)
	RemoveQueued = define("remove-queued", "DELETE /chats/{chat}/queue/{message}", "Remove a queued message", onQueued((*chat.State).RemoveQueued))
	SendNow      = define("send-now", "POST /chats/{chat}/queue/{message}/send", "Steer the turn with a queued message, or start one", onQueued((*chat.State).SendNow))
)

// QueuePause is the request to pause or resume.
type QueuePause struct {
	Chat string `path:"chat"`
	Body chat.QueuePaused
}

func pauseQueue(ctx context.Context, s session, in QueuePause) (Chat, error) {
	return s.update(ctx, in.Chat, func(state *chat.State) ([]chat.Event, error) { return state.PauseQueue(in.Body.Paused) })
}

// QueuedRef names a queued message.
type QueuedRef struct {
	Chat    string `path:"chat"`
	Message string `path:"message"`
}

func onQueued(run func(*chat.State, string) ([]chat.Event, error)) func(context.Context, session, QueuedRef) (Chat, error) {
	return func(ctx context.Context, s session, in QueuedRef) (Chat, error) {
		return s.update(ctx, in.Chat, func(state *chat.State) ([]chat.Event, error) { return run(state, in.Message) })
	}
}

// QueuedChange is the request to edit or move a queued message.
type QueuedChange struct {
	Chat    string `path:"chat"`
	Message string `path:"message"`
	Body    QueuedEdit
}

// A QueuedEdit has a new text, a new position, or both.
type QueuedEdit struct {
	Text     *string `json:"text,omitempty"`
	Position *int    `json:"position,omitempty" doc:"From 1"`
}

func changeQueued(ctx context.Context, s session, in QueuedChange) (Chat, error) {
	var commands []journal.Command
	if text := in.Body.Text; text != nil {
		commands = append(commands, func(state *chat.State) ([]chat.Event, error) { return state.EditQueued(in.Message, *text) })
	}
	if position := in.Body.Position; position != nil {
		commands = append(commands, func(state *chat.State) ([]chat.Event, error) { return state.MoveQueued(in.Message, *position) })
	}
	if commands == nil {
		return Chat{}, problem.Invalid.Errorf("Give a text, a position, or both.")
	}
	return s.update(ctx, in.Chat, commands...)
}
