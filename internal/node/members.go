package node

import (
	"context"
	"encoding/json"

	"tidebreak/internal/api"
	"tidebreak/internal/model"
	"tidebreak/internal/problem"
	"tidebreak/internal/source"
	"tidebreak/internal/tool"
	"tidebreak/internal/turn"
)

// holdToRoles puts a check of the owner's present role in every way out of a team's turns.
// A chat may have been given folders by someone who has since stopped being an admin.
func holdToRoles(r *turn.Runner, s *api.Server) {
	modelOf, toolsOf, cite := r.Model, r.Tools, r.Cite
	r.Model = func(ctx context.Context, owner, ref string) (model.Model, error) {
		// Disabling stops a user's turns. This catches one that began at that moment.
		if u, err := s.Users.Get(ctx, owner); err != nil {
			return nil, err
		} else if u.Disabled {
			return nil, problem.Forbidden.Errorf("This account is disabled. An admin can enable it again.")
		}
		return modelOf(ctx, owner, ref)
	}
	r.Tools = func(ctx context.Context, id string, scope tool.Scope) ([]tool.Tool, error) {
		tools, err := toolsOf(ctx, id, scope)
		if id != owner {
			for i := range tools {
				tools[i] = heldTool(tools[i], s)
			}
		}
		return tools, err
	}
	r.Cite = func(ctx context.Context, env tool.Env, texts []string) ([]string, []source.Citation, []source.Source) {
		env.Folders, _ = s.Reachable(ctx, env.Owner, env.Folders) // After a failure there are none.
		return cite(s.Counted(ctx, env.Owner), env, texts)
	}
	r.Ferry = heldFerry{r.Ferry, s}
}

func heldTool(t tool.Tool, s *api.Server) tool.Tool {
	prepare := t.Prepare
	t.Prepare = func(ctx context.Context, env tool.Env, args json.RawMessage) (p tool.Prepared, err error) {
		if env.Folders, err = s.Reachable(ctx, env.Owner, env.Folders); err != nil {
			return p, err
		}
		p, err = prepare(s.Counted(ctx, env.Owner), env, args)
		if run := p.Run; run != nil {
			p.Run = func(ctx context.Context) (tool.Result, error) { return run(s.Counted(ctx, env.Owner)) }
		}
		return p, err
	}
	return t
}

type heldFerry struct {
	turn.Ferry
	server *api.Server
}

func (f heldFerry) HandDown(ctx context.Context, parent, job tool.Env, files []string) (err error) {
	if parent.Folders, err = f.server.Reachable(ctx, parent.Owner, parent.Folders); err != nil {
		return err
	}
	return f.Ferry.HandDown(ctx, parent, job, files)
}
