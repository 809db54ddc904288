package api

import (
	"context"
	"errors"
	"slices"

	"tidebreak/internal/setting"
	"tidebreak/internal/turn/chat"
	"tidebreak/internal/turn/journal"
)

// Sending is the request to send a message.
type Sending struct {
	Chat string `path:"chat"`
	Key  string `header:"Idempotency-Key" doc:"Sending again with the same key returns the same id, and adds nothing"`
	Body NewMessage
}

// A NewMessage is what the user says.
type NewMessage struct {
	Text        string        `json:"text"`
	Attachments []string      `json:"attachments,omitempty" doc:"The ids of uploads"`
	Delivery    chat.Delivery `json:"delivery,omitempty" enum:"steer,queue" doc:"What to do if a turn is under way. By default, what the setting says."`
	Settings    ChatSettings  `json:"settings,omitzero" doc:"Saved with the message, and only if it is accepted"`
}

// A Receipt says that a message was accepted.
type Receipt struct {
	ID       string `json:"id"`
	Repeated bool   `json:"repeated,omitzero" doc:"It had been accepted before, under the same key"`
}

func send(ctx context.Context, s session, in Sending) (receipt Receipt, err error) {
	current, err := getChat(ctx, s, ChatRef{in.Chat})
	if err != nil {
		return receipt, err
	}
	if err := s.checkRoom(ctx, int64(len(in.Body.Text))); err != nil {
		return receipt, err
	}
	settings, err := setting.Load(ctx, s.DB, s.owner)
	if err != nil {
		return receipt, err
	}
	if current.Model == "" && in.Body.Settings.Model == "" {
		fallback, err := defaultModel(ctx, s, None{})
		if err != nil {
			return receipt, err
		}
		in.Body.Settings.Model = fallback.ID
	}
	commands, err := s.configure(ctx, in.Body.Settings)
	if err != nil {
		return receipt, err
	}
	attached, err := s.attach(ctx, s.chat(in.Chat), in.Body.Attachments)
	if err != nil {
		return receipt, err
	}
	accept := func(state *chat.State) (events []chat.Event, err error) {
		receipt.ID, events, err = state.Send(chat.Sending{Text: in.Body.Text, Attached: attached, Key: in.Key, Delivery: in.Body.Delivery, Usual: settings.WhileResponding})
		return events, err
	}
	unlessRepeated := func(state *chat.State) ([]chat.Event, error) {
		events, err := accept(state)
		if err == nil && events == nil {
			err = errRepeated
		}
		return nil, err
	}
	err = s.chat(in.Chat).Update(ctx, slices.Concat([]journal.Command{unlessRepeated}, commands, []journal.Command{accept})...)
	if receipt.Repeated = errors.Is(err, errRepeated); receipt.Repeated {
		return receipt, nil
	}
	return receipt, err
}

var errRepeated = errors.New("sent before")
