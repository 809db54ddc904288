//go:build unix

package shell

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tidebreak/internal/permit"
	"tidebreak/internal/sandbox"
	"tidebreak/internal/tool"
)

// A fixture is a home that holds our data folder and a connected folder.
type fixture struct {
	testing.TB
	*shell
	env         tool.Env
	home, notes string
}

func newFixture(t testing.TB) *fixture {
	home, err := filepath.EvalSymlinks(t.TempDir())
	f := &fixture{TB: t, home: home, notes: home + "/notes"}
	f.must(err)
	f.shell = newShell(Options{
		DataDir: home + "/share/data", IsOurs: func(*url.URL) bool { return false },
		TrustsUnconfined: func(context.Context, string) (bool, error) { return false, nil },
	})
	f.env = tool.Env{Workspace: f.DataDir + "/chats/a/workspace", Folders: []permit.Folder{{Path: f.notes, Writable: true}}, Network: permit.Network{Reach: permit.Registries}}
	f.write("share/data/token", "planted")
	f.write("notes/a.txt", "a note")
	return f
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) write(name, content string) string {
	path := filepath.Join(f.home, name)
	f.must(errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o700)))
	return path
}

func (f *fixture) withoutSandbox() *fixture {
	other, s := *f, *f.shell
	s.detect = func() sandbox.Sandbox { return sandbox.None("It is a control.") }
	other.shell = &s
	return &other
}

// exec returns what the model would hear.
func (f *fixture) exec(args arguments) string {
	prepared, err := f.prepare(f.Context(), f.env, args)
	var result tool.Result
	if err == nil {
		result, err = prepared.Run(f.Context())
	}
	if err != nil {
		return err.Error()
	}
	return result.Text
}

func (f *fixture) expect(args arguments, wanted ...string) {
	f.Helper()
	got := f.exec(args)
	for _, want := range wanted {
		if unwanted, not := strings.CutPrefix(want, "!"); strings.Contains(got, unwanted) == not {
			f.Errorf("%.200s: want %q in:\n%.2000s", args.Command, want, got)
		}
	}
}

func TestACallGetsNoMoreThanTheChatHas(t *testing.T) {
	f := newFixture(t).withoutSandbox()
	f.write("notes/kept/a", "")
	f.must(os.Symlink(f.home, f.notes+"/out"))
	f.env.Folders = append(f.env.Folders, permit.Folder{Path: f.notes + "/kept"}, permit.Folder{Path: f.home + "/share"})
	for want, args := range map[string]arguments{
		"not in the workspace or a connected": {Read: []string{f.notes + "/out"}},
		"Ask the user to connect it":          {Dir: "../.."},
		"for reading only":                    {Write: []string{f.notes + "/kept"}},
		"Tidebreak's own data":                {Read: []string{f.DataDir}},
		"doesn't exist":                       {Write: []string{f.notes + "/new"}},
		"from 1 to 3600":                      {Timeout: 120_000},
	} {
		args.Command = "echo ran"
		f.expect(args, want, "!Exit code")
	}
	c, err := f.describe(f.env, arguments{Command: "true", Write: []string{f.notes, "output"}, Dir: f.home + "/share"})
	if got := strings.ReplaceAll(fmt.Sprint(c.Folders), f.home, "~"); err != nil || got != "[{~/notes true} {~/notes/kept false} {~/share false}]" {
		t.Errorf("got %s, %v", got, err)
	}
	f.env.Network.Reach = permit.NoNetwork
	f.expect(arguments{Command: "true", Network: true}, "lets no command use the network")
}

func TestClasses(t *testing.T) {
	f := newFixture(t)
	f.detect = func() sandbox.Sandbox { return sandbox.Sandbox{} }
	verdict := func(f *fixture, mode permit.Mode, rest string) permit.Verdict {
		prepared, err := f.tool().Prepare(t.Context(), f.env, json.RawMessage(`{"command":"ls"`+rest+`}`))
		f.must(err)
		return permit.Decide(mode, nil, prepared.Action)
	}
	for rest, want := range map[string]permit.Verdict{
		"": permit.RunsByMode, `,"read":["` + f.notes + `"]`: permit.RunsByMode, `,"write":["` + f.notes + `"]`: permit.Asks, `,"network":true`: permit.Asks,
	} {
		if got := verdict(f, permit.Auto, rest); got != want {
			t.Errorf("%s: got %v, want %v", rest, got, want)
		}
	}
	bare := f.withoutSandbox()
	before := verdict(bare, permit.Allow, "")
	bare.TrustsUnconfined = func(context.Context, string) (bool, error) { return true, nil }
	if before != permit.Asks || verdict(bare, permit.Allow, "") != permit.RunsByMode || verdict(bare, permit.Auto, "") != permit.Asks {
		t.Error("an unconfined command must ask, but for Allow all with the user's trust")
	}
}

func TestAnUnconfinedCommandIsStillCleanAndBounded(t *testing.T) {
	t.Setenv("ANTHROPIC_API_KEY", "planted")
	f := newFixture(t).withoutSandbox()
	f.limits.Output = 1 << 20
	f.expect(arguments{Command: "env; echo oops >&2; exit 3"}, "Exit code 3.", "HOME="+f.env.Workspace, "oops", "!planted")
	f.expect(arguments{Command: `printf '1%%\r\033[1m99%%\033[0m\r\n\377\0'`}, "Exit code 0.\n99%\n??")
	f.expect(arguments{Command: "seq 3000"}, "\n1\n2\n", "\n1859\n1860\n1861\n", "\n3000", "!left out")
	f.expect(arguments{Command: "seq 100000"}, "\n1\n2\n", "left out here", "\n100000", "!\n50000\n")
	f.expect(arguments{Command: "kill -9 $$"}, "Exit code 137.")
	f.expect(arguments{Command: "exit 153"}, "Exit code 153.")
	f.expect(arguments{Command: "yes"}, "printed more than 1 MB")
	f.expect(arguments{Command: "sleep 600", Timeout: 1}, "still running after 1 s")
}

func TestASharedMachineRunsNothingUnconfined(t *testing.T) {
	f := newFixture(t).withoutSandbox()
	f.Host = func(context.Context, string) (bool, error) { return true, nil }
	f.TrustsUnconfined = f.Host
	if _, err := f.prepare(t.Context(), f.env, arguments{Command: "true"}); err == nil || !strings.Contains(err.Error(), "only in a sandbox") {
		t.Errorf("got %v", err)
	}
}

func TestACommandWaitsForASlot(t *testing.T) {
	f := newFixture(t).withoutSandbox()
	for free := true; free; {
		_, free = f.slots.Try(t.Context())
	}
	ctx, stop := context.WithCancel(t.Context())
	f.env.Progress = func(string) { stop() }
	prepared, err := f.prepare(ctx, f.env, arguments{Command: "true"})
	f.must(err)
	if _, err := prepared.Run(ctx); !errors.Is(err, tool.ErrNotBegun) {
		t.Errorf("got %v", err)
	}
}
