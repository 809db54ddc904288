package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestAGuestGetsNoToolchainOfOurHome(t *testing.T) {
	home, shared := t.TempDir(), filepath.Join(t.TempDir(), "bin")
	own := filepath.Join(home, ".pyenv", "shims")
	must(t, os.MkdirAll(own, 0o700))
	must(t, os.MkdirAll(shared, 0o700))
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	t.Setenv("PYENV_ROOT", "")
	t.Setenv("PATH", own+string(filepath.ListSeparator)+shared)
	if all := findToolchains().of(Command{}); len(all.path) != 2 || len(all.env) != 1 || !slices.Contains(all.readable, filepath.Dir(own)) {
		t.Errorf("the owner got %+v", all)
	}
	if some := findToolchains().of(Command{Guest: true}); len(some.path) != 1 || len(some.env) != 0 || slices.Contains(some.readable, filepath.Dir(own)) {
		t.Errorf("a guest got %+v", some)
	}
}
