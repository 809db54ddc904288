//go:build linux

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"
)

const (
	slowStep = 5    // the append step that sleeps, to be killed in
	slowMS   = 3000 // for how long
	delta    = "tok "
)

// A model is the scripted server. Its reply depends only on the request:
//
//	kit:text:N     answer with N text deltas
//	kit:echo:N     call echo until the history holds N tool results
//	kit:append:N   the same with append
//
// Its fields only serve to measure, and to make call ids unique.
type model struct {
	mu       sync.Mutex
	body     bytes.Buffer
	prev     *history
	lastByte time.Time
	serial   int
	steps    []step
	first    []byte // the body of steps[0]
}

// A step records one request that offered tools.
type step struct {
	at      time.Time     // its last byte arrived
	gap     time.Duration // since the previous response's last byte
	busy    time.Duration // spent here, replying
	size    int
	valid   bool
	stable  bool     // the previous request is a prefix of it
	script  bool     // it holds the scripted prompt
	real    int      // tool results from our MCP server
	madeUp  []string // other tool results
	isFinal bool     // it was answered with the closing text
}

// A reply is one tool call or, if name is empty, a number of text deltas.
type reply struct {
	id, namespace, name, args string
	deltas, inputTokens       int
}

// take returns the steps recorded since it was last called.
func (m *model) take() []step {
	m.mu.Lock()
	defer m.mu.Unlock()
	steps := m.steps
	m.steps = nil
	return steps
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var format func(reply) []string
	switch r.Method + " " + r.URL.Path {
	case "GET /v1/models":
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"object":"list","data":[{"id":"mock","object":"model","created":0,"owned_by":"kit","context_length":100000000}]}`)
		return
	case "POST /v1/chat/completions":
		format = chatEvents
	case "POST /v1/responses":
		format = responsesEvents
	default:
		http.NotFound(w, r)
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.body.Reset()
	if _, err := m.body.ReadFrom(r.Body); err != nil {
		return
	}
	s := step{at: time.Now(), size: m.body.Len()}
	h, err := parseHistory(m.body.Bytes(), m.prev)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	m.serial++
	rep := reply{id: fmt.Sprintf("%06d", m.serial), deltas: 1, inputTokens: s.size / 4}
	tools := h.offered()
	if len(tools) == 0 { // a side request, such as for a title
		send(w, format(rep))
		return
	}

	for _, it := range h.items {
		if it.real {
			s.real++
		} else if it.result != "" {
			s.madeUp = append(s.madeUp, it.text)
		}
	}
	verb, n := h.script()
	switch next := s.real + len(s.madeUp) + 1; {
	case verb == "text":
		rep.deltas, s.isFinal = n, true
	case verb != "" && next > n:
		s.isFinal = true
	case verb != "":
		// The id in the text tells a peer's replay from a new call by the model.
		args := obj{"text": fmt.Sprintf("%d/%s", next, rep.id)}
		if verb == "append" {
			args["ms"] = 0
			if next == slowStep {
				args["ms"] = slowMS
			}
		}
		rep.args = marshal(args)
		rep.namespace, rep.name = findTool(tools, verb)
	}
	s.script, s.valid, s.stable = verb != "", h.valid(), m.prev != nil && h.extends(m.prev)
	s.gap = s.at.Sub(m.lastByte)
	m.lastByte = send(w, format(rep))
	s.busy = m.lastByte.Sub(s.at)
	if len(m.steps) == 0 {
		m.first = bytes.Clone(m.body.Bytes())
	}
	m.prev, m.steps = h, append(m.steps, s)
}

// send writes a short reply at once and a long one event by event. It returns
// the time just before the last write.
func send(w http.ResponseWriter, events []string) (last time.Time) {
	w.Header().Set("Content-Type", "text/event-stream")
	if len(events) < 16 {
		events = []string{strings.Join(events, "")}
	}
	for _, e := range events {
		last = time.Now()
		// The peer may have been killed, on purpose.
		_, _ = io.WriteString(w, e)
		_ = http.NewResponseController(w).Flush()
	}
	return last
}

func chatEvents(r reply) (events []string) {
	chunk := func(delta obj, finish, usage any) string {
		return "data: " + marshal(obj{"id": "chatcmpl-" + r.id, "object": "chat.completion.chunk", "created": 1, "model": "mock",
			"choices": []obj{{"index": 0, "delta": delta, "finish_reason": finish}}, "usage": usage}) + "\n\n"
	}
	finish := "stop"
	if r.name != "" {
		finish = "tool_calls"
		events = append(events, chunk(obj{"role": "assistant", "tool_calls": []obj{{"index": 0, "id": "call_" + r.id,
			"type": "function", "function": obj{"name": r.name, "arguments": r.args}}}}, nil, nil))
	} else {
		events = append(events, chunk(obj{"role": "assistant", "content": ""}, nil, nil))
		text := chunk(obj{"content": delta}, nil, nil)
		for range r.deltas {
			events = append(events, text)
		}
	}
	usage := obj{"prompt_tokens": r.inputTokens, "completion_tokens": r.deltas, "total_tokens": r.inputTokens + r.deltas}
	return append(events, chunk(obj{}, finish, usage), "data: [DONE]\n\n")
}

func responsesEvents(r reply) (events []string) {
	event := func(kind string, e obj) string {
		e["type"] = "response." + kind
		return "event: response." + kind + "\ndata: " + marshal(e) + "\n\n"
	}
	response := obj{"id": "resp_" + r.id, "object": "response", "created_at": 1, "model": "mock", "status": "in_progress", "output": []obj{}}
	events = append(events, event("created", obj{"response": response}))
	var item obj
	if r.name != "" {
		item = obj{"type": "function_call", "id": "fc_" + r.id, "call_id": "call_" + r.id, "name": r.name, "arguments": ""}
		if r.namespace != "" {
			item["namespace"] = r.namespace
		}
		events = append(events, event("output_item.added", obj{"output_index": 0, "item": item}),
			event("function_call_arguments.delta", obj{"output_index": 0, "item_id": item["id"], "delta": r.args}),
			event("function_call_arguments.done", obj{"output_index": 0, "item_id": item["id"], "arguments": r.args}))
		item["arguments"] = r.args
	} else {
		item = obj{"type": "message", "id": "msg_" + r.id, "role": "assistant", "content": []obj{}}
		events = append(events, event("output_item.added", obj{"output_index": 0, "item": item}))
		text := event("output_text.delta", obj{"output_index": 0, "content_index": 0, "item_id": item["id"], "delta": delta})
		for range r.deltas {
			events = append(events, text)
		}
		item["content"] = []obj{{"type": "output_text", "text": strings.Repeat(delta, r.deltas), "annotations": []obj{}}}
	}
	item["status"], response["status"], response["output"] = "completed", "completed", []obj{item}
	response["usage"] = obj{"input_tokens": r.inputTokens, "output_tokens": r.deltas, "total_tokens": r.inputTokens + r.deltas}
	return append(events, event("output_item.done", obj{"output_index": 0, "item": item}), event("completed", obj{"response": response}))
}

func marshal(v any) string {
	b, err := json.Marshal(v)
	if err != nil {
		panic(err) // only ever given plain values
	}
	return string(b)
}
