package app

import (
	"encoding/json"
	"reflect"
	"testing"
)

// Consent is given to the manifest as it is stored, so that must read back the same.
func FuzzManifest(f *testing.F) {
	f.Add([]byte("\xef\xbb\xbf" + `{"Name":" Issue  triage", /* c */ "capabilities":[{"api":"tracker","operations":["b","a","a"]},{"folder":"notes","access":"read"},{"gateway":"g","operations":["x"]},]}`))
	f.Fuzz(func(t *testing.T, source []byte) {
		m, err := parseManifest(source)
		if err != nil {
			return
		}
		stored, _ := json.Marshal(m)
		if again, err := parseManifest(stored); len(stored) <= maxManifest && (err != nil || !reflect.DeepEqual(again, m)) {
			t.Fatalf("%+v reads back as %+v, %v", m, again, err)
		}
	})
}
