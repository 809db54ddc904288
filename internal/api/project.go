package api

import (
	"context"
	"errors"
	"path/filepath"

	"tidebreak/internal/permit"
	"tidebreak/internal/project"
)

// The operations on projects. A path names one by its id or its name. ChangeChat moves a chat, and Decide adds a grant.
var (
	ListProjects            = define("list-projects", "GET /projects", "List projects, the newest first", listProjects)
	CreateProject           = define("create-project", "POST /projects", "Make a project", createProject)
	GetProject              = define("get-project", "GET /projects/{project}", "Get a project", getProject)
	ChangeProject           = define("change-project", "PATCH /projects/{project}", "Rename a project, change its instructions, or add sources and folders", changeProject)
	DeleteProject           = define("delete-project", "DELETE /projects/{project}", "Delete a project. Its chats stay.", deleteProject)
	DisconnectProjectFolder = define("disconnect-project-folder", "DELETE /projects/{project}/folders", "Disconnect a project's folder, and revoke its grants", disconnectProjectFolder)
	RemoveProjectSource     = define("remove-project-source", "DELETE /projects/{project}/sources/{source}", "Remove a project's source. Chats that have had it keep their copies.", removeProjectSource)
)

// ProjectRef names a project.
type ProjectRef struct {
	Project string `path:"project"`
}

// ProjectSettings are what can be set on a project. What is left out stays as it is.
type ProjectSettings struct {
	Name         *string         `json:"name,omitempty" doc:"Needed to make one"`
	Instructions *string         `json:"instructions,omitempty" doc:"From each chat's next turn on"`
	Folders      []permit.Folder `json:"folders,omitempty" doc:"Folders to connect, beside those that already are"`
	Sources      []string        `json:"sources,omitempty" doc:"The ids of uploads to add"`
}

// NewProject is the request to make a project.
type NewProject struct{ Body ProjectSettings }

// ProjectChange is the request to change a project.
type ProjectChange struct {
	Project string `path:"project"`
	Body    ProjectSettings
}

func listProjects(ctx context.Context, s session, _ None) ([]project.Project, error) {
	projects, err := s.Projects.List(ctx, s.owner)
	return orEmpty(projects), err
}

func getProject(ctx context.Context, s session, in ProjectRef) (project.Project, error) {
	return s.Projects.Get(ctx, s.owner, in.Project)
}

func (s session) projectEdits(settings ProjectSettings) (edits []project.Edit, err error) {
	if settings.Name != nil {
		edits = append(edits, project.Rename(*settings.Name))
	}
	if settings.Instructions != nil {
		edits = append(edits, project.Instruct(*settings.Instructions))
	}
	for _, folder := range settings.Folders {
		if folder.Path, err = s.connectable(folder.Path); err != nil {
			return nil, err
		}
		edits = append(edits, project.Connect(folder))
	}
	for _, id := range settings.Sources {
		upload, err := s.Sources.Get(s.owner, id)
		if err != nil {
			return nil, err
		}
		// The blobs are on disk before the row names them.
		edits = append(edits, project.AddSource(upload), func(p *project.Project) error { return s.Sources.Keep(s.owner, upload, s.Projects.Blobs(*p)) })
	}
	return edits, nil
}

func createProject(ctx context.Context, s session, in NewProject) (project.Project, error) {
	if err := s.checkRoom(ctx, 0); err != nil {
		return project.Project{}, err
	}
	if in.Body.Name == nil {
		in.Body.Name = new("")
	}
	edits, err := s.projectEdits(in.Body)
	if err != nil {
		return project.Project{}, err
	}
	return s.Projects.Create(ctx, s.owner, edits...)
}

func changeProject(ctx context.Context, s session, in ProjectChange) (project.Project, error) {
	if len(in.Body.Sources) > 0 {
		if err := s.checkRoom(ctx, 0); err != nil {
			return project.Project{}, err
		}
	}
	edits, err := s.projectEdits(in.Body)
	if err != nil {
		return project.Project{}, err
	}
	p, err := s.Projects.Change(ctx, s.owner, in.Project, edits...)
	if err == nil && len(in.Body.Folders) > 0 {
		err = s.Journal.ProjectChanged(ctx, s.owner, p.ID)
	}
	return p, err
}

func deleteProject(ctx context.Context, s session, in ProjectRef) (None, error) {
	p, err := s.Projects.Get(ctx, s.owner, in.Project)
	if err != nil {
		return None{}, err
	}
	s.Sources.Forget(s.owner, p.Sources)
	return None{}, errors.Join(s.Projects.Delete(ctx, s.owner, p), s.Journal.ProjectDeleted(ctx, s.owner, p.ID))
}

// ProjectFolderRef names a project's folder.
type ProjectFolderRef struct {
	Project string `path:"project"`
	Path    string `query:"path" required:"true"`
}

func disconnectProjectFolder(ctx context.Context, s session, in ProjectFolderRef) (project.Project, error) {
	resolved, _ := filepath.EvalSymlinks(in.Path) // A folder that is gone can still be disconnected.
	p, err := s.Projects.Change(ctx, s.owner, in.Project, project.Disconnect(filepath.Clean(in.Path), resolved))
	if err == nil {
		err = s.Journal.ProjectChanged(ctx, s.owner, p.ID)
	}
	return p, err
}

// ProjectSourceRef names a project's source, by its id or its name.
type ProjectSourceRef struct {
	Project string `path:"project"`
	Source  string `path:"source"`
}

func removeProjectSource(ctx context.Context, s session, in ProjectSourceRef) (project.Project, error) {
	return s.Projects.RemoveSource(ctx, s.owner, in.Project, in.Source)
}

// projectsFor returns the projects whose folders and grants belong in a list: all, or the one that a chat is in.
func (s session) projectsFor(ctx context.Context, filter ChatFilter) ([]project.Project, error) {
	all, err := s.Projects.List(ctx, s.owner)
	if err != nil || filter.Chat == "" {
		return all, err
	}
	row, err := s.chat(filter.Chat).Summary(ctx)
	for i, p := range all {
		if p.ID == row.Project {
			return all[i : i+1], err
		}
	}
	return nil, err
}

// projectID looks a project up, unless none is named.
func (s session) projectID(ctx context.Context, ref string) (string, error) {
	if ref == "" {
		return "", nil
	}
	p, err := s.Projects.Get(ctx, s.owner, ref)
	return p.ID, err
}
