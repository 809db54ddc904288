package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// The manual's sh blocks are also run, by a test in e2e. This covers the commands in its sentences too.
func TestTheDocsNameOnlyRealCommandsAndFlags(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md") // The pattern is sound.
	mentions := regexp.MustCompile("(?m)(?:^|`)tidebreak ([^`#\n]+)")
	words, flags, found := regexp.MustCompile(`^[a-z][a-z-]*( [a-z][a-z-]*)*\b`), regexp.MustCompile(`[ \[]--([a-z-]+)`), 0
	for _, page := range append(pages, "../../README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, mention := range mentions.FindAllStringSubmatch(string(text), -1) {
			found++
			line, _, _ := strings.Cut(mention[1], " && ")
			line, _, _ = strings.Cut(line, " -- ")
			root := (&app{}).root()
			root.InitDefaultCompletionCmd()
			command, rest, err := root.Find(strings.Fields(words.FindString(line)))
			if err != nil || command.HasSubCommands() && len(rest) > 0 {
				t.Errorf("%s: there is no `tidebreak %s`", page, line)
				continue
			}
			command.InitDefaultHelpFlag()
			for _, flag := range flags.FindAllStringSubmatch(" "+line, -1) {
				if command.Flag(flag[1]) == nil {
					t.Errorf("%s: `%s` has no --%s", page, command.CommandPath(), flag[1])
				}
			}
		}
	}
	if found < 100 {
		t.Errorf("only %d commands were found", found)
	}
}
