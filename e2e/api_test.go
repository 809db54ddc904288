package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"tidebreak/internal/api"
	"tidebreak/internal/model"
	"tidebreak/internal/model/scripted"
)

// request returns the status and body. Headers are name, value, name, value.
func (s *server) request(t testing.TB, route, body string, headers ...string) (int, string) {
	t.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(t.Context(), method, s.URL+path, strings.NewReader(body))
	must(t, err)
	headers = append([]string{"Authorization", "Bearer " + s.Token, "Content-Type", "application/json"}, headers...)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	must(t, err)
	return response.StatusCode, string(text)
}

func call[T any](t testing.TB, s *server, route, body string, headers ...string) (out T) {
	t.Helper()
	status, text := s.request(t, route, body, headers...)
	if err := json.Unmarshal([]byte(text), &out); status != http.StatusOK || err != nil {
		t.Fatalf("%s: %d %s", route, status, text)
	}
	return out
}

func (s *server) send(t testing.TB, chat, text string, headers ...string) api.Receipt {
	t.Helper()
	body, _ := json.Marshal(api.NewMessage{Text: text})
	return call[api.Receipt](t, s, "POST /api/v1/chats/"+chat+"/messages", string(body), headers...)
}

// follow connects as a browser does.
func (s *server) follow(t *testing.T, chat string, after int64) (next func() api.Update) {
	socket, _, err := websocket.Dial(t.Context(), s.URL+"/api/v1/live", //nolint:bodyclose // Dial closes it.
		&websocket.DialOptions{Subprotocols: []string{"tidebreak", "bearer." + s.Token}, HTTPHeader: http.Header{"Origin": {s.URL}}})
	must(t, err)
	t.Cleanup(func() { _ = socket.CloseNow() })
	socket.SetReadLimit(-1)
	must(t, wsjson.Write(t.Context(), socket, api.Subscription{Follow: chat, After: after}))
	return func() (update api.Update) {
		must(t, wsjson.Read(t.Context(), socket, &update))
		return update
	}
}

func TestEveryRouteIsGuarded(t *testing.T) {
	u := newUser(t, scripted.FromPrompt)
	s := u.serve()
	if info, err := os.Stat(filepath.Join(u.data, "listen.json")); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("listen.json: %v, %v", info, err)
	}
	if status, _ := s.request(t, "GET /healthz", "", "Authorization", ""); status != http.StatusOK {
		t.Errorf("healthz: %d", status)
	}
	document := call[struct{ Paths map[string]map[string]any }](t, s, "GET /api/v1/openapi.json", "")
	if document.Paths["/api/v1/live"] == nil || len(document.Paths) < 20 {
		t.Fatalf("the document has only %d paths", len(document.Paths))
	}
	for path, methods := range document.Paths {
		for method := range methods {
			route := strings.ToUpper(method) + " " + regexp.MustCompile(`\{\w+\}`).ReplaceAllString(path, "x")
			for _, c := range []struct {
				name, value string
				want        int
			}{
				{"Authorization", "", 401}, {"Authorization", "Bearer wrong", 401},
				{"Origin", "https://example.com", 403}, {"Origin", "http://127.0.0.1:1", 403}, {"Origin", "null", 403},
				{"Host", "example.com", 403}, {"Host", "localhost.example.com:80", 403},
			} {
				if status, _ := s.request(t, route, "{}", c.name, c.value); status != c.want {
					t.Errorf("%s with %s %q: %d", route, c.name, c.value, status)
				}
			}
			if status, body := s.request(t, route, `{"nonsense":`); status >= 500 || status == 401 || status == 403 {
				t.Errorf("%s with bad input: %d %s", route, status, body)
			}
		}
	}
	u.run(1, "serve", "--listen", "127.0.0.1:0") // One server to a data folder.
}

func TestAKilledServerGoesOnAndAReaderResumes(t *testing.T) {
	var restarted atomic.Bool
	u := newUser(t, scripted.Model(func(context.Context, model.Request) (string, error) {
		if restarted.Load() {
			return "say The whole answer.", nil
		}
		return "think Hm. + say Half an + hang", nil
	}))
	s := u.serve()
	chat := call[api.Chat](t, s, "POST /api/v1/chats", "{}").ID
	if first, again := s.send(t, chat, "Go", "Idempotency-Key", "k"), s.send(t, chat, "Go", "Idempotency-Key", "k"); first.ID != again.ID || !again.Repeated {
		t.Errorf("a retried send got %v, then %v", first, again)
	}
	var types []string
	var cursor int64
	readUntil := func(next func() api.Update, done func(api.Update) bool) {
		for {
			update := next()
			if update.Seq != 0 {
				if cursor++; update.Seq != cursor {
					t.Fatalf("got event %d, want %d", update.Seq, cursor)
				}
				types = append(types, update.Type)
			}
			if done(update) {
				return
			}
		}
	}
	// A reader who comes back in mid-stream gets the draft from its start.
	for range 2 {
		var draft api.Delta
		readUntil(s.follow(t, chat, cursor), func(update api.Update) bool {
			if update.Delta != nil {
				draft.Text, draft.Reasoning = draft.Text+update.Delta.Text, draft.Reasoning+update.Delta.Reasoning
			}
			return draft == api.Delta{Text: "Half an", Reasoning: "Hm."}
		})
	}

	s.kill()
	restarted.Store(true)
	s = u.serve()
	readUntil(s.follow(t, chat, cursor), func(update api.Update) bool { return update.Status == "idle" })
	if got, want := strings.Join(types, " "), "configured sent turn_started briefed prompted resumed prompted replied turn_ended"; got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
	if _, text := s.request(t, "GET /api/v1/chats/"+chat+"/transcript", ""); strings.Contains(text, "Half") || !strings.Contains(text, "The whole answer.") {
		t.Errorf("the transcript is %s", text)
	}
}

