//go:build unix

package sandbox

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tidebreak/internal/permit"
)

func TestTheProfileForMacOS(t *testing.T) {
	home, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	for _, dir := range []string{"share/data/work", ".ssh", "repo/.git", `a "b"`} {
		must(t, os.MkdirAll(filepath.Join(home, dir), 0o700))
	}
	c := Command{Workspace: home + "/share/data/work", Private: home + "/share/data", Folders: []permit.Folder{{Path: home, Writable: true}, {Path: home + `/a "b"`}}}
	places, err := layOut(c, toolchains{home: home}, nil)
	must(t, err)
	got := strings.ReplaceAll(strings.TrimPrefix(profile(places, &net.TCPAddr{Port: 4000}), profileBase), home, "~")
	want := `(allow file-read* file-write* (subpath "~"))(deny file-write-unlink (literal "~"))
(deny file-read* file-write* (subpath "~/.ssh"))
(allow file-read* (subpath "~/a \"b\""))(deny file-write* (subpath "~/a \"b\""))
(allow file-read* (subpath "~/repo/.git"))(deny file-write* (subpath "~/repo/.git"))
(allow file-read* file-write* (subpath "~/share"))(deny file-write-unlink (literal "~/share"))
(deny file-read* file-write* (subpath "~/share/data"))
(allow file-read* file-write* (subpath "~/share/data/work"))(deny file-write-unlink (literal "~/share/data/work"))
(allow file-read-metadata (vnode-type DIRECTORY))
(allow network-outbound (remote tcp "localhost:4000"))
(allow mach-lookup (global-name "com.apple.trustd.agent"))
`
	if got != want {
		t.Errorf("got\n%s", got)
	}
	places, err = layOut(c, toolchains{home: home}, darwinSystem)
	must(t, err)
	if offline := profile(places, nil); strings.Contains(offline, "network") || !strings.Contains(offline, "(deny default)") {
		t.Errorf("with no proxy:\n%s", offline)
	}
}

func TestNoRepositoryIsLeftUnguarded(t *testing.T) {
	site := filepath.Join(t.TempDir(), "skills", ".site")
	must(t, os.MkdirAll(site+"/.git", 0o700))
	must(t, os.MkdirAll(site+"/src", 0o700))
	c := Command{Workspace: "/work", Private: "/private", Folders: []permit.Folder{{Path: site, Writable: true}}}
	places, err := layOut(c, toolchains{}, nil)
	must(t, err)
	if want := []place{{site, writable, true}, {site + "/.git", readable, true}}; !slices.Equal(slices.DeleteFunc(places, func(p place) bool { return p.path == "/work" }), want) {
		t.Errorf("got %v", places)
	}
	for i := range maxGuards {
		must(t, os.MkdirAll(fmt.Sprint(site, "/", i, "/.git"), 0o700))
	}
	if _, err := layOut(c, toolchains{}, nil); err == nil || !strings.Contains(err.Error(), "further down") {
		t.Errorf("with too many: %v", err)
	}
}
