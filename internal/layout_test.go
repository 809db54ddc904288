package internal_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// layers lists every package, from the top. One may import only from later layers.
var layers = [][]string{
	{"cli", "desktop"},
	{"node"},
	{"api"},
	{"backup"},
	{"team/sso", "team/cluster", "schedule"},
	{"setting", "app", "doctor"},
	{"frame", "team/gateway"},
	{"turn", "turn/fork", "turn/export", "index"},
	{"turn/journal"},
	{"turn/transcript", "turn/checkpoint", "turn/chat/chattest"},
	{"turn/chat"},
	{"project", "guide"},
	{"tool/office", "tool/web", "tool/sources", "tool/mcpjson", "tool/mcpserve", "tool/shell", "tool/agents"},
	{"tool/files", "tool/mcp", "tool/rest", "tool/converse", "tool/pages"},
	{"tool/mcp/mcptest", "tool/rest/openapi"},
	{"tool", "sandbox"},
	{"source"},
	{"extract"},
	{"model/provider"},
	{"model/strict"},
	{"model/anthropic", "model/openai", "model/responses", "model/gemini", "model/ollama", "model/scripted", "model/tour", "model/stream/streamtest"},
	{"model/stream"},
	{"model"},
	{"permit"},
	{"oauth", "host", "team/audit"},
	{"snapshot", "secret", "db/dbtest", "team/users"},
	{"db", "blob", "child", "disk", "egress", "scrub", "logs"},
	{"problem", "loopback", "rank", "sleep", "quota", "heap", "line"},
}

// barred holds the imports that point down and are still wrong.
var barred = map[string][]string{
	// The runner knows no provider and no tool family.
	"turn": {"model/provider", "model/anthropic", "model/openai", "model/responses", "model/gemini", "model/ollama", "tool/files", "tool/mcp", "tool/converse"},
	// The command line goes through the API.
	"cli": {"db", "secret", "turn"},
	// These are pure.
	"turn/chat":       impure,
	"turn/transcript": impure,
	"permit":          impure,
}

var impure = []string{"db", "blob", "os", "io", "net", "net/http", "context", "sync", "math/rand/v2", "crypto/rand"}

func layerOf(t *testing.T, name string) int {
	i := slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, name) })
	if i < 0 {
		t.Fatalf("%s has no layer", name)
	}
	return i
}

func TestImportsPointDown(t *testing.T) {
	listed, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	checked := 0
	for line := range strings.Lines(string(listed)) {
		imports := strings.Fields(line)
		name, _ := strings.CutPrefix(imports[0], "tidebreak/internal/")
		for _, imported := range imports[1:] {
			imported, ours := strings.CutPrefix(imported, "tidebreak/internal/")
			if slices.Contains(barred[name], imported) || ours && layerOf(t, imported) <= layerOf(t, name) {
				t.Errorf("%s imports %s", name, imported)
			}
			checked++
		}
	}
	if checked < 100 {
		t.Errorf("only %d imports were found", checked)
	}
}
