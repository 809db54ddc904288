package mcpjson

import (
	"encoding/json"
	"flag"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tidebreak/internal/problem"
	"tidebreak/internal/tool/mcp"
)

const server = `"notes": {"command": "npx", "args": ["-y", "notes", 8080], "env": {"KEY": "s3cret", "TOKEN": "${env:TOKEN}"}}`

func TestEveryDialectGivesTheSameServer(t *testing.T) {
	want := mcp.Draft{
		Name: "notes", Enabled: new(true), Secrets: mcp.Secrets{Env: map[string]string{"KEY": "s3cret"}},
		Config: mcp.Config{Command: "npx", Args: []string{"-y", "notes", "8080"}, Env: []string{"KEY"}, EnvFrom: []string{"TOKEN"}},
	}
	for _, text := range []string{
		`{"mcpServers": {` + server + `}}`,
		"\uFEFF{\r\n// Mine\r\n\"MCPServers\": {" + server + ",}, /* end */} // done",
		`{"inputs": [], "servers": {` + server + `}}`,
		`{"editor.fontSize": 12, "proxy": {"url": "http://proxy"}, "mcp": {"servers": {` + server + `}}}`,
		`{"context_servers": {` + server + `}}`,
		`{` + server + `}`,
		server + ",",
		`"mcpServers": {` + server + `}`,
		"Add this:\n\n```json\n{\"mcpServers\": {" + server + "}}\n```\nThen restart.",
		strings.Replace(`{`+server+`}`, `"npx", "args": ["-y", "notes", 8080]`, `"npx -y notes 8080"`, 1),
	} {
		got, err := Parse(text)
		if err != nil || len(got) != 1 || got[0].Problem != "" || !reflect.DeepEqual(got[0].Draft(), want) {
			t.Errorf("%s\ngave %+v, %v", text, got, err)
		} else if shown, _ := json.Marshal(got); strings.Contains(string(shown), "s3cret") {
			t.Errorf("the review shows a secret: %s", shown)
		}
	}
}

func TestWhatAReviewSays(t *testing.T) {
	for body, want := range map[string]string{
		`{"url": "https://a.example/mcp", "headers": {"authorization": "Bearer ${env:T}"}}`: `"auth":"bearer_env","bearer_env":"T"},"enabled":true`,
		`{"serverUrl": "https://a.example", "headers": {"Authorization": "Bearer abc"}}`:    `"auth":"bearer"},"enabled":true`,
		`{"url": "https://a.example", "headers": {"X-Key": "${input:key}"}}`:                `"enabled":false,"notes":["The header X-Key has yet`,
		`{"command": "a", "env": {"K": "<YOUR_TOKEN>"}}`:                                    `"enabled":false,"notes":["The value of K has yet`,
		`{"command": "a", "env": {"K": "${ANTHROPIC_API_KEY}"}}`:                            `"env":["K"]},"enabled":false`,
		`{"command": "a", "args": ["/path/to/notes"]}`:                                      `"enabled":false,"notes":["An argument`,
		`{"command": "a", "disabled": true}`:                                                `"enabled":false,"notes":[]`,
		`{"command": "a", "alwaysAllow": ["x"]}`:                                            `nothing marks an MCP tool as safe`,
		`{"command": "a", "args": "-y"}`:                                                    `"problem":"Its args can't be a JSON string`,
		`{"command": "a", "disabledTools": ["x"]}`:                                          `"enabled":false,"notes":["The file leaves`,
		`{"args": []}`: `"problem":"`,
	} {
		got, err := Parse(`{"mcpServers": {"a": ` + body + `}}`)
		if shown, _ := json.Marshal(got); err != nil || !strings.Contains(string(shown), want) {
			t.Errorf("%s\ngave %s, %v", body, shown, err)
		}
	}
}

func TestBadFilesNameTheirFault(t *testing.T) {
	for text, want := range map[string]string{
		"{\n\"a\": {\"command\": \"x\"\n\"args\": []}}": "line 3, column 1",
		`{“mcpServers”: {}}`:                            "curly quotes",
		`{"a": {"env": {"K": s3cret}}}`:                 "line 1",
		`{"mcpServers": {}}`:                            "No MCP server",
		`[]`:                                            "No MCP server",
		strings.Repeat("[", 1<<20):                      "nested",
		strings.Repeat(" ", MaxSize+1):                  "4 MiB",
	} {
		if _, err := Parse(text); problem.KindOf(err) != problem.Invalid || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%.50q gave %v", text, err)
		}
	}
}

func TestAnyNamesAndArgumentsSurvive(t *testing.T) {
	_ = flag.Set("rapid.seed", "1")
	rapid.Check(t, func(t *rapid.T) {
		name, args := rapid.String().Draw(t, "name"), rapid.SliceOfN(rapid.StringMatching(`[^\x00]*`), 1, 4).Draw(t, "args")
		text, _ := json.Marshal(map[string]any{"mcpServers": map[string]any{name: map[string]any{"command": "a", "args": args}}})
		got, err := Parse(string(text))
		if err != nil || got[0].Problem != "" || !reflect.DeepEqual(got[0].Config.Args, args) {
			t.Fatalf("%s gave %+v, %v", text, got, err)
		}
		if _, err := Parse(string(text[:rapid.IntRange(0, len(text)-1).Draw(t, "cut")])); problem.KindOf(err) != problem.Invalid {
			t.Fatalf("a cut file gave %v", err)
		}
	})
}
