package mcpjson

import (
	"testing"

	"tidebreak/internal/problem"
)

// A server that is shown as fit to import can be saved.
func FuzzImport(f *testing.F) {
	f.Add(`{"mcpServers":{"a b":{"command":"npx -y tides","args":["--port",1],"env":{"KEY":"${env:KEY}","B":"x"},"cwd":"~/a","disabled":true},/* c */"b":{"type":"sse","url":"https://example.com/sse","headers":{"Authorization":"Bearer ${input:t}"},"timeout":5000},}}`)
	f.Add("So:\n```json\n\"mcp\": {\"c\": {\"type\":\"local\",\"command\":[\"uvx\",\"c\"],\"environment\":{\"A\":\"{env:A}\"}}}\n```")
	f.Fuzz(func(t *testing.T, text string) {
		candidates, err := Parse(text)
		if (err == nil) == (len(candidates) == 0) || err != nil && problem.KindOf(err) != problem.Invalid {
			t.Fatalf("got %v, %v", candidates, err)
		}
		taken := map[string]bool{}
		for _, c := range candidates {
			if c.Problem == "" {
				if err := c.Draft().Validate(); err != nil || taken[c.Name] {
					t.Fatalf("%+v: %v", c, err)
				}
				taken[c.Name] = true
			}
		}
	})
}
