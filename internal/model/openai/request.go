package openai

import (
	"github.com/go-json-experiment/json/jsontext"

	"tidebreak/internal/model"
	"tidebreak/internal/model/stream"
)

// A head is a request up to its conversation. It sets no output limit, since
// servers disagree on that field's name and refuse a value that is too high.
type head struct {
	Model         string `json:"model"`
	Stream        bool   `json:"stream"`
	StreamOptions struct {
		IncludeUsage bool `json:"include_usage"`
	} `json:"stream_options"`
	Tools    []tool    `json:"tools,omitempty"`
	Messages []message `json:"messages"`
}

type tool struct {
	Type     string     `json:"type"`
	Function definition `json:"function"`
}

type definition struct {
	Name        string         `json:"name"`
	Description string         `json:"description"`
	Parameters  jsontext.Value `json:"parameters"`
	Strict      bool           `json:"strict"` // Strict mode refuses optional arguments.
}

type message struct {
	Role       string     `json:"role"`
	Content    *string    `json:"content"`
	Thought    thought    `json:",embed"`
	ToolCalls  []toolCall `json:"tool_calls,omitempty"`
	ToolCallID string     `json:"tool_call_id,omitempty"`
}

// A thought is reasoning, under either of its names. It is also the Native of a
// reply with calls: some servers refuse the results without it, and most take
// back only the name that they use.
type thought struct {
	ReasoningContent string `json:"reasoning_content,omitempty"`
	Reasoning        string `json:"reasoning,omitempty"`
}

type toolCall struct {
	ID       string   `json:"id"`
	Type     string   `json:"type"`
	Function function `json:"function"`
}

type function struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

func newHead(name string, req model.Request) head {
	h := head{Model: name, Stream: true}
	h.StreamOptions.IncludeUsage = true
	for _, t := range req.Tools {
		h.Tools = append(h.Tools, tool{"function", definition{Name: t.Name, Description: t.Description, Parameters: stream.ObjectSchema(t.Schema)}})
	}
	if req.Instructions != "" {
		h.Messages = []message{{Role: "system", Content: &req.Instructions}}
	}
	return h
}

func appendMessage(list []byte, m model.Message) []byte {
	if m.Role == model.Results {
		for _, result := range m.Results {
			if result.Failed { // The API has no flag for it.
				result.Text = "Error: " + result.Text
			}
			list = stream.AppendMessage(list, message{Role: "tool", Content: &result.Text, ToolCallID: result.CallID})
		}
		return list
	}
	wire := message{Role: string(m.Role)}
	if m.Text != "" || len(m.Calls) == 0 {
		wire.Content = &m.Text
	}
	if m.Native != nil {
		_ = stream.Decode(m.Native, &wire.Thought) // If it is unreadable, the message is still worth sending.
	}
	for _, call := range m.Calls {
		wire.ToolCalls = append(wire.ToolCalls, toolCall{call.ID, "function", function{stream.CallName(call.Name), call.Arguments}})
	}
	return stream.AppendMessage(list, wire)
}
