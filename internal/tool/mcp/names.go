package mcp

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"tidebreak/internal/problem"
)

const (
	maxServerName = 32
	maxToolName   = 64 // the least that providers take
)

// checkName keeps "__" out of a server's name and off its end, so that the
// tools of two servers never share a name.
func checkName(name string) error {
	if name == "" || len(name) > maxServerName || legal(name) != name || name[0] == '-' || strings.Contains("_"+name+"_", "__") {
		return problem.Invalid.Errorf(
			"%q can't name an MCP server. Use up to %d letters, digits and hyphens, with single underscores between them.", name, maxServerName)
	}
	return nil
}

// modelNames gives each of a server's distinct tools a distinct name that every
// provider takes. A name that needs no change is never changed.
func modelNames(server string, tools []definition) []string {
	prefix := prefix(server)
	names := make([]string, len(tools))
	taken := map[string]bool{}
	for i, t := range tools {
		if name := prefix + t.Name; legal(name) == name && len(name) <= maxToolName {
			names[i], taken[name] = name, true
		}
	}
	for i, t := range tools {
		if names[i] != "" {
			continue
		}
		plain := prefix + legal(t.Name)
		name := plain
		for sum := sha256.Sum256([]byte(t.Name)); taken[name] || len(name) > maxToolName; sum = sha256.Sum256(sum[:]) {
			suffix := fmt.Sprintf("_%x", sum[:4])
			name = plain[:min(len(plain), maxToolName-len(suffix))] + suffix
		}
		names[i], taken[name] = name, true
	}
	return names
}

func legal(name string) string {
	return strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '-' {
			return r
		}
		return '_'
	}, name)
}

// Renamed returns what a tool's name, or a server's prefix, becomes when that server is
// renamed. A shortened name can't be told from here, so it becomes the whole prefix.
func Renamed(modelName, from, to string) (renamed string, ok bool) {
	from, to = prefix(from), prefix(to)
	name, ok := strings.CutPrefix(modelName, from)
	if max(len(from), len(to))+len(name) >= maxToolName {
		name = ""
	}
	return to + name, ok
}
