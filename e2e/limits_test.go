//go:build unix

package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"tidebreak/internal/api"
	"tidebreak/internal/model/scripted"
)

// A limit is one that the docs state. Its try returns the refusal of n, if there is one.
type limit struct {
	name string
	most int
	says string
	try  func(p *prober, n int) error
}

// A prober is a user with a server, and an API called sized whose reply is as long as it is asked to be.
type prober struct {
	*user
	server *server
	client *api.Client
	made   int
}

type object = map[string]any

func newProber(t *testing.T) *prober {
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		n, _ := strconv.Atoi(r.URL.Query().Get("n"))
		w.Header().Set("Content-Type", "text/plain")
		fmt.Fprint(w, letters(n))
	}))
	t.Cleanup(service.Close)
	p := &prober{user: newUser(t, scripted.FromPrompt)}
	p.server = p.serve()
	var err error
	p.client, err = api.Remote(p.server.URL, p.server.Token)
	must(t, err)
	must(t, p.ask("POST /apis", object{"name": "sized", "config": object{"base_url": service.URL},
		"source": object{"outlines": []object{{"id": "get", "method": "POST", "path": "/", "query": []string{"n"}, "body": "application/json"}}}}))
	must(t, os.Mkdir(filepath.Join(p.dir, "notes"), 0o700))
	return p
}

func (p *prober) try(t *testing.T, l limit) {
	p.t = t
	began := time.Now()
	if err := l.try(p, l.most); err != nil {
		t.Errorf("%d was refused: %.500s", l.most, err)
	}
	took := time.Since(began)
	err := l.try(p, l.most+1)
	if err == nil || !strings.Contains(strings.ReplaceAll(err.Error(), ",", ""), l.says) || len(err.Error()) > 2000 {
		t.Errorf("%d got %.500v, want a short refusal with %q", l.most+1, err, l.says)
	}
	t.Logf("%d took %s; one more took %s: %.300v", l.most, took.Round(time.Millisecond), (time.Since(began) - took).Round(time.Millisecond), err)
}

func letters(n int) string { return strings.Repeat("a", n) }

// padded is a text of n bytes, with letters in place of its one %s.
func padded(n int, format string) string { return fmt.Sprintf(format, letters(n-len(format)+2)) }

func numbered(n int, format string) (all []string) {
	for i := range n {
		all = append(all, fmt.Sprintf(format, i))
	}
	return all
}

func (p *prober) ask(route string, body any) error {
	text, ok := body.(string)
	if !ok {
		encoded, err := json.Marshal(body)
		must(p.t, err)
		text = string(encoded)
	}
	status, answer := p.server.request(p.t, strings.Replace(route, " ", " /api/v1", 1), text)
	if status == http.StatusInternalServerError {
		p.t.Errorf("%.100s: %d %.500s", route, status, answer)
	}
	if status >= http.StatusBadRequest {
		return errors.New(answer)
	}
	return nil
}

func (p *prober) chat() string {
	return call[api.Chat](p.t, p.server, "POST /api/v1/chats", fmt.Sprintf(`{"mode":"allow","folders":[{"path":%q,"writable":true}]}`, filepath.Join(p.dir, "notes"))).ID
}

// tool has the model make one call.
func (p *prober) tool(name, arguments string) error {
	id := p.chat()
	p.server.send(p.t, id, "=> call "+name+" "+arguments+" => say Done.")
	p.run(0, "chat", "wait", id)
	for _, item := range call[api.Transcript](p.t, p.server, "GET /api/v1/chats/"+id+"/transcript", "").Items {
		if item.Call != nil && item.Call.Status != "ok" {
			return errors.New(item.Call.Result)
		}
	}
	return nil
}

