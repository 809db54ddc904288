package sandbox

import (
	"bytes"
	"fmt"
	"net"
	"os/exec"
	"strings"
	"syscall"
)

const sandboxExec = "/usr/bin/sandbox-exec"

func detect() Sandbox {
	if said, err := exec.Command(sandboxExec, "-p", "(version 1)(allow default)", "/usr/bin/true").CombinedOutput(); err != nil {
		return None(fmt.Sprintf("sandbox-exec doesn't work here (%v: %s). Sandboxes don't nest, so start Tidebreak outside any other.", err, bytes.TrimSpace(said)))
	}
	return Sandbox{Name: "sandbox-exec", program: sandboxExec}
}

func (s Sandbox) start(c Command) (*running, error) {
	return startOnHost(c, func(t toolchains, proxy net.Addr) ([]string, error) {
		places, err := layOut(c, t, darwinSystem)
		return append([]string{s.program, "-p", profile(places, proxy)}, shell(c.Line)...), err
	})
}

// groupUsage asks ps about the process group, as there is no /proc.
func groupUsage(pid int) func(Limits) usage {
	group, err := syscall.Getpgid(pid)
	if err != nil {
		return nil
	}
	return func(Limits) (u usage) {
		listed, _ := exec.Command("/bin/ps", "-A", "-o", "pgid=,rss=").Output() // The next poll tries again.
		for line := range strings.Lines(string(listed)) {
			var pgid int
			var kilobytes int64
			if _, err := fmt.Sscan(line, &pgid, &kilobytes); err == nil && pgid == group {
				u.processes, u.memory = u.processes+1, u.memory+kilobytes<<10
			}
		}
		return u
	}
}
