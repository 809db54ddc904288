//go:build postgres && linux

package e2e

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"

	"tidebreak/internal/api"
	"tidebreak/internal/model/scripted"
	"tidebreak/internal/turn/chat"
)

// privateService counts the requests that reach it.
func privateService(t *testing.T) (url string, reached *atomic.Int32) {
	reached = new(atomic.Int32)
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		reached.Add(1)
		_, _ = w.Write([]byte(`{"results":[{"title":"Found","url":"https://example.com/"}]}`))
	}))
	t.Cleanup(service.Close)
	return service.URL, reached
}

func anAPI(baseURL, proxy string) object {
	return object{"name": "tracker", "config": object{"base_url": baseURL, "proxy": proxy},
		"source": object{"outlines": []object{{"id": "list", "method": "GET", "path": "/issues"}}}}
}

func TestAMemberHasNothingOfTheMachine(t *testing.T) {
	service, reached := privateService(t)
	tm := newTeam(t, "ANTHROPIC_API_KEY=sk-of-the-server", "SERVICE_TOKEN=of-the-server")
	skill := filepath.Join(tm.dir, ".agents", "skills", "deploy")
	must(t, errors.Join(os.MkdirAll(skill, 0o700), os.WriteFile(filepath.Join(skill, "SKILL.md"), []byte("---\nname: deploy\ndescription: Deploys.\n---\n"), 0o600)))
	member, admin := tm.add("member@example.com"), tm.add("admin@example.com", "--admin")
	folders := []object{{"path": tm.dir, "writable": false}}
	for _, c := range []struct {
		route string
		body  any
	}{
		{"POST /chats", object{"folders": folders}},
		{"POST /projects", object{"name": "Notes", "folders": folders}},
		{"POST /schedules", object{"prompt": "Read them", "when": "hourly", "zone": "UTC", "folders": folders}},
		{"PUT /apps/" + member.makes("POST /apps", object{"files": appFiles("Notes")}) + "/folders", object{"name": "notes", "path": tm.dir}},
		{"GET /directories", nil}, {"GET /programs?name=sh", nil}, {"GET /users", nil}, {"GET /tokens?user=admin@example.com", nil},
		{"PATCH /users/" + member.id, object{"admin": true}},
		{"POST /mcp-servers", object{"name": "local", "enabled": false, "config": object{"command": self}}},
		{"POST /mcp-servers", object{"name": "env", "enabled": false, "config": object{"url": "https://example.com/mcp", "auth": "bearer_env", "bearer_env": "SERVICE_TOKEN"}}},
		{"POST /mcp-servers", object{"name": "near", "config": object{"url": service}}},
		{"POST /providers", object{"name": "near", "base_url": service, "verify": true}},
		{"PUT /providers/ollama", object{}},
		{"POST /apis", anAPI(service, "")}, {"POST /apis", anAPI("https://example.com", service)},
	} {
		member.gets(403, "admin", c.route, c.body)
	}
	member.gets(200, "only admins", "POST /mcp-imports", object{"names": []string{"local"}, "text": jsonOf(object{"mcpServers": object{"local": object{"command": self}}})})
	member.gets(503, "only admins", "PUT /web-search", object{"service": "searxng", "url": service})
	member.gets(503, "only admins", "POST /api-documents", object{"config": object{}, "source": object{"url": service}})
	if reached.Load() > 0 {
		t.Errorf("a member reached a private address %d times", reached.Load())
	}
	for route, ofTheMachine := range map[string]string{"GET /providers": `"environment"`, "GET /skills": "Deploys."} {
		if admin.gets(200, ofTheMachine, route, nil); strings.Contains(member.gets(200, "", route, nil), ofTheMachine) {
			t.Errorf("%s shows a member %s", route, ofTheMachine)
		}
	}
	member.gets(422, "No model is set up", "GET /default-model", nil)
	if checked := member.gets(200, `"logs":""`, "POST /check-ups", nil); strings.Contains(checked, tm.data) {
		t.Errorf("a member's check-up: %s", checked)
	}
	admin.gets(403, "Only the operator", "POST /tokens", object{"name": "theirs", "user": member.id})
	admin.gets(403, "Only the operator", "POST /users/"+member.id+"/sign-ins", nil)
	admin.gets(409, "yourself", "PATCH /users/"+admin.id, object{"admin": false})
	for p, want := range map[person]int{member: 403, admin: 200} {
		if status, _ := p.request(t, "GET /metrics", ""); status != want {
			t.Errorf("metrics: %d, want %d", status, want)
		}
	}
}

