// Package e2e tests the real binary as its users meet it. Only the model is scripted.
package e2e

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"tidebreak/internal/model"
	"tidebreak/internal/model/scripted"
	"tidebreak/internal/node"
)

var binary, self string

var findRaces = flag.Bool("races", false, "build tidebreak with the race detector, and fail on any report")

func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == "ledger" {
		serveLedger(os.Args[2])
		return
	}
	flag.Parse()
	dir, err := os.MkdirTemp("", "tidebreak-e2e-")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir) //nolint:errcheck // It is only scratch.
	binary = filepath.Join(dir, "tidebreak.exe")
	out, buildErr := exec.Command("go", "build", fmt.Sprint("-race=", *findRaces), "-o", binary, "tidebreak/cmd/tidebreak").CombinedOutput()
	if self, err = os.Executable(); errors.Join(err, buildErr) != nil {
		log.Panicf("%v %v\n%s", err, buildErr, out)
	}
	m.Run()
}

// serveLedger is an MCP server with an outside effect: its one tool appends a line to a file.
func serveLedger(path string) {
	type entry struct {
		Text string `json:"text"`
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "ledger"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "append"}, func(_ context.Context, _ *mcp.CallToolRequest, e entry) (*mcp.CallToolResult, any, error) {
		file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
		if err == nil {
			_, err = file.WriteString(e.Text + "\n")
		}
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "Appended " + e.Text}}}, nil, errors.Join(err, file.Close())
	})
	// With a number for a path, it has that many tools of a usual size.
	extra, _ := strconv.Atoi(path)
	for i := 1; i < extra; i++ {
		mcp.AddTool(server, &mcp.Tool{Name: fmt.Sprint("tool_", i), Description: strings.Repeat("It does one of many things. ", 12) + fmt.Sprint("Topic", i)},
			func(context.Context, *mcp.CallToolRequest, entry) (*mcp.CallToolResult, any, error) {
				return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: fmt.Sprint("Ran tool ", i)}}}, nil, nil
			})
	}
	_ = server.Run(context.Background(), &mcp.StdioTransport{})
}

// A user has a home, a data folder and a model of their own.
type user struct {
	t         testing.TB
	dir, data string
	env       []string
}

func newUser(t testing.TB, m model.Model) *user {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	provider := httptest.NewServer(scripted.Serve(m))
	t.Cleanup(provider.Close)
	u := &user{t: t, dir: dir, data: filepath.Join(dir, "data")}
	u.env = []string{
		"HOME=" + dir, "PATH=" + os.Getenv("PATH"), "TIDEBREAK_DATA_DIR=" + u.data,
		"TIDEBREAK_OPENAI_COMPATIBLE_BASE_URL=" + provider.URL + "/v1",
		"TIDEBREAK_SECRET_KEY=" + strings.Repeat("A", 43) + "=", // keeps tests out of the real credential store
	}
	if *findRaces {
		u.failOnRaces()
	}
	return u
}

// failOnRaces has reports written to files, since a process that is killed has no exit code to tell of them.
func (u *user) failOnRaces() {
	reports := filepath.Join(u.t.TempDir(), "race")
	u.env = append(u.env, "GORACE=atexit_sleep_ms=0 log_path="+reports)
	u.t.Cleanup(func() {
		found, _ := filepath.Glob(reports + ".*")
		for _, path := range found {
			report, err := os.ReadFile(path)
			u.t.Error(string(report), err)
		}
	})
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (u *user) command(args ...string) *exec.Cmd {
	cmd := exec.Command(binary, args...)
	cmd.Dir, cmd.Env = u.dir, u.env
	return cmd
}

// run returns a command's standard output, and fails the test unless it exits with code.
func (u *user) run(code int, args ...string) string {
	u.t.Helper()
	cmd, stderr := u.command(args...), new(strings.Builder)
	cmd.Stderr = stderr
	out, err := cmd.Output()
	if cmd.ProcessState.ExitCode() != code {
		u.t.Errorf("tidebreak %q: %v, want exit code %d\n%s%s", args, err, code, out, stderr)
	}
	return strings.TrimSpace(string(out))
}

// A server is a running `tidebreak serve`.
type server struct {
	node.Listening
	cmd    *exec.Cmd
	stderr *bufio.Reader
}

func (u *user) serve() *server {
	u.t.Helper()
	s := &server{cmd: u.command("serve", "--listen", "127.0.0.1:0")}
	stderr, err := s.cmd.StderrPipe()
	must(u.t, errors.Join(err, s.cmd.Start()))
	u.t.Cleanup(s.kill)
	s.stderr = bufio.NewReader(stderr)
	first, _ := s.stderr.ReadString('\n')
	listening, err := os.ReadFile(filepath.Join(u.data, "listen.json"))
	if err = errors.Join(err, json.Unmarshal(listening, &s.Listening)); err != nil {
		u.t.Fatal(fmt.Errorf("%s%w", first, err))
	}
	return s
}

func (s *server) kill() {
	_ = s.cmd.Process.Kill()
	_ = s.cmd.Wait()
}

// log kills the server, and returns what it printed after its first line.
func (s *server) log() string {
	_ = s.cmd.Process.Kill()
	text, _ := io.ReadAll(s.stderr)
	return string(text)
}
