//go:build postgres && linux

package e2e

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"tidebreak/internal/api"
	"tidebreak/internal/model"
	"tidebreak/internal/node"
)

// An operator runs nodes on one database and one data folder.
type operator struct {
	*user
	db *postgres
}

func newOperator(t testing.TB, m model.Model, env ...string) *operator {
	o := &operator{newUser(t, m), startPostgres(t)}
	o.env = append(append(o.env, "TIDEBREAK_DATABASE_URL="+o.db.url), env...)
	return o
}

// A clusterNode is one `tidebreak serve` of several.
type clusterNode struct {
	*api.Client
	t          testing.TB
	cmd        *exec.Cmd
	url, token string
	ended      chan struct{}

	mu      sync.Mutex
	printed strings.Builder
}

var servingAt = regexp.MustCompile(`serving at (http\S+)`)

// start starts nodes all at once.
func (o *operator) start(count int) (nodes []*clusterNode) {
	o.t.Helper()
	urls := make([]chan string, count)
	for i := range count {
		n := &clusterNode{t: o.t, cmd: o.command("serve", "--listen", "127.0.0.1:0"), ended: make(chan struct{})}
		stderr, err := n.cmd.StderrPipe()
		must(o.t, err)
		must(o.t, n.cmd.Start())
		o.t.Cleanup(func() { _ = n.cmd.Process.Kill(); <-n.ended })
		nodes, urls[i] = append(nodes, n), make(chan string, 1)
		go n.read(stderr, urls[i])
	}
	for i, n := range nodes {
		if n.url = <-urls[i]; n.url == "" {
			o.t.Fatalf("a node did not start:\n%s", n.output())
		}
		token, err := os.ReadFile(filepath.Join(o.data, "token"))
		must(o.t, err)
		n.token = string(token)
		n.Client, err = api.Remote(n.url, n.token)
		must(o.t, err)
	}
	return nodes
}

func (n *clusterNode) read(stderr io.Reader, url chan<- string) {
	defer close(n.ended)
	defer close(url)
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		n.mu.Lock()
		n.printed.WriteString(lines.Text() + "\n")
		n.mu.Unlock()
		if found := servingAt.FindStringSubmatch(lines.Text()); found != nil {
			url <- found[1]
		}
	}
	_ = n.cmd.Wait() // Tests read its state.
}

func (n *clusterNode) output() string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.printed.String()
}

func (n *clusterNode) asServer() *server {
	return &server{Listening: node.Listening{URL: n.url, Token: n.token}}
}

func (n *clusterNode) signal(signal os.Signal) { must(n.t, n.cmd.Process.Signal(signal)) }

func (n *clusterNode) get(path, token string) (int, string) {
	n.t.Helper()
	request, err := http.NewRequestWithContext(n.t.Context(), http.MethodGet, n.url+path, nil)
	must(n.t, err)
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	must(n.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(n.t, err)
	return response.StatusCode, string(body)
}

// hasMetric reports whether a line of the node's metrics starts so.
func (n *clusterNode) hasMetric(start string) bool {
	_, body := n.get("/metrics", n.token)
	return strings.Contains("\n"+body, "\n"+start)
}

func (n *clusterNode) isWorking() bool { return !n.hasMetric("tidebreak_turns_working 0") }

func (n *clusterNode) begin(text string) string {
	n.t.Helper()
	made, err := api.CreateChat.Call(n.t.Context(), n.Client, api.NewChat{Body: api.ChatSettings{Mode: "allow", Model: "openai-compatible/scripted"}})
	must(n.t, err)
	_, err = api.Send.Call(n.t.Context(), n.Client, api.Sending{Chat: made.ID, Body: api.NewMessage{Text: text}})
	must(n.t, err)
	return made.ID
}

func (n *clusterNode) chat(id string) api.Chat {
	n.t.Helper()
	now, err := api.GetChat.Call(n.t.Context(), n.Client, api.ChatRef{Chat: id})
	must(n.t, err)
	return now
}

// eventually returns how long it took for a condition to hold.
func eventually(t testing.TB, what string, holds func() bool) time.Duration {
	t.Helper()
	began := time.Now()
	for ticks := time.Tick(50 * time.Millisecond); !holds(); <-ticks {
		if time.Since(began) > time.Minute {
			t.Fatalf("never: %s", what)
		}
	}
	return time.Since(began)
}
