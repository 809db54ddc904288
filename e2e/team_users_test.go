//go:build postgres && linux

package e2e

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tidebreak/internal/api"
	"tidebreak/internal/blob"
	"tidebreak/internal/db"
	"tidebreak/internal/tool/mcp/mcptest"
)

// mark is in all that the owner writes, and in nothing that others send.
const mark = "confidential"

// values are what to try for each name of a parameter, or of a field at any depth of a body.
type values map[string][]any

// harmless names can refer to nobody's things. Those without a value are optional, and left out.
func harmless(service string) values {
	v := values{
		"ask": {"true"}, "name": {"other"}, "text": {"=> say Hello."}, "email": {"added@example.com"}, "query": {"plan"}, "q": {"list", "say"},
		"verdict": {"approve"}, "reach": {"none"}, "service": {"searxng"}, "uri": {"file:///plan"}, "tool": {"append"},
		"method": {"GET"}, "arguments": {object{}}, "files": {appFiles("Other")}, "base_url": {service}, "key": {"other-key"},
		"{body}": {object{"format": "tidebreak-chat", "items": []object{{"kind": "user", "text": "Hello"}}}},
		"turn":   {1}, "number": {1}, "chats": {5}, "slashes": {false}, "browser_zone": {"Europe/Paris"}, "seq": {3}, "again": {true}, "since": {"2020-01-01T00:00:00Z"}, "paused": {false}, "enabled": {false}, "writable": {true}, "disabled": {true}, "admin": {true}, "clear": {true}, "input": {1}, "output": {1},
		"group": {"staff"}, "everyone": {true}, "allow": {true},
		"prompt": {"=> say Hello."}, "when": {"2199-01-01 9:00"}, "time_zone": {"Europe/Paris"},
	}
	for name := range strings.FieldsSeq(`Idempotency-Key action after agents_at_once answers anyway archived args at auth authorization_url bearer bearer_env before budget
		cache_read cache_write certificates client_id client_secret command comments context cursor days delivery dir document effort efforts encoding env env_from
		focus format from groups headers hosts images instructions key_name limit max_output mode names note outcome outlines position proxy proxy_login reason reasoning
		remove replace scope scopes secret set steps timeout_ms title token_url tools trusts_unconfined unlink until verify version while_responding wider zone zip`) {
		v[name] = nil
	}
	return v
}

func appFiles(title string, capabilities ...object) map[string][]byte {
	return map[string][]byte{
		"index.html":    []byte("<!doctype html><title>" + title + "</title>"),
		"manifest.json": []byte(jsonOf(object{"name": title, "capabilities": append([]object{}, capabilities...)})),
	}
}

