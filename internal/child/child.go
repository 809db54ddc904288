// Package child starts processes that die with us. A child and whatever it
// starts form one group, which ends when the child exits, when it is closed,
// and when we exit or are killed.
//
// This is tidiness, not confinement: on Unix, a descendant that leaves the
// process group on purpose, as a daemon does, lives on.
package child

import (
	"os/exec"
	"time"
)

// grace is how long a group has to end by itself before it is killed.
const grace = 200 * time.Millisecond

// A Process is a running child and its descendants.
type Process struct {
	closing chan struct{}
	done    chan struct{}
	err     error
}

// Start starts cmd, and takes over its SysProcAttr, its WaitDelay and waiting for it.
func Start(cmd *exec.Cmd) (*Process, error) {
	cmd.WaitDelay = grace // A grandchild may hold the output open.
	g, err := startGroup(cmd)
	if err != nil {
		return nil, err
	}
	p := &Process{closing: make(chan struct{}, 1), done: make(chan struct{})}
	go p.watch(cmd, g)
	return p, nil
}

func (p *Process) watch(cmd *exec.Cmd, g *group) {
	defer close(p.done)
	exited := make(chan struct{})
	go func() {
		p.err = cmd.Wait()
		close(exited)
	}()
	select {
	case <-exited:
	case <-p.closing:
		g.askToEnd()
		select {
		case <-exited:
		case <-time.After(grace):
			_ = cmd.Process.Kill() // It may have left the group.
		}
	}
	g.kill()
	<-exited
}

// Done is closed once the child has exited and the rest of its group is killed.
func (p *Process) Done() <-chan struct{} { return p.done }

// Wait waits for Done, and returns what [exec.Cmd.Wait] did.
func (p *Process) Wait() error {
	<-p.done
	return p.err
}

// Close ends the group and waits for it. It may be called again, and concurrently.
func (p *Process) Close() {
	select {
	case p.closing <- struct{}{}:
	default:
	}
	<-p.done
}
