//go:build linux

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"regexp"
	"strconv"
	"strings"
)

// A history is one model request, in either wire format.
type history struct {
	head  []byte // instructions and tool definitions, as sent
	tools []tool
	items []item
}

// An item is one chat message or one Responses input item.
type item struct {
	raw    []byte
	user   bool
	calls  []string // ids of the tool calls it makes
	result string   // id of the tool call it answers
	real   bool     // the result came from our MCP server
	text   string   // kept for user messages and made-up results
	tools  []tool   // tools it declares
}

type tool struct {
	Name     string
	Function struct{ Name string }
	Tools    []tool // members, if this is a Responses namespace
}

// parseHistory decodes only the items that differ from prev (which may be
// nil). Decoding megabytes on every step would dwarf the peers being measured.
func parseHistory(body []byte, prev *history) (*history, error) {
	h := new(history)
	fields := split(body)
	for i := 0; i+1 < len(fields); i += 2 {
		switch value := fields[i+1]; string(fields[i]) {
		case `"instructions"`:
			h.head = append(h.head, value...)
		case `"tools"`:
			h.head = append(h.head, value...)
			if prev != nil && len(prev.tools) > 0 && bytes.Contains(prev.head, value) {
				h.tools = prev.tools
			} else if err := json.Unmarshal(value, &h.tools); err != nil {
				return nil, err
			}
		case `"messages"`, `"input"`:
			raws := split(value)
			h.items = make([]item, len(raws))
			for n, raw := range raws {
				if prev != nil && n < len(prev.items) && bytes.Equal(prev.items[n].raw, raw) {
					h.items[n] = prev.items[n]
				} else if err := h.items[n].parse(raw); err != nil {
					return nil, err
				}
			}
		}
	}
	if len(h.items) == 0 {
		return nil, errors.New("no messages in the request")
	}
	return h, nil
}

func (it *item) parse(raw []byte) error {
	var m struct {
		Role, Type      string
		Content, Output json.RawMessage
		Tools           []tool
		CallID          string                `json:"call_id"`
		ToolCallID      string                `json:"tool_call_id"`
		ToolCalls       []struct{ ID string } `json:"tool_calls"`
	}
	if err := json.Unmarshal(raw, &m); err != nil {
		return err
	}
	*it = item{raw: bytes.Clone(raw), user: m.Role == "user", result: m.ToolCallID, tools: m.Tools}
	for _, c := range m.ToolCalls {
		it.calls = append(it.calls, c.ID)
	}
	switch m.Type {
	case "function_call":
		it.calls = []string{m.CallID}
	case "function_call_output":
		it.result, m.Content = m.CallID, m.Output
	}
	it.real = it.result != "" && bytes.Contains(m.Content, []byte(okMark))
	if it.user || it.result != "" && !it.real {
		it.text = string(m.Content)
	}
	return nil
}

// split returns the raw elements of a JSON array, or the alternating keys and
// values of an object. It does not validate.
func split(b []byte) (parts [][]byte) {
	depth, start := 0, 0
	for i := 0; i < len(b); i++ {
		switch b[i] {
		case '"':
			for escaped := true; escaped; {
				n := bytes.IndexByte(b[i+1:], '"')
				if n < 0 {
					return nil
				}
				i += n + 1
				escaped = false
				for j := i - 1; b[j] == '\\'; j-- {
					escaped = !escaped
				}
			}
		case '{', '[':
			if depth++; depth == 1 {
				start = i + 1
			}
		case '}', ']', ',', ':':
			if depth == 1 {
				if part := bytes.TrimSpace(b[start:i]); len(part) > 0 {
					parts = append(parts, part)
				}
				start = i + 1
			}
			if b[i] == '}' || b[i] == ']' {
				depth--
			}
		}
	}
	return parts
}

// valid reports whether every tool call has exactly one result, before the
// next user message, and every result has a call.
func (h *history) valid() bool {
	open := map[string]bool{}
	for _, it := range h.items {
		if it.user && len(open) > 0 || it.result != "" && !open[it.result] {
			return false
		}
		delete(open, it.result)
		for _, id := range it.calls {
			if open[id] {
				return false
			}
			open[id] = true
		}
	}
	return len(open) == 0
}

// extends reports whether prev's instructions, tools and items are, byte for
// byte, a prefix of h's.
func (h *history) extends(prev *history) bool {
	if !bytes.Equal(h.head, prev.head) || len(h.items) < len(prev.items) {
		return false
	}
	for i, it := range prev.items {
		if !bytes.Equal(it.raw, h.items[i].raw) {
			return false
		}
	}
	return true
}

var scriptPattern = regexp.MustCompile(`kit:(text|echo|append):(\d+)`)

// script returns the first "kit:VERB:N" in a user message.
func (h *history) script() (verb string, n int) {
	for _, it := range h.items {
		if !it.user {
			continue
		}
		if m := scriptPattern.FindStringSubmatch(it.text); m != nil {
			n, _ = strconv.Atoi(m[2])
			return m[1], n
		}
	}
	return "", 0
}

// offered returns all the tools the request declares.
func (h *history) offered() []tool {
	tools := append([]tool(nil), h.tools...)
	for _, it := range h.items {
		tools = append(tools, it.tools...)
	}
	return tools
}

// findTool returns the name under which the peer advertises one of our tools.
func findTool(tools []tool, suffix string) (namespace, name string) {
	for _, t := range tools {
		if _, name := findTool(t.Tools, suffix); name != "" {
			return t.Name, name
		}
		if name := t.Name + t.Function.Name; strings.HasSuffix(name, suffix) {
			return "", name
		}
	}
	return "", ""
}
