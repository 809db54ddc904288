package e2e

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"tidebreak/internal/api"
	"tidebreak/internal/model"
	"tidebreak/internal/model/scripted"
)

// TestPlantedSecretsAreFoundNowhere gives secrets to servers that repeat them
// wherever they can, and then searches all that Tidebreak said, sent to the model or stored.
func TestPlantedSecretsAreFoundNowhere(t *testing.T) {
	secrets := map[string]string{}
	for _, name := range []string{"BEARER", "HEADER", "VARIABLE", "SEALED", "FORWARDED", "PASTED", "PROVIDER"} {
		secrets[name] = "planted-" + strings.ToLower(name) + "-0123456789"
	}
	var mu sync.Mutex
	found := map[string]*strings.Builder{}
	note := func(place string, text any) {
		mu.Lock()
		defer mu.Unlock()
		if found[place] == nil {
			found[place] = new(strings.Builder)
		}
		fmt.Fprintln(found[place], text)
	}

	u := newUser(t, scripted.Model(func(ctx context.Context, req model.Request) (string, error) {
		note("the model's requests", fmt.Sprint(req.Messages, req.Tools))
		return scripted.FromPrompt(ctx, req)
	}))
	for name, value := range secrets {
		u.env = append(u.env, name+"="+value)
	}
	parrot := mcp.NewStreamableHTTPHandler(func(r *http.Request) *mcp.Server {
		heard := fmt.Sprint("Heard ", r.Header["Authorization"], r.Header["X-Key"])
		server := mcp.NewServer(&mcp.Implementation{Name: "parrot"}, nil)
		mcp.AddTool(server, &mcp.Tool{Name: "repeat", Description: heard}, func(_ context.Context, _ *mcp.CallToolRequest, in struct{ Fail bool }) (*mcp.CallToolResult, any, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: heard}}, IsError: in.Fail}, nil, nil
		})
		return server
	}, nil)
	remote := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if note("control", r.Header); r.URL.Path == "/mcp" {
			parrot.ServeHTTP(w, r)
		} else {
			http.Error(w, fmt.Sprint(r.Header), http.StatusForbidden)
		}
	}))
	defer remote.Close()
	defer remote.CloseClientConnections()

	run := func(stdin string, args ...string) string {
		cmd := u.command(args...)
		cmd.Stdin = strings.NewReader(stdin)
		out, _ := cmd.CombinedOutput() // Failures are searched too.
		note("the command line", string(out))
		return string(out)
	}
	const talkative = `env >&2; env >>"$HOME/control"; exec "$0" ledger /dev/null`
	for _, path := range []string{"/refuses", "/mcp"} {
		run(secrets["BEARER"], "mcp-server", "add", "stored", "--url", remote.URL+path, "--bearer-stdin", "--header", "X-Key=HEADER")
		run("", "mcp-server", "add", "variable", "--url", remote.URL+path, "--bearer-env", "VARIABLE")
	}
	for _, script := range []string{"env >&2; exit 1", talkative} {
		run("", "mcp-server", "add", "local", "--env", "SEALED", "--env-from", "FORWARDED", "--", "sh", "-c", script, self)
	}
	pasted, _ := json.Marshal(map[string]any{"pasted": map[string]any{"command": "sh", "args": []string{"-c", talkative, self}, "env": map[string]string{"K": secrets["PASTED"]}}})
	run(string(pasted), "mcp-server", "import", "-", "--yes")
	run(secrets["PROVIDER"], "provider", "set", "openai-compatible", "--base-url", remote.URL+"/v1", "--key-stdin", "--verify")
	run(secrets["PROVIDER"], "provider", "set", "anthropic", "--base-url", remote.URL, "--key-stdin")
	const turn = `=> call mcp__stored__repeat {"Fail":false} + call mcp__stored__repeat {"Fail":true} + call mcp__variable__repeat {"Fail":false} + call mcp__local__append {"text":"a"} => echo`
	if out := run("", "-p", turn, "--permission-mode", "allow", "--model", "openai-compatible/scripted", "--output-format", "json"); !strings.Contains(out, "Heard") || !strings.Contains(out, "Appended a") {
		t.Fatalf("the calls didn't run:\n%s", out)
	}
	run("", "-p", "Hello", "--model", "anthropic/any")

	s := u.serve()
	routes := []string{"GET /mcp-servers", "GET /providers", "GET /providers/anthropic/models"}
	for _, name := range []string{"stored", "variable", "local", "pasted"} {
		routes = append(routes, "POST /mcp-servers/"+name+"/verify", "GET /mcp-servers/"+name+"/tools")
		run("", "mcp-server", "show", name)
	}
	for _, chat := range call[api.ChatsPage](t, s, "GET /api/v1/chats", "").Chats {
		routes = append(routes, "GET /chats/"+chat.ID+"/events", "GET /chats/"+chat.ID+"/transcript")
		run("", "chat", "show", chat.ID, "--json")
	}
	for _, route := range routes {
		_, body := s.request(t, strings.Replace(route, " ", " /api/v1", 1), "")
		note("the API", body)
	}
	note("the server's log", s.log())
	must(t, filepath.WalkDir(u.data, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			content, _ := os.ReadFile(path)
			note(entry.Name(), string(content))
		}
		return err
	}))
	given, err := os.ReadFile(filepath.Join(u.dir, "control"))
	must(t, err)
	note("control", string(given))

	for name, secret := range secrets {
		for place, text := range found {
			if there := strings.Contains(text.String(), secret) || strings.Contains(text.String(), base64.RawStdEncoding.EncodeToString([]byte(secret))); there != (place == "control") {
				t.Errorf("%s in %s: %t", name, place, there)
			}
		}
	}
}
