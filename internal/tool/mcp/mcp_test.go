package mcp

import (
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"tidebreak/internal/permit"
	"tidebreak/internal/problem"
	"tidebreak/internal/tool"
)

func TestAddListRemove(t *testing.T) {
	f := newFixture(t)
	added := f.add(f.config(""))
	if want := []string{"die", "echo", "fail", "flood", "get.env", "hang", "page"}; added.Health != Healthy || !slices.Equal(added.Tools, want) {
		t.Errorf("got %+v", added)
	}
	_, err := f.servers.Add(t.Context(), owner, Draft{Name: "s", Config: f.config("")})
	f.wantProblem(err, problem.Conflict, "already")
	newer, err := f.servers.Add(t.Context(), owner, Draft{Name: "t", Config: f.config("")})
	f.check(err)
	if got := encode(f.list(owner)); got != encode([]Server{newer, added}) {
		t.Errorf("got %s", got)
	}
	if got := encode(f.list("stranger")); got != "[]" {
		t.Errorf("another owner sees %s", got)
	}
	f.wantProblem(f.servers.Remove(t.Context(), "stranger", "s"), problem.NotFound)

	echo := f.tool("echo")
	f.check(f.servers.Remove(t.Context(), owner, "s"))
	_, err = echo.Prepare(t.Context(), tool.Env{}, json.RawMessage(`{}`))
	f.wantError(err, false, "has been removed")
	_, err = f.servers.Verify(t.Context(), owner, "s")
	f.wantProblem(err, problem.NotFound)
}

func TestAddRefusesWhatCannotWork(t *testing.T) {
	f := newFixture(t)
	t.Setenv("SHELL", "")
	t.Setenv("TEST_TOKEN", "hunter2hunter2")
	for _, name := range []string{"", "a.b", "a__b", "a_", "_a", "-a", "é", strings.Repeat("a", 33)} {
		_, err := f.servers.Add(t.Context(), owner, Draft{Name: name, Config: f.config("")})
		f.wantProblem(err, problem.Invalid, "can't name")
	}
	broken := f.config("broken")
	broken.EnvFrom = []string{"TEST_TOKEN"}
	for _, test := range []struct {
		config Config
		kind   problem.Kind
		parts  []string
	}{
		{Config{}, problem.Invalid, []string{"needs a command"}},
		{Config{Command: "./server"}, problem.Invalid, []string{"relative path"}},
		{Config{Command: "x", Dir: "here"}, problem.Invalid, []string{"is relative"}},
		{Config{Command: "x", EnvFrom: []string{"A=hunter2"}}, problem.Invalid, []string{"name alone"}},
		{Config{Command: "no-such-program"}, problem.Unavailable, []string{"not found on your PATH", "Install it"}},
		{Config{Command: "./server", Dir: f.dir}, problem.Unavailable, []string{filepath.Join(f.dir, "server") + " is not there"}},
		{Config{Command: broken.Command, Dir: f.dir + "/gone"}, problem.Unavailable, []string{"working directory"}},
		{broken, problem.Unavailable, []string{"exit status 3", "bad token [hidden]", "variables that it needs"}},
		{f.config("looping"), problem.Unavailable, []string{"never end"}},
	} {
		_, err := f.servers.Add(t.Context(), owner, Draft{Name: "s", Config: test.config})
		f.wantProblem(err, test.kind, test.parts...)
		if strings.Contains(err.Error(), "hunter2") || len(err.Error()) > 3000 {
			t.Errorf("too much is told: %v", err)
		}
	}
	if got := f.list(owner); len(got) > 0 {
		t.Errorf("stored %v", got)
	}
}

func TestVerify(t *testing.T) {
	f := newFixture(t)
	added := f.add(f.config(""))
	f.wantEcho()
	f.setQuirk("broken")
	_, err := f.servers.Verify(t.Context(), owner, "s")
	f.wantProblem(err, problem.Unavailable, "exit status 3")
	if got := f.list(owner)[0]; got.Health != NeedsAttention || got.Problem != err.Error() || !slices.Equal(got.Tools, added.Tools) {
		t.Errorf("got %+v", got)
	}
	_, err = f.call("echo", `{}`)
	f.wantError(err, false, "The call was not made", "exit status 3")

	f.setQuirk("grown")
	if got, err := f.servers.Verify(t.Context(), owner, "s"); err != nil || got.Health != Healthy || got.Problem != "" {
		t.Errorf("got %+v, %v", got, err)
	}
	if got, err := f.call("added", `{}`); got != "new" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestQuirkyServersWork(t *testing.T) {
	for _, quirk := range []string{"noisy", "dies-of-probe", "ignores-probe", "modern"} {
		t.Run(quirk, func(t *testing.T) {
			f := newFixture(t)
			f.add(f.config(quirk))
			f.wantEcho()
		})
	}
}

func TestAServerStartsOnceAtItsFirstCall(t *testing.T) {
	f := newFixture(t)
	f.add(f.config(""))
	f.prepare("echo", `{}`)
	f.wantStarts(1)
	var calls sync.WaitGroup
	for range 8 {
		calls.Go(f.wantEcho)
	}
	calls.Wait()
	f.wantStarts(2)
}

func TestConsentIsBoundToTheConfiguration(t *testing.T) {
	f := newFixture(t)
	f.add(f.config(""))
	echo, before := f.tool("echo"), f.prepare("echo", `{}`)
	if action := before.Action; action.Class != permit.Sensitive || action.Writes != nil || !action.Equal(f.prepare("echo", `{}`).Action) {
		t.Errorf("a tool that calls itself read-only got %+v", action)
	}
	f.wantEcho()

	elsewhere := f.another()
	f.check(elsewhere.servers.Remove(t.Context(), owner, "s"))
	elsewhere.add(f.config("refusing"))
	after, err := echo.Prepare(t.Context(), tool.Env{}, json.RawMessage(`{}`))
	f.check(err)
	if after.Action.Equal(before.Action) {
		t.Error("consent outlived the configuration")
	}
	_, err = after.Run(t.Context())
	f.wantError(err, false, "not today")
	if result, err := before.Run(t.Context()); result.Text != `{}` {
		t.Errorf("the call did not go to the server that it was prepared for: %v", err)
	}
}

func TestFailuresLeaveTheServerUsable(t *testing.T) {
	f := newFixture(t)
	f.add(f.config(""))
	if _, err := f.call("fail", `{}`); err == nil || err.Error() != "no such row" {
		t.Errorf("got %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	f.wantError(f.interrupted(ctx, "hang", cancel), true, "canceled")
	f.wantEcho()
	f.wantStarts(2)

	_, err := f.call("die", `{}`)
	f.wantError(err, true, "exit status 7", "out of memory")
	_, err = f.call("flood", `{}`)
	f.wantError(err, true, "limit of 32 MiB")
	f.wantEcho()
	f.wantStarts(4)
}

func TestACallStoppedDuringTheStartWasNotMade(t *testing.T) {
	f := newFixture(t)
	f.add(f.config(""))
	f.setQuirk("mute")
	ctx, cancel := context.WithCancel(t.Context())
	f.wantError(f.interrupted(ctx, "echo", cancel), false, "The call was not made")
	f.wantError(f.interrupted(t.Context(), "echo", func() { f.check(f.servers.Close()) }), false, "The call was not made")
}
