package sandbox

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"time"

	"golang.org/x/sys/unix"

	"tidebreak/internal/child"
)

func detect() Sandbox {
	program, err := exec.LookPath("bwrap")
	if err != nil {
		return None("bubblewrap is not installed. Install it with `sudo apt install bubblewrap`, or the same with dnf, pacman or zypper.")
	}
	if auditArch == 0 {
		return None("Tidebreak can't filter system calls on this processor. Use an x86-64, ARM64 or RISC-V machine.")
	}
	said, err := exec.Command(program, "--unshare-all", "--unshare-user", "--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev", "/bin/sh", "-c", ":").CombinedOutput()
	if err != nil {
		return None(fmt.Sprintf("bubblewrap can't make a sandbox here (%.200s). Allow it user namespaces: on Ubuntu with an AppArmor profile for bwrap, "+
			"elsewhere with the sysctl user.max_user_namespaces, and in a container through its seccomp and /proc settings.", cmp.Or(string(bytes.TrimSpace(said)), err.Error())))
	}
	help, _ := exec.Command(program, "--help").Output() // Without it, only the oldest options are used.
	return Sandbox{Name: "bubblewrap", program: program, options: string(help)}
}

// groupUsage has nothing to go by: an unconfined command can leave its group.
func groupUsage(int) func(Limits) usage { return nil }

// firstProcess is process 1 of the sandbox, so the kernel ends all the others with it. It says that it is
// there, and waits to be given its limits. The last word keeps the shell from replacing itself.
const firstProcess = `%s >&3 && read -r _ <&3 || exit 125; exec 3>&- 4<&-; "$@"; exit`

// startTimeout bounds the wait for a sandbox whose folders are on a disk that hangs.
const startTimeout = 30 * time.Second

func (s Sandbox) start(c Command) (_ *running, err error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	w := &wrapping{Sandbox: s, files: []*os.File{os.NewFile(uintptr(pair[1]), "control"), nil}}
	defer w.closeFiles()
	control, err := adopt(pair[0], net.FileConn)
	if err != nil {
		return nil, err
	}
	defer control.Close() //nolint:errcheck // Its one write is checked.
	announce, proxy := "echo", net.Addr(nil)
	if c.Proxy != nil {
		if w.files[1], err = os.Open("/proc/self/exe"); err != nil {
			return nil, err
		}
		announce, proxy = "/proc/self/fd/4 "+listenArgument, proxyAddress
	}
	info, infoEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer info.Close() //nolint:errcheck // It is only read.
	w.add("--info-fd", w.pass(infoEnd))
	t := findToolchains().of(c)
	places, err := layOut(c, t, linuxSystem())
	if err != nil {
		return nil, err
	}
	if err := w.confine(c, places); err != nil {
		return nil, err
	}
	w.add("--", "/bin/sh", "-c", fmt.Sprintf(firstProcess, announce), "sh")
	if nice := "/usr/bin/nice"; exists(nice) {
		w.add(nice, "-n", "10") // However many processes it starts, we and process 1 get our turn.
	}
	w.add(shell(c.Line)...)

	cmd := exec.Command(s.program, w.args...)
	cmd.Dir, cmd.Env, cmd.ExtraFiles, cmd.Stdout, cmd.Stderr = "/", environment(c, t, "/tmp", proxy), w.files, c.Output, c.Output
	r := &running{release: func() {}}
	if r.Process, err = child.Start(cmd); err != nil {
		return nil, fmt.Errorf("bubblewrap can't be started: %w", err)
	}
	w.closeFiles()
	if err := r.admit(control.(*net.UnixConn), info, c.Limits); err != nil {
		r.Close()
		r.release()
		return nil, fmt.Errorf("the sandbox could not be set up: %w", err)
	}
	return r, nil
}

// admit lets the command begin, once its sandbox stands and is watched.
func (r *running) admit(control *net.UnixConn, info *os.File, limits Limits) (err error) {
	deadline := time.Now().Add(startTimeout)
	if err := errors.Join(control.SetDeadline(deadline), info.SetDeadline(deadline)); err != nil {
		return err
	}
	var first struct {
		PID int `json:"child-pid"`
	}
	if err := json.NewDecoder(info).Decode(&first); err != nil {
		return err
	}
	if r.listener, err = awaitAnnouncement(control); err != nil {
		return err
	}
	process, _ := os.FindProcess(first.PID) // It never fails on Unix, and holds the process and not just its id.
	g, err := openGauge(first.PID)
	r.usage = g.read
	r.kill = func() {
		// Process 1 must get a turn on a processor to end the others. Its group needs none, and stops forking at once.
		if process.Signal(unix.Signal(0)) == nil {
			_ = unix.Kill(-first.PID, unix.SIGKILL)
		}
		_ = process.Kill()
	}
	r.release = func() {
		g.close()
		_ = process.Release()
		if r.listener != nil {
			r.listener.Close()
		}
	}
	if err = errors.Join(err, restrain(first.PID, limits)); err == nil {
		_, err = control.Write([]byte("\n"))
	}
	return err
}

// restrain has the kernel hold what it can, between one poll and the next.
func restrain(pid int, limits Limits) error {
	lower := func(resource int, to int64) error {
		var now unix.Rlimit
		if err := unix.Prlimit(pid, resource, nil, &now); err != nil {
			return err
		}
		return unix.Prlimit(pid, resource, &unix.Rlimit{Cur: min(now.Cur, uint64(to)), Max: min(now.Max, uint64(to))}, nil)
	}
	// This only favours us when the machine is short of memory, so it may fail.
	_ = os.WriteFile(fmt.Sprintf("/proc/%d/oom_score_adj", pid), []byte("1000"), 0)
	err := errors.Join(lower(unix.RLIMIT_CORE, 0), lower(unix.RLIMIT_FSIZE, limits.Disk))
	if countsPerNamespace() {
		// It is above our own limit, so that the command is stopped and told why.
		err = errors.Join(err, lower(unix.RLIMIT_NPROC, int64(limits.Processes*(threadsPerProcess+1))))
	}
	return err
}

// countsPerNamespace reports whether RLIMIT_NPROC leaves out the user's other processes, as it has since Linux 5.14.
func countsPerNamespace() bool {
	var name unix.Utsname
	var major, minor int
	_ = unix.Uname(&name)
	_, _ = fmt.Sscanf(unix.ByteSliceToString(name.Release[:]), "%d.%d", &major, &minor)
	return major > 5 || major == 5 && minor >= 14
}