func TestADemotedAdminLosesWhatTheyHadAdded(t *testing.T) {
	service, reached := privateService(t)
	models := httptest.NewServer(scripted.Serve(scripted.FromPrompt))
	defer models.Close()
	// The server's own proxy gives a member a model at a public address. No name is looked up for one that is written out.
	tm := newTeam(t, "HTTP_PROXY="+models.URL)
	p := tm.add("admin@example.com", "--admin")
	notes, ledger := filepath.Join(tm.dir, "notes"), filepath.Join(tm.dir, "ledger")
	must(t, errors.Join(os.Mkdir(notes, 0o700), os.WriteFile(filepath.Join(notes, "AGENTS.md"), []byte("On the server."), 0o600)))
	file := filepath.Join(notes, "AGENTS.md")
	p.makes("POST /providers", object{"name": "near", "base_url": models.URL + "/v1"})
	p.makes("POST /providers", object{"name": "far", "base_url": "http://203.0.113.1/v1"})
	p.makes("POST /mcp-servers", object{"name": "ledger", "config": object{"command": self, "args": []string{"ledger", ledger}}})
	p.makes("POST /apis", anAPI(service, ""))
	p.makes("PUT /web-search", object{"service": "searxng", "url": service})
	id := p.makes("POST /chats", object{"mode": "allow", "model": "far/scripted", "folders": []object{{"path": notes, "writable": true}},
		"network": object{"reach": "listed", "hosts": []string{strings.TrimPrefix(service, "http://")}}})
	app := call[struct{ ID, Terms string }](t, p.server, "POST /api/v1/apps", jsonOf(object{"files": appFiles("Notes", object{"folder": "notes", "access": "read"})}))
	p.makes("PUT /apps/"+app.ID+"/grant", object{"terms": app.Terms})
	reading := object{"connection": "notes", "operation": "read", "arguments": object{"path": "AGENTS.md"}}
	fetch := "python3 -c 'import urllib.request as r; print(r.urlopen(\"" + service + "\").read())'"
	calls := []struct {
		tool          string
		args          object
		before, after string
	}{
		{"read_file", object{"path": file}, "On the server.", "outside the workspace"},
		{"exec", object{"command": "cat " + file, "read": []string{notes}}, "On the server.", "not in the workspace"},
		{"exec", object{"command": fetch, "network": true}, "Found", "only admins"},
		{"mcp__ledger__append", object{"text": "one"}, "Appended", "only admins"},
		{"web_search", object{"query": "anything"}, "Found", "only admins"},
	}
	for _, c := range calls {
		if result := p.tries(id, c.tool, c.args); !strings.Contains(result, c.before) {
			t.Errorf("as an admin, %s: %s", c.tool, result)
		}
	}
	p.gets(200, "Found", "POST /apis/tracker/calls", object{"operation": "list"})
	p.gets(200, "On the server.", "POST /apps/"+app.ID+"/calls", reading)
	p.gets(200, "On the server.", "GET /chats/"+id+"/file?path="+file, nil)
	p.gets(200, "scripted", "GET /providers/near/models", nil)
	p.send(t, id, "=> hang")

	tm.run(0, "user", "demote", "admin@example.com", "--yes")
	if last := p.settled(id).LastTurn; last.Outcome != chat.Stopped {
		t.Errorf("the turn under way: %+v", last)
	}
	before := reached.Load()
	for _, c := range calls {
		if result := p.tries(id, c.tool, c.args); !strings.Contains(result, c.after) {
			t.Errorf("as a member, %s: %s", c.tool, result)
		}
	}
	p.gets(503, "only admins", "POST /apis/tracker/calls", object{"operation": "list"})
	p.gets(409, "", "POST /apps/"+app.ID+"/calls", reading)
	p.gets(404, "not in this chat", "GET /chats/"+id+"/file?path="+file, nil)
	p.gets(503, "only admins", "GET /providers/near/models", nil)
	p.gets(200, "[]", "GET /chats/"+id+"/instructions", nil)
	if written, _ := os.ReadFile(ledger); reached.Load() != before || string(written) != "one\n" {
		t.Errorf("%d more requests arrived, and the ledger has %q", reached.Load()-before, written)
	}
}

