package mcp

import (
	"context"
	"strings"
	"testing"
	"time"

	"tidebreak/internal/problem"
	"tidebreak/internal/tool"
)

func TestDraftsThatCannotBeSaved(t *testing.T) {
	const url = "https://example.test/mcp"
	f := fixture{TB: t}
	for want, draft := range map[string]Draft{
		"not a server's URL":        {Config: Config{URL: "example.test/" + planted}},
		"stored unsealed":           {Config: Config{URL: "https://user:" + planted + "@example.test"}},
		"has no command":            {Config: Config{URL: url, Command: "npx"}},
		"is one of":                 {Config: Config{URL: url, Auth: "basic"}},
		"name of the variable":      {Config: Config{URL: url, Auth: AuthBearerEnv}},
		"up to 8 headers":           {Config: Config{URL: url, Headers: strings.Split("abcdefghi", "")}},
		"looks like X-Api-Key":      {Config: Config{URL: url, Headers: []string{"X-Key: " + planted}}},
		"sets the header Host":      {Config: Config{URL: url, Headers: []string{"Host"}}},
		"given twice":               {Config: Config{URL: url, Headers: []string{"A", "a"}}},
		"line break":                {Config: Config{URL: url}, Secrets: Secrets{Bearer: planted + "\r\nHost: x"}},
		"for a server with a URL":   {Config: Config{Command: "npx"}, Secrets: Secrets{Bearer: planted}},
		"name and its value":        {Config: Config{Command: "npx", Env: []string{"A=" + planted}}},
		"both stored and forwarded": {Config: Config{Command: "npx", Env: []string{"A"}, EnvFrom: []string{"A"}}},
		"timeout":                   {Config: Config{Command: "npx", TimeoutMS: -1}},
	} {
		draft.Name = "s"
		err := draft.Validate()
		if f.wantProblem(err, problem.Invalid, want); strings.Contains(err.Error(), planted) {
			t.Errorf("too much is told: %v", err)
		}
	}
}

func TestDisablingEnablingAndRenaming(t *testing.T) {
	f := newFixture(t)
	added, err := f.servers.Add(t.Context(), owner, Draft{Name: "s", Enabled: new(false), Config: f.config("")})
	f.check(err)
	f.wantJSON([]any{added.Health, added.Tools, added.Program}, `["disabled",[],""]`)
	enabled, err := f.servers.Enable(t.Context(), owner, "s", true)
	if err != nil || enabled.Health != Healthy || enabled.Program != added.Config.Command {
		t.Errorf("got %+v, %v", enabled, err)
	}
	f.wantStarts(1)

	echo := f.tool("echo")
	_, err = f.servers.Enable(t.Context(), owner, "s", false)
	f.check(err)
	_, err = echo.Prepare(t.Context(), tool.Env{}, []byte(`{}`))
	f.wantError(err, false, "switched off")
	f.wantJSON(len(f.offer()), "0")

	_, err = f.servers.Edit(t.Context(), owner, "s", Draft{Name: "t", Enabled: new(true), Config: f.config("broken")})
	f.wantProblem(err, problem.Unavailable, "exit status 3")
	f.wantJSON([]any{f.list(owner)[0].Name, f.list(owner)[0].Health}, `["s","disabled"]`)
	_, err = f.servers.Edit(t.Context(), owner, "s", Draft{Name: "t", Enabled: new(true), Config: f.config("")})
	f.check(err)
	f.wantJSON(f.offer()[0].Name, `"mcp__t__die"`)
}

func TestAServerThatDiesComesBackWithoutItsCall(t *testing.T) {
	f := newFixture(t)
	f.add(f.config(""))
	_, err := f.call("die", `{}`)
	f.wantError(err, true, "exit status 7")
	f.wantJSON(f.awaitHealth(Reconnecting).Stderr, `"out of memory"`)

	f = f.another()
	f.servers.backoff = time.Millisecond
	_, err = f.call("die", `{}`)
	f.wantError(err, true)
	f.await("connected again", func(s Server) bool { return len(f.starts()) == 4 && s.Health == Healthy })
	f.wantEcho()
	f.wantStarts(4)

	f.setQuirk("broken")
	_, err = f.call("die", `{}`)
	f.wantError(err, true)
	if got := f.awaitHealth(NeedsAttention); !strings.Contains(got.Problem, "exit status 3") {
		t.Errorf("got %+v", got)
	}
	f.wantStarts(3 + maxReconnects)
	f.setQuirk("")
	f.wantEcho()
	f.awaitHealth(Healthy)
}

func TestAFailedEditLeavesARunningCallAlone(t *testing.T) {
	f := newFixture(t)
	f.add(f.config(""))
	ctx, stop := context.WithCancel(t.Context())
	err := f.interrupted(ctx, "hang", func() {
		_, err := f.save(f.config("broken"), Secrets{})
		f.wantProblem(err, problem.Unavailable)
		stop()
	})
	f.wantError(err, true, "canceled")
	f.wantEcho()
	f.wantStarts(3) // to add it, for the calls, and the broken one
}

func TestVerifyingReachesOtherProcesses(t *testing.T) {
	f := newFixture(t)
	f.add(f.config(""))
	f.wantEcho()
	f.setQuirk("grown")
	_, err := f.another().servers.Verify(t.Context(), owner, "s")
	f.check(err)
	f.wantText("added", "new")
}

func TestAGarbledReplyEndsItsCall(t *testing.T) {
	f := newFixture(t)
	f.add(f.config("garbling"))
	_, err := f.call("echo", `{}`)
	f.wantError(err, true, "not valid JSON-RPC")
}
