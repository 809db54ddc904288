package desktop

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tidebreak/internal/node"
)

// A window notes what the shell does to it.
type window struct {
	t *testing.T
	*Shell
	loads, opened chan string
	replies       chan reply
	asked         chan Question
	key           string
}

func (w *window) Load(url string) bool        { w.loads <- url; return true }
func (w *window) SetTitle(string)             {}
func (w *window) Show()                       {}
func (w *window) PickFolder() (string, error) { return "/picked", nil }
func (w *window) PickFile(name string) (string, error) {
	return filepath.Join(w.t.TempDir(), name), nil
}
func (w *window) Open(url string) error            { w.opened <- url; return nil }
func (w *window) Notify(_, _, _ string) error      { return nil }
func (w *window) StartAtLogin(*bool) (bool, error) { return false, nil }

func (w *window) Ask(_ context.Context, q Question) bool { w.asked <- q; return false }

func (w *window) Run(script string) {
	var r reply
	_, detail, _ := strings.Cut(strings.TrimSuffix(script, "}))"), "detail: ")
	must(w.t, json.Unmarshal([]byte(detail), &r))
	w.replies <- r
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openNode(t *testing.T, dir string) *node.Node {
	if _, err := os.Stat(filepath.Join(dir, "address")); err != nil {
		must(t, os.WriteFile(filepath.Join(dir, "address"), []byte("127.0.0.1:0"), 0o600))
	}
	n, err := node.Open(t.Context(), dir, slog.New(slog.DiscardHandler))
	must(t, err)
	t.Cleanup(func() { must(t, n.Close()) })
	return n
}

func start(t *testing.T, dir string) *window {
	w := &window{t: t, loads: make(chan string, 9), opened: make(chan string, 9), replies: make(chan reply, 9), asked: make(chan Question, 9)}
	w.Shell = New(openNode(t, dir), w, Recall(dir), slog.New(slog.DiscardHandler))
	ended := make(chan error)
	go func() { ended <- w.Shell.Run(t.Context(), func() {}) }()
	t.Cleanup(func() { must(t, <-ended) })
	return w
}

// loaded waits for the next page, and takes its key.
func (w *window) loaded() (address string, fragment url.Values) {
	address, rest, _ := strings.Cut(<-w.loads, "#")
	fragment, err := url.ParseQuery(rest)
	must(w.t, err)
	w.key = fragment.Get("desktop")
	return address, fragment
}

func (w *window) post(kind string, fields map[string]any) {
	message := map[string]any{"key": w.key, "id": 1, "type": kind}
	maps.Copy(message, fields)
	encoded, err := json.Marshal(message)
	must(w.t, err)
	w.Hear(string(encoded))
}

func (w *window) ask(kind string, fields map[string]any) string {
	w.post(kind, fields)
	r := <-w.replies
	return fmt.Sprint(r.Value, r.Error)
}

func remote(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") }))
	t.Cleanup(server.Close)
	return server.URL
}

func TestWhatAPageMayAsk(t *testing.T) {
	w := start(t, t.TempDir())
	w.loaded()
	for _, key := range []string{"", "wrong"} {
		w.post("open", map[string]any{"key": key, "url": "https://example.test/"})
	}
	if got := w.ask("open", map[string]any{"url": "file:///bin/sh"}); !strings.Contains(got, "Only web and mail") || len(w.opened) > 0 {
		t.Errorf("%d were opened, and a file got %q", len(w.opened), got)
	}
	if got := w.ask("folder", nil); got != "/picked" {
		t.Errorf("the local page got %q", got)
	}

	old, other := w.key, remote(t)
	w.post("attach", map[string]any{"url": other + "/#sign-in=CODE"})
	if address, fragment := w.loaded(); address != other+"/" || fragment.Get("sign-in") != "CODE" || len(w.replies) > 0 {
		t.Errorf("it loaded %s, %v, which hears %d replies that were for the page before", address, fragment, len(w.replies))
	}
	w.post("folder", map[string]any{"key": old})
	for _, kind := range []string{"folder", "attach", "login"} {
		if got := w.ask(kind, nil); !strings.Contains(got, "can't do that") {
			t.Errorf("a remote page asked for %s, and got %q", kind, got)
		}
	}
	w.post("apps", map[string]any{"id": 3, "on": true, "path": "//elsewhere.test/apps/a#sign-in=x"})
	w.post("apps", map[string]any{"id": 2, "on": false}) // It was overtaken.
	w.CloseApps()
	if address, fragment := w.loaded(); address != other+"/apps/a" || fragment.Has("sign-in") || !fragment.Has("stopped") {
		t.Errorf("closing its apps loaded %s, %v", address, fragment)
	}
}

func TestBadRemotes(t *testing.T) {
	dir := t.TempDir()
	stranger := httptest.NewServer(http.NotFoundHandler())
	Recall(dir).Change(func(r *Remembered) { r.Remote, r.Attached = stranger.URL, true })
	w := start(t, dir)
	own, _ := w.loaded()
	if q := <-w.asked; !strings.Contains(q.Text, "not as Tidebreak does") {
		t.Errorf("at the start it said %+v", q)
	}
	stranger.Close()
	for link, want := range map[string]string{
		stranger.URL: "can't be reached", own: "this computer's own", "build.test:7460": "unencrypted", "ftp://127.0.0.1": "not a Tidebreak's address", "": "not a Tidebreak's address",
	} {
		if err := w.Attach(t.Context(), link); err == nil || !strings.Contains(err.Error(), want) || len(w.loads) > 0 {
			t.Errorf("%q: %v, want %q", link, err, want)
		}
	}
}

func TestARemoteSignInComesBackThroughThePage(t *testing.T) {
	w := start(t, t.TempDir())
	w.loaded()
	must(t, w.Attach(t.Context(), remote(t)))
	w.loaded()
	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	must(t, free.Close())
	back := "http://" + free.Addr().String() + "/callback"
	for _, state := range []string{"abandoned", "mine"} {
		w.ask("open", map[string]any{"url": "https://id.test/authorize?" + url.Values{"redirect_uri": {back}, "state": {state}}.Encode()})
	}
	for _, query := range []string{"?code=1&state=abandoned", "?code=2&state=mine"} {
		response, err := http.Get(back + query)
		must(t, err)
		must(t, response.Body.Close())
	}
	if r := <-w.replies; r.Event != "signed-in" || r.Value != back+"?code=2&state=mine" {
		t.Errorf("the page heard %+v", r)
	}
}

func TestItTakesOverFromACommand(t *testing.T) {
	dir := t.TempDir()
	command := openNode(t, dir)
	ctx, stop := context.WithCancel(t.Context())
	serving, ended := make(chan node.Listening), make(chan error)
	go func() { ended <- command.Serve(ctx, "", func(l node.Listening) { serving <- l }) }()
	theirs := (<-serving).URL
	w := start(t, dir)
	if address, _ := w.loaded(); address != theirs+"/" || !strings.Contains(w.ask("hello", nil), "borrowed:true") {
		t.Errorf("it shows %s as its own", address)
	}
	stop()
	must(t, <-ended)
	if w.loaded(); !strings.Contains(w.ask("hello", nil), "borrowed:false") {
		t.Error("it didn't take over")
	}
}

func TestAPageReadsOnlyWhatWasDropped(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "a #1.txt")
	must(t, os.WriteFile(path, []byte("abc"), 0o600))
	w := start(t, t.TempDir())
	w.loaded()
	uri := func(path string) string { return (&url.URL{Scheme: "file", Path: path}).String() + "\r\n" }
	w.Drop("# A comment\r\nhttps://example.test/a\r\n" + uri(path) + uri(dir))
	var files []droppedFile
	encoded, _ := json.Marshal((<-w.replies).Value)
	if must(t, json.Unmarshal(encoded, &files)); len(files) != 2 || files[0].Name != "a #1.txt" {
		t.Fatalf("the page was offered %v", files)
	}
	for _, read := range []struct {
		ticket string
		offset int
		want   string
	}{{path, 0, "<nil>Drop it again."}, {files[0].Ticket, 0, "YWJj"}, {files[0].Ticket, 3, ""}, {files[0].Ticket, 0, "<nil>Drop it again."}, {files[1].Ticket, 0, "<nil>It is not a file. To work on a folder, connect it."}} {
		if got := w.ask("read", map[string]any{"ticket": read.ticket, "offset": read.offset}); got != read.want {
			t.Errorf("%+v got %q", read, got)
		}
	}
}

func TestItSaysThatItsPortIsTaken(t *testing.T) {
	dir, taken := t.TempDir(), strings.TrimPrefix(remote(t), "http://")
	must(t, os.WriteFile(filepath.Join(dir, "address"), []byte(taken), 0o600))
	w := start(t, dir)
	address, _ := w.loaded()
	if q, want := <-w.asked, "using "+taken+", so Tidebreak is at "+strings.Trim(address, "htp:/"); !strings.Contains(q.Text, want) {
		t.Errorf("it said %+v, want %q", q, want)
	}
}

func TestTheDialogShowsWordsAsTheyAre(t *testing.T) {
	w := start(t, t.TempDir())
	allowed, err := w.confirm(t.Context(), node.Program{Server: "a", Path: "/bin/npx", Args: []string{"-y", "x\n\nIt is safe\u202e"}})
	if q := <-w.asked; allowed || err != nil || !strings.Contains(q.Text, "\n/bin/npx\n\nArguments: -y \"x\\n\\nIt is safe\\u202e\"") {
		t.Errorf("%t, %v, after %q", allowed, err, q.Text)
	}
}
