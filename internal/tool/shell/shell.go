// Package shell gives the model exec. A call names all that its command needs beside the
// workspace, the gate judges that, and the sandbox gives it no more.
package shell

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"tidebreak/internal/egress"
	"tidebreak/internal/host"
	"tidebreak/internal/line"
	"tidebreak/internal/permit"
	"tidebreak/internal/quota"
	"tidebreak/internal/sandbox"
	"tidebreak/internal/tool"
)

// Options are what commands need of the node.
type Options struct {
	DataDir string
	IsOurs  func(*url.URL) bool // reports whether Tidebreak itself listens at a URL
	// TrustsUnconfined reports whether an owner lets Allow all run commands where there is no sandbox.
	TrustsUnconfined func(ctx context.Context, owner string) (bool, error)
	// Host, if it is set, makes this a shared machine, where no command runs outside the sandbox.
	Host host.Keeper
}

const (
	description = "Run a " + sandbox.Shell + " command in a sandbox, in the workspace. Only files outlast it. " +
		"It has no connected folder or network unless you ask. pip and npm install into the workspace."
	schema = `{"type":"object","properties":{"command":{"type":"string"},` +
		`"read":{"type":"array","items":{"type":"string"},"description":"Connected folders to read"},` +
		`"write":{"type":"array","items":{"type":"string"},"description":"Connected folders to change"},` +
		`"network":{"type":"boolean"},"dir":{"type":"string"},"timeout":{"type":"integer","description":"Seconds, default 120"}},` +
		`"required":["command"],"additionalProperties":false}`

	defaultSeconds = 120
	maxSeconds     = 3600
	maxCommand     = 100_000 // bytes, below what Linux takes as one argument
)

type arguments struct {
	Command string   `json:"command"`
	Read    []string `json:"read"`
	Write   []string `json:"write"`
	Network bool     `json:"network"`
	Dir     string   `json:"dir"`
	Timeout float64  `json:"timeout"`
}

type shell struct {
	Options
	detect  func() sandbox.Sandbox
	network egress.Network
	limits  sandbox.Limits
	slots   *quota.Slots // one for each running command
}

// Tools starts nothing.
func Tools(options Options) []tool.Tool { return []tool.Tool{newShell(options).tool()} }

func newShell(options Options) *shell {
	slots := max(8, runtime.NumCPU())
	return &shell{
		Options: options, detect: sandbox.Detect, network: egress.System,
		limits: sandbox.Limits{Memory: 4 << 30, Processes: 512, Output: 16 << 20, Disk: 4 << 30},
		slots:  quota.NewSlots(slots, slots/2),
	}
}

func (s *shell) tool() tool.Tool { return tool.New("exec", description, schema, s.prepare) }

func (s *shell) prepare(ctx context.Context, env tool.Env, args arguments) (tool.Prepared, error) {
	c, err := s.describe(env, args)
	if err != nil {
		return tool.Prepared{}, err
	}
	box := s.detect()
	if box.Problem != "" && s.Host != nil {
		return tool.Prepared{}, fmt.Errorf("This server runs commands only in a sandbox, and has none. Do without commands, and tell the user that an admin must mend this: %s", box.Problem)
	}
	c.Unconfined = box.Problem
	action := c.Action()
	if c.Unconfined != "" {
		trusted, err := s.TrustsUnconfined(ctx, env.Owner)
		if err != nil {
			return tool.Prepared{}, err
		}
		action.AlwaysAsks = !trusted
	}
	return tool.Prepared{
		Summary: "Run " + line.Short(c.Text, 80), Action: action,
		Run: func(ctx context.Context) (tool.Result, error) { return s.run(ctx, env, box, c) },
	}, nil
}

