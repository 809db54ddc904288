package frame

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
)

func FuzzASealedPageHasNoLinkOrFrame(f *testing.F) {
	f.Add([]byte(`<link rel=stylesheet href=a.css media='"><link>'><<link>link rel=preconnect><svg><style><IFRAME/></style></svg><script>a<link ? 1 : 2</script>`))
	f.Fuzz(func(t *testing.T, source []byte) {
		sealed := seal(unmuteScripts(source))
		page, err := html.Parse(bytes.NewReader(sealed))
		if err != nil {
			return // It is nested too deep.
		}
		for n := range page.Descendants() {
			if n.Type == html.ElementNode && (n.Data == "link" || n.Data == "iframe") {
				t.Fatalf("%s has a %s", sealed, n.Data)
			}
		}
	})
}

func FuzzCheck(f *testing.F) {
	f.Add(`<script type=importmap>{"imports":{"a":"./a.js"}}</script><script type=module src=a.js></script><style>@import "https://example.com/a.css"; a{b:url(c.png)}</style><img src=//example.com/d>`,
		"import b from 'b'; if (a) /'/.test(`x${ {y: fetch(\"https://example.com\")} }z`) // c\n/* d */ e = f / 2; return <g/>")
	f.Fuzz(func(t *testing.T, page, script string) {
		end := 0
		for _, token := range lex(script) {
			if token.offset < end || !strings.Contains(script[token.offset:], token.text) {
				t.Fatalf("%+v is out of place", token)
			}
			end = token.offset + 1
		}
		faults := Check(Files{"index.html": []byte(page), "a.js": []byte(script)})
		if i := slices.IndexFunc(faults[:min(len(faults), maxFaults)], func(fault string) bool {
			return !strings.HasPrefix(fault, "index.html") && !strings.HasPrefix(fault, "a.js")
		}); i >= 0 {
			t.Fatalf("%q names no file", faults[i])
		}
	})
}
