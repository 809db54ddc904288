//go:build realparts

package files

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestSearchIgnoresWhatGitDoes(t *testing.T) {
	w := newWorld(t)
	dirs := []string{"", "a/", "a/b/", "b/", "[a]/"}
	for _, dir := range dirs {
		w.plant(w.env.Workspace, tree{dir + "x.log": "", dir + "y.txt": "", dir + "#z": "", dir + "c/a": "", dir + "s p": ""})
	}
	git := func(arguments ...string) string {
		cmd := exec.Command("git", append([]string{"-c", "core.excludesFile=" + os.DevNull}, arguments...)...)
		cmd.Dir, cmd.Env = w.env.Workspace, []string{"GIT_CONFIG_NOSYSTEM=1"}
		output, err := cmd.Output()
		check(t, err)
		return string(output)
	}
	git("init", "--quiet")
	rule := rapid.Custom(func(t *rapid.T) string {
		names := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "c", "*", "**", "*.log", "?.txt", "[x-y].*", "[!a]", `\#z`, "#z", `s\ p`, `\[a]`}), 1, 3)
		return rapid.SampledFrom([]string{"", "", "!", "/", "!/"}).Draw(t, "start") +
			strings.Join(names.Draw(t, "names"), "/") + rapid.SampledFrom([]string{"", "", "/", " ", "\r"}).Draw(t, "end")
	})
	rapid.Check(t, func(t *rapid.T) {
		for _, dir := range dirs {
			w.plant(w.env.Workspace, tree{dir + ".gitignore": strings.Join(rapid.SliceOfN(rule, 0, 4).Draw(t, dir), "\n") + "\n"})
		}
		want := slices.Sorted(strings.Lines(git("ls-files", "--others", "--exclude-standard")))
		got := slices.Sorted(strings.Lines(w.call("search_files", args{"glob": "*", "path": "."}) + "\n"))
		got = slices.DeleteFunc(got, func(line string) bool { return strings.HasSuffix(line, "]\n") })
		if !slices.Equal(got, want) {
			t.Fatalf("found %q, and git %q", got, want)
		}
	})
}
