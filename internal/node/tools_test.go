package node

import (
	"log/slog"
	"testing"

	"tidebreak/internal/tool"
)

// A schema that doesn't compile would leave its tool's arguments unchecked.
func TestBuiltInToolsHaveSoundSchemasAndNamesOfTheirOwn(t *testing.T) {
	n, err := Open(t.Context(), t.TempDir(), slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	defer n.Close() //nolint:errcheck // Nothing was written.
	for _, scope := range []tool.Scope{{}, {Delegated: true}} {
		tools, err := n.runner.Tools(t.Context(), owner, scope)
		if len(tools) == 0 {
			t.Fatal(err)
		}
		seen := map[string]bool{}
		for _, each := range tools {
			if _, err := tool.Compile(each.Name, each.Checked); err != nil || seen[each.Name] {
				t.Errorf("%s: named twice, or %v", each.Name, err)
			}
			seen[each.Name] = true
		}
	}
}
