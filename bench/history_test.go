//go:build linux

package main

import (
	"strings"
	"testing"
)

const (
	user       = `{"role":"user","content":"say \"],\\\" kit:echo:3 \\"}`
	chatCall   = `{"role":"assistant","tool_calls":[{"id":"a"}]}`
	chatResult = `{"role":"tool","tool_call_id":"a","content":"kit-ok"}`
	respCall   = `{"type":"function_call","call_id":"a"}`
	respResult = `{"type":"function_call_output","call_id":"a","output":"aborted"}`
)

func parse(t *testing.T, prev *history, tool string, items ...string) *history {
	t.Helper()
	body := `{"tools": [{"name":"` + tool + `"}], "messages": [` + strings.Join(items, ", ") + `]}`
	h, err := parseHistory([]byte(body), prev)
	if err != nil {
		t.Fatal(err)
	}
	return h
}

func TestValid(t *testing.T) {
	for name, c := range map[string]struct {
		items []string
		want  bool
	}{
		"chat":        {[]string{user, chatCall, chatResult}, true},
		"responses":   {[]string{user, respCall, respResult, user}, true},
		"no result":   {[]string{user, chatCall}, false},
		"no call":     {[]string{user, respResult}, false},
		"two results": {[]string{user, chatCall, chatResult, chatResult}, false},
		"late result": {[]string{user, chatCall, user, chatResult}, false},
	} {
		if got := parse(t, nil, "echo", c.items...).valid(); got != c.want {
			t.Errorf("%s: valid = %t", name, got)
		}
	}
}

func TestExtends(t *testing.T) {
	prev := parse(t, nil, "echo", user, chatCall)
	if verb, n := prev.script(); verb != "echo" || n != 3 {
		t.Errorf("script = %q, %d", verb, n)
	}
	if !parse(t, prev, "echo", user, chatCall, chatResult).extends(prev) {
		t.Error("an appended item broke the prefix")
	}
	if parse(t, prev, "other", user, chatCall, chatResult).extends(prev) {
		t.Error("changed tools kept the prefix")
	}
	if parse(t, prev, "echo", user, respCall, respResult).extends(prev) {
		t.Error("a rewritten item kept the prefix")
	}
}
