//go:build postgres && linux

package e2e

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"tidebreak/internal/db/dbtest"
	"tidebreak/internal/model/scripted"
)

var (
	shBlock     = regexp.MustCompile("(?s)```sh\n(.*?)```")
	optional    = regexp.MustCompile(` \[[A-Z-][^\]]*\](\.\.\.)?`)
	placeholder = regexp.MustCompile(` (AGENT|CARD|CHAT|DIR|ID|ITEM|NAME|PATH|PROMPT|TO)\b`)
	elsewhere   = regexp.MustCompile(`https?://(localhost|[a-z.]+\.example(\.com)?)(:\d+)?`)
)

// standIn answers for every other machine that the manual names.
func standIn(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprint(w, `{"data":[{"id":"large"},{"id":"claude-sonnet-5"}], "models":[{"name":"qwen3:8b","model":"qwen3:8b"}], "results":[], "openapi":"3.1.0", "servers":[{"url":"http://`+r.Host+`"}], "paths":{
		"/issues":{"get":{"operationId":"listIssues","parameters":[{"name":"state","in":"query"}]}}, "/account":{"get":{"operationId":"getAccount"}}, "/accounts":{"get":{"operationId":"listAccounts"}},
		"/repos/{owner}/{repo}/issues":{"get":{"operationId":"issueListIssues","summary":"List open issues"}}}}`)
}

// TestTheManualsCommandsRun runs the sh blocks of each page in order, after that page's part of testdata/manual.parts.
func TestTheManualsCommandsRun(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/manual.parts")
	must(t, err)
	parts := map[string]string{}
	for _, part := range archive.Files {
		parts[part.Name] = string(part.Data)
	}
	other := httptest.NewServer(http.HandlerFunc(standIn))
	t.Cleanup(other.Close)
	pages, _ := filepath.Glob("../docs/*.md") // The pattern is sound.
	for _, page := range append(pages, "../README.md") {
		text, err := os.ReadFile(page)
		must(t, err)
		var script strings.Builder
		for _, block := range shBlock.FindAllSubmatch(text, -1) {
			for line := range bytes.Lines(block[1]) {
				if !isListed(string(line), parts["not run"]) {
					script.Write(placeholder.ReplaceAll(optional.ReplaceAll(line, nil), []byte(` "$$_$1"`)))
				}
			}
		}
		if name := filepath.Base(page); script.Len() > 0 {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				runPage(t, other.URL, parts["all"]+parts[name]+script.String())
			})
		}
	}
}

func isListed(line, list string) bool {
	for entry := range strings.Lines(list) {
		if start, _, _ := strings.Cut(entry, "  # "); strings.HasPrefix(line, start) {
			return true
		}
	}
	return false
}

func runPage(t *testing.T, other, script string) {
	u := newUser(t, scripted.FromPrompt)
	bin := filepath.Join(u.dir, "bin")
	must(t, os.Mkdir(bin, 0o700))
	must(t, os.Symlink(binary, filepath.Join(bin, "tidebreak")))
	u.env = append(u.env, "PATH="+bin+":"+os.Getenv("PATH"), "SELF="+self, "OTHER="+other,
		"TIDEBREAK_ANTHROPIC_BASE_URL="+other, "TIDEBREAK_OPENAI_BASE_URL="+other+"/v1", "TIDEBREAK_OLLAMA_BASE_URL="+other)
	if strings.Contains(script, "$DATABASE") {
		u.env = append(u.env, "DATABASE="+dbtest.New(t).URL())
	}
	cmd := exec.CommandContext(t.Context(), "bash", "-euxo", "pipefail", "-c", elsewhere.ReplaceAllString(script, other))
	cmd.Dir, cmd.Env = u.dir, u.env
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v, after\n%s", err, out[max(0, len(out)-2000):])
	}
}