// fill gives a user one of everything, and returns what names each.
func fill(t *testing.T, tm *team, p person, service string) values {
	folder := filepath.Join(tm.dir, "notes")
	must(t, os.Mkdir(folder, 0o700))
	folders := []object{{"path": folder, "writable": true}}
	authority := mcptest.Start()
	t.Cleanup(authority.Close)

	p.makes("PATCH /settings", object{"instructions": mark})
	p.makes("PUT /web-search", object{"service": "searxng", "url": service + "/" + mark})
	p.makes("POST /providers", object{"name": "own", "base_url": service + "/" + mark, "key": mark + "-key"})
	p.makes("PUT /model-overrides?id=own/model", object{"context": 123456})
	p.makes("POST /mcp-servers", object{"name": "ledger", "config": object{"command": self, "args": []string{"ledger", filepath.Join(tm.dir, mark)}}})
	p.makes("POST /mcp-servers", object{"name": "remote", "config": object{"url": authority.URL, "auth": "oauth"}})
	_, callback, _ := strings.Cut(sentBackTo(t, call[struct{ URL string }](t, p.server, "POST /api/v1/mcp-servers/remote/sign-in", "").URL), "?")
	tracker := call[struct{ Revision string }](t, p.server, "POST /api/v1/apis", jsonOf(object{
		"name": "tracker", "config": object{"base_url": service + "/" + mark, "auth": "bearer"}, "secrets": object{"secret": mark + "-secret"},
		"source": object{"outlines": []object{{"id": "list", "method": "GET", "path": "/issues", "summary": mark}, {"id": "other", "method": "GET", "path": "/other"}}},
	}))
	granted := p.makes("POST /gateway-grants", object{"api": "tracker", "operations": []string{"list", "other"}, "to": object{"user": p.id}})
	p.makes("POST /gateway-grants", object{"model": "own/model", "to": object{"user": p.id}})
	app := call[struct{ ID, Terms string }](t, p.server, "POST /api/v1/apps", jsonOf(object{"files": appFiles(mark, object{"api": "tracker", "operations": []string{"list"}})}))
	p.makes("PUT /apps/"+app.ID+"/grant", object{"terms": app.Terms})
	p.makes("PATCH /apps/"+app.ID+"/storage", object{"set": object{"note": mark}})
	p.gets(200, mark, "POST /apps/"+app.ID+"/calls", object{"connection": "tracker", "operation": "list"})
	_, uploaded := p.request(t, "POST /api/v1/uploads?name="+mark+".txt", "The plan is "+mark, "Content-Type", "text/plain")
	var upload api.UploadUpdate
	must(t, json.Unmarshal([]byte(uploaded), &upload))
	source := upload.Source.ID
	project := p.makes("POST /projects", object{"name": mark, "instructions": mark, "folders": folders, "sources": []string{source}})
	_, token := p.newToken(api.NewToken{Name: mark})

	scheduled := p.makes("POST /schedules", object{"name": mark, "prompt": "=> say " + mark, "when": "2199-01-01 9:00", "zone": "UTC", "project": project})
	run := call[struct{ ID, Chat string }](t, p.server, "POST /api/v1/schedules/"+scheduled+"/runs", "")
	p.settled(run.Chat)

	id := p.makes("POST /chats", object{"title": mark, "project": project, "folders": folders})
	write := func(path, content string) string {
		return "=> call write_file " + jsonOf(object{"path": path, "content": content}) + " "
	}
	p.makes("POST /chats/"+id+"/messages", object{"attachments": []string{source},
		"text": write("output/report.html", mark) + write(filepath.Join(folder, "a.md"), "a") + "=> say " + mark})
	for now := p.settled(id); len(now.Cards) > 0; now = p.settled(id) {
		p.makes("POST /inbox/decisions", object{"decisions": []object{{"card": now.Cards[0].ID, "verdict": "approve", "grant": true}}})
	}
	p.send(t, id, write("output/report.html", mark+" too")+"=> say "+mark)
	p.settled(id)
	p.send(t, id, `=> call mcp__ledger__append {"text":"`+mark+`"} => say Done.`)
	p.settled(id)
	p.makes("POST /chats/"+id+"/messages", object{"text": mark, "delivery": "queue"})
	now := p.chat(id)
	content := blob.Name([]byte(mark)) // The output's first version, which also passes for a result and a page.
	return values{
		"chat": {id}, "project": {project}, "app": {app.ID}, "api": {"tracker"}, "server": {"ledger", "remote"}, "provider": {"own"},
		"user": {p.id, "owner@example.com"}, "token": {token.ID}, "grant": {now.Grants[0].ID, granted}, "card": {now.Cards[0].ID}, "approved": {now.Cards[0].ID},
		"schedule": {scheduled}, "runs": {run.ID},
		"message": {now.Queue[0].ID}, "source": {source}, "sources": {source}, "attachments": {source}, "calls": {now.Cards[0].ID},
		"blob": {content}, "page": {content}, "revision": {"1", tracker.Revision}, "terms": {app.Terms}, "connection": {"tracker"}, "operation": {"list"}, "operations": {"list"},
		"id": {"list", "own/model"}, "model": {"own/model"}, "utility_model": {"own/model"}, "url": {service + "/callback?" + callback}, "to": {now.Workspace},
		"path": {"report.html", "output/report.html", filepath.Join(now.Workspace, "output/report.html"), "../../" + id + "/workspace/output/report.html", now.Workspace, folder},
	}
}

