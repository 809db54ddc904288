package chat

import (
	"bytes"
	"maps"
	"slices"
	"testing"
)

// A fork stores again what it has read.
func FuzzCodec(f *testing.F) {
	stored := slices.Sorted(maps.Keys(events))
	for _, name := range stored {
		body, _ := Encode(events[name])
		f.Add(name, body)
	}
	f.Add("replied", []byte(`{"text":"\ud83d\ude00","calls":[{"id":"a","name":"b","arguments":{"c":1e3,"c":[null]}}]}`))
	f.Fuzz(func(t *testing.T, name string, body []byte) {
		event, err := Decode(name, body)
		if err != nil {
			return
		}
		once, err := Encode(event)
		if err == nil {
			event, err = Decode(name, once)
		}
		if twice, _ := Encode(event); err != nil || Name(event) != name || !bytes.Equal(once, twice) {
			t.Fatalf("%s becomes %s, %v", once, twice, err)
		}
	})
}
