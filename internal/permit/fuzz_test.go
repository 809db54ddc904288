package permit

import (
	"regexp"
	"strings"
	"testing"
)

// The pattern shares nothing with the parser: outside single quotes, nothing is left that could run or redirect.
func FuzzAPrefixCoversOneProgram(f *testing.F) {
	for _, command := range []string{`git status -s 'a;b' "c d" # e`, "git status; rm x", `git "sta"tus $(rm x) <(a) >b`, "A=1 git status &", "git status `a` \\\n$'b' {c,d}"} {
		f.Add(command)
	}
	harmless := regexp.MustCompile("^(?:[^;&|<>()$`\\\\\n'\"]|'[^']*'|\"[^\"$`\\\\]*\")*(?: #[^\n]*|; *(?:#[^\n]*)?)?$")
	granted := Grant{Kind: CommandPrefix, Command: &Command{Text: "git status"}}
	f.Fuzz(func(t *testing.T, command string) {
		bare := strings.Fields(strings.NewReplacer(`"`, "", "'", "", ";", " ").Replace(command))
		if granted.coversCommand(&Command{Text: command}) && (!harmless.MatchString(strings.Trim(command, " \n")) || bare[0] != "git" || bare[1] != "status") {
			t.Fatal("it is covered")
		}
		if offered := prefixOf(command); offered != "" && !(Grant{Kind: CommandPrefix, Command: &Command{Text: offered}}).coversCommand(&Command{Text: command}) {
			t.Fatalf("%q is offered, and would not cover it", offered)
		}
	})
}

func FuzzListedHost(f *testing.F) {
	for _, host := range []string{"Example.com.", "*.example.com:0443", "[::ffff:10.0.0.5]:80", "fe80::1%eth0"} {
		f.Add(host)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		policy, err := Network{Listed, []string{typed}}.Normalized()
		if err != nil {
			return
		}
		name, port := splitPort(policy.Hosts[0])
		listed, _ := policy.Lists(strings.Replace(name, "*.", "a.", 1), port)
		if again, err := policy.Normalized(); err != nil || !again.Equal(policy) || !listed {
			t.Fatalf("it becomes %v, and then %v, %v; listed: %t", policy, again, err, listed)
		}
	})
}