type schema struct {
	Ref        string `json:"$ref"`
	Type       any
	Properties map[string]*schema
	Required   []string
	Items      *schema
}

type operation struct {
	ID         string `json:"operationId"`
	Parameters []struct {
		Name, In string
		Required bool
		Schema   *schema
	}
	RequestBody struct {
		Content map[string]struct{ Schema *schema }
	}
}

type document struct {
	Paths      map[string]map[string]operation
	Components struct{ Schemas map[string]*schema }
}

// A generator makes requests from the OpenAPI document, and notes the names that it can't fill in.
type generator struct {
	document
	known   values
	unknown map[string]bool
}

// variants returns what a field can be: for an object, its required fields with each value of each field in turn.
func (g generator) variants(name string, s *schema) (all []any) {
	if s.Ref != "" {
		s = g.Components.Schemas[s.Ref[strings.LastIndexByte(s.Ref, '/')+1:]]
	}
	given, known := g.known[name]
	switch {
	case known && given == nil:
	case s.Items != nil:
		for _, item := range g.variants(name, s.Items) {
			all = append(all, []any{item})
		}
	case s.Properties != nil:
		base, options := object{}, values{}
		for field, inner := range s.Properties {
			if options[field] = g.variants(field, inner); slices.Contains(s.Required, field) && len(options[field]) == 0 {
				g.unknown[field] = true
			} else if slices.Contains(s.Required, field) {
				base[field], options[field] = options[field][0], options[field][1:]
			}
		}
		all = []any{base}
		for _, field := range slices.Sorted(maps.Keys(options)) {
			for _, value := range options[field] {
				with := maps.Clone(base)
				with[field] = value
				all = append(all, with)
			}
		}
	case !known:
		g.unknown[name] = true
	case s.Type == "boolean": // Some share a name with an id.
		all = []any{given[0] != false}
	case s.Type == "string" && name == "arguments": // One operation takes its JSON as text.
		all = []any{"{}"}
	case s.Type == "integer":
		all = []any{1}
	default:
		all = given
	}
	return all
}

type attempt struct{ route, body string }

// attempts fills the path in from first where it can, and all else with what is known.
func (g generator) attempts(method, path string, op operation, first values) (all []attempt) {
	whole := &schema{Properties: map[string]*schema{}}
	for _, p := range op.Parameters {
		if own, ok := first[p.Name]; ok && p.In == "path" {
			path = strings.Replace(path, "{"+p.Name+"}", own[0].(string), 1)
		} else if whole.Properties[p.Name] = p.Schema; p.Required {
			whole.Required = append(whole.Required, p.Name)
		}
	}
	if body := op.RequestBody.Content["application/json"].Schema; body != nil {
		whole.Properties["{body}"], whole.Required = body, append(whole.Required, "{body}")
	}
	for _, variant := range g.variants("", whole) {
		filled, query := path, url.Values{}
		for name, value := range variant.(object) {
			if strings.Contains(path, "{"+name+"}") {
				filled = strings.Replace(filled, "{"+name+"}", url.PathEscape(fmt.Sprint(value)), 1)
			} else if name != "{body}" {
				query.Set(name, fmt.Sprint(value))
			}
		}
		all = append(all, attempt{strings.ToUpper(method) + " " + filled + "?" + query.Encode(), jsonOf(variant.(object)["{body}"])})
	}
	return all
}

