package tool

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// A Schema checks a tool's arguments.
type Schema struct {
	tool     string
	resolved *jsonschema.Resolved
}

// Compile reads the schema of the named tool. If it can't, the Schema that it returns with
// the error accepts anything: refusing every call would make the tool useless, and its
// server checks what we can't.
func Compile(tool string, source json.RawMessage) (Schema, error) {
	var schema jsonschema.Schema
	if err := json.Unmarshal(source, &schema); err != nil {
		return Schema{}, err
	}
	// The validator knows two drafts. Each of the others is close to one of them.
	if strings.Contains(schema.Schema, "draft-0") {
		schema.Schema = "http://json-schema.org/draft-07/schema#"
	} else {
		schema.Schema = ""
	}
	resolved, err := schema.Resolve(nil)
	return Schema{tool, resolved}, err
}

// Check returns an error for the model if args don't match.
func (s Schema) Check(args json.RawMessage) error {
	if s.resolved == nil {
		return nil
	}
	var value any
	err := json.Unmarshal(args, &value)
	if err == nil {
		err = s.resolved.Validate(value)
	}
	if err != nil {
		reason := strings.TrimPrefix(err.Error(), "validating root: ")
		return fmt.Errorf("The arguments don't match the schema of %s: %.1000s. Correct them and call it again.", s.tool, reason)
	}
	return nil
}