func (p person) dial() (*websocket.Conn, int) {
	socket, response, err := websocket.Dial(p.t.Context(), p.URL+"/api/v1/live", &websocket.DialOptions{Subprotocols: []string{"tidebreak", "bearer." + p.Token}}) //nolint:bodyclose // Dial closes it.
	if response == nil {
		p.t.Fatal(err)
	} else if err == nil {
		p.t.Cleanup(func() { _ = socket.CloseNow() })
	}
	return socket, response.StatusCode
}

func TestRevokingAndDisablingEndWhatIsOpen(t *testing.T) {
	tm := newTeam(t)
	p := tm.add("admin@example.com", "--admin")
	script, token := p.newToken(api.NewToken{Name: "script"})
	browser := person{tm.server.with(call[struct{ Token string }](t, tm.server, "POST /sign-in",
		jsonOf(call[api.SignIn](t, script.server, "POST /api/v1/sign-ins", ""))).Token), t, p.id}
	// Each command is another process, as another node would be.
	ends := func(args []string, holders ...person) {
		var sockets []*websocket.Conn
		for _, holder := range holders {
			socket, _ := holder.dial()
			sockets = append(sockets, socket)
		}
		tm.run(0, args...)
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second) // Before the periodic check would.
		defer cancel()
		for i, socket := range sockets {
			if _, _, err := socket.Read(ctx); err == nil || ctx.Err() != nil {
				t.Errorf("after %q, socket %d is still open", args, i)
			}
			holders[i].gets(401, "revoked", "GET /chats", nil)
		}
	}
	id := p.makes("POST /chats", object{})
	p.send(t, id, "=> hang")
	ends([]string{"token", "revoke", token.ID, "--user", p.id, "--yes"}, script, browser)
	if now := p.chat(id); now.Status != chat.Running {
		t.Errorf("revoking a token ended a turn: %+v", now)
	}
	app := call[struct{ ID, Terms string }](t, p.server, "POST /api/v1/apps", jsonOf(object{"files": appFiles("Notes")}))
	p.makes("PUT /apps/"+app.ID+"/grant", object{"terms": app.Terms})
	frame := "GET " + call[struct{ URL string }](t, p.server, "POST /api/v1/apps/"+app.ID+"/frames", "").URL
	before, _ := p.request(t, frame, "")
	ends([]string{"user", "disable", p.id, "--yes"}, p)
	if after, _ := p.request(t, frame, ""); before != http.StatusOK || after != http.StatusNotFound {
		t.Errorf("their frame answered %d, and then %d", before, after)
	}
	tm.run(1, "token", "create", "again", "--user", p.id)
	tm.run(0, "user", "enable", p.id, "--yes")
	p.gets(401, "", "GET /chats", nil)
	p.server = p.with(tm.run(0, "token", "create", "again", "--user", p.id))
	if last := p.settled(id).LastTurn; last.Outcome != chat.Stopped {
		t.Errorf("the disabled user's turn: %+v", last)
	}
	tm.run(0, "user", "edit", p.id, "--name", "Admin", "--group", "staff", "--group", "platform", "--yes")
	if listed := tm.run(0, "user", "list"); !strings.Contains(listed, "Admin  admin  platform, staff") {
		t.Errorf("user list:\n%s", listed)
	}
	tm.env = append(tm.env, "TIDEBREAK_TOKEN="+p.Token)
	if who := tm.run(0, "--server", p.URL, "user", "whoami"); who != "admin@example.com (admin)" {
		t.Errorf("whoami: %s", who)
	}
}

func TestADatabaseThatIsAwaySignsNobodyOut(t *testing.T) {
	o := newOperator(t, scripted.FromPrompt)
	p := (&team{user: o.user, server: o.serve()}).add("member@example.com")
	o.db.crash()
	p.gets(503, "not answering", "GET /account", nil)
	o.db.start()
	eventually(t, "the token works again", func() bool {
		status, _ := p.request(t, "GET /api/v1/account", "")
		if status == http.StatusUnauthorized {
			t.Fatal("it was called wrong")
		}
		return status == http.StatusOK
	})
}

