package stream

import "testing"

func FuzzObjectSchema(f *testing.F) {
	f.Add([]byte(`{"oneOf":[{"properties":{"a":{"type":"array"}},"required":["a"]},{"$ref":"#/$defs/b"}],"$defs":{"b":{"allOf":[{"$ref":"#/$defs/b"},{"properties":{"a":true}}]}}}`))
	f.Fuzz(func(t *testing.T, schema []byte) {
		var top object
		sent := ObjectSchema(schema)
		err := Decode(sent, &top)
		if err != nil || !IsObject(top["properties"]) || string(top["type"]) != `"object"` || top["oneOf"] != nil || top["anyOf"] != nil || top["allOf"] != nil {
			t.Fatalf("a provider would refuse %s (%v)", sent, err)
		}
	})
}
