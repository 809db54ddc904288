//go:build linux

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// A job is one scenario for one peer. It is PID 1 of its own namespace.
type job struct {
	spec
	model model
	env   []string
	runs  int
	cells []cell
}

func runJob(specJSON string) error {
	j := new(job)
	if err := json.Unmarshal([]byte(specJSON), &j.spec); err != nil {
		return err
	}
	if os.Getpid() != 1 {
		return errors.New("job must be started by bench run")
	}
	if out, err := exec.Command("ip", "link", "set", "lo", "up").CombinedOutput(); err != nil {
		return fmt.Errorf("ip: %w: %s", err, out)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	go http.Serve(listener, &j.model) //nolint:errcheck // It serves until the job exits.

	self, err := os.Executable()
	if err != nil {
		return err
	}
	for _, dir := range []string{"home/project", "home/tmp"} {
		if err := os.MkdirAll(j.path(dir), 0o755); err != nil {
			return err
		}
	}
	j.env = []string{"PATH=/usr/bin:/bin", "HOME=" + j.path("home"), "TMPDIR=" + j.path("home/tmp"),
		"KIT_CACHE=" + j.Cache, "KIT_DIR=" + j.Dir, "KIT_BIN=" + self, "KIT_FILE=" + j.path("effects"),
		"KIT_URL=http://" + listener.Addr().String() + "/v1"}
	if p := j.run(j.Timeout, "setup"); p.err != nil {
		return fmt.Errorf("setup: %w", p.err)
	}
	err = j.scenario()
	fmt.Println(marshal(j.cells))
	return err
}

func (j *job) path(name string) string { return filepath.Join(j.Dir, name) }

func (j *job) report(row, format string, args ...any) {
	j.cells = append(j.cells, cell{row, fmt.Sprintf(format, args...)})
}

// A proc is one run of the peer's script.
type proc struct {
	cmd  *exec.Cmd
	log  string
	done chan struct{}
	// The rest is set once done is closed.
	began     time.Time
	wall, cpu time.Duration
	rss       int64 // peak of the largest single process
	err       error
	steps     []step // set by wait
}

// start runs the peer's script, under the wrapper command if there is one.
func (j *job) start(wrapper []string, args ...string) *proc {
	j.runs++
	argv := append(append(wrapper, "sh", j.Peer), args...)
	p := &proc{cmd: exec.Command(argv[0], argv[1:]...), done: make(chan struct{}),
		log: j.path(fmt.Sprintf("%02d-%s.log", j.runs, args[0]))}
	log, err := os.Create(p.log)
	if err == nil {
		defer log.Close() //nolint:errcheck // Only the peer writes to it.
		p.cmd.Env, p.cmd.Dir, p.cmd.Stdout, p.cmd.Stderr = j.env, j.path("home/project"), log, log
		p.began = time.Now()
		err = p.cmd.Start()
	}
	if p.err = err; err != nil {
		close(p.done)
		return p
	}
	go func() {
		defer close(p.done)
		p.err = p.cmd.Wait()
		p.wall = time.Since(p.began)
		p.cpu = p.cmd.ProcessState.UserTime() + p.cmd.ProcessState.SystemTime()
		p.rss = p.cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss << 10
	}()
	return p
}

// wait kills p if it is still running after limit, and collects its requests.
func (j *job) wait(p *proc, limit time.Duration) *proc {
	select {
	case <-p.done:
	case <-time.After(limit):
		_ = p.cmd.Process.Kill() // It may just have exited.
		<-p.done
	}
	p.steps = j.model.take()
	return p
}

func (j *job) run(limit time.Duration, args ...string) *proc {
	return j.wait(j.start(nil, args...), limit)
}

// until polls for cond, and gives up when p exits or after a minute.
func (p *proc) until(cond func() bool) bool {
	for deadline := time.Now().Add(time.Minute); !cond(); {
		select {
		case <-p.done:
			return cond()
		case <-time.After(200 * time.Microsecond):
		}
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

func (p *proc) printed(s string) bool { return strings.Contains(readFile(p.log), s) }

func (p *proc) finished() bool { return len(p.steps) > 0 && p.steps[len(p.steps)-1].isFinal }

// check fails unless p exited cleanly after a turn with n real tool results.
func (p *proc) check(n int) error {
	if p.err != nil {
		return fmt.Errorf("turn failed after %d requests (%w): see %s", len(p.steps), p.err, p.log)
	}
	if !p.finished() || p.steps[len(p.steps)-1].real != n {
		return fmt.Errorf("turn not completed after %d requests: see %s", len(p.steps), p.log)
	}
	return nil
}

// survivors names the live processes in this namespace, other than the job.
func survivors() (names []string) {
	entries, _ := os.ReadDir("/proc")
	for _, e := range entries {
		if pid, _ := strconv.Atoi(e.Name()); pid > 1 {
			// A zombie has no command line.
			if argv := strings.Split(readFile("/proc/"+e.Name()+"/cmdline"), "\x00"); len(argv) > 1 {
				names = append(names, strings.TrimSpace(filepath.Base(argv[0])+" "+argv[1]))
			}
		}
	}
	return names
}

// readFile treats a missing file as empty.
func readFile(path string) string {
	b, _ := os.ReadFile(path)
	return string(b)
}

// diskUse counts what it can read.
func diskUse(root string) (total int64) {
	_ = filepath.WalkDir(root, func(_ string, d fs.DirEntry, err error) error {
		if err == nil && d.Type().IsRegular() {
			if info, err := d.Info(); err == nil {
				total += info.Size()
			}
		}
		return nil
	})
	return total
}
