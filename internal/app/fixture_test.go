package app

import (
	"context"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tidebreak/internal/db/dbtest"
	"tidebreak/internal/frame"
	"tidebreak/internal/permit"
	"tidebreak/internal/problem"
	"tidebreak/internal/secret"
	"tidebreak/internal/team/users"
	"tidebreak/internal/tool"
	"tidebreak/internal/tool/rest"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // The command line may choose another.
	m.Run()
}

const owner = "local"

type fixture struct {
	*testing.T
	*Library
	home, notes string
	crm         *fakeKind
}

// A fakeKind is one more kind of connection, with the operations get and put.
type fakeKind struct {
	basis string
	run   func(Call) (Result, error)
}

func (g *fakeKind) locate(context.Context, record, string) (location, error) {
	return location{"https://crm.test", g.basis}, nil
}

func (*fakeKind) describe(_ context.Context, _ record, _, operation string) (Operation, error) {
	if operation != "get" && operation != "put" {
		return Operation{}, problem.NotFound.Errorf("There is no operation %q.", operation)
	}
	return Operation{ID: operation, Writes: operation == "put"}, nil
}

func (g *fakeKind) prepare(_ context.Context, _ record, call Call) (prepared, error) {
	return prepared{g.basis, "/", call.Operation == "put", nil, func(context.Context) (Result, error) { return g.run(call) }}, nil
}

func setUp(t *testing.T) *fixture {
	home, err := filepath.EvalSymlinks(t.TempDir())
	f := &fixture{T: t, home: home, notes: filepath.Join(home, "notes")}
	f.check(err)
	data, database := filepath.Join(home, "data"), dbtest.Open(t)
	f.write("data/token", "ours")
	f.write("notes/a.md", "first")
	f.Library = New(database, data, rest.New(database, rest.Options{DataDir: data, Secrets: secret.New(database, data)}), nil, users.New(database, func(string) {}), nil, func(string) {})
	f.crm = &fakeKind{"1", func(Call) (Result, error) { return Result{Status: 200}, nil }}
	f.kinds[Gateway] = f.crm
	return f
}

func (f *fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) refused(err error, words string) {
	f.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		f.Errorf("got %v, want an error with %q", err, words)
	}
}

func (f *fixture) write(name, content string) {
	path := filepath.Join(f.home, name)
	f.check(os.MkdirAll(filepath.Dir(path), 0o700))
	f.check(os.WriteFile(path, []byte(content), 0o600))
}

func bundleWith(capabilities string) frame.Files {
	return frame.Files{"index.html": []byte("<h1>Hello</h1>\n"), manifestFile: []byte(`{"name":"Triage","capabilities":[` + capabilities + `]}`)}
}

// publish appends to an app, or with no id makes one.
func (f *fixture) publish(id, capabilities string) Detail {
	f.Helper()
	d, err := f.Publish(f.Context(), owner, Draft{App: id, Files: bundleWith(capabilities), Connected: []permit.Folder{{Path: f.notes, Writable: true}}})
	f.check(err)
	return d
}

func (f *fixture) get(id string) Detail {
	f.Helper()
	d, err := f.Get(f.Context(), owner, id)
	f.check(err)
	return d
}

func (f *fixture) grant(id string) string {
	f.Helper()
	_, err := f.Grant(f.Context(), owner, id, f.get(id).Terms)
	f.check(err)
	return id
}

func (f *fixture) call(id, connection, operation, arguments string) (string, error) {
	result, err := f.Call(f.Context(), owner, id, Call{connection, operation, json.RawMessage(arguments)})
	return string(result.Body), err
}

func (f *fixture) calls(id string) []LogEntry {
	entries, err := f.Log(f.Context(), owner, id, 0, 100_000)
	f.check(err)
	return entries
}

func (f *fixture) prepare(name, arguments string) (tool.Prepared, error) {
	for _, t := range f.Tools() {
		if t.Name == name {
			return t.Prepare(f.Context(), tool.Env{Owner: owner, Chat: "chat", Folders: []permit.Folder{{Path: f.notes}}}, json.RawMessage(arguments))
		}
	}
	panic(name)
}

func (f *fixture) use(name, arguments string) tool.Result {
	f.Helper()
	prepared, err := f.prepare(name, arguments)
	f.check(err)
	result, err := prepared.Run(f.Context())
	f.check(err)
	return result
}
