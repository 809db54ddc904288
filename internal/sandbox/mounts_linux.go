package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// linuxSystem names only the parts of /etc that programs need and that hold no secret, since root could read them all.
func linuxSystem() []string {
	paths := []string{"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store", "/gnu/store", "/var/cache/fontconfig", "/var/lib/texmf", "/sys/devices/system/cpu"}
	for name := range strings.FieldsSeq(`alternatives ld.so.cache localtime passwd group os-release mime.types protocols services fonts terminfo
		ssl/certs ssl/cert.pem ssl/openssl.cnf ca-certificates pki/ca-trust pki/tls/certs pki/tls/cert.pem crypto-policies
		matplotlibrc R texmf libreoffice`) {
		paths = append(paths, "/etc/"+name)
	}
	entries, _ := os.ReadDir("/etc")
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, "java") || strings.HasPrefix(name, "ImageMagick") {
			paths = append(paths, "/etc/"+name)
		}
	}
	return paths
}

// A wrapping is bubblewrap's arguments, and the files that they name by number.
type wrapping struct {
	Sandbox
	args  []string
	files []*os.File
}

func (w *wrapping) add(args ...string) { w.args = append(w.args, args...) }

func (w *wrapping) has(option string) bool { return strings.Contains(w.options, option+" ") }

func (w *wrapping) pass(file *os.File) string {
	w.files = append(w.files, file)
	return strconv.Itoa(2 + len(w.files))
}

// passData takes less than fills a pipe.
func (w *wrapping) passData(data []byte) (string, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return "", err
	}
	defer writer.Close() //nolint:errcheck // A pipe has nothing to flush.
	_, err = writer.Write(data)
	return w.pass(reader), err
}

func (w *wrapping) closeFiles() {
	for _, file := range w.files {
		_ = file.Close()
	}
	w.files = nil
}

func (w *wrapping) confine(c Command, places []place) error {
	// A read-only mount doesn't stop a connection to a socket in it.
	filter, err := w.passData(systemCallFilter(len(c.Folders) == 0))
	if err != nil {
		return err
	}
	hosts, err := w.passData([]byte("127.0.0.1 localhost sandbox\n::1 localhost\n"))
	if err != nil {
		return err
	}
	git, err := w.passData(gitSettings(c.Line)) // As the system's, they yield to a repository's own.
	if err != nil {
		return err
	}
	w.add("--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--new-session", "--die-with-parent", "--as-pid-1",
		"--hostname", "sandbox", "--seccomp", filter, "--chdir", c.Dir, "--file", hosts, "/etc/hosts", "--file", git, "/etc/gitconfig")
	if w.has("--disable-userns") {
		w.add("--disable-userns")
	}
	w.add("--proc", "/proc", "--dev", "/dev")
	for _, dir := range inMemory {
		if w.has("--size") {
			w.add("--size", strconv.FormatInt(c.Limits.Memory, 10))
		}
		w.add("--tmpfs", dir)
	}
	sealed := []string{"/dev", "/"}
	for _, p := range places {
		if info, err := os.Stat(p.path); p.access == hidden && err == nil && info.IsDir() {
			w.add("--tmpfs", p.path)
			sealed = append(sealed, p.path)
		} else if err := w.mount(p); err != nil {
			return err
		}
	}
	for _, dir := range slices.Backward(sealed) {
		w.add("--remount-ro", dir)
	}
	return nil
}

func (w *wrapping) mount(p place) error {
	bind := map[access]string{readable: "--ro-bind", writable: "--bind"}[p.access]
	switch target, _ := os.Readlink(p.path); {
	case p.access == hidden:
		w.add("--ro-bind", os.DevNull, p.path)
	case !p.exposed && filepath.Dir(p.path) == "/" && strings.HasPrefix(strings.TrimPrefix(target, "/"), "usr/"):
		w.add("--symlink", target, p.path)
	case !p.exposed:
		w.add(bind, p.path, p.path)
	case !w.has("--bind-fd"):
		return errors.New("this bubblewrap is too old to give a command a folder safely. Ask the user to update it, to 0.10 or their system's latest")
	default:
		fd, err := unix.Open(p.path, unix.O_PATH|unix.O_CLOEXEC, 0)
		if err != nil {
			return fmt.Errorf("%s can't be opened: %w", p.path, err)
		}
		file := os.NewFile(uintptr(fd), p.path)
		if opened, _ := os.Readlink(fmt.Sprintf("/proc/self/fd/%d", fd)); opened != p.path {
			_ = file.Close()
			return fmt.Errorf("a link has taken the place of %s", p.path)
		}
		w.add(bind+"-fd", w.pass(file), p.path) // What was checked is what is mounted.
	}
	return nil
}
