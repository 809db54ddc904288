package api

import (
	"context"
	"slices"

	"tidebreak/internal/guide"
	"tidebreak/internal/permit"
	"tidebreak/internal/problem"
	"tidebreak/internal/project"
	"tidebreak/internal/setting"
	"tidebreak/internal/source"
	"tidebreak/internal/tool"
	"tidebreak/internal/turn/chat"
)

// The operations on instructions and skills. ChangeSettings and ChangeProject write instructions.
var (
	ListGuides = define("list-instructions", "GET /chats/{chat}/instructions", "List the instructions and skills of the turn under way, or else of the next", listGuides)
	GetSkills  = define("get-skills", "GET /skills", "List the user's own skills", getSkills)
)

// Guidance gathers a turn's further instructions, and gives its chat the project's sources.
func (s *Server) Guidance(ctx context.Context, env tool.Env, projectID string) (tool.Guidance, error) {
	guidance, p, err := session{Server: s, owner: env.Owner}.guidance(ctx, env.Folders, projectID)
	if err != nil || env.Delegated {
		return guidance, err
	}
	for _, shared := range p.Sources {
		if slices.ContainsFunc(env.Sources, func(had source.Source) bool { return had.ID == shared.ID }) {
			continue
		}
		if err := source.Copy(shared, s.Projects.Blobs(p), env.Blobs); err != nil {
			return guidance, problem.Unavailable.Errorf("The project's source %q can't be copied: %w. Add it to the project again, or remove it, and retry.", shared.Name, err)
		}
		guidance.Sources = append(guidance.Sources, shared)
	}
	return guidance, nil
}

func (s session) guidance(ctx context.Context, folders []permit.Folder, projectID string) (_ tool.Guidance, p project.Project, err error) {
	settings, err := setting.Load(ctx, s.DB, s.owner)
	if err == nil && projectID != "" {
		p, err = s.Projects.Get(ctx, s.owner, projectID)
	}
	if err != nil && problem.KindOf(err) != problem.NotFound { // A project may be deleted at any time.
		return tool.Guidance{}, p, err
	}
	guides, err := s.guidesOf(ctx, s.owner)
	if err == nil {
		folders, err = s.Reachable(ctx, s.owner, folders)
	}
	return guides.Gather(guide.Given{User: *settings.Instructions, ProjectName: p.Name, Project: p.Instructions}, folders), p, err
}

func listGuides(ctx context.Context, s session, in ChatRef) ([]tool.Guide, error) {
	var (
		guides    []tool.Guide
		fixed     bool
		folders   []permit.Folder
		projectID string
	)
	if err := s.chat(in.Chat).View(ctx, func(state *chat.State) {
		guides, fixed = state.Guides()
		folders, projectID = state.Folders, state.GuidedBy()
	}); err != nil || fixed {
		return orEmpty(guides), err
	}
	next, _, err := s.guidance(ctx, folders, projectID)
	return orEmpty(next.Guides), err
}

// Skills are those that every chat has.
type Skills struct {
	Folder string       `json:"folder" doc:"Where they are looked for. It is empty for a member of a team"`
	Skills []tool.Guide `json:"skills"`
}

func getSkills(ctx context.Context, s session, _ None) (Skills, error) {
	guides, err := s.guidesOf(ctx, s.owner)
	return Skills{guides.Skills, orEmpty(guides.Gather(guide.Given{}, nil).Guides)}, err
}
