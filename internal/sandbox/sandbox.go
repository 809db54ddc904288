// Package sandbox runs a command line where it can change only its workspace and the folders
// that it is given, read only those and the installed programs, and connect only to a proxy of ours.
// Whatever the command starts ends with it, and with us.
//
// Linux uses bubblewrap, and macOS sandbox-exec. Where neither works, [Detect] says why, and
// a command gets only a clean environment and its limits of time and output.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"tidebreak/internal/child"
	"tidebreak/internal/permit"
)

// A Sandbox is this machine's way of confining commands.
type Sandbox struct {
	Name    string `json:"name" enum:"bubblewrap,sandbox-exec,none"`
	Problem string `json:"problem,omitempty" doc:"If there is none: why, and how to get one"`

	program string
	options string // its help, since older versions lack some
}

// None returns the absence of a sandbox, for a reason.
func None(problem string) Sandbox { return Sandbox{Name: "none", Problem: problem} }

var found struct {
	sync.Mutex
	Sandbox
}

// Detect tries the system's sandbox. Only success is remembered, so installing one needs no restart.
func Detect() Sandbox {
	found.Lock()
	defer found.Unlock()
	if found.program == "" {
		found.Sandbox = detect()
	}
	return found.Sandbox
}

// A Command is what to run. Its paths are absolute and link-free.
type Command struct {
	Line      string
	Dir       string
	Workspace string
	Folders   []permit.Folder
	Private   string // our data folder, which is hidden but for the workspace
	Guest     bool   // it gets none of the toolchains in our home folder
	Limits    Limits
	Output    io.Writer // gets both streams, from one goroutine at a time

	// Proxy is the command's only way out, if it has one. It serves until its context ends.
	Proxy func(context.Context, net.Listener)
	// ProxiesLoopback sends even requests for localhost there.
	ProxiesLoopback bool
	Registries      Registries
}

// A running command has been started by one kind of sandbox.
type running struct {
	*child.Process
	listener net.Listener // for the proxy
	kill     func()       // ends the whole tree
	// usage is nil where it can't be measured.
	usage   func(Limits) usage
	release func()
}

// Run returns the exit code once nothing of the command is left. The error is an [Exceeded],
// the cause of ctx's end, or says why the command never started.
func (s Sandbox) Run(ctx context.Context, c Command) (code int, err error) {
	_ = os.Mkdir(filepath.Join(c.Workspace, homeName), 0o700) // It may be there, or an earlier command's link.
	ctx, stop := context.WithCancelCause(ctx)
	var helpers sync.WaitGroup
	defer helpers.Wait()
	defer stop(nil)
	c.Output = &meter{to: c.Output, left: c.Limits.Output, over: func() { stop(c.Limits.exceeded(Output)) }}
	disk := watchDisk(c)

	start := s.start
	if s.program == "" {
		start = startUnconfined
	}
	r, err := start(c)
	if err != nil {
		return 0, err
	}
	defer r.release()
	if r.listener != nil {
		helpers.Go(func() { c.Proxy(ctx, r.listener) })
	}
	timer := time.AfterFunc(c.Limits.Time, func() { stop(c.Limits.exceeded(Time)) })
	defer timer.Stop()
	// Each has its own goroutine, so that a long walk of the disk can't delay the count of processes.
	var watchers sync.WaitGroup
	watchers.Go(func() { poll(r.Done(), stop, func() error { return disk.check(ctx) }) })
	if r.usage != nil {
		watchers.Go(func() { poll(r.Done(), stop, func() error { return c.Limits.check(r.usage(c.Limits)) }) })
	}
	select {
	case <-r.Done():
	case <-ctx.Done():
		r.kill()
	}
	err = r.Wait()
	watchers.Wait()
	if ctx.Err() != nil {
		return 0, context.Cause(ctx)
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
		if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
			code = 128 + int(status.Signal()) // as a shell would report it
		}
	}
	if code == fileTooLarge && s.Name == "bubblewrap" { // No other sets that limit.
		return code, Exceeded{Disk, fmt.Sprintf("it tried to write a file of more than %d MB to disk", c.Limits.Disk>>20)}
	}
	return code, disk.check(ctx)
}

// fileTooLarge is how a shell reports SIGXFSZ.
const fileTooLarge = 128 + 25

func startUnconfined(c Command) (*running, error) {
	return startOnHost(c, func(toolchains, net.Addr) ([]string, error) { return shell(c.Line), nil })
}

// startOnHost starts a command that shares our network and our /tmp.
func startOnHost(c Command, argv func(t toolchains, proxy net.Addr) ([]string, error)) (_ *running, err error) {
	temp := filepath.Join(c.Workspace, homeName, "tmp")
	if workspace, err := os.OpenRoot(c.Workspace); err == nil {
		_ = workspace.MkdirAll(filepath.Join(homeName, "tmp"), 0o700) // If it can't be made, a program that needs it says so.
		workspace.Close()
	}
	r := &running{release: func() {}}
	var proxy net.Addr
	if c.Proxy != nil {
		if r.listener, err = net.Listen("tcp", "127.0.0.1:0"); err != nil {
			return nil, err
		}
		proxy, r.release = r.listener.Addr(), func() { r.listener.Close() }
	}
	t := findToolchains().of(c)
	args, err := argv(t, proxy)
	if err != nil {
		r.release()
		return nil, err
	}
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = c.Dir, environment(c, t, temp, proxy), c.Output, c.Output
	if r.Process, err = child.Start(cmd); err != nil {
		r.release()
		return nil, fmt.Errorf("the shell can't be started: %w", err)
	}
	r.kill, r.usage = r.Close, groupUsage(cmd.Process.Pid)
	return r, nil
}
