package scrub

import (
	"encoding/json"
	"net/url"
	"strings"
	"testing"
)

func FuzzASecretIsHiddenHoweverItIsEchoed(f *testing.F) {
	f.Add(`a/b+c "é" <&>%41`, "Bad key: ")
	f.Fuzz(func(t *testing.T, varied, around string) {
		const telling = "Zq9Xw7Kv"
		secret := "sk" + strings.ToValidUTF8(varied[:min(len(varied), 100)], "") + telling
		var s Scrubber
		s.Learn(secret)
		asJSON, _ := json.Marshal(secret)
		for _, echo := range []string{secret, string(asJSON), url.QueryEscape(secret), url.PathEscape(secret)} {
			if got := s.Text(around + echo); strings.Count(got, telling) > strings.Count(around, telling) {
				t.Fatalf("got %q", got)
			}
		}
	})
}