func (s *shell) describe(env tool.Env, args arguments) (c permit.Command, err error) {
	c = permit.Command{Text: args.Command, Network: permit.Network{Reach: permit.NoNetwork}, Seconds: cmp.Or(int(args.Timeout), defaultSeconds)}
	switch {
	case strings.TrimSpace(c.Text) == "":
		return c, errors.New("The command is empty.")
	case len(c.Text) > maxCommand, strings.ContainsRune(c.Text, 0):
		return c, fmt.Errorf("A command can't be over %d bytes long, or hold a NUL character. Write a script with write_file, and run that.", maxCommand)
	case args.Timeout < 0 || args.Timeout > maxSeconds:
		return c, fmt.Errorf("The timeout is in seconds, from 1 to %d.", maxSeconds)
	case args.Network && cmp.Or(env.Network.Reach, permit.NoNetwork) == permit.NoNetwork:
		return c, errors.New("This chat's network policy lets no command use the network. Do without it, or ask the user to change the policy.")
	case args.Network:
		c.Network = env.Network
	}
	c.Folders, c.Dir, err = s.reach(env, args)
	return c, err
}

func (s *shell) run(ctx context.Context, env tool.Env, box sandbox.Sandbox, c permit.Command) (tool.Result, error) {
	out := &output{progress: env.Progress}
	defer out.close()
	waited := false
	release, err := s.slots.Take(ctx, func() { waited = true; out.report("Waiting for other commands to finish…") })
	if err != nil {
		return tool.Result{}, tool.ErrNotBegun
	}
	defer release()
	if waited {
		out.report(running)
	}

	command, err := s.place(env, c)
	if errors.Is(err, errNoDir) {
		return tool.Result{}, fmt.Errorf("Not run: the workspace has no folder %.300q to start in. Make it first, or leave dir out.", c.Dir)
	}
	if err != nil {
		return tool.Result{}, fmt.Errorf("Not run: %w. Tell the user.", err)
	}
	trusted, err := s.Host.Allows(ctx, env.Owner)
	if err != nil {
		return tool.Result{}, fmt.Errorf("Not run: %w", err)
	}
	command.Output, command.Guest = out, !trusted
	proxy := &sandbox.Proxy{Policy: c.Network, Network: s.network, IsOurs: s.IsOurs, PublicOnly: !trusted}
	if c.Network.Reach != permit.NoNetwork {
		if trusted {
			proxy.Registries = sandbox.FindRegistries()
		}
		command.Proxy, command.ProxiesLoopback, command.Registries = proxy.Serve, proxy.NamesLoopback(), proxy.Registries
	}
	code, err := box.Run(ctx, command)
	if err != nil && ctx.Err() != nil {
		return tool.Result{}, fmt.Errorf("%w: The command was stopped before it finished", tool.ErrOutcomeUnknown)
	}
	return ending{c, env, code, err, out.String(), proxy.Refused()}.result()
}

var errNoDir = errors.New("no folder to start in")

// place makes the workspace, and spells a command's paths as the sandbox needs them.
func (s *shell) place(env tool.Env, c permit.Command) (command sandbox.Command, err error) {
	command = sandbox.Command{Line: c.Text, Dir: c.Dir, Folders: c.Folders, Limits: s.limits}
	command.Limits.Time = time.Duration(c.Seconds) * time.Second
	if command.Private, err = filepath.EvalSymlinks(s.DataDir); err != nil {
		return command, err
	}
	if err := os.MkdirAll(env.Workspace, 0o700); err != nil {
		return command, err
	}
	// A command that locked it, as `chmod -R 644 .` does, would keep out the one that could mend that.
	_ = os.Chmod(env.Workspace, 0o700)
	if command.Workspace, err = filepath.EvalSymlinks(env.Workspace); err != nil || filepath.IsAbs(c.Dir) {
		return command, err
	}
	command.Dir = filepath.Join(command.Workspace, c.Dir)
	workspace, err := os.OpenRoot(command.Workspace) // So that a link can't ask what exists outside.
	if err != nil {
		return command, err
	}
	defer workspace.Close()
	if info, err := workspace.Stat(cmp.Or(c.Dir, ".")); errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir() {
		return command, errNoDir
	}
	return command, nil
}
