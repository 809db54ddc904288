package openai

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"tidebreak/internal/model"
	"tidebreak/internal/model/stream"
)

type chunk struct {
	Choices []choice       `json:"choices"`
	Usage   *usage         `json:"usage"`
	Error   jsontext.Value `json:"error"`
}

type choice struct {
	Delta struct {
		Content   string     `json:"content"`
		Thought   thought    `json:",embed"`
		Refusal   string     `json:"refusal"`
		ToolCalls []fragment `json:"tool_calls"`
	} `json:"delta"`
	FinishReason string `json:"finish_reason"`
}

type usage struct {
	Prompt     int `json:"prompt_tokens"`
	Completion int `json:"completion_tokens"`
	Details    struct {
		Cached     int `json:"cached_tokens"`
		CacheWrite int `json:"cache_write_tokens"`
	} `json:"prompt_tokens_details"`
}

// A reader assembles a reply from its chunks.
type reader struct {
	emit  func(model.Delta)
	chunk chunk // reused, to spare an allocation a token

	text, reasoning, refusal strings.Builder
	think                    thinkSplitter
	calls                    calls
	fragments                int // of calls
	usage                    usage
	finish                   string
	// The names under which reasoning came.
	asReasoningContent, asReasoning bool
}

// Event implements [stream.Handler].
func (r *reader) Event(data []byte) (last bool, err error) {
	if bytes.HasPrefix(data, []byte("[DONE]")) {
		return true, r.checkEnd()
	}
	r.chunk = chunk{Choices: r.chunk.Choices[:0]}
	if err := stream.Decode(data, &r.chunk); err != nil {
		return false, err
	}
	if kind := r.chunk.Error.Kind(); kind == '{' || kind == '"' {
		return false, stream.Reported(data)
	}
	if r.chunk.Usage != nil {
		r.usage = *r.chunk.Usage
	}
	if len(r.chunk.Choices) == 0 {
		return false, nil
	}
	return false, r.addChoice(&r.chunk.Choices[0])
}

// Whole implements [stream.Handler]. Some servers end with the finish reason, and no [DONE].
func (r *reader) Whole() bool { return r.finish != "" }

// Size implements [stream.Handler].
func (r *reader) Size() int { return r.text.Len() + r.reasoning.Len() + r.fragments }

func (r *reader) addChoice(c *choice) error {
	thought := c.Delta.Thought // Servers that fill both names put the same in each.
	r.asReasoningContent = r.asReasoningContent || thought.ReasoningContent != ""
	r.asReasoning = r.asReasoning || thought.Reasoning != ""
	r.add(model.Delta{Reasoning: cmp.Or(thought.ReasoningContent, thought.Reasoning)})
	r.add(r.think.split(c.Delta.Content))
	r.refusal.WriteString(c.Delta.Refusal)
	for _, f := range c.Delta.ToolCalls {
		r.calls.add(f)
		r.fragments++
	}
	if c.FinishReason == "" {
		return nil
	}
	r.finish = c.FinishReason
	return r.checkEnd()
}

func (r *reader) add(d model.Delta) {
	if d != (model.Delta{}) {
		r.text.WriteString(d.Text)
		r.reasoning.WriteString(d.Reasoning)
		r.emit(d)
	}
}

// checkEnd fails if the reply ended in a way that makes it no answer.
func (r *reader) checkEnd() error {
	switch {
	case r.finish == "content_filter", r.refusal.Len() > 0:
		return stream.Declined(r.refusal.String())
	case r.finish == "error", r.finish == "abort", r.finish == "insufficient_system_resource":
		return stream.Transient("The provider gave up in the middle of its reply (%s).", r.finish)
	case r.finish == "" && (len(r.calls) == 0 || r.calls.unfinished()):
		// A proxy that loses its server may still sign off with [DONE].
		return stream.Transient("The provider's reply ended before it was complete.")
	}
	return nil
}

func (r *reader) reply() model.Reply {
	r.add(r.think.flush())
	cut := r.finish == "length"
	reply := model.Reply{
		Text:      r.text.String(),
		Reasoning: r.reasoning.String(),
		Calls:     r.calls.list(cut),
		Cut:       cut,
		Usage:     model.Usage{Input: r.usage.Prompt, CacheRead: r.usage.Details.Cached, CacheWrite: r.usage.Details.CacheWrite, Output: r.usage.Completion},
	}
	switch {
	case len(reply.Calls) == 0:
	case r.asReasoningContent:
		reply.Native = stream.Marshal(thought{ReasoningContent: reply.Reasoning})
	case r.asReasoning:
		reply.Native = stream.Marshal(thought{Reasoning: reply.Reasoning})
	}
	return reply
}