func TestAStuckReaderHoldsUpNoTurn(t *testing.T) {
	u := newUser(t, scripted.FromPrompt)
	s := u.serve()
	chat := call[api.Chat](t, s, "POST /api/v1/chats", "{}").ID
	stuck := s.follow(t, chat, 0)
	// Far more than the socket's buffers hold.
	const turns = 6
	for range turns {
		s.send(t, chat, strings.Repeat("x", 2<<20)+"\n\n=> say Done.")
	}
	u.run(0, "chat", "wait", chat)
	for ended := 0; ended < turns; {
		if stuck().Type == "turn_ended" {
			ended++
		}
	}
}

func TestPagesAndLongResults(t *testing.T) {
	u := newUser(t, scripted.FromPrompt)
	long := strings.Repeat("A line of a long file.\n", 1500)
	must(t, os.WriteFile(filepath.Join(u.dir, "long.txt"), []byte(long), 0o600))
	script := fmt.Sprintf(`=> call read_file {"path":%q} => call list_dir {"path":"."} => say Done.`, filepath.Join(u.dir, "long.txt"))
	u.run(0, "-p", script, "--folder", ".")
	s := u.serve()
	chat := call[api.ChatsPage](t, s, "GET /api/v1/chats", "").Chats[0].ID

	var kinds, blob string
	for until := int64(0); kinds == "" || until > 0; {
		page := call[api.Transcript](t, s, fmt.Sprintf("GET /api/v1/chats/%s/transcript?steps=1&until=%d", chat, until), "")
		onPage := "|"
		for _, item := range page.Items {
			if onPage += " " + string(item.Kind); item.Call != nil {
				onPage, blob = onPage+":"+string(item.Call.Status), blob+item.Call.Blob
			}
		}
		kinds, until = onPage+kinds, page.Earlier
	}
	if want := "|| user| call:ok| call:ok| assistant end"; kinds != want {
		t.Errorf("got %q, want %q", kinds, want)
	}
	if got := call[api.Result](t, s, "GET /api/v1/chats/"+chat+"/results/"+blob, ""); got.Text != long {
		t.Errorf("the whole result has %d bytes, want %d", len(got.Text), len(long))
	}

	other := call[api.Chat](t, s, "POST /api/v1/chats", "{}").ID
	if status, _ := s.request(t, "GET /api/v1/chats/"+other+"/results/"+blob, ""); status != http.StatusNotFound {
		t.Errorf("another chat's result: %d", status)
	}
	first := call[api.ChatsPage](t, s, "GET /api/v1/chats?limit=1", "")
	second := call[api.ChatsPage](t, s, "GET /api/v1/chats?limit=1&cursor="+first.Next, "")
	if first.Chats[0].ID != other || second.Chats[0].ID != chat || second.Next != "" {
		t.Errorf("got %+v, then %+v", first, second)
	}
}

func TestStartingAgainOnlyMakesANewLink(t *testing.T) {
	u := newUser(t, scripted.FromPrompt)
	s := u.serve()
	again := u.command()
	again.Env = append(again.Env, "PATH=") // No browser can be found.
	out, err := again.CombinedOutput()
	must(t, err)
	code := regexp.MustCompile(regexp.QuoteMeta(s.URL) + `/#sign-in=(\w+)`).FindSubmatch(out)
	if code == nil {
		t.Fatalf("it printed %s", out)
	}
	for _, want := range []int{http.StatusOK, http.StatusUnauthorized} {
		status, body := s.request(t, "POST /sign-in", fmt.Sprintf(`{"code":%q}`, code[1]), "Authorization", "")
		if status != want || strings.Contains(body, s.Token) != (want == http.StatusOK) {
			t.Errorf("got %d %s, want %d", status, body, want)
		}
	}
	if status, page := s.request(t, "GET /chats/any", "", "Authorization", ""); status != http.StatusOK || !strings.Contains(page, `id="root"`) {
		t.Errorf("a view's URL gave %d %s", status, page)
	}
}
