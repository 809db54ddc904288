//go:build postgres && linux

package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"tidebreak/internal/api"
	"tidebreak/internal/db/dbtest"
	"tidebreak/internal/model/scripted"
	"tidebreak/internal/team/users"
	"tidebreak/internal/turn/chat"
)

// A team is a server on PostgreSQL, as its operator has it.
type team struct {
	*user
	database dbtest.Database
	server   *server
}

func newTeam(t *testing.T, env ...string) *team {
	tm := &team{user: newUser(t, scripted.FromPrompt), database: dbtest.New(t)}
	if tm.database.URL() == "" {
		t.Fatal("This test needs PostgreSQL: use scripts/with-postgres.")
	}
	tm.env = append(append(tm.env, "TIDEBREAK_DATABASE_URL="+tm.database.URL()), env...)
	tm.server = tm.serve()
	return tm
}

// A person is a user of the team, with the server as their token shows it.
type person struct {
	*server
	t  testing.TB
	id string
}

func (tm *team) add(email string, flags ...string) person {
	id := tm.run(0, append([]string{"user", "add", email}, flags...)...)
	return person{tm.server.with(tm.run(0, "token", "create", "tests", "--user", email)), tm.t, id}
}

func (s server) with(token string) *server {
	s.Token = token
	return &s
}

func jsonOf(value any) string {
	if value == nil {
		return ""
	}
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

func versioned(route string) string { return strings.Replace(route, " ", " /api/v1", 1) }

// gets checks an answer's status, and that it has some text.
func (p person) gets(status int, text, route string, body any) string {
	p.t.Helper()
	got, answer := p.request(p.t, versioned(route), jsonOf(body))
	if got != status || !strings.Contains(answer, text) {
		p.t.Errorf("%s: %d %s, want %d with %q", route, got, answer, status, text)
	}
	return answer
}

// makes checks that a request succeeds, and returns the id in its answer, if there is one.
func (p person) makes(route string, body any) string {
	p.t.Helper()
	status, answer := p.request(p.t, versioned(route), jsonOf(body))
	if status/100 != 2 {
		p.t.Fatalf("%s: %d %s", route, status, answer)
	}
	var made struct{ ID string }
	_ = json.Unmarshal([]byte(answer), &made)
	return made.ID
}

func (p person) chat(id string) api.Chat {
	p.t.Helper()
	return call[api.Chat](p.t, p.server, "GET /api/v1/chats/"+id, "")
}

func (p person) settled(id string) (now api.Chat) {
	p.t.Helper()
	eventually(p.t, "the turn ends or waits", func() bool { now = p.chat(id); return now.Status != chat.Running })
	return now
}

// tries has the model make one call, and returns the result that it got.
func (p person) tries(id, tool string, args object) string {
	p.t.Helper()
	p.send(p.t, id, fmt.Sprintf("=> call %s %s => echo", tool, jsonOf(args)))
	last := p.settled(id).LastTurn
	return last.Answer + last.Error
}

func (p person) newToken(wanted api.NewToken) (person, users.Token) {
	p.t.Helper()
	issued := call[api.IssuedToken](p.t, p.server, "POST /api/v1/tokens", jsonOf(wanted))
	return person{p.with(issued.Secret), p.t, p.id}, issued.Token
}
