package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	maxTools = 2000
	maxPages = 2000
)

// A definition is what is kept of a server's tool. Its annotations are not:
// they are the server's own word.
type definition struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"schema"`
}

// discover starts a server, lists its tools and stops it.
func (s *Servers) discover(ctx context.Context, name string, config Config) ([]definition, error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	c, err := s.connect(ctx, name, config)
	if err != nil {
		return nil, err
	}
	defer c.close()
	tools, err := listTools(ctx, c.session)
	if err != nil {
		return nil, unusable(name, "did not list its tools", c.pipe.explain(err))
	}
	return tools, nil
}

// listTools returns each tool once, ordered by name.
func listTools(ctx context.Context, session *sdk.ClientSession) ([]definition, error) {
	tools := map[string]definition{}
	seen := map[string]bool{}
	for cursor := ""; ; {
		page, err := session.ListTools(ctx, &sdk.ListToolsParams{Cursor: cursor})
		if err != nil {
			if offers := session.InitializeResult().Capabilities; answered(err) && (offers == nil || offers.Tools == nil) {
				return []definition{}, nil
			}
			return nil, err
		}
		for _, t := range page.Tools {
			if t != nil && t.Name != "" {
				tools[t.Name] = definition{Name: t.Name, Description: t.Description, Schema: objectSchema(t.InputSchema)}
			}
		}
		cursor = page.NextCursor
		switch {
		case len(tools) > maxTools:
			return nil, fmt.Errorf("it has more than %d tools", maxTools)
		case seen[cursor], len(seen) == maxPages:
			return nil, errors.New("the pages of its list never end")
		case cursor == "":
			list := make([]definition, 0, len(tools))
			for _, name := range slices.Sorted(maps.Keys(tools)) {
				list = append(list, tools[name])
			}
			return list, nil
		}
		seen[cursor] = true
	}
}

// objectSchema fills in what providers insist on, since one schema that they
// refuse would fail every request of every chat.
func objectSchema(declared any) json.RawMessage {
	schema, _ := declared.(map[string]any)
	if schema == nil {
		schema = map[string]any{}
	}
	schema["type"] = "object"
	if schema["properties"] == nil {
		schema["properties"] = map[string]any{}
	}
	if _, ok := schema["required"].([]any); !ok {
		delete(schema, "required")
	}
	return json.RawMessage(encode(schema))
}
