package mcp

import (
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestASecretIsHiddenHoweverItIsEscaped(t *testing.T) {
	var hidden scrubber
	hidden.learn(Secrets{Bearer: `pä<s/s"word`, Headers: map[string]string{"Authorization": "Basic dXNlcjpwdw=="}}.credentials()...)
	for encoder, spelt := range map[string]string{
		"JavaScript": `pä<s/s\"word`, "Python": `p\u00e4<s/s\"word`, "Go": `pä\u003cs/s\"word`, "PHP": `p\u00e4<s\/s\"word`,
		"URL": `p%C3%A4%3Cs/s%22word`, "a header's credential": "dXNlcjpwdw==",
	} {
		if got := hidden.text("(" + spelt + ")"); got != "([hidden])" {
			t.Errorf("%s: got %s", encoder, got)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		secret := "k" + rapid.StringMatching(`[a-c\\"'<&/%+ \n.*(é😀]{7,20}`).Draw(t, "secret") + "k"
		var hidden scrubber
		hidden.learn(secret)
		for _, spelt := range []string{secret, encode(secret), encode(encode(secret)), url.QueryEscape(secret), url.PathEscape(secret)} {
			if got := hidden.text(spelt); strings.Trim(got, `\"`) != "[hidden]" {
				t.Fatalf("%s became %s", spelt, got)
			}
		}
	})
}

func TestASettingIsNoSecret(t *testing.T) {
	var hidden scrubber
	folder := t.TempDir()
	for name, value := range map[string]string{
		"NODE_ENV": "production", "NOTES": folder, "CHARSET": "utf8mb4", "MAX_TOKENS": "30000",
		"PASSWORD": "swordfish", "ACCOUNT": "x7Kq92mZp0", "DB_PASS": "s3cret", "PHRASE": "salt-and-tide",
	} {
		hidden.learnVariable(name, value)
	}
	if got := hidden.text("production utf8mb4 30000 swordfish x7Kq92mZp0 s3cret salt-and-tide " + folder); got != "production utf8mb4 30000 [hidden] [hidden] [hidden] [hidden] "+folder {
		t.Errorf("got %s", got)
	}
}
