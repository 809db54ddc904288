package openapi

import (
	"encoding/json"
	"net/url"
	"path"
	"strings"
	"testing"

	"tidebreak/internal/problem"
)

const fuzzedDocument = `openapi: 3.1.0
servers: [{url: "https://{host}/v1", variables: {host: {default: example.com}}}]
paths:
  /ports/{port}/tides{at}:
    parameters: [{name: port, in: path, schema: {type: string}}, {name: at, in: path, style: matrix, explode: true}]
    post:
      operationId: add
      parameters: [{name: q, in: query, allowReserved: true}, {name: filter, in: query, style: deepObject}, {name: all, in: query, schema: {type: object}}, {name: Color, in: header}]
      requestBody: {content: {multipart/form-data: {schema: &tide {$ref: "#/components/schemas/Tide"}}}}
      responses: {200: {content: {application/json: {schema: *tide}}}}
components:
  securitySchemes: {key: {type: apiKey, in: query, name: api_key}}
  schemas: {Tide: {allOf: [{required: [height]}], properties: {height: {type: number, minimum: 0}, next: {$ref: "#/components/schemas/Tide"}, kind: {enum: [high, low]}}}}
`

// What is read is stored as JSON, so it must say the same when it comes back.
func FuzzDocument(f *testing.F) {
	f.Add([]byte(fuzzedDocument))
	f.Add([]byte(`{"swagger":"2.0","host":"example.com","paths":{"/a/{b}?c=d":{"get":{"parameters":[{"name":"e","in":"formData","type":"array","collectionFormat":"pipes","items":{"type":"file"}}]},"put":{"parameters":[{"in":"body","schema":{"$ref":"#/definitions/A"}}]}}},"definitions":{"A":{"oneOf":[{"$ref":"#/definitions/A"},{"type":["string","null"]}]}}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		read, err := Read(data)
		if err != nil {
			if problem.KindOf(err) != problem.Invalid {
				t.Fatal(err)
			}
			return
		}
		var kept Document
		if stored, err := json.Marshal(read); err != nil || json.Unmarshal(stored, &kept) != nil {
			t.Fatalf("it is stored as %s, %v", stored, err)
		}
		ids := map[string]bool{"": true}
		for i, op := range read.Operations {
			if ids[op.ID] || !strings.HasPrefix(op.Path, "/") || Climbs(op.Path) {
				t.Fatalf("an operation is %q at %q", op.ID, op.Path)
			}
			ids[op.ID] = true
			if before, after := callOf(read, i), callOf(&kept, i); strings.ToValidUTF8(before.Describe(), "") == before.Describe() && before.Describe() != after.Describe() || len(before.Form()) != len(after.Form()) {
				t.Fatalf("%s\nbecame\n%s", before.Describe(), after.Describe())
			}
		}
	})
}

// No argument may lead to another operation, or set what the connection fills in.
func FuzzArguments(f *testing.F) {
	f.Add(`{"path":{"port":"../a/b?","at":{"x":[1]}},"query":{"q":"a&api_key=b#","filter":{"a":{"b":1}},"all":{"api_kez":1}},"headers":{"Color":"red"},"body":{"height":1,"next":{"height":2}}}`)
	f.Add(`{"path":{"port":"Oban","at":["."]},"query":{"q":"a&api_key=b#","all":{"z":1}},"body":{"height":1}}`)
	read, err := Read([]byte(fuzzedDocument))
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, arguments string) {
		m, err := callOf(read, 0).Build([]byte(arguments))
		if err != nil {
			return
		}
		sent, err := url.Parse("https://example.com" + m.Path + "?" + m.Query)
		if matches, _ := path.Match("/ports/?*/tides;*", m.Path); err != nil || !matches || sent.EscapedPath() != m.Path || path.Clean(m.Path) != m.Path || sent.Fragment != "" || sent.Query().Has("api_key") {
			t.Fatalf("it sends %s?%s (%v)", m.Path, m.Query, err)
		}
	})
}