func (p *prober) note(content string) string {
	p.made++
	path := filepath.Join(p.dir, "notes", fmt.Sprint(p.made, ".txt"))
	must(p.t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func (p *prober) upload(name, content string) error {
	_, err := p.client.Upload(p.t.Context(), strings.NewReader(content), name, "", func(string) {})
	return err
}

func (p *prober) uploads(n int) (ids []string) {
	for _, name := range numbered(n, "%d.txt") {
		uploaded, err := p.client.Upload(p.t.Context(), strings.NewReader(name), name, "", func(string) {})
		must(p.t, err)
		ids = append(ids, uploaded.Source.ID)
	}
	return ids
}

func (p *prober) publish(manifest string, more ...string) error {
	files := map[string][]byte{"manifest.json": []byte(manifest), "index.html": []byte("Hi")}
	for i, content := range more {
		files[fmt.Sprint(i, ".txt")] = []byte(content)
	}
	return p.ask("POST /apps", object{"files": files})
}

func (p *prober) store(values map[string]string) error {
	p.made++
	must(p.t, p.publish(fmt.Sprintf(`{"name":"Store %d"}`, p.made)))
	id := call[[]struct{ ID string }](p.t, p.server, "GET /api/v1/apps", "")[0].ID
	return p.ask("PATCH /apps/"+id+"/storage", object{"set": values})
}

func (p *prober) inspect(source object) error {
	return p.ask("POST /api-documents", object{"config": object{"base_url": "https://example.com"}, "source": source})
}

func (p *prober) document(text string) error { return p.inspect(object{"document": []byte(text)}) }

func (p *prober) schedule(prompt string) error {
	return p.ask("POST /schedules", object{"when": "monthly 1 9:00", "prompt": prompt})
}

const emptyExport = `{"format":"tidebreak-chat","version":1,"items":[{"kind":"user","text":"%s"}]}`

var smallLimits = []limit{
	{"nesting of a call's arguments", 64, "64", func(p *prober, n int) error {
		return p.tool("call_api", `{"api":"sized","operation":"get","arguments":{"body":`+strings.Repeat("[", n-2)+strings.Repeat("]", n-2)+`}}`)
	}},
	{"characters of a search", 500, "500", func(p *prober, n int) error {
		return p.ask("GET /messages?q="+url.QueryEscape(strings.Repeat("é", n)), "")
	}},
	{"hits of a search", 1000, "1000", func(p *prober, n int) error { return p.ask(fmt.Sprint("GET /messages?q=a&limit=", n), "") }},
	{"chats that a connection follows", 100, "100", func(p *prober, n int) error {
		socket, _, err := websocket.Dial(p.t.Context(), p.server.URL+"/api/v1/live", &websocket.DialOptions{Subprotocols: []string{"tidebreak", "bearer." + p.server.Token}})
		must(p.t, err)
		defer socket.CloseNow() //nolint:errcheck // The test is over.
		for range n {
			must(p.t, wsjson.Write(p.t.Context(), socket, api.Subscription{Follow: p.chat()}))
			var update object
			for update["type"] != "configured" {
				if must(p.t, wsjson.Read(p.t.Context(), socket, &update)); update["type"] == "error" {
					return fmt.Errorf("%v", update)
				}
			}
		}
		return nil
	}},
	{"agents at once", 500, "500", func(p *prober, n int) error { return p.ask("PATCH /settings", object{"agents_at_once": n}) }},
	{"a user's instructions", 64 << 10, "64 KiB", func(p *prober, n int) error {
		defer func() { must(p.t, p.ask("PATCH /settings", object{"instructions": ""})) }()
		return p.ask("PATCH /settings", object{"instructions": letters(n)})
	}},
	{"a project's instructions", 64 << 10, "64 KiB", func(p *prober, n int) error {
		return p.ask("POST /projects", object{"name": fmt.Sprint("Told ", n), "instructions": letters(n)})
	}},
	{"characters of a file's name", 255, "255", func(p *prober, n int) error { return p.upload(strings.Repeat("é", n), "Text") }},
	{"files in a message", 50, "50", func(p *prober, n int) error {
		return p.ask("POST /chats/"+p.chat()+"/messages", object{"text": "Read", "attachments": p.uploads(n)})
	}},
	{"a schedule's prompt", 20_000, "20000", func(p *prober, n int) error { return p.schedule(letters(n)) }},
	{"schedules", 50, "50", func(p *prober, n int) (err error) {
		for have := len(call[[]any](p.t, p.server, "GET /api/v1/schedules", "")); have < n && err == nil; have++ {
			err = p.schedule(fmt.Sprint("Report ", have))
		}
		return err
	}},
	{"files of a bundle", 500, "500", func(p *prober, n int) error { return p.publish(`{"name":"Many"}`, numbered(n-2, "%d")...) }},
	{"a manifest", 64 << 10, "64 KiB", func(p *prober, n int) error { return p.publish(padded(n, `{"name":"Long"/*%s*/}`)) }},
	{"an app's key", 1024, "1024", func(p *prober, n int) error { return p.store(map[string]string{letters(n): ""}) }},
	{"servers in an import", 200, "200", func(p *prober, n int) error {
		return p.ask("POST /mcp-imports/review", object{"text": "{" + strings.Join(numbered(n, `"s%d":{"command":"a"}`), ",") + "}"})
	}},
	{"listed operations", 200, "200", func(p *prober, n int) error {
		return p.inspect(object{"outlines": json.RawMessage("[" + strings.Join(numbered(n, `{"method":"GET","path":"/%d"}`), ",") + "]")})
	}},
	{"levels of a document", 200, "200", func(p *prober, n int) error {
		return p.document(`{"openapi":"3.1.0","x-a":` + strings.Repeat("[", n-1) + strings.Repeat("]", n-1) + "}")
	}},
	{"a call's path and query", 16 << 10, "16 KiB", func(p *prober, n int) error {
		return p.ask("POST /apis/sized/calls", object{"operation": "get", "arguments": `{"query":{"n":"` + letters(n-len("/n=")) + `"}}`})
	}},
	{"milliseconds for a call", 600_000, "600000", func(p *prober, n int) error {
		return p.ask("POST /apis", object{"name": fmt.Sprint("slow", n), "config": object{"base_url": "http://127.0.0.1:1", "timeout_ms": n},
			"source": object{"outlines": []object{{"method": "GET", "path": "/"}}}})
	}},
	{"milliseconds for an MCP request", 86_400_000, "86400000", func(p *prober, n int) error {
		return p.ask("POST /mcp-servers", object{"name": fmt.Sprint("slow", n), "enabled": false, "config": object{"command": self, "timeout_ms": n}})
	}},
}

func TestLimitsFromBothSides(t *testing.T) {
	p := newProber(t)
	for _, l := range smallLimits {
		t.Run(l.name, func(t *testing.T) { p.try(t, l) })
	}
}

func TestARefusalDoesNotRepeatWhatWasSent(t *testing.T) {
	err := newProber(t).ask("PUT /providers/openai", object{"key": "planted", "misspelt": 1})
	if err == nil || !strings.Contains(err.Error(), "misspelt") || strings.Contains(err.Error(), "planted") {
		t.Errorf("got %v", err)
	}
}

func TestJSONIsTakenAsEditorsSaveIt(t *testing.T) {
	p := newProber(t)
	export := fmt.Sprintf(emptyExport, "Hello")
	for _, saved := range []string{"\uFEFF" + export, "\xff\xfe" + strings.Join(strings.Split(export, ""), "\x00") + "\x00"} {
		must(t, p.ask("POST /chat-imports", saved))
	}
}
