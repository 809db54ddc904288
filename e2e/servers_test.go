//go:build realparts && unix

package e2e

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"tidebreak/internal/model/scripted"
)

// reference returns the script of one of the protocol's own servers, which `make test` installs.
func reference(t *testing.T, name string) string {
	path, err := filepath.Abs("../web/node_modules/@modelcontextprotocol/server-" + name + "/dist/index.js")
	if _, statErr := os.Stat(path); errors.Join(err, statErr) != nil {
		t.Fatalf("%v: run `make test`", statErr)
	}
	return path
}

// listening starts server-everything on a free port of loopback, which it has no setting for.
func listening(t *testing.T, transport string) string {
	const onLoopback = `data:text/javascript,import {Server} from "node:net"; const {listen} = Server.prototype;
		Server.prototype.listen = function () { return listen.call(this, 0, "127.0.0.1", () => console.log("at " + this.address().port)) }`
	cmd := exec.Command("node", "--import", onLoopback, reference(t, "everything"), transport)
	stdout, err := cmd.StdoutPipe()
	must(t, errors.Join(err, cmd.Start()))
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if port, ok := strings.CutPrefix(lines.Text(), "at "); ok {
			return "http://127.0.0.1:" + port
		}
	}
	t.Fatal("it never listened")
	return ""
}

func TestRealServers(t *testing.T) {
	u := newUser(t, scripted.FromPrompt)
	note := filepath.Join(u.dir, "note.txt")
	must(t, os.WriteFile(note, []byte("High tide"), 0o600))
	u.env = append(u.env, "MEMORY_FILE_PATH="+filepath.Join(u.dir, "memory.jsonl"))
	install := exec.Command("../scripts/python-mcp-server")
	install.Stderr = os.Stderr
	python, err := install.Output()
	must(t, err)

	const sum = `get-sum {"a":2,"b":40}`
	for _, c := range []struct {
		name       string
		add        []string
		call, want string
	}{
		{"stdio", []string{"--", "node", reference(t, "everything")}, sum, "42"},
		{"http", []string{"--url", listening(t, "streamableHttp") + "/mcp"}, `get-structured-content {"location":"Chicago"}`, "temperature"},
		{"sse", []string{"--url", listening(t, "sse") + "/sse"}, sum, "42"},
		{"files", []string{"--", "node", reference(t, "filesystem"), u.dir}, fmt.Sprintf(`read_text_file {"path":%q}`, note), "High tide"},
		{"memory", []string{"--env", "MEMORY_FILE_PATH", "--", "node", reference(t, "memory")},
			`create_entities {"entities":[{"name":"Moon","entityType":"cause","observations":["pulls"]}]}`, "Moon"},
		{"python", []string{"--", strings.TrimSpace(string(python)), "--local-timezone", "UTC"},
			`convert_time {"source_timezone":"UTC","time":"01:00","target_timezone":"Asia/Tokyo"}`, "T10:00:00+09:00"},
	} {
		u.run(0, append([]string{"mcp-server", "add", c.name}, c.add...)...)
		got := u.run(0, "-p", "=> call mcp__"+c.name+"__"+c.call+" => echo", "--permission-mode", "allow")
		if !strings.Contains(got, c.want) || strings.HasPrefix(got, "Error") {
			t.Errorf("%s answered %q, want %q", c.name, got, c.want)
		}
		if c.name != "stdio" {
			u.run(0, "mcp-server", "remove", c.name)
		}
	}

	if got := u.run(0, "mcp-server", "prompt", "stdio", "args-prompt", "city=Oslo"); !strings.Contains(got, "Oslo") {
		t.Errorf("the prompt is %q", got)
	}
	const resource = "demo://resource/static/document/architecture.md"
	if offers, got := u.run(0, "mcp-server", "offers", "stdio"), u.run(0, "mcp-server", "read", "stdio", resource); !strings.Contains(offers, resource) || !strings.Contains(got, "Architecture") {
		t.Errorf("it offers %s, and the resource is %.100q", offers, got)
	}
	if got := u.run(0, "mcp-server", "read", "stdio", "demo://resource/dynamic/text/{resourceId}", "resourceId=7"); !strings.Contains(got, "Resource 7") {
		t.Errorf("the template gave %q", got)
	}

	// A question from a running call is answered at the terminal, or from elsewhere while the command waits.
	const ask = "=> call mcp__stdio__trigger-elicitation-request => echo"
	term := u.atTerminal(t, "-p", ask, "--permission-mode", "allow")
	term.at("In the words of the MCP server stdio", "")
	term.at("Go on with this?", "n\n")
	term.at("declined", "")

	piped := u.command("-p", ask, "--permission-mode", "allow")
	stderr, err := piped.StderrPipe()
	must(t, errors.Join(err, piped.Start()))
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		if rest, ok := strings.CutPrefix(lines.Text(), "  tidebreak inbox answer "); ok {
			u.run(0, "inbox", "deny", strings.Fields(rest)[0])
		}
	}
	must(t, piped.Wait())
}
