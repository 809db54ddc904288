// Package openai speaks the chat completions API, in the dialects of the many
// servers that are compatible with it.
package openai

import (
	"context"

	"tidebreak/internal/model"
	"tidebreak/internal/model/stream"
)

// A Model is one model of a server. It implements [model.Model].
type Model struct {
	server stream.Server
	name   string
	body   stream.Body
}

// New returns the named model of a server whose address includes any /v1.
func New(server stream.Server, name string) *Model {
	return &Model{server: server, name: name}
}

// Reply implements [model.Model].
func (m *Model) Reply(ctx context.Context, req model.Request, emit func(model.Delta)) (model.Reply, error) {
	body := m.body.Parts(req, func() any { return newHead(m.name, req) }, appendMessage)
	r := &reader{emit: emit}
	if err := m.server.Post(ctx, "/chat/completions", body, r); err != nil {
		return model.Reply{}, err
	}
	return r.reply(), nil
}

// List returns the names of the server's models.
func List(ctx context.Context, server stream.Server) ([]string, error) {
	var list struct {
		Data []struct {
			ID string `json:"id"`
		} `json:"data"`
	}
	if err := server.Get(ctx, "/models", &list); err != nil {
		return nil, err
	}
	var names []string
	for _, each := range list.Data {
		names = append(names, each.ID)
	}
	return names, nil
}
