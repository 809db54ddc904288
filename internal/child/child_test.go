//go:build unix

package child_test

import (
	"bufio"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"tidebreak/internal/child"
)

// stubborn is a child and a grandchild that only SIGKILL ends. They say when they are running.
const stubborn = `trap '' INT TERM HUP; sleep 60 & echo ready; wait`

// TestMain plays the parent that is killed, when a test starts it so.
func TestMain(m *testing.M) {
	if os.Getenv("CHILD_TEST_PARENT") == "" {
		m.Run()
		return
	}
	for range 20 {
		cmd := exec.Command("/bin/sh", "-c", stubborn)
		cmd.Stdout = os.Stdout
		if _, err := child.Start(cmd); err != nil {
			panic(err)
		}
	}
	_, _ = io.Copy(io.Discard, os.Stdin)
	os.Exit(0)
}

// A family is processes that share one pipe, which ends when the last of them does.
type family struct {
	*testing.T
	pipe  *os.File
	lines *bufio.Reader
}

func startFamily(t *testing.T, cmd *exec.Cmd, start func() error) family {
	t.Helper()
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = r.Close() })
	cmd.Stdout = w
	if err := errors.Join(start(), w.Close()); err != nil {
		t.Fatal(err)
	}
	return family{t, r, bufio.NewReader(r)}
}

func startScript(t *testing.T, script string) (p *child.Process, f family) {
	t.Helper()
	cmd := exec.Command("/bin/sh", "-c", script)
	cmd.Stderr = io.Discard // A pipe that Wait would wait on.
	f = startFamily(t, cmd, func() (err error) {
		p, err = child.Start(cmd)
		return err
	})
	t.Cleanup(p.Close)
	f.awaitReady(1)
	return p, f
}

func (f family) awaitReady(n int) {
	f.Helper()
	for range n {
		if line, err := f.lines.ReadString('\n'); line != "ready\n" {
			f.Fatalf("got %q, %v", line, err)
		}
	}
}

// awaitEnd returns the rest of the output.
func (f family) awaitEnd() string {
	f.Helper()
	start := time.Now()
	_ = f.pipe.SetReadDeadline(start.Add(10 * time.Second))
	rest, err := io.ReadAll(f.lines)
	if err != nil {
		f.Fatalf("a process lives on: %v", err)
	}
	f.Logf("all ended in %v", time.Since(start))
	return string(rest)
}

func TestCloseEndsAStubbornFamily(t *testing.T) {
	p, f := startScript(t, stubborn)
	p.Close()
	f.awaitEnd()
	if err := p.Wait(); err == nil || err.Error() != "signal: killed" {
		t.Errorf("got %v", err)
	}
}

func TestCloseAsksFirst(t *testing.T) {
	p, f := startScript(t, `trap 'echo tidied; exit' TERM; sleep 60 & echo ready; wait`)
	p.Close()
	if got := f.awaitEnd(); got != "tidied\n" {
		t.Errorf("got %q", got)
	}
}

func TestAChildThatExitsTakesItsChildrenAlong(t *testing.T) {
	p, f := startScript(t, `sleep 60 & echo ready; exit 3`)
	f.awaitEnd()
	if err := p.Wait(); err == nil || err.Error() != "exit status 3" {
		t.Errorf("got %v", err)
	}
}

func TestAMissingProgram(t *testing.T) {
	if _, err := child.Start(exec.Command(t.TempDir() + "/missing")); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

// The parent is ended while it is still starting children, so at any point of Start.
func TestChildrenDieWithTheirParent(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for name, end := range map[string]func(pid int, stdin io.Closer) error{
		"exit":              func(_ int, stdin io.Closer) error { return stdin.Close() },
		"SIGKILL":           func(pid int, _ io.Closer) error { return syscall.Kill(pid, syscall.SIGKILL) },
		"SIGKILL the group": func(pid int, _ io.Closer) error { return syscall.Kill(-pid, syscall.SIGKILL) },
		"Ctrl-C":            func(pid int, _ io.Closer) error { return syscall.Kill(-pid, syscall.SIGINT) },
	} {
		t.Run(name, func(t *testing.T) {
			for range 3 {
				parent := exec.Command(os.Args[0])
				parent.Env = append(os.Environ(), "CHILD_TEST_PARENT=1", "GORACE=atexit_sleep_ms=0")
				parent.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
				stdin, err := parent.StdinPipe()
				if err != nil {
					t.Fatal(err)
				}
				f := startFamily(t, parent, parent.Start)
				f.awaitReady(1 + random.IntN(10))
				if err := end(parent.Process.Pid, stdin); err != nil {
					t.Fatal(err)
				}
				_ = stdin.Close() // A shell may have told the parent to ignore SIGINT.
				f.awaitEnd()
				_ = parent.Wait()
			}
		})
	}
}
