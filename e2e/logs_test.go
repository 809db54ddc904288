package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"tidebreak/internal/api"
	"tidebreak/internal/model/scripted"
	"tidebreak/internal/tool/mcp/mcptest"
)

// awaitLog returns the log once it has a text.
func (u *user) awaitLog(text string) string {
	u.t.Helper()
	for limit := time.Now().Add(30 * time.Second); ; <-time.After(10 * time.Millisecond) {
		log, _ := os.ReadFile(filepath.Join(u.data, "logs", "tidebreak.log"))
		if strings.Contains(string(log), text) {
			return string(log)
		}
		if time.Now().After(limit) {
			u.t.Fatalf("the log lacks %q:\n%s", text, log)
		}
	}
}

func TestTheLogHasFailuresButNoSecretOrMessage(t *testing.T) {
	parrot := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, said, _ := strings.Cut(string(body), "planted")
		http.Error(w, fmt.Sprintf("planted%.20s %s", said, r.Header), http.StatusBadRequest)
	}))
	defer parrot.Close()
	protected := mcptest.Start()
	defer protected.Close()
	u := newUser(t, scripted.FromPrompt)
	u.env = append(u.env, "TIDEBREAK_ANTHROPIC_BASE_URL="+parrot.URL, "ANTHROPIC_API_KEY=planted-key-0123", "TOKEN=planted-token-0123")

	u.run(1, "-p", "planted message", "--model", "anthropic/any")
	u.awaitLog(`"model":"anthropic/any","error":"` + parrot.URL + ` answered 400 Bad Request"`)
	u.run(1, "mcp-server", "add", "local", "--env", "TOKEN", "--", "sh", "-c", "echo planted output $TOKEN >&2; exit 3")
	u.awaitLog("exit status 3")
	u.run(1, "mcp-server", "add", "remote", "--url", parrot.URL+"/planted?key=planted", "--bearer-env", "TOKEN")
	u.awaitLog(`"server":"remote"`)

	s := u.serve()
	chat := u.run(0, "chat", "create", "--model", "anthropic/any")
	s.send(t, chat, "planted message")
	u.awaitLog(`"msg":"A turn failed.","pid":` + fmt.Sprint(s.cmd.Process.Pid) + `,"chat":"` + chat)
	u.run(1, "-p", "planted message", "--model", "anthropic/any") // The server sees it fail too.
	call[any](t, s, "POST /api/v1/mcp-servers", fmt.Sprintf(`{"name":"far","config":{"url":%q}}`, protected.URL))
	address, err := url.Parse(sentBackTo(t, call[api.MCPSignIn](t, s, "POST /api/v1/mcp-servers/far/sign-in", "").URL))
	must(t, err)
	s.finishSignIn(t, strings.Replace(address.String(), "code=", "code=planted", 1), http.StatusConflict)
	u.awaitLog("A sign-in failed.")
	must(t, s.cmd.Process.Signal(os.Interrupt))

	log := u.awaitLog("Tidebreak has stopped.")
	for _, secret := range []string{"planted-", "planted ", "/planted", "=planted", s.Token, address.Query().Get("code"), address.Query().Get("state")} {
		if strings.Contains(log, secret) {
			t.Errorf("%q is in the log:\n%s", secret, log)
		}
	}
	for line := range strings.Lines(log) {
		if !json.Valid([]byte(line)) {
			t.Errorf("not JSON: %s", line)
		}
	}
	if strings.Count(log, "A turn failed.") != 3 || !strings.Contains(log, "Tidebreak is serving.") {
		t.Errorf("the log has:\n%s", log)
	}
}

func TestABackgroundAgentsFailureIsLogged(t *testing.T) {
	u := newUser(t, scripted.FromPrompt)
	u.run(0, "-p", `=> call spawn_agent {"task":"=\u003e fail 400"} + call wait_agents {} => say Done.`, "--permission-mode", "allow")
	if log := u.awaitLog("A turn failed."); strings.Count(log, "A turn failed.") != 1 {
		t.Errorf("the log has:\n%s", log)
	}
}
