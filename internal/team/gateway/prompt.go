package gateway

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	_ "image/jpeg" // for isImage; the adapters bring the other formats
	"io/fs"
	"slices"

	"tidebreak/internal/model"
	"tidebreak/internal/model/stream"
)

const maxPixels = 8000 * 8000

// A prompt is a [model.Request] on the wire. It has no profile, and no way to name an address or a header.
type prompt struct {
	Model        string            `json:"model"`
	Instructions string            `json:"instructions"`
	Tools        []model.Tool      `json:"tools"`
	Messages     []model.Message   `json:"messages"`
	Effort       model.Effort      `json:"effort"`
	Chat         string            `json:"chat"`
	Origin       string            `json:"origin"`
	ImagesFrom   int               `json:"images_from"`
	Images       map[string][]byte `json:"images"` // by blob
}

// An event is a line of the answer. One with no field set only shows that the server is there.
type event struct {
	Delta *model.Delta `json:"delta,omitempty"`
	Reply *model.Reply `json:"reply,omitempty"` // on the last line; with an error, it holds only usage
	Error *model.Error `json:"error,omitempty"`
}

func promptOf(name string, req model.Request) prompt {
	p := prompt{name, req.Instructions, req.Tools, slices.Clone(req.Messages), req.Effort, req.Chat, req.Origin, req.ImagesFrom, map[string][]byte{}}
	for i, m := range p.Messages {
		if m.Origin != req.Origin {
			p.Messages[i].Native = nil
		}
		if i < req.ImagesFrom || model.Lacks(req.Profile.Images) {
			continue
		}
		for _, each := range stream.Images(m) {
			if data, err := req.ReadImage(each); err == nil { // As with any provider, one that has gone is left out.
				p.Images[each.Blob] = data
			}
		}
	}
	return p
}

func (p prompt) request() model.Request {
	return model.Request{
		Instructions: p.Instructions, Tools: p.Tools, Messages: p.Messages, Effort: p.Effort, Chat: p.Chat, Origin: p.Origin, ImagesFrom: p.ImagesFrom,
		ReadImage: func(each model.Image) ([]byte, error) {
			if data, sent := p.Images[each.Blob]; sent {
				return data, nil
			}
			return nil, fs.ErrNotExist
		},
	}
}

// check holds a caller to what the adapters take for granted.
func (p prompt) check() error {
	switch {
	case len(p.Messages) == 0, p.ImagesFrom < 0, p.ImagesFrom > len(p.Messages):
		return errors.New("it has too few messages")
	case p.Effort != "" && !slices.Contains(model.Efforts, p.Effort):
		return errors.New("its effort is not a known level")
	case slices.ContainsFunc(p.Tools, func(t model.Tool) bool { return !stream.IsObject(t.Schema) }):
		return errors.New("a tool's schema is not an object")
	}
	var before model.Message
	for i, m := range p.Messages {
		if err := p.checkMessage(before, m); err != nil {
			return fmt.Errorf("message %d %w", i+1, err)
		}
		before = m
	}
	return nil
}

func (p prompt) checkMessage(before, m model.Message) error {
	switch {
	case !slices.Contains([]model.Role{model.User, model.Assistant, model.Results}, m.Role),
		m.Role != model.Assistant && len(m.Calls) > 0, (m.Role == model.Results) != (len(m.Results) > 0):
		return errors.New("doesn't fit its role")
	case len(m.Results) != len(before.Calls):
		return errors.New("doesn't answer the calls before it")
	case slices.ContainsFunc(m.Calls, func(c model.Call) bool { return !stream.IsObject([]byte(c.Arguments)) }):
		return errors.New("has a call whose arguments are not an object")
	}
	for _, each := range stream.Images(m) {
		if data, sent := p.Images[each.Blob]; sent && !isImage(data, each.Type) {
			return errors.New("has an image that is mislabelled or too large")
		}
	}
	return nil
}

// isImage reads only the head, since an adapter may go on to decode it all.
func isImage(data []byte, mediaType string) bool {
	config, format, err := image.DecodeConfig(bytes.NewReader(data))
	return err == nil && mediaType == "image/"+format && int64(config.Width)*int64(config.Height) <= maxPixels
}
