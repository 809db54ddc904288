package gateway_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"tidebreak/internal/api"
	"tidebreak/internal/db/dbtest"
	"tidebreak/internal/model"
	"tidebreak/internal/model/provider"
	"tidebreak/internal/model/scripted"
	"tidebreak/internal/model/strict"
	"tidebreak/internal/secret"
	"tidebreak/internal/team/audit"
	"tidebreak/internal/team/gateway"
	"tidebreak/internal/team/users"
	"tidebreak/internal/tool/rest"
	"tidebreak/internal/tool/rest/openapi"
	"tidebreak/internal/turn/journal"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // The command line may choose another.
	m.Run()
}

const (
	crmKey = "crm-key-0123456789"
	local  = users.OperatorID
)

// An org is a team's server with its real routes, an admin who has a provider and a connected app, and a member.
type org struct {
	*testing.T
	*gateway.Gateway
	admin, member users.User
	server        *httptest.Server
	crm           *httptest.Server
	arrived       atomic.Int32 // at the connected app
	proxy         atomic.Pointer[func(http.ResponseWriter, *http.Request, http.Handler)]
}

func newOrg(t *testing.T) *org {
	t.Setenv("TIDEBREAK_SECRET_KEY", strings.Repeat("A", 43)+"=")
	database, dir, log := dbtest.Open(t), t.TempDir(), slog.New(slog.NewTextHandler(t.Output(), nil))
	chats, secrets := journal.New(database, dir), secret.New(database, dir)
	people := users.New(database, func(id string) { api.RightsChanged(chats, id) })
	o := &org{T: t, Gateway: &gateway.Gateway{
		DB: database, Secrets: secrets, Users: people, Audit: audit.New(database), Log: log,
		Providers: provider.New(database, secrets, func(string) string { return "" }),
		REST:      rest.New(database, rest.Options{DataDir: dir, Secrets: secrets, Host: people.IsAdmin}),
		Changed:   func(user string) { api.RightsChanged(chats, user) },
		Watch:     func(user string) (<-chan struct{}, func()) { return api.WatchRights(chats, user) },
	}}
	o.Providers.Host, o.Providers.Gateway = people.IsAdmin, o.Gateway
	t.Cleanup(func() { o.check(o.REST.Close()) })
	routes := (&api.Server{Host: people.IsAdmin, DB: database, Journal: chats, Users: people, Audit: o.Audit, Gateway: o.Gateway, Log: log, RequestsPerSecond: 1000}).Handler(http.NotFoundHandler())
	o.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if proxy := o.proxy.Load(); proxy != nil {
			(*proxy)(w, r, routes)
		} else {
			routes.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(o.server.Close)
	o.crm = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if o.arrived.Add(1); strings.HasSuffix(r.URL.Path, "/lost") {
			panic(http.ErrAbortHandler)
		}
		fmt.Fprint(w, r.Method, " ", r.URL.Path, " ", r.Header.Get("Authorization"))
	}))
	t.Cleanup(o.crm.Close)
	o.admin, o.member = o.add("admin@example.com", true), o.add("member@example.com", false, "sales")
	o.connect(o.admin, "crm")
	o.provide(o.admin, "house", strict.Providers[0], scripted.FromPrompt)
	return o
}

func (o *org) check(err error) {
	o.Helper()
	if err != nil {
		o.Fatal(err)
	}
}

func (o *org) refused(err error, words string) {
	o.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		o.Errorf("got %v, want an error with %q", err, words)
	}
}

func (o *org) add(email string, admin bool, groups ...string) users.User {
	u, err := o.Users.Add(o.Context(), users.NewUser{Email: email, Admin: admin, Groups: groups})
	o.check(err)
	return u
}

func (o *org) change(u users.User, c users.Change) {
	_, err := o.Users.Change(o.Context(), u.ID, c)
	o.check(err)
}

func (o *org) connect(admin users.User, name string) {
	_, err := o.REST.Add(o.Context(), admin.ID, name, rest.Settings{
		Config: rest.Config{BaseURL: o.crm.URL, Auth: "bearer"}, Secrets: rest.Secrets{Secret: crmKey},
		Source: rest.Source{Outlines: []openapi.Outline{
			{ID: "get", Method: "GET", Path: "/accounts/{id}"}, {ID: "put", Method: "PUT", Path: "/accounts/{id}"}, {ID: "erase", Method: "DELETE", Path: "/accounts/{id}"},
		}},
	})
	o.check(err)
}

func (o *org) provide(admin users.User, name string, p strict.Provider, m model.Model) {
	o.check(o.Providers.Add(o.Context(), admin.ID, name, provider.Credentials{BaseURL: p.Serve(o.T, m).BaseURL, Key: strict.Key, Format: p.Name}))
}

var sales = users.Audience{Group: "sales"}

func (o *org) grant(offer gateway.Offer) string {
	o.Helper()
	offer.To = sales
	grant, err := o.Grant(o.Context(), o.admin, offer)
	o.check(err)
	return grant.ID
}

// logged returns the outcomes of an action, the oldest first.
func (o *org) logged(action audit.Action) (outcomes string) {
	entries, err := o.Audit.List(o.Context(), audit.Filter{Action: string(action), User: o.member.Email})
	o.check(err)
	for _, e := range entries {
		outcomes = strings.TrimSpace(string(e.Outcome) + " " + outcomes)
	}
	return outcomes
}

func (o *org) newLink() *gateway.Link {
	database := dbtest.Open(o.T)
	link := gateway.NewLink(database, secret.New(database, o.TempDir()), func(string) {})
	o.Cleanup(link.Close)
	return link
}

// answer does what the member's browser does with a page.
func (o *org) answer(page string, allow bool) {
	address, err := url.Parse(page)
	o.check(err)
	back, err := o.Authorize(o.Context(), o.member, "", gateway.Consent{Query: address.RawQuery, Allow: allow})
	o.check(err)
	request, err := http.NewRequestWithContext(o.Context(), http.MethodGet, back, nil)
	o.check(err)
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	o.check(err)
	o.check(response.Body.Close())
}

// laptop returns the member's own Tidebreak, signed in.
func (o *org) laptop() *gateway.Link {
	link := o.newLink()
	page, err := link.SignIn(o.Context(), local, o.server.URL)
	o.check(err)
	o.answer(page, true)
	_, err = link.AwaitSignIn(o.Context(), local)
	o.check(err)
	return link
}

// A seat is the member, in one of the two places where they can be.
type seat struct {
	gateway.Source
	owner string
}

func inBothPlaces(t *testing.T, test func(*org, seat)) {
	t.Run("on the server", func(t *testing.T) { o := newOrg(t); test(o, seat{o.Gateway, o.member.ID}) })
	t.Run("on a laptop", func(t *testing.T) { o := newOrg(t); test(o, seat{o.laptop(), local}) })
}

func (s seat) ask(ctx context.Context, name, text string, emit func(model.Delta)) (model.Reply, error) {
	return s.Model(s.owner, name).Reply(ctx, model.Request{Messages: []model.Message{{Role: model.User, Text: text}}}, emit)
}

func (s seat) call(o *org, revision, operation, id string) (string, error) {
	response, err := s.Call(o.Context(), s.owner, gateway.Call{API: "crm", Revision: revision, Operation: operation, Arguments: json.RawMessage(`{"path":{"id":"` + id + `"}}`)})
	return string(response.Body), err
}

func (s seat) revision(o *org) string {
	o.Helper()
	crm, err := gateway.Find(o.Context(), s, s.owner, "crm")
	o.check(err)
	return crm.Revision
}

func ignore(model.Delta) {}