// holdings returns the rows, of every table, that are a user's or that are not.
func holdings(t *testing.T, database *db.DB, is, user string) (rows []string) {
	queries, err := db.All(t.Context(), database, db.Column[string], `SELECT format('SELECT %L || t::text FROM %I t WHERE %I `+is+` $1', table_name, table_name, column_name)
		FROM information_schema.columns WHERE table_schema = 'public' AND (column_name = 'owner' OR table_name = 'users' AND column_name = 'id')`)
	must(t, err)
	for _, query := range queries {
		found, err := db.All(t.Context(), database, db.Column[string], query, user)
		must(t, err)
		rows = append(rows, found...)
	}
	slices.Sort(rows)
	return rows
}

func filesIn(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && !strings.Contains(path, "/logs/") {
			content, _ := os.ReadFile(path) // One that has gone reads as changed.
			files[path] = string(content)
		}
		return err
	}))
	return files
}

// managesUsers are the operations with which an admin rightly sees or changes another's account, or their grants.
var managesUsers = []string{"change-user", "list-tokens", "revoke-token", "withdraw-gateway-grant"}

func TestNoRouteShowsOrChangesAnotherUsersThings(t *testing.T) {
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, `{"results":[{"title":"Found","url":"https://example.com/"}],"data":[{"id":"model"}],"path":%q}`, r.URL.Path)
	}))
	defer service.Close()
	tm := newTeam(t, "TIDEBREAK_REQUESTS_PER_USER=100000")
	owner, member, admin := tm.add("owner@example.com", "--admin"), tm.add("member@example.com"), tm.add("admin@example.com", "--admin")
	scoped, _ := owner.newToken(api.NewToken{Name: "laptop", Scope: "gateway"})
	g := generator{call[document](t, tm.server, "GET /api/v1/openapi.json", ""), harmless(service.URL), map[string]bool{}}
	owned := fill(t, tm, owner, service.URL)
	maps.Copy(g.known, owned)
	database := tm.database.Open(t)
	eventually(t, "the owner's chat is let go", func() bool {
		claimed, err := db.One(t.Context(), database, db.Column[int], `SELECT count(*) FROM chats WHERE runnable OR worker <> ''`)
		return err == nil && claimed == 0
	})
	owner.gets(200, mark, "GET /messages?q=say", nil) // Or the index would catch up later.
	rows, files := holdings(t, database, "=", owner.id), filesIn(t, tm.data)

	tried, operations := 0, 0
	try := func(who string, s *server, a attempt, fits func(status int) bool) {
		status, answer := s.request(t, a.route, a.body)
		// A request that the schema refuses would prove nothing.
		if tried++; !fits(status) || status == 500 || strings.Contains(answer, mark) || strings.Contains(answer, "validation failed") {
			t.Errorf("as %s, %s %s: %d %.300s", who, a.route, a.body, status, answer)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(g.Paths)) {
		for method, op := range g.Paths[path] {
			operations++
			for _, a := range g.attempts(method, path, op, nil) {
				try("nobody", tm.server.with(""), a, func(status int) bool { return status == 401 })
				if !strings.HasPrefix(path, "/api/v1/gateway/") {
					try("the gateway's token", scoped.server, a, func(status int) bool { return status == 403 })
				}
			}
			for who, other := range map[string]person{"a member": member, "an admin": admin} {
				if other == admin && slices.Contains(managesUsers, op.ID) {
					continue
				}
				if op.ID == "sign-out" || op.ID == "end-gateway-token" {
					other, _ = other.newToken(api.NewToken{Name: "spare"})
				}
				for _, a := range g.attempts(method, path, op, nil) {
					try(who, other.server, a, func(status int) bool { return status != 401 && (status/100 == 4 || !strings.Contains(path, "{")) })
				}
				// Again in a chat, a project or an app of their own, with the owner's ids everywhere else.
				for name, made := range map[string]object{"chat": {}, "project": {"name": op.ID}, "app": {"files": appFiles("Other")}} {
					if strings.Contains(path, "{"+name+"}") {
						for _, a := range g.attempts(method, path, op, values{name: {other.makes("POST /"+name+"s", made)}}) {
							try(who, other.server, a, func(status int) bool { return status != 401 })
						}
					}
				}
			}
		}
	}
	for name := range g.unknown {
		t.Errorf("a request takes %q, which this test can't fill in. Add the owner's to fill, or add it to harmless", name)
	}
	t.Logf("%d requests to %d operations", tried, operations)

	id := owned["chat"][0].(string)
	for _, other := range []person{member, admin} {
		if update := other.follow(t, id, 0)(); update.Type != api.ErrorUpdate || update.Code != http.StatusNotFound {
			t.Errorf("following another's chat: %+v", update)
		}
	}
	if update := owner.follow(t, id, 0)(); update.Type == api.ErrorUpdate {
		t.Errorf("following one's own chat: %+v", update)
	}
	// The agent has no more than its user.
	own := admin.makes("POST /chats", object{"mode": "allow", "folders": []object{{"path": tm.dir, "writable": true}}})
	for tool, args := range map[string]object{
		"read_file": {"path": owned["path"][2]}, "search_files": {"query": "too", "path": tm.data}, "read_source": {"source": owned["source"][0]},
		"read_tool_result": {"id": owned["blob"][0]}, "exec": {"command": fmt.Sprint("cat ", owned["path"][2]), "read": []string{tm.dir}},
	} {
		if result := admin.tries(own, tool, args); result == "" || strings.Contains(result, mark) {
			t.Errorf("%s: %s", tool, result)
		}
	}

	if after := holdings(t, database, "=", owner.id); !slices.Equal(rows, after) {
		t.Errorf("the owner's rows have changed:\n%s", strings.Join(slices.DeleteFunc(slices.Concat(rows, after), func(row string) bool {
			return slices.Contains(rows, row) && slices.Contains(after, row)
		}), "\n"))
	}
	for _, row := range holdings(t, database, "<>", owner.id) {
		if strings.Contains(row, mark) {
			t.Errorf("another has this row: %.300s", row)
		}
	}
	after := filesIn(t, tm.data)
	for path, content := range files {
		if now, there := after[path]; !there || now != content {
			t.Errorf("%s has changed", path)
		}
	}
	for path, content := range after {
		if _, old := files[path]; !old && strings.Contains(content, mark) {
			t.Errorf("%s is a copy of the owner's", path)
		}
	}

	// The ids were real: the same requests work for the owner, but for what they have none of, or what waits.
	lacking := []string{"live", "get-image", "get-source-picture", "find-program", "await-mcp-sign-in", "backup"}
	shown := 0
	for path, methods := range g.Paths {
		if op, ok := methods["get"]; ok && !slices.Contains(lacking, op.ID) && !slices.ContainsFunc(g.attempts("get", path, op, nil), func(a attempt) bool {
			status, answer := owner.request(t, a.route, "")
			if strings.Contains(answer, mark) {
				shown++
			}
			return status == http.StatusOK
		}) {
			t.Errorf("%s never works for the owner", op.ID)
		}
	}
	if shown < 25 {
		t.Errorf("the owner saw the mark only %d times", shown)
	}
}

func TestARouteWithAnUnknownParameterIsNoticed(t *testing.T) {
	var op operation
	must(t, json.Unmarshal([]byte(`{"parameters":[{"name":"schedule","in":"path","required":true,"schema":{"type":"string"}}],
		"requestBody":{"content":{"application/json":{"schema":{"properties":{"inner":{"properties":{"copy_of":{"type":"string"}}}}}}}}}`), &op))
	g := generator{known: harmless(""), unknown: map[string]bool{}}
	if g.attempts("put", "/schedules/{schedule}", op, nil); !g.unknown["schedule"] || !g.unknown["copy_of"] {
		t.Errorf("it noticed only %v", g.unknown)
	}
}
