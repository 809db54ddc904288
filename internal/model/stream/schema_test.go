package stream

import "testing"

func TestObjectSchema(t *testing.T) {
	const empty = `{"properties":{},"type":"object"}`
	for schema, want := range map[string]string{
		``: empty, `true`: empty, `null`: empty, `{"type":"object"}`: empty,

		`{"type":"object","properties":{"z":{"oneOf":[]},"a":{}}}`: `{"type":"object","properties":{"z":{"oneOf":[]},"a":{}}}`,

		`{"oneOf":[{"properties":{"a":{"const":1},"b":{}},"required":["a"]},{"properties":{"a":{"const":2},"b":{}}}]}`: `{"description":"The arguments must also match: ` +
			`{\"oneOf\":[{\"properties\":{\"a\":{\"const\":1},\"b\":{}},\"required\":[\"a\"]},{\"properties\":{\"a\":{\"const\":2},\"b\":{}}}]}",` +
			`"properties":{"a":{"anyOf":[{"const":1},{"const":2}]},"b":{}},"type":"object"}`,

		`{"description":"Loop.","allOf":[{"$ref":"#/$defs/x"}],"$defs":{"x":{"properties":{"a":{}},"required":["a"],"$ref":"#/$defs/x"}}}`: `{"$defs":{"x":{"properties":{"a":{}},"required":["a"],"$ref":"#/$defs/x"}},` +
			`"description":"Loop.\nThe arguments must also match: {\"allOf\":[{\"$ref\":\"#/$defs/x\"}]}","properties":{"a":{}},"required":["a"],"type":"object"}`,
	} {
		if got := string(ObjectSchema([]byte(schema))); got != want {
			t.Errorf("%s\ngot  %s\nwant %s", schema, got, want)
		}
	}
}
