package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"tidebreak/internal/db"
	"tidebreak/internal/db/dbtest"
	"tidebreak/internal/problem"
	"tidebreak/internal/secret"
	"tidebreak/internal/tool"
)

const owner = "owner"

type fixture struct {
	testing.TB
	servers *Servers
	dir     string
	changes chan struct{}
}

func newFixture(t testing.TB) fixture {
	t.Setenv("TIDEBREAK_SECRET_KEY", strings.Repeat("A", 43))
	return fixture{TB: t, dir: t.TempDir()}.open(dbtest.Open(t))
}

func (f fixture) open(database *db.DB) fixture {
	f.changes = make(chan struct{}, 1)
	f.servers = New(database, Options{Version: "1.0", DataDir: f.dir, Secrets: secret.New(database, f.dir), Changed: func(string) {
		select {
		case f.changes <- struct{}{}:
		default:
		}
	}})
	f.servers.backoff = time.Hour // Tests of reconnecting shorten it.
	f.Cleanup(func() { f.check(f.servers.Close()) })
	return f
}

// another stands for a second process on the same data folder.
func (f fixture) another() fixture { return f.open(f.servers.db) }

func (f fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f fixture) config(quirk string) Config {
	self, err := os.Executable()
	f.check(err)
	return Config{Command: self, Args: []string{"serve", quirk}, Dir: f.dir}
}

func (f fixture) add(config Config) Server {
	f.Helper()
	server, err := f.servers.Add(f.Context(), owner, Draft{Name: "s", Config: config})
	f.check(err)
	return server
}

func (f fixture) setQuirk(quirk string) {
	f.check(os.WriteFile(filepath.Join(f.dir, "quirk"), []byte(quirk), 0o600))
}

func (f fixture) tool(name string) tool.Tool {
	f.Helper()
	tools, err := f.servers.Tools(f.Context(), owner, tool.Scope{})
	f.check(err)
	i := slices.IndexFunc(tools, func(t tool.Tool) bool { return t.Name == "mcp__s__"+name })
	if i < 0 {
		f.Fatalf("there is no tool %s", name)
	}
	return tools[i]
}

func (f fixture) prepare(name, args string) tool.Prepared {
	f.Helper()
	prepared, err := f.tool(name).Prepare(f.Context(), tool.Env{Owner: owner}, json.RawMessage(args))
	f.check(err)
	return prepared
}

func (f fixture) call(name, args string) (string, error) {
	f.Helper()
	result, err := f.prepare(name, args).Run(f.Context())
	return result.Text, err
}

func (f fixture) wantEcho() {
	f.Helper()
	const args = `{"id":9007199254740993}`
	if got, err := f.call("echo", args); got != args {
		f.Errorf("got %q, %v", got, err)
	}
}

func (f fixture) starts() []string {
	starts, err := os.ReadFile(filepath.Join(f.dir, "starts"))
	f.check(err)
	return strings.Fields(string(starts))
}

func (f fixture) wantStarts(n int) {
	f.Helper()
	if got := len(f.starts()); got != n {
		f.Errorf("the server was started %d times, want %d", got, n)
	}
}

// interrupted runs a call, and interrupts it once the server hangs.
func (f fixture) interrupted(ctx context.Context, name string, interrupt func()) error {
	prepared, done := f.prepare(name, `{}`), make(chan error, 1)
	go func() {
		_, err := prepared.Run(ctx)
		done <- err
	}()
	for range time.Tick(time.Millisecond) {
		if len(done) > 0 || os.Remove(filepath.Join(f.dir, "hanging")) == nil {
			break
		}
	}
	interrupt()
	return <-done
}

func (f fixture) wantError(err error, unknown bool, parts ...string) {
	f.Helper()
	if err == nil || errors.Is(err, tool.ErrOutcomeUnknown) != unknown {
		f.Fatalf("got %v, want an error with outcome unknown: %v", err, unknown)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			f.Errorf("got %q, want %q in it", err, part)
		}
	}
}

func (f fixture) wantProblem(err error, kind problem.Kind, parts ...string) {
	f.Helper()
	f.wantError(err, false, parts...)
	if problem.KindOf(err) != kind {
		f.Errorf("%v is of kind %d, want %d", err, problem.KindOf(err), kind)
	}
}

func (f fixture) list(owner string) []Server {
	servers, err := f.servers.List(f.Context(), owner)
	f.check(err)
	return servers
}

// await looks again only when the hook says that something changed, as the app does.
func (f fixture) await(what string, reached func(Server) bool) Server {
	f.Helper()
	for limit := time.After(20 * time.Second); ; {
		server := f.list(owner)[0]
		if reached(server) {
			return server
		}
		select {
		case <-f.changes:
		case <-limit:
			f.Fatalf("the server never became %s: %+v", what, server)
		}
	}
}

func (f fixture) awaitHealth(health string) Server {
	f.Helper()
	return f.await(health, func(s Server) bool { return s.Health == health })
}

func (f fixture) save(config Config, secrets Secrets) (Server, error) {
	if len(f.list(owner)) == 0 {
		return f.servers.Add(f.Context(), owner, Draft{Name: "s", Config: config, Secrets: secrets})
	}
	return f.servers.Edit(f.Context(), owner, "s", Draft{Name: "s", Config: config, Secrets: secrets})
}

func (f fixture) mustSave(config Config, secrets Secrets) Server {
	f.Helper()
	server, err := f.save(config, secrets)
	f.check(err)
	return server
}

func (f fixture) run(ctx context.Context, env tool.Env, name string) (tool.Result, error) {
	prepared, err := f.tool(name).Prepare(ctx, env, json.RawMessage(`{}`))
	if err != nil {
		return tool.Result{}, err
	}
	return prepared.Run(ctx)
}

func (f fixture) wantText(name, want string) {
	f.Helper()
	if got, err := f.call(name, `{}`); got != want {
		f.Errorf("%s gave %q, %v; want %q", name, got, err, want)
	}
}

func (f fixture) wantJSON(value any, want string) {
	f.Helper()
	if got := encode(value); got != want {
		f.Errorf("got  %s\nwant %s", got, want)
	}
}
