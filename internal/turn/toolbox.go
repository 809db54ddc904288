package turn

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"tidebreak/internal/model"
	"tidebreak/internal/tool"
)

// A toolbox is the tools of one stint, with their schemas compiled on first use.
type toolbox struct {
	tools   []tool.Tool
	schemas map[string]*jsonschema.Resolved
}

func (w *worker) tools(ctx context.Context) (*toolbox, error) {
	if w.toolbox == nil {
		tools, err := w.Tools(ctx, w.claim.Owner)
		if err != nil {
			return nil, err
		}
		w.toolbox = &toolbox{tools, map[string]*jsonschema.Resolved{}}
	}
	return w.toolbox, nil
}

func (w *worker) prepare(ctx context.Context, box *toolbox, env tool.Env, name string, args json.RawMessage) (_ tool.Prepared, err error) {
	defer w.contain(&err)
	i := slices.IndexFunc(box.tools, func(t tool.Tool) bool { return t.Name == name })
	if i < 0 {
		return tool.Prepared{}, fmt.Errorf("%s has been removed. Go on without it, or tell the user.", name)
	}
	return box.tools[i].Prepare(ctx, env, args)
}

// validate checks arguments against the schema that the model was shown.
func (w *worker) validate(box *toolbox, offered []model.Tool, name string, args json.RawMessage) error {
	i := slices.IndexFunc(offered, func(t model.Tool) bool { return t.Name == name })
	if i < 0 {
		return unknownTool(offered, name)
	}
	schema, compiled := box.schemas[name]
	if !compiled {
		var err error
		if schema, err = compile(offered[i].Schema); err != nil {
			// Refusing every call would make the tool useless; its server checks what we can't.
			w.Log.Warn("A tool's schema could not be compiled, so its arguments go unchecked.", "tool", name, "error", err)
		}
		box.schemas[name] = schema
	}
	if schema == nil {
		return nil
	}
	var value any
	err := json.Unmarshal(args, &value)
	if err == nil {
		err = schema.Validate(value)
	}
	if err != nil {
		reason := strings.TrimPrefix(err.Error(), "validating root: ")
		return fmt.Errorf("The arguments don't match the schema of %s: %.1000s. Correct them and call it again.", name, reason)
	}
	return nil
}

func compile(source json.RawMessage) (*jsonschema.Resolved, error) {
	var schema jsonschema.Schema
	if err := json.Unmarshal(source, &schema); err != nil {
		return nil, err
	}
	// The validator knows two drafts. Each of the others is close to one of them.
	if strings.Contains(schema.Schema, "draft-0") {
		schema.Schema = "http://json-schema.org/draft-07/schema#"
	} else {
		schema.Schema = ""
	}
	return schema.Resolve(nil)
}

func unknownTool(offered []model.Tool, name string) error {
	var names []string
	for _, t := range offered {
		names = append(names, t.Name)
	}
	return fmt.Errorf("There is no tool named %.100q. Use one of: %.2000s.", name, strings.Join(names, ", "))
}
