package guide

import (
	"strings"
	"testing"
)

// However odd its fields are, a skill keeps its body.
func FuzzFrontMatter(f *testing.F) {
	f.Add("name: 1.10\ndescription: >-\n  Use it: often\nb: &c [*c]")
	f.Add("description: Use it: often\n  and more\n<<: {a: b}")
	f.Fuzz(func(t *testing.T, head string) {
		const body = "Do this.\n---\nThen that."
		fields, got := frontMatter("---\n" + head + "\n---\n" + body)
		if fields == nil || !strings.HasSuffix(got, body) || got != body && !strings.Contains(head, "---") {
			t.Fatalf("got %q and %q", fields, got)
		}
	})
}
