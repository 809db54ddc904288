package mcp

import (
	"encoding/json"
	"testing"

	"tidebreak/internal/tool"
)

// A form that is accepted has each field that the server requires, and can be sent.
func FuzzForm(f *testing.F) {
	f.Add(`{"properties":{"age":{"type":"number","minimum":1},"mail":{"format":"email","pattern":"a+","maxLength":9},"sizes":{"type":"array","items":{"enum":["S","M"],"enumNames":["Small"]},"default":["S"]},"ok":{"type":"boolean","default":true}},"required":["age"]}`, "7")
	f.Fuzz(func(t *testing.T, schema, typed string) {
		fields, err := parseForm(schema)
		if err != nil {
			return
		}
		answers := []tool.Answer{{Text: typed}, {Choices: []string{typed}}}
		if questions := fields.questions(nil); len(questions) != len(fields) {
			t.Fatalf("%d fields make %d questions", len(fields), len(questions))
		}
		values, err := fields.values(answers)
		if err != nil {
			return
		}
		if _, err := json.Marshal(values); err != nil {
			t.Fatal(err)
		}
		for _, field := range fields {
			if field.required && values[field.name] == nil {
				t.Fatalf("%q is missing from %v", field.name, values)
			}
		}
	})
}
