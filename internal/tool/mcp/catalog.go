package mcp

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"tidebreak/internal/db"
)

// A definition is what is kept of a server's tool. Its annotations are not:
// they are the server's own word.
type definition struct {
	Tool
	Schema json.RawMessage
	face
}

// size is what the tool adds to every request, in bytes.
func (d definition) size() int { return len(d.ModelName) + len(d.Description) + len(d.Schema) }

const selectDefinitions = `SELECT name, model_name, description, previous_description, input_schema, page, for_model, for_page FROM mcp_tools WHERE server = $1`

func readDefinition(scan db.Scan) (d definition, err error) {
	err = scan(&d.Name, &d.ModelName, &d.Description, &d.PreviousDescription, (*[]byte)(&d.Schema), &d.page, &d.forModel, &d.forPage)
	return d, err
}

// definitions are sorted here, since the two databases collate differently.
func definitions(ctx context.Context, q db.Querier, id string) ([]definition, error) {
	tools, err := db.All(ctx, q, readDefinition, selectDefinitions, id)
	slices.SortFunc(tools, func(a, b definition) int { return strings.Compare(a.Name, b.Name) })
	return tools, err
}

func (s *Servers) toolNames(ctx context.Context, id string) ([]string, error) {
	names, err := db.All(ctx, s.db, db.Column[string], `SELECT name FROM mcp_tools WHERE server = $1 AND for_model`, id)
	slices.Sort(names)
	return names, err
}

// replaceTools stores a server's tools, or with nil names the stored ones afresh.
// A rewritten description is kept beside the last one that the user saw.
func replaceTools(ctx context.Context, tx *db.Tx, r record, tools []definition) error {
	old, err := definitions(ctx, tx, r.id)
	if err != nil {
		return err
	}
	if tools == nil {
		tools = old
	}
	seen := map[string]string{}
	for _, d := range old {
		if seen[d.Name] = d.Description; d.PreviousDescription != nil {
			seen[d.Name] = *d.PreviousDescription
		}
	}
	if _, err := tx.Exec(ctx, `DELETE FROM mcp_tools WHERE server = $1`, r.id); err != nil {
		return err
	}
	var count, size, changed int
	for i, modelName := range modelNames(r.name, tools) {
		d := tools[i]
		d.ModelName, d.PreviousDescription = modelName, nil
		if previous, known := seen[d.Name]; known && d.forModel && previous != d.Description {
			d.PreviousDescription = &previous
			changed++
		}
		if d.forModel {
			count, size = count+1, size+d.size()
		}
		if _, err := tx.Exec(ctx,
			`INSERT INTO mcp_tools (server, model_name, size, name, description, previous_description, input_schema, owner, page, for_model, for_page)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)`,
			r.id, d.ModelName, d.size(), d.Name, d.Description, d.PreviousDescription, string(d.Schema), r.owner, d.page, d.forModel, d.forPage); err != nil {
			return err
		}
	}
	_, err = tx.Exec(ctx, `UPDATE mcp_servers SET tool_count = $1, tool_bytes = $2, changed = $3 WHERE id = $4`, count, size, changed, r.id)
	return err
}

// updateTools stores the list of a running server, if it differs and the server is still configured so.
func (s *Servers) updateTools(ctx context.Context, r record, tools []definition) error {
	old, err := definitions(ctx, s.db, r.id)
	if err != nil || slices.EqualFunc(old, tools, func(a, b definition) bool {
		return a.Name == b.Name && a.Description == b.Description && string(a.Schema) == string(b.Schema) && a.face == b.face
	}) {
		return err
	}
	defer s.options.Changed(r.owner)
	return s.db.Write(ctx, func(tx *db.Tx) error {
		r.name, err = db.One(ctx, tx, db.Column[string], `SELECT name FROM mcp_servers WHERE id = $1 AND revision = $2 `+tx.ForUpdate, r.id, r.revision)
		if err != nil {
			return err
		}
		return replaceTools(ctx, tx, r, tools)
	})
}

// Describe returns the stored tools that a server has for the model, ordered by name.
func (s *Servers) Describe(ctx context.Context, owner, name string) ([]Tool, error) {
	r, err := s.load(ctx, owner, name)
	if err != nil {
		return nil, err
	}
	stored, err := definitions(ctx, s.db, r.id)
	tools := []Tool{}
	for _, d := range stored {
		if d.forModel {
			tools = append(tools, d.Tool)
		}
	}
	return tools, err
}

// Acknowledge notes that the user has seen a server's descriptions as they are now.
func (s *Servers) Acknowledge(ctx context.Context, owner, name string) (Server, error) {
	r, err := s.load(ctx, owner, name)
	if err != nil {
		return Server{}, err
	}
	if err := s.db.Write(ctx, func(tx *db.Tx) error {
		if _, err := tx.Exec(ctx, `UPDATE mcp_servers SET changed = 0 WHERE id = $1`, r.id); err != nil {
			return err
		}
		_, err := tx.Exec(ctx, `UPDATE mcp_tools SET previous_description = NULL WHERE server = $1`, r.id)
		return err
	}); err != nil {
		return Server{}, err
	}
	return s.get(ctx, owner, name)
}
