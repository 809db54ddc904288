package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tidebreak/internal/permit"
)

// toolchains is what the programs on our PATH need, without the rest of the folders that they lie in.
type toolchains struct {
	home     string
	path     []string
	readable []string
	secret   []string // settings among them that may hold a login
	env      []string
}

// managers keep versions of a language in a folder, which they find through a variable once HOME has changed.
var managers = []struct{ variable, dir string }{
	{"PYENV_ROOT", ".pyenv"}, {"RBENV_ROOT", ".rbenv"}, {"NODENV_ROOT", ".nodenv"}, {"ASDF_DATA_DIR", ".asdf"},
	{"VOLTA_HOME", ".volta"}, {"MISE_DATA_DIR", ".local/share/mise"},
}

func findToolchains() (t toolchains) {
	t.home, _ = os.UserHomeDir() // With none, there is nothing of it to find.
	t.secret = []string{"/usr/etc/npmrc", "/usr/local/etc/npmrc"}
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		// A virtual environment would be read-only, so pip could install nothing.
		if dir = filepath.Clean(dir); filepath.IsAbs(dir) && exists(dir) && !exists(dir, "..", "pyvenv.cfg") {
			t.add(dir)
		}
	}
	return t
}

// of returns the toolchains that a command gets.
func (t toolchains) of(c Command) toolchains {
	home, err := filepath.EvalSymlinks(t.home)
	if !c.Guest || err != nil || home == filepath.Dir(home) { // An account with no home of its own may be given /.
		return t
	}
	atHome := func(path string) bool {
		resolved, _ := filepath.EvalSymlinks(path)
		return permit.Inside(t.home, path) || permit.Inside(home, resolved)
	}
	t.path, t.readable = slices.DeleteFunc(t.path, atHome), slices.DeleteFunc(t.readable, atHome)
	t.env = slices.DeleteFunc(t.env, func(variable string) bool {
		_, path, _ := strings.Cut(variable, "=")
		return atHome(path)
	})
	return t
}

func (t *toolchains) add(dir string) {
	defer func() {
		if !slices.Contains(t.path, dir) {
			t.path = append(t.path, dir)
		}
	}()
	for _, manager := range managers {
		root := cmp.Or(os.Getenv(manager.variable), filepath.Join(t.home, manager.dir))
		if above, _, found := strings.Cut(dir, "/"+manager.dir+"/"); found {
			root = filepath.Join(above, manager.dir)
		} else if !permit.Inside(root, dir) {
			continue
		}
		t.show(root)
		t.env = append(t.env, manager.variable+"="+root)
		// The chosen version goes before its shims, which fail when they can't rewrite themselves after an install.
		chosen, _ := os.ReadFile(filepath.Join(root, "version"))
		version, _, _ := strings.Cut(cmp.Or(os.Getenv(strings.Replace(manager.variable, "_ROOT", "_VERSION", 1)), string(chosen)), "\n")
		if prefix := filepath.Join(root, "versions", version); dir == filepath.Join(root, "shims") && exists(prefix, "bin") {
			t.path = append(t.path, filepath.Join(prefix, "bin"))
			t.hideSettings(prefix)
		}
		return
	}
	resolved, _ := filepath.EvalSymlinks(dir)
	prefix := filepath.Dir(resolved)
	if filepath.Base(resolved) == "bin" {
		dir = resolved // Its programs look for their libraries beside it.
	}
	t.show(dir)
	switch {
	case filepath.Base(resolved) != "bin" && filepath.Base(resolved) != "condabin", prefix == t.home, prefix == "/":
	case exists(prefix, "conda-meta"), exists(prefix, "pkg", "tool"), exists(prefix, "release") && exists(dir, "java"):
		t.show(prefix)
		t.hideSettings(prefix)
	case exists(prefix, ".git") && !exists(prefix, "Cellar"): // The rest of a project is no toolchain.
	case exists(dir, "rustup"):
		rustup := cmp.Or(os.Getenv("RUSTUP_HOME"), filepath.Join(filepath.Dir(prefix), ".rustup"))
		t.show(rustup)
		t.env = append(t.env, "RUSTUP_HOME="+rustup)
	default:
		for _, part := range []string{"bin", "lib", "lib64", "libexec", "include", "Cellar", "opt", "share/uv/python", "share/uv/tools", "share/pipx/venvs", "pipx/venvs"} {
			t.show(filepath.Join(prefix, part))
		}
	}
}

// show never takes in the home folder, whatever PATH says. Nor does it follow a link to a
// folder of another name, which a command could have left where it was once allowed to write.
func (t *toolchains) show(path string) {
	resolved, err := filepath.EvalSymlinks(path)
	home, _ := filepath.EvalSymlinks(t.home)
	if err == nil && filepath.Base(resolved) == filepath.Base(path) && resolved != "/tmp" && !permit.Inside(resolved, home) {
		t.readable = append(t.readable, path)
	}
}

func (t *toolchains) hideSettings(prefix string) {
	for _, name := range []string{".condarc", "pip.conf", "etc/npmrc"} {
		t.secret = append(t.secret, filepath.Join(prefix, name))
	}
}

func exists(path ...string) bool {
	_, err := os.Stat(filepath.Join(path...))
	return err == nil
}
