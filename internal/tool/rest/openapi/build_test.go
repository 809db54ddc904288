package openapi

import (
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// sent returns a request in one line, or why it can't be made.
func sent(c *Call, args string) string {
	m, err := c.Build([]byte(args))
	if err != nil {
		return "refused: " + err.Error()
	}
	contentType, boundary, _ := strings.Cut(m.Header.Get("Content-Type"), "; boundary=")
	body := string(m.Body)
	if boundary != "" {
		body = strings.NewReplacer("--"+boundary, "|", "Content-Disposition: form-data; ", "", "Content-Type: ", "").Replace(body)
	}
	return strings.Join(strings.Fields(strings.Join([]string{strings.TrimSuffix(m.Path+"?"+m.Query, "?"), m.Header.Get("Color"), contentType, body}, " ")), " ")
}

func operation(t *testing.T, path, yaml string) *Call {
	t.Helper()
	return callOf(mustRead(t, fmt.Sprintf("openapi: 3.1.0\npaths: {%q: {post: {%s}}}", path, yaml)), 0)
}

func want(t *testing.T, c *Call, cases ...string) {
	t.Helper()
	for pair := range slices.Chunk(cases, 2) {
		if got := sent(c, pair[0]); got != pair[1] && (!strings.HasPrefix(pair[1], "refused") || !strings.HasPrefix(got, pair[1])) {
			t.Errorf("%.200s\n got %s\nwant %s", pair[0], got, pair[1])
		}
	}
}

// These are the specification's own examples.
func TestStyles(t *testing.T) {
	for rule, written := range map[string][3]string{
		"path":                                    {"/blue", "/blue,black", "/R,100,G,200"},
		"path, explode: true":                     {"/blue", "/blue,black", "/R=100,G=200"},
		"path, style: label":                      {"/.blue", "/.blue,black", "/.R,100,G,200"},
		"path, style: label, explode: true":       {"/.blue", "/.blue.black", "/.R=100.G=200"},
		"path, style: matrix":                     {"/;color=blue", "/;color=blue,black", "/;color=R,100,G,200"},
		"path, style: matrix, explode: true":      {"/;color=blue", "/;color=blue;color=black", "/;R=100;G=200"},
		"query":                                   {"/?color=blue", "/?color=blue&color=black", "/?R=100&G=200"},
		"query, explode: false":                   {"/?color=blue", "/?color=blue,black", "/?color=R,100,G,200"},
		"query, style: spaceDelimited":            {"/?color=blue", "/?color=blue%20black", "/?color=R%20100%20G%20200"},
		"query, style: pipeDelimited":             {"/?color=blue", "/?color=blue%7Cblack", "/?color=R%7C100%7CG%7C200"},
		"query, style: deepObject":                {"/?color=blue", "/?color%5B0%5D=blue&color%5B1%5D=black", "/?color%5BR%5D=100&color%5BG%5D=200"},
		"header":                                  {"/ blue", "/ blue,black", "/ R,100,G,200"},
		"header, explode: true":                   {"/ blue", "/ blue,black", "/ R=100,G=200"},
		"header, content: {application/json: {}}": {`/ "blue"`, `/ ["blue","black"]`, `/ {"R":100,"G":200}`},
	} {
		in, _, _ := strings.Cut(rule, ",")
		c := operation(t, map[bool]string{true: "/{color}", false: "/"}[in == "path"], "parameters: [{name: color, schema: {type: [string, array, object]}, in: "+rule+"}]")
		for i, value := range []string{`"blue"`, `["blue","black"]`, `{"R":100,"G":200}`} {
			want(t, c, fmt.Sprintf(`{%q: {"color": %s}}`, places[in], value), written[i])
		}
	}
}

func TestAllowReservedKeepsAValueInItsParameter(t *testing.T) {
	c := operation(t, "/", "parameters: [{name: raw, in: query, allowReserved: true}, {name: plain, in: query}]")
	want(t, c, `{"query": {"raw": "a/b:(c,d)%2F&e=f;#", "plain": "a/b"}}`, "/?raw=a/b:(c,d)%252F%26e%3Df%3B%23&plain=a%2Fb")
}

const swaggerYAML = `swagger: "2.0"
host: example.com
basePath: /v1
securityDefinitions: {login: {type: oauth2, flow: accessCode, authorizationUrl: /a, tokenUrl: /t}}
paths:
  /lists/{id}:
    get:
      parameters:
        - {name: id, in: path, type: integer}
        - {name: csv, in: query, type: array, items: {type: string}}
        - {name: multi, in: query, type: array, collectionFormat: multi, items: {type: integer}}
        - {name: tsv, in: query, type: array, collectionFormat: tsv}
    post:
      parameters: [{name: name, in: formData, type: string, required: true}, {name: tags, in: formData, type: array}]
    put:
      parameters: [{name: upload, in: formData, type: file}, {name: tags, in: formData, type: array, collectionFormat: pipes}]
    patch:
      consumes: [text/plain]
      parameters: [{name: note, in: body, schema: {type: string}}]
`

func TestSwagger(t *testing.T) {
	d := mustRead(t, swaggerYAML)
	if d.Server != "https://example.com/v1" || d.Schemes[0].Kind != AuthorizationCode || d.Operations[0].ID != "get_lists_id" {
		t.Errorf("got %+v", d)
	}
	const at = `{"path": {"id": 9007199254740993}, `
	want(t, callOf(d, 0),
		at+`"query": {"csv": ["a,b", "c&d"], "multi": [1, "2"], "tsv": [1, 2]}}`, "/lists/9007199254740993?csv=a%2Cb,c%26d&multi=1&multi=2&tsv=1%092",
		at+`"query": {"csv": null, "multi": []}}`, "/lists/9007199254740993",
		at+`"query": {"multi": ["x"]}}`, "refused: query.multi[0] must be of type integer",
		at+`"body": {}}`, "refused: it takes no body",
		`{"id": 1}`, `refused: "id" must go inside`,
		`{"path": {"id": 1, "id": 2}}`, "refused: they are not valid JSON",
		`[]`, "refused: they must be an object",
		``, "refused: path.id is required")
	want(t, callOf(d, 1),
		at+`"body": {"name": "a b", "tags": [1, 2]}}`, "/lists/9007199254740993 "+formType+" name=a%20b&tags=1,2",
		at+`"body": {"name": "a", "other": 1}}`, "refused: body.other is not allowed",
		at+`"query": {}}`, "refused: body is required")
	want(t, callOf(d, 2),
		at+`"body": {"upload": {"base64": "aGk=", "filename": "a.txt", "type": "text/plain"}, "tags": [1, 2]}}`,
		`/lists/9007199254740993 multipart/form-data | name="upload"; filename="a.txt" text/plain hi | name="tags" 1|2 |--`,
		at+`"body": {"upload": {"text": "", "type": "a\r\nb: c"}}}`, "refused: body.upload can't have a control character")
	want(t, callOf(d, 3), at+`"body": "High tide"}`, "/lists/9007199254740993 text/plain High tide")
}

func TestBodiesAreChecked(t *testing.T) {
	want(t, callOf(mustRead(t, trackerYAML), 0),
		`{"path": {"id": 1}, "body": {"title": "a", "state": null, "n": 1.10}}`, `/issues/1 application/json {"title":"a","state":null,"n":1.10}`,
		`{"path": {"id": 1}, "body": {"title": "a", "children": [{"title": null}]}}`, "refused: body.children[0].title must be of type string",
		`{"path": {"id": 1}, "body": {}}`, "refused: body.title is required",
		`{"path": {"id": 1}, "query": {"page": 0}}`, "refused: query.page must be at least 1")
	for _, test := range []struct{ schema, good, bad, why string }{
		{`{enum: [9007199254740993]}`, `9007199254740993`, `9007199254740992`, "body must be one of"},
		{`{type: [integer, "null"]}`, `null`, `"1"`, "body must be of type integer or null"},
		{`{minimum: 1, exclusiveMinimum: true}`, `1.5`, `1`, "body must be more than 1"},
		{`{exclusiveMaximum: 2}`, `1`, `2`, "body must be less than 2"},
		{`{maxLength: 1, pattern: "(?=x)"}`, `"é"`, `"ab"`, "body must have at most 1 characters"},
		{`{pattern: "^a"}`, `"ab"`, `"b"`, "body must match ^a"},
		{`{minItems: 1, required: true}`, `[1]`, `[]`, "body must have at least 1 items"},
		{`{oneOf: [{required: [a]}, {required: [b]}]}`, `{"a":1,"b":1}`, `{}`, "body.a is required; or body.b is required"},
		{`{allOf: [{properties: {a: {readOnly: true}}}, {required: [a, b]}]}`, `{"b":1}`, `{}`, "body.b is required"},
		{`{additionalProperties: {const: 1}}`, `{"a":1.0}`, `{"a":2}`, "body.a must be one of [1]"},
	} {
		c := operation(t, "/", "requestBody: {required: true, content: {'*/*': {schema: "+test.schema+"}}}")
		want(t, c, `{"body":`+test.good+"}", "/ application/json "+test.good, `{"body":`+test.bad+"}", "refused: "+test.why)
	}
}

func TestWorkIsBounded(t *testing.T) {
	const self = `{$ref: "#/paths/~1/post/requestBody/content/application~1json/schema"}`
	c := operation(t, "/", `parameters: [{name: q, in: query, style: deepObject}], requestBody: {content: {application/json: {schema: {type: array, anyOf: [{items: `+self+`}, {items: `+self+`}]}}}}`)
	want(t, c,
		`{"body": `+strings.Repeat("[", 60)+"1"+strings.Repeat("]", 60)+"}", "refused: body is too large or too deeply nested",
		`{"query": {"q": [`+strings.Repeat("1,", 10_000)+`1]}}`, "refused: query.q has more than 10000 values",
		`{"query": {"q": "`+strings.Repeat("a", maxTarget)+`"}}`, "refused: the path and query are over the limit of 16 KiB",
		`{"body": "`+strings.Repeat("a", MaxArguments)+`"}`, "refused: they are over the limit of 8 MiB")
}

func TestNoCallerSetsWhatIsOurs(t *testing.T) {
	headers := []string{"Host", "authorization", "Cookie", "X-API-KEY", "X_Api_Key", "X-HTTP-Method-Override", "X-Forwarded-Host", "X-Original-URL", "Content-Length"}
	declared := "{name: api_key, in: query}, {name: _method, in: query}, {name: Color, in: header}, {name: any, in: query}, {name: filter, in: query, schema: {type: object}}"
	for _, name := range headers {
		declared += ", {in: header, name: " + name + "}"
	}
	c := operation(t, "/?action=list", "parameters: ["+declared+"], requestBody: {content: {"+formType+": {}}}")
	for _, name := range headers {
		want(t, c, fmt.Sprintf(`{"headers": {%q: "x"}}`, name), "refused: headers."+name+" is for Tidebreak to set")
	}
	want(t, c,
		`{"headers": {"color": "red"}, "query": {"filter": {"a": "&api_key=x"}}}`, "/?action=list&a=%26api_key%3Dx red",
		`{"headers": {"color": "red\r\nHost: x"}}`, "refused: headers.Color can't hold a line break",
		`{"headers": {"Other": "x"}}`, "refused: headers.Other is not a parameter",
		`{"query": {"api_key": "x"}}`, "refused: query.api_key is for Tidebreak",
		`{"query": {"_method": "DELETE"}}`, "refused: query._method is for Tidebreak",
		`{"query": {"any": {"admin": 1}}}`, "refused: query.any.admin is not allowed",
		`{"query": {"filter": {"API.key[]": "x"}}}`, "refused: query.filter can't set",
		`{"query": {"filter": {"action": "erase"}}}`, "refused: query.filter can't set",
		`{"body": {"_method": "DELETE"}}`, "refused: body can't set",
		`{"body": {"a": {"api_key": "x"}}}`, "refused: body can't set")
}

var routePaths = []string{"/users/{name}", "/users/search", "/users", "/users/{name}/keys", "/users/{name}.csv", "/admin"}

// reach returns the path that a value gives the first of routePaths, or "" if it is refused.
func reach(value string) string {
	var routes []Route
	for _, path := range routePaths {
		routes = append(routes, NewRoute(path, "GET", path))
	}
	op := Operation{Path: routePaths[0]}
	op.settleParameters()
	m, err := NewCall(op, nil, Sealed{}).Build([]byte(`{"path": {"name": ` + encoded(value) + `}}`))
	if err != nil || routes[0].Rival(routes, m.Path) != "" {
		return ""
	}
	return m.Path
}

func TestAPathValueStaysInItsSegment(t *testing.T) {
	for value, want := range map[string]string{
		"a b?c#d": "/users/a%20b%3Fc%23d", "#1": "/users/%231", "a/b": "/users/a%2Fb", "...": "/users/...", "100%": "/users/100%25",
		"": "", ".": "", "..": "", " ": "", "../admin": "", `..\admin`: "", "%2e%2e": "", "%252E%252e": "", "..;x": "", "/a": "",
		"search": "", "SEARCH": "", "search;x": "", "%73earch": "", "a/keys": "", "a%2Fkeys": "", "a.csv": "",
	} {
		if got := reach(value); got != want {
			t.Errorf("%q: got %q, want %q", value, got, want)
		}
	}
	pieces := rapid.SliceOfN(rapid.SampledFrom([]string{"a", ".", "..", "/", "%", "2e", "2f", "%2F", "?", "#", "search", "keys", "admin", "é"}), 0, 5)
	// The judge is a real router, alone and behind a proxy that decodes and cleans paths.
	router := http.NewServeMux()
	for _, pattern := range []string{"/users/{name}", "/users/search", "/users", "/users/{name}/keys", "/admin"} {
		router.Handle(pattern, http.NotFoundHandler())
	}
	rapid.Check(t, func(t *rapid.T) {
		value := strings.Join(pieces.Draw(t, "pieces"), "")
		built := reach(value)
		if built == "" {
			return
		}
		u, err := url.Parse("http://host" + built)
		if err != nil || u.Path != "/users/"+value || u.RawQuery+u.Fragment != "" || path.Clean(u.Path) != u.Path {
			t.Fatalf("%q became %s", value, built)
		}
		_, direct := router.Handler(&http.Request{URL: u})
		_, proxied := router.Handler(&http.Request{URL: &url.URL{Path: u.Path}})
		if direct != routePaths[0] || proxied != direct && proxied != "" {
			t.Fatalf("%q reached %s and %s", value, direct, proxied)
		}
	})
}

func TestOutlinesAreChecked(t *testing.T) {
	for why, outline := range map[string]Outline{
		"its method must":      {Method: "TRACE", Path: "/"},
		"without the base URL": {Method: "GET", Path: "https://example.com/a"},
		`".."`:                 {Method: "GET", Path: "/../a"},
		"names alone":          {Method: "GET", Path: "/", Query: []string{"key=1"}},
		"for Tidebreak to set": {Method: "GET", Path: "/", Headers: []string{"Authorization"}},
		"a media type":         {Method: "PUT", Path: "/", Body: "json"},
		"an earlier one":       {Method: "get", Path: "/first"},
	} {
		_, err := FromOutlines([]Outline{{Method: "GET", Path: "/first"}, outline})
		if err == nil || !strings.HasPrefix(err.Error(), "Operation 2") || !strings.Contains(err.Error(), why) {
			t.Errorf("%+v: got %v", outline, err)
		}
	}
}

func TestAnOutlineWithAColonParameterIsRefused(t *testing.T) {
	if _, err := FromOutlines([]Outline{{Method: "GET", Path: "/issues/:id"}}); err == nil || !strings.Contains(err.Error(), "{id}") {
		t.Errorf("got %v", err)
	}
}

func TestASlashInAValueDeepensItsPath(t *testing.T) {
	route := NewRoute("user", "GET", routePaths[0])
	for value, want := range map[string]bool{"a b": false, "a/b": true, "a%2Fb": true, `a\b`: true} {
		if route.Deepens(reach(value)) != want {
			t.Errorf("%q: want %v", value, want)
		}
	}
}
