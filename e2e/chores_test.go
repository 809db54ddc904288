//go:build faults && linux

package e2e

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"tidebreak/internal/api"
	"tidebreak/internal/turn/chat"
)

// A household is a server with one of everything set up, and the chores that use it all.
type household struct {
	t           *testing.T
	server      *server
	client      *api.Client
	folder, app string
	lasting     string // a chat that is never deleted
	inLasting   sync.Mutex
}

func newHousehold(t *testing.T, u *user) *household {
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "High tide") }))
	t.Cleanup(service.Close)
	h := &household{t: t, folder: filepath.Join(u.dir, "notes")}
	for name, content := range map[string]string{
		"notes/tides.txt":   strings.Repeat("High tide is at noon.\n", 1000),
		"app/index.html":    "<h1>Tides</h1>",
		"app/manifest.json": `{"name":"Tides","capabilities":[{"api":"tides","operations":["high"]}]}`,
	} {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(u.dir, name)), 0o700))
		must(t, os.WriteFile(filepath.Join(u.dir, name), []byte(content), 0o600))
	}
	u.run(0, "model", "set", "openai-compatible/scripted", "--context", "64000") // With none known, no chat is compacted.
	u.run(0, "mcp-server", "add", "ledger", "--", self, "ledger", os.DevNull)
	u.run(0, "api", "add", "tides", "--base-url", service.URL, "--operation", "high GET /high")
	h.app, h.lasting = u.run(0, "app", "import", "app"), u.run(0, "chat", "create", "--permission-mode", "allow")
	u.run(0, "app", "grant", h.app, "--yes")
	h.server = u.serve()
	var err error
	h.client, err = api.Remote(h.server.URL, h.server.Token)
	must(t, err)
	return h
}

var chores = []func(h *household, id string, n int){
	(*household).useFiles, (*household).callServers, (*household).runCommand, (*household).answerCards, (*household).stopAReply,
	(*household).stopACommand, (*household).delegate, (*household).readDocuments, (*household).useApp, (*household).goOnTalking,
}

// doChore does one in a new chat, beside a window that then vanishes or says goodbye. One chat in seven is kept.
func (h *household) doChore(n int) {
	t := h.t
	id := call[api.Chat](t, h.server, "POST /api/v1/chats", fmt.Sprintf(`{"mode":"allow","folders":[{"path":%q,"writable":true}]}`, h.folder)).ID
	window, _, err := websocket.Dial(t.Context(), h.server.URL+"/api/v1/live", &websocket.DialOptions{Subprotocols: []string{"tidebreak", "bearer." + h.server.Token}}) //nolint:bodyclose // Dial closes it.
	must(t, err)
	window.SetReadLimit(-1)
	must(t, wsjson.Write(t.Context(), window, api.Subscription{Follow: id}))
	must(t, wsjson.Write(t.Context(), window, api.Subscription{Lists: true}))
	chores[n%len(chores)](h, id, n)
	if n%7 != 0 {
		_, err = api.DeleteChat.Call(t.Context(), h.client, api.ChatRef{Chat: id})
		must(t, err)
	}
	if n%3 == 0 {
		_ = window.Close(websocket.StatusNormalClosure, "")
	}
	_ = window.CloseNow()
}

func (h *household) until(id string, done func(api.Chat) bool) api.Chat {
	for patience := time.Now().Add(5 * time.Minute); ; time.Sleep(50 * time.Millisecond) {
		if now := call[api.Chat](h.t, h.server, "GET /api/v1/chats/"+id, ""); done(now) {
			return now
		} else if time.Now().After(patience) {
			h.t.Fatalf("a chat is stuck: %+v", now)
		}
	}
}

// ends waits for the turn's end, and looks for some text near it.
func (h *household) ends(id string, outcome chat.Outcome, text string) {
	now := h.until(id, func(c api.Chat) bool { return c.Status == chat.Idle })
	if _, page := h.server.request(h.t, "GET /api/v1/chats/"+id+"/transcript?steps=1", ""); now.LastTurn.Outcome != outcome || !strings.Contains(page, text) {
		h.t.Errorf("want %s with %q, got %+v and %.2000s", outcome, text, now.LastTurn, page)
	}
}

func (h *household) useFiles(id string, n int) {
	h.server.send(h.t, id, fmt.Sprintf(`=> call read_file {"path":"%s/tides.txt"} + call list_dir {"path":%[1]q}
		=> call write_file {"path":"output/%d.md","content":"Low tide"} => call read_file {"path":"output/%[2]d.md"} => echo`, h.folder, n))
	h.ends(id, chat.Answered, "Low tide")
}

