package mcp

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestModelNames(t *testing.T) {
	got := modelNames("s", []definition{{Tool: Tool{Name: "a.b"}}, {Tool: Tool{Name: "a_b"}}, {Tool: Tool{Name: "c/d"}}})
	if want := []string{"mcp__s__a_b_2e7336dc", "mcp__s__a_b", "mcp__s__c_d"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestModelNamesAreLegalAndDistinct(t *testing.T) {
	accepted := regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)
	serverName := rapid.StringMatching(`a[a_-]{0,3}|a{32}`).Filter(func(name string) bool { return checkName(name) == nil })
	toolName := rapid.StringMatching(`(` + strings.Repeat("a", 55) + `)?[a_.é-]{1,4}`)
	rapid.Check(t, func(t *rapid.T) {
		seen := map[string]bool{}
		for _, server := range rapid.SliceOfNDistinct(serverName, 1, 4, rapid.ID).Draw(t, "servers") {
			var tools []definition
			for _, name := range rapid.SliceOfDistinct(toolName, rapid.ID).Draw(t, "tools") {
				tools = append(tools, definition{Tool: Tool{Name: name}})
			}
			for _, name := range modelNames(server, tools) {
				if seen[name] || !accepted.MatchString(name) {
					t.Fatalf("%q is taken or illegal", name)
				}
				seen[name] = true
			}
		}
	})
}
