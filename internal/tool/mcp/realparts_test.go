//go:build realparts

package mcp

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestTheReferenceFilesystemServer(t *testing.T) {
	f := newFixture(t)
	config := Config{Command: "npx", Args: []string{"-y", "@modelcontextprotocol/server-filesystem@2026.8.31", f.dir}, Dir: f.dir}
	for _, variable := range os.Environ() { // npm's own settings, such as a mirror
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(strings.ToLower(name), "npm_config_") || name == "NODE_EXTRA_CA_CERTS" {
			config.EnvFrom = append(config.EnvFrom, name)
		}
	}
	if server := f.add(config); !slices.Contains(server.Tools, "read_text_file") {
		t.Fatalf("got %+v", server)
	}
	path := filepath.Join(f.dir, "tide.txt")
	_, err := f.call("write_file", encode(map[string]string{"path": path, "content": "high at noon"}))
	f.check(err)
	if got, err := f.call("read_text_file", encode(map[string]string{"path": path})); got != "high at noon" {
		t.Errorf("got %q, %v", got, err)
	}
	_, err = f.call("read_text_file", encode(map[string]string{"path": path + ".missing"}))
	f.wantError(err, false, "ENOENT")
}
