package mcp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tidebreak/internal/db"
	"tidebreak/internal/model"
	"tidebreak/internal/tool"
)

// Beyond either of these, definitions would crowd the context, and the model gets a search over them.
const (
	maxOfferedTools = 100
	maxOfferedBytes = 32 << 10
)

// A shelf is an enabled server's tools, by their number and size alone.
type shelf struct {
	id, server   string
	count, bytes int
}

func prefix(server string) string { return "mcp__" + server + "__" }

// Family returns the prefix of a server's tools, if a chat has that server.
func (s *Servers) Family(ctx context.Context, env tool.Env, server string) (string, error) {
	shelves, err := s.shelves(ctx, env.Owner, env.Scope)
	var names []string
	for _, sh := range shelves {
		names = append(names, sh.server)
	}
	if err == nil && !slices.Contains(names, server) {
		err = fmt.Errorf("This chat has no MCP server called %.100q. It has %q.", server, names)
	}
	return prefix(server), err
}

// Tools returns the stored tools of an owner's enabled servers, but for those that are
// out of scope, ordered by name; or, if they are too many, two tools that stand for them. It starts nothing.
func (s *Servers) Tools(ctx context.Context, owner string, scope tool.Scope) ([]tool.Tool, error) {
	shelves, err := s.shelves(ctx, owner, scope)
	if err != nil {
		return nil, err
	}
	switch crowded, err := s.crowded(ctx, shelves, scope); {
	case err != nil:
		return nil, err
	case crowded:
		return s.searchTools(owner, shelves), nil
	}
	var tools []tool.Tool
	err = s.eachTool(ctx, shelves, scope, func(server string, d definition) {
		tools = append(tools, tool.Tool{
			Tool:    model.Tool{Name: d.ModelName, Description: d.Description, Schema: d.Schema},
			Prepare: offered{servers: s, owner: owner, server: server, definition: d}.prepare,
		})
	})
	slices.SortFunc(tools, func(a, b tool.Tool) int { return strings.Compare(a.Name, b.Name) })
	return tools, err
}

// Prune ends the servers that another process has removed or disabled, or that their owners may no longer have.
func (s *Servers) Prune(ctx context.Context) (err error) {
	owners := map[string]bool{}
	var open []*connection
	s.mu.Lock()
	for _, sl := range s.slots {
		if c := sl.connection.Load(); c != nil {
			owners[c.owner], open = true, append(open, c)
		}
	}
	s.mu.Unlock()
	for _, c := range open {
		_ = s.endUnpermitted(ctx, c) // Its next call is told.
	}
	for owner := range owners {
		_, failure := s.shelves(ctx, owner, tool.Scope{})
		err = errors.Join(err, failure)
	}
	return err
}

func (s *Servers) shelves(ctx context.Context, owner string, scope tool.Scope) ([]shelf, error) {
	shelves, err := db.All(ctx, s.db, func(scan db.Scan) (sh shelf, err error) {
		err = scan(&sh.id, &sh.server, &sh.count, &sh.bytes)
		return sh, err
	}, `SELECT id, name, tool_count, tool_bytes FROM mcp_servers WHERE owner = $1 AND enabled ORDER BY name`, owner)
	if err != nil {
		return nil, err
	}
	s.stopAllBut(owner, func(id string) bool { return slices.ContainsFunc(shelves, func(sh shelf) bool { return sh.id == id }) })
	return slices.DeleteFunc(shelves, func(sh shelf) bool { return sh.count == 0 || scope.Lacks(prefix(sh.server)) }), nil
}

// crowded reads no definition, and looks at single tools only if those that are off could tip the scale.
func (s *Servers) crowded(ctx context.Context, shelves []shelf, scope tool.Scope) (bool, error) {
	var count, bytes int
	for _, sh := range shelves {
		count, bytes = count+sh.count, bytes+sh.bytes
	}
	over := func() bool { return count > maxOfferedTools || bytes > maxOfferedBytes }
	if !over() || count-len(scope.Off) > maxOfferedTools {
		return over(), nil
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(scope.Off))) {
		if sh, ok := shelfOf(shelves, name); ok {
			sizes, err := db.All(ctx, s.db, db.Column[int], `SELECT size FROM mcp_tools WHERE server = $1 AND model_name = $2`, sh.id, db.Text(name))
			if err != nil {
				return false, err
			}
			for _, size := range sizes {
				count, bytes = count-1, bytes-size
			}
		}
	}
	return over(), nil
}

func shelfOf(shelves []shelf, modelName string) (shelf, bool) {
	for _, sh := range shelves {
		if strings.HasPrefix(modelName, prefix(sh.server)) {
			return sh, true
		}
	}
	return shelf{}, false
}

func (s *Servers) eachTool(ctx context.Context, shelves []shelf, scope tool.Scope, visit func(server string, d definition)) error {
	for _, sh := range shelves {
		tools, err := definitions(ctx, s.db, sh.id)
		if err != nil {
			return err
		}
		for _, d := range tools {
			if d.forModel && !scope.Lacks(d.ModelName) {
				visit(sh.server, d)
			}
		}
	}
	return nil
}