func TestOnePersonsTidebreakHasNoUsers(t *testing.T) {
	u := newUser(t, scripted.FromPrompt)
	for _, args := range [][]string{{"user", "add", "member@example.com"}, {"user", "list"}, {"user", "link", "local"}, {"token", "create", "script"}} {
		if out, err := u.command(args...).CombinedOutput(); err == nil || !strings.Contains(string(out), "TIDEBREAK_DATABASE_URL") {
			t.Errorf("%q: %v, %s", args, err, out)
		}
	}
}

func TestOneUsersLimitsAreTheirOwn(t *testing.T) {
	tm := newTeam(t, "TIDEBREAK_REQUESTS_PER_USER=8")
	greedy, other := tm.add("greedy@example.com"), tm.add("member@example.com")
	for i := range 33 {
		if _, status := greedy.dial(); status != map[bool]int{true: 101, false: 429}[i < 32] {
			t.Fatalf("socket %d: %d", i, status)
		}
	}
	refused := 0
	for range 200 {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, greedy.URL+"/api/v1/account", nil)
		request.Header.Set("Authorization", "Bearer "+greedy.Token)
		response, err := http.DefaultClient.Do(request)
		must(t, err)
		if _ = response.Body.Close(); response.StatusCode == http.StatusTooManyRequests && response.Header.Get("Retry-After") == "1" {
			refused++
		}
		person{tm.server, t, ""}.gets(200, "Operator", "GET /account", nil)
	}
	if _, status := other.dial(); refused == 0 || status != 101 {
		t.Errorf("%d requests were refused, and another's socket got %d", refused, status)
	}
}

func TestRESTDocumentsCountAsStorage(t *testing.T) {
	member := newTeam(t, "TIDEBREAK_MEGABYTES_PER_USER=1").add("member@example.com")
	large := anAPI("https://example.com", "")
	large["source"] = object{"document": []byte(jsonOf(object{"openapi": "3.0.3", "info": object{"title": "Tracker", "version": "1"}, "paths": object{"/issues": object{"get": object{
		"operationId": "list", "parameters": []object{{"name": "state", "in": "query", "schema": object{"enum": []string{strings.Repeat("x", 1_100_000)}}}},
	}}}}))}
	member.gets(200, "tracker", "POST /apis", large)
	small := anAPI("https://example.com", "")
	small["name"] = "another"
	eventually(t, "the document is measured", func() bool {
		status, text := member.request(t, "POST /api/v1/apis", jsonOf(small))
		return status == http.StatusInsufficientStorage && strings.Contains(text, "stored 1.1 MB")
	})
}

func TestAUserWhoHasFilledTheirShareCanFreeIt(t *testing.T) {
	tm := newTeam(t, "TIDEBREAK_MEGABYTES_PER_USER=1")
	greedy, other := tm.add("greedy@example.com"), tm.add("member@example.com")
	large := object{"files": appFiles(strings.Repeat("x", 80))}
	large["files"].(map[string][]byte)["data.txt"] = make([]byte, 1_100_000)
	id, app := greedy.makes("POST /chats", object{}), greedy.makes("POST /apps", large)

	greedy.gets(507, "allows each user 1.0 MB", "POST /chats/"+id+"/messages", object{"text": "Hello"})
	greedy.gets(507, "allows each user", "POST /chats", object{})
	greedy.gets(507, "allows each user", "POST /projects", object{"name": "More"})
	greedy.gets(507, "allows each user", "PATCH /apps/"+app+"/storage", object{"set": object{"a": "b"}})
	greedy.makes("PATCH /apps/"+app+"/storage", object{"clear": true})
	if _, text := greedy.request(t, "POST /api/v1/uploads?name=a.txt", "Some text", "Content-Type", "text/plain"); !strings.Contains(text, "allows each user") {
		t.Errorf("an upload: %s", text)
	}
	other.makes("POST /apps", large)
	greedy.makes("DELETE /apps/"+app, nil)
	eventually(t, "there is room again", func() bool {
		status, _ := greedy.request(t, "POST /api/v1/apps", jsonOf(large))
		return status == http.StatusOK
	})
}
