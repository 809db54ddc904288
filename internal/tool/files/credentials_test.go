//go:build unix

package files

import (
	"path/filepath"
	"testing"
)

func TestAConnectedHomeKeepsItsCredentials(t *testing.T) {
	w := newWorld(t)
	t.Setenv("HOME", w.home)
	w.plant(w.home, tree{
		".ssh/id": "a secret", ".netrc": "a secret", ".config/gh/hosts.yml": "a secret", "dotfiles/aws/keys": "a secret", ".aws": "-> dotfiles/aws",
		"shortcut": "-> .ssh", ".config/editor": "no secret",
	})
	w.env.Folders = nil
	w.connect(w.home, true)
	at := func(name string) string { return filepath.Join(w.home, name) }
	for _, name := range []string{".ssh/id", ".netrc", ".config/gh/hosts.yml", ".aws/keys", "dotfiles/aws/keys", "shortcut/id"} {
		w.refuse("read_file", args{"path": at(name)}, "keys or sign-ins")
	}
	w.refuse("write_file", args{"path": at(".ssh/authorized_keys"), "content": "x"}, "keys or sign-ins")
	w.refuse("move_files", args{"moves": []args{{"from": at(".config"), "to": at("config")}}}, "keys or sign-ins")
	w.refuse("move_files", args{"moves": []args{{"from": at("dotfiles"), "to": at("old")}}}, "keys or sign-ins")
	check(t, Ferry(w.data).HandDown(t.Context(), w.env, w.job(), []string{at(".config")}))
	w.wantTree(w.job().Workspace, tree{".config/editor": "no secret"})
	w.want("search_files", args{"pattern": "secret"}, at(".config/editor")+":1: no secret")

	w.connect(at(".ssh"), false)
	w.want("search_files", args{"pattern": "secret", "path": at(".ssh")}, at(".ssh/id")+":1: a secret")
}

func TestAHomeThatIsServedKeepsItsCredentials(t *testing.T) {
	w := newWorld(t)
	t.Setenv("HOME", w.home)
	w.plant(w.home, tree{".ssh/id": "a secret"})
	w.env.Workspace, w.env.Folders = w.home, nil
	w.refuse("read_file", args{"path": ".ssh/id"}, "keys or sign-ins")
}
