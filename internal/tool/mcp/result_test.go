package mcp

import (
	"encoding/json"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"pgregory.net/rapid"
)

func TestResultText(t *testing.T) {
	for wire, want := range map[string]string{
		`{"content":[]}`: "nothing",
		`{"content":[{"type":"text","text":"a"},{"type":"text","text":"b"}]}`:                           "a\nb",
		`{"structuredContent":{"id":9007199254740993}}`:                                                 `{"id":9007199254740993}`,
		`{"content":[{"type":"text","text":"Found"}],"structuredContent":{"id":1}}`:                     "Found\n{\"id\":1}",
		`{"content":[{"type":"text","text":"1 row"}],"structuredContent":{"id":1}}`:                     "1 row\n{\"id\":1}",
		`{"content":[{"type":"text","text":"a"}],"structuredContent":{"content":"a"}}`:                  "a",
		`{"content":[{"type":"text","text":"{ \"b\":1, \"a\":2 }"}],"structuredContent":{"a":2,"b":1}}`: `{ "b":1, "a":2 }`,
		`{"content":[{"type":"resource","resource":{"uri":"x:a","text":"hi"}}]}`:                        "[The resource x:a]\nhi",
		`{"content":[{"type":"resource","resource":{"uri":"x:a","blob":"AAAA"}}]}`:                      "[The resource x:a (of unknown type, 3 bytes), which can't be shown]",
		`{"content":[{"type":"image","mimeType":"image/png","data":"AAAA"}]}`:                           "[An image (image/png, 3 bytes)]",
		`{"content":[{"type":"resource_link","name":"a","uri":"x:a"}]}`:                                 "[A link to the resource a: x:a]",
	} {
		var result sdk.CallToolResult
		if err := json.Unmarshal([]byte(wire), &result); err != nil {
			t.Fatal(err)
		}
		if got := resultText(&result, "nothing"); got != want {
			t.Errorf("%s gave %q, want %q", wire, got, want)
		}
	}
}

func TestObjectSchema(t *testing.T) {
	for _, declared := range []any{nil, true, map[string]any{"required": nil, "properties": nil}} {
		if got := string(objectSchema(declared)); got != `{"properties":{},"type":"object"}` {
			t.Errorf("%v gave %s", declared, got)
		}
	}
}

func TestParseLineTellsMessagesFromNoise(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		if noise := rapid.StringMatching(`[{}\[\]":,a1 ]{0,20}`).Draw(t, "noise"); !rejected(noise) {
			t.Fatalf("%q passed for a message", noise)
		}
		result := encode(rapid.String().Draw(t, "result"))
		line := rapid.StringMatching(`[^{\n]{0,20}`).Draw(t, "banner") + `{"jsonrpc":"2.0","id":1,"result":` + result + `}`
		if message, ok := parseLine([]byte(line)); !ok || string(message.(*jsonrpc.Response).Result) != result {
			t.Fatalf("%q gave %v", line, message)
		}
	})
}

func rejected(line string) bool {
	_, ok := parseLine([]byte(line))
	return !ok
}
