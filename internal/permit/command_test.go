package permit

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

var offline = Network{Reach: NoNetwork}

func run(text string) Action { return Command{Text: text, Network: offline}.Action() }

func TestWhatAPrefixCovers(t *testing.T) {
	grants := WiderOffer(run("git status -s"))
	for _, text := range []string{"git status", " git  status --short\n", `git "status" 'a; b' *.go`, "git status;", "git status # a note"} {
		if Decide(Ask, grants, run(text)) != RunsByGrant {
			t.Errorf("%q asks", text)
		}
	}
	for _, text := range []string{
		"git status; rm x", "git status && rm x", "git status | sh", "git status &", "git status\nrm x", "git status # \\\nrm x", "git status\r",
		"git status $(rm x)", "git status `rm x`", `git status "$(rm x)"`, "git status <(rm x)", "git status $X", "git status $((1))", `git status $'\n'`,
		"git status > x", "git status <<< x", "FOO=1 git status", "! git status", "(git status)", "time git status", "git() { rm x; }",
		"git statusx", "git stat*", "git", "./git status", "'git status'", "git status '", "git status " + strings.Repeat("a", maxParsed), "",
	} {
		if Decide(Ask, grants, run(text)) != Asks {
			t.Errorf("%q is covered", text)
		}
	}
}

func TestWhichPrefixIsOffered(t *testing.T) {
	for text, want := range map[string]string{
		"ls -la": "ls", "cat a.txt": "cat", "go test ./...": "go test", "npm run build -- -w": "npm run build", "pip3 install x": "pip3 install",
		"python3 -m pip install x": "python3 -m pip install", "python3 -m pip": "", "python3 -m pdb x": "",
		"sh -c ls": "", "env ls": "", "xargs ls": "", "sudo ls": "", "python3.12 -c 1": "", "node a.js": "", "/bin/sh x": "", "find . -name x": "",
		"git -c a=b status": "", "git config a b": "", "npm exec x": "", "uv run x": "", "timeout 5 ls": "", "ls | wc": "",
	} {
		if got := prefixOf(text); got != want || (WiderOffer(run(text)) != nil) != (want != "") {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
	if Offer(nil, run("ls | wc")) == nil || Offer(nil, run("ls '")) != nil {
		t.Error("a whole command is offered exactly if it can be parsed")
	}
}

func TestAPrefixCoversQuotedTextAndNoMore(t *testing.T) {
	grants := WiderOffer(run("git status"))
	pieces := rapid.SampledFrom([]string{"a", " ", ";", "&", "|", "$(a)", "`a`", ">", `"`, `\`, "#", "é"})
	rapid.Check(t, func(t *rapid.T) {
		args := rapid.SliceOfN(rapid.Map(rapid.SliceOfN(pieces, 0, 5), func(p []string) string { return strings.Join(p, "") }), 1, 3).Draw(t, "arguments")
		text := "git status '" + strings.Join(args, "' '") + "'"
		if got := plainWords(text); len(got) < 2 || !slices.Equal(got[2:], args) || Decide(Ask, grants, run(text)) != RunsByGrant {
			t.Fatalf("%s was read as %q", text, got)
		}
		more := rapid.SampledFrom([]string{";a", "&a", "|a", "\na", "$(a)", "`a`", ">a", "<a", "${a}", `"$a"`, "||a"}).Draw(t, "more")
		if Decide(Ask, grants, run(text+more)) != Asks {
			t.Fatalf("%s is covered", text+more)
		}
	})
}

var policies = rapid.SampledFrom([]Network{offline, {Reach: Registries}, {Reach: Public}, {Listed, []string{"a.com"}}, {Listed, []string{"*.b.com", "a.com"}}})

func TestCommandGrantProperties(t *testing.T) {
	folders := rapid.SampledFrom([]Folder{{notes, false}, {notes, true}, {notes + "/.git", true}})
	commands := rapid.Custom(func(t *rapid.T) Command {
		c := Command{
			Text: rapid.SampledFrom([]string{"git status", "git status -s", "git status; rm x"}).Draw(t, "text"), Network: policies.Draw(t, "network"),
			Folders: rapid.SliceOfN(folders, 0, 2).Draw(t, "folders"), Unconfined: rapid.SampledFrom([]string{"", "", "", "why"}).Draw(t, "unconfined"),
		}
		return c
	})
	rapid.Check(t, func(t *rapid.T) {
		approved, later := commands.Draw(t, "approved"), commands.Draw(t, "later")
		grants := slices.Concat(Offer(nil, approved.Action()), WiderOffer(approved.Action()))
		action := later.Action()
		action.AlwaysAsks = later.Unconfined != "" && rapid.Bool().Draw(t, "asks")
		if grants != nil && Decide(Ask, grants, approved.Action()) != RunsByGrant {
			t.Fatal("an offer doesn't cover its own call")
		}
		if Decide(Plan, grants, action) != Refused || (Decide(Allow, grants, action) == Asks) != action.AlwaysAsks {
			t.Fatal("Plan or Allow all gave the wrong verdict")
		}
		if Decide(Ask, []Grant{{Kind: WorkspaceWrites}, {Kind: FolderWrites, Path: notes}}, action) != Asks || Decide(Ask, grants, Action{Class: Workspace}) != Asks {
			t.Fatal("grants of writes and of commands covered each other's calls")
		}
		if Decide(Ask, grants, action) != RunsByGrant {
			return
		}
		for _, f := range later.Folders {
			if strings.HasSuffix(f.Path, ".git") || !slices.Contains(approved.Folders, f) && !slices.Contains(approved.Folders, Folder{f.Path, true}) {
				t.Fatalf("%v was not granted", f)
			}
		}
		if later.Unconfined != "" || later.Network.Reach != NoNetwork && approved.Network.Reach == NoNetwork || later.Network.Reach == Public && approved.Network.Reach != Public {
			t.Fatal("a command got further than the one that was granted")
		}
	})
}

func TestWithinAllowsNoMoreThanEither(t *testing.T) {
	allowed := func(n Network) [4]bool {
		wild, _ := n.Lists("x.b.com", "443")
		_, private := n.Lists("a.com", "443")
		return [4]bool{n.Reach == Public, n.Reach == Public || n.Reach == Registries, n.Reach == Public || wild, private}
	}
	rapid.Check(t, func(t *rapid.T) {
		a, b := policies.Draw(t, "a"), policies.Draw(t, "b")
		for i, both := range allowed(a.Within(b)) {
			if both != (allowed(a)[i] && allowed(b)[i]) {
				t.Fatalf("got %v", a.Within(b))
			}
		}
	})
}

func TestHostsAreNormalized(t *testing.T) {
	got, err := Network{Listed, []string{" B.com. ", "b.com", "*.a.com:0443", "::1", "[::ffff:10.0.0.1]:80"}}.Normalized()
	if want := "*.a.com:443, 10.0.0.1:80, [::1], b.com"; err != nil || got.String() != want {
		t.Errorf("got %v, %v", got, err)
	}
	for _, host := range []string{"", "*", "*.com", "a.*.com", "https://a.com", "a.com/x", "a.com:0", "a.com:70000", "u@a.com", "127.1", "bücher.de"} {
		if _, err := (Network{Listed, []string{host}}).Normalized(); err == nil {
			t.Errorf("%q was taken", host)
		}
	}
}