func (h *household) callServers(id string, n int) {
	h.server.send(h.t, id, fmt.Sprintf(`=> call mcp__ledger__append {"text":"%d"} + call call_api {"api":"tides","operation":"high"} => echo`, n))
	h.ends(id, chat.Answered, fmt.Sprint("Appended ", n))
}

func (h *household) runCommand(id string, _ int) {
	h.server.send(h.t, id, `=> call exec {"command":"sleep 600 & seq 20000 | tail -1"} => echo`)
	h.ends(id, chat.Answered, "20000")
}

func (h *household) answerCards(id string, n int) {
	call[api.Chat](h.t, h.server, "PATCH /api/v1/chats/"+id, `{"mode":"ask"}`)
	h.server.send(h.t, id, `=> call write_file {"path":"a.md","content":"Yes"} + call mcp__ledger__append {"text":"no"} => echo`)
	for _, decision := range []chat.Decision{{Verdict: chat.Approve}, {Verdict: chat.Deny, Reason: fmt.Sprint("Not ", n)}} {
		decision.Card = h.until(id, func(c api.Chat) bool { return len(c.Cards) > 0 }).Cards[0].ID
		_, err := api.Decide.Call(h.t.Context(), h.client, api.Deciding{Body: api.Decisions{Decisions: []chat.Decision{decision}}})
		must(h.t, err)
	}
	h.ends(id, chat.Answered, fmt.Sprint("Not ", n))
}

func (h *household) stopAReply(id string, _ int) { h.stop(id, "=> say Half an answer + hang") }

func (h *household) stopACommand(id string, _ int) {
	h.stop(id, `=> call exec {"command":"sleep 600"}`)
}

func (h *household) stop(id, script string) {
	h.server.send(h.t, id, script)
	time.Sleep(150 * time.Millisecond) // Stop may come at any point, and mostly comes while it waits.
	call[api.Chat](h.t, h.server, "POST /api/v1/chats/"+id+"/stop", "")
	h.ends(id, chat.Stopped, "")
}

func (h *household) delegate(id string, n int) {
	task, _ := json.Marshal(fmt.Sprintf(`=> call mcp__ledger__append {"text":"%d"} => echo`, n)) // This escapes the arrows.
	h.server.send(h.t, id, "=> "+strings.Repeat(fmt.Sprintf(`call spawn_agent {"mcp_servers":["ledger"],"task":%s} + `, task), 2)+"call wait_agents {} => echo")
	h.ends(id, chat.Answered, fmt.Sprint("Appended ", n))
}

// readDocuments attaches a table, which the server reads itself, and a Word file, which a child reads.
func (h *household) readDocuments(id string, n int) {
	var word bytes.Buffer
	archive := zip.NewWriter(&word)
	must(h.t, archive.AddFS(fstest.MapFS{
		"_rels/.rels":  {Data: []byte(`<Relationships><Relationship Id="a" Type="/officeDocument" Target="document.xml"/></Relationships>`)},
		"document.xml": {Data: fmt.Appendf(nil, `<document><body><p><r><t>The budget is %d.</t></r></p></body></document>`, n)},
	}))
	must(h.t, archive.Close())
	message := api.NewMessage{Text: `=> call search_sources {"query":"budget"} => echo`}
	for name, content := range map[string]string{"plan.docx": word.String(), "sales.csv": "Region,Total\n" + strings.Repeat(fmt.Sprintln("North,", n), 2000)} {
		uploaded, err := h.client.Upload(h.t.Context(), strings.NewReader(content), name, "", func(string) {})
		must(h.t, err)
		message.Attachments = append(message.Attachments, uploaded.Source.ID)
	}
	_, err := api.Send.Call(h.t.Context(), h.client, api.Sending{Chat: id, Body: message})
	must(h.t, err)
	h.ends(id, chat.Answered, fmt.Sprint("The budget is ", n))
}

func (h *household) useApp(string, int) {
	for range 10 {
		if _, text := h.server.request(h.t, "POST /api/v1/apps/"+h.app+"/calls", `{"connection":"tides","operation":"high"}`); !strings.Contains(text, "High tide") {
			h.t.Errorf("the app got %s", text)
		}
	}
	for _, list := range []string{"chats", "inbox", "activity", "messages?q=tide"} {
		call[any](h.t, h.server, "GET /api/v1/"+list, "")
	}
}

// goOnTalking says enough for the lasting chat to be compacted again and again.
func (h *household) goOnTalking(_ string, n int) {
	h.inLasting.Lock()
	defer h.inLasting.Unlock()
	h.server.send(h.t, h.lasting, fmt.Sprintf("%s\n\n=> pace 2ms + say The tide turns for time number %d.", strings.Repeat("Tell me more. ", 400), n))
	h.ends(h.lasting, chat.Answered, fmt.Sprint("number ", n))
}
