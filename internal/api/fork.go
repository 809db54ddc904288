package api

import (
	"context"

	"tidebreak/internal/turn/fork"
)

// ForkChat also serves for editing a message and for trying an answer again.
var ForkChat = define("fork-chat", "POST /chats/{chat}/forks", "Make a chat that goes on from one of this one's turns, or does it over", forkChat)

// Forking is the request to fork a chat.
type Forking struct {
	Chat string `path:"chat"`
	Body fork.Request
}

func forkChat(ctx context.Context, s session, in Forking) (Chat, error) {
	if err := s.checkModel(ctx, in.Body.Model); err != nil {
		return Chat{}, err
	}
	if err := s.checkRoom(ctx, 0); err != nil {
		return Chat{}, err
	}
	made, err := fork.Make(ctx, s.Journal, s.chat(in.Chat), in.Body)
	if err != nil {
		return Chat{}, err
	}
	return getChat(context.WithoutCancel(ctx), s, ChatRef{made.ID})
}
