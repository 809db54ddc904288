package chat

import (
	"maps"
	"os"
	"strings"
	"testing"
)

// The examples were stored by releases. Add a line for a new event or field, and change none.
func TestEveryStoredEventIsReadWhole(t *testing.T) {
	examples, err := os.ReadFile("testdata/stored-events.txt")
	if err != nil {
		t.Fatal(err)
	}
	unseen := maps.Clone(events)
	for line := range strings.Lines(string(examples)) {
		name, body, _ := strings.Cut(strings.TrimSpace(line), " ")
		delete(unseen, name)
		event, err := Decode(name, []byte(body))
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if again, _ := Encode(event); string(again) != body {
			t.Errorf("%s was stored as\n%s\nand is read as\n%s", name, body, again)
		}
	}
	for name := range unseen {
		t.Errorf("%s has no example", name)
	}
}
