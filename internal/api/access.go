package api

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"unicode/utf8"

	"tidebreak/internal/guide"
	"tidebreak/internal/host"
	"tidebreak/internal/permit"
	"tidebreak/internal/problem"
	"tidebreak/internal/project"
	"tidebreak/internal/turn/chat"
)

// The operations on what chats may reach. ChangeChat connects a folder, and Decide adds a grant.
var (
	ListFolders      = define("list-folders", "GET /folders", "List connected folders, across chats and projects", listFolders)
	DisconnectFolder = define("disconnect-folder", "DELETE /chats/{chat}/folders", "Disconnect a folder, and revoke its grant", disconnectFolder)
	ListGrants       = define("list-grants", "GET /grants", "List standing grants, across chats and projects", listGrants)
	RevokeGrant      = define("revoke-grant", "DELETE /grants/{grant}", "Revoke a standing grant", revokeGrant)
)

// A ConnectedFolder is a folder with its place.
type ConnectedFolder struct {
	permit.Folder
	Place
}

func listFolders(ctx context.Context, s session, in ChatFilter) ([]ConnectedFolder, error) {
	folders, err := listed(ctx, s, in, s.Journal.Folders, func(f permit.Folder, place Place) ConnectedFolder { return ConnectedFolder{f, place} })
	if err != nil {
		return nil, err
	}
	projects, err := s.projectsFor(ctx, in)
	for _, p := range projects {
		for _, f := range p.Folders {
			folders = append(folders, ConnectedFolder{f.Folder, Place{Project: p.ID, ProjectName: p.Name, Since: f.Since}})
		}
	}
	slices.SortStableFunc(folders, func(a, b ConnectedFolder) int { return b.Since.Compare(a.Since) })
	return folders, err
}

// connectable returns the link-free path of a folder that a chat may be given.
func (s session) connectable(path string) (string, error) {
	if !s.user.Admin {
		return "", errNoFolders
	}
	if !filepath.IsAbs(path) {
		return "", problem.Invalid.Errorf("%q is not an absolute path. Give the folder's whole path.", path)
	}
	resolved, err := filepath.EvalSymlinks(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", problem.Invalid.Errorf("The folder %s doesn't exist. Check its spelling, or make it first.", path)
	}
	info, statErr := os.Stat(resolved)
	switch {
	case err != nil || statErr != nil:
		return "", problem.Invalid.Errorf("The folder %s can't be opened: %w. Check its permissions.", path, errors.Join(err, statErr))
	case !info.IsDir():
		return "", problem.Invalid.Errorf("%s is a file. Connect the folder that holds it.", path)
	case !utf8.ValidString(resolved):
		return "", problem.Invalid.Errorf("The name of %q is not UTF-8, so a model could not spell it. Rename it first.", resolved)
	}
	data, err := os.Stat(s.DataDir)
	if err != nil {
		return "", err
	}
	for dir := resolved; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if info, err := os.Stat(dir); err == nil && os.SameFile(info, data) {
			return "", problem.Invalid.Errorf("%s is part of Tidebreak's own data, which no chat may reach. Copy what you need to another folder.", path)
		}
	}
	return resolved, nil
}

// FolderRef names a connected folder.
type FolderRef struct {
	Chat string `path:"chat"`
	Path string `query:"path" required:"true"`
}

func disconnectFolder(ctx context.Context, s session, in FolderRef) (Chat, error) {
	resolved, _ := filepath.EvalSymlinks(in.Path) // A folder that is gone can still be disconnected.
	return s.update(ctx, in.Chat, func(state *chat.State) ([]chat.Event, error) {
		if events, err := state.Disconnect(resolved); err == nil {
			return events, nil
		}
		return state.Disconnect(filepath.Clean(in.Path))
	})
}

// A StandingGrant is a grant with its place.
type StandingGrant struct {
	permit.Grant
	Place
	Lapsed bool `json:"lapsed,omitzero" doc:"Its API was reconfigured or removed, so it covers nothing"`
}

func listGrants(ctx context.Context, s session, in ChatFilter) ([]StandingGrant, error) {
	grants, err := listed(ctx, s, in, s.Journal.Grants, func(g permit.Grant, place Place) StandingGrant { return StandingGrant{Grant: g, Place: place} })
	if err != nil {
		return nil, err
	}
	projects, err := s.projectsFor(ctx, in)
	for _, p := range projects {
		for _, g := range p.Grants {
			grants = append(grants, StandingGrant{Grant: g.Grant, Place: Place{Project: p.ID, ProjectName: p.Name, Since: g.Since}})
		}
	}
	slices.SortStableFunc(grants, func(a, b StandingGrant) int { return b.Since.Compare(a.Since) })
	for i, grant := range grants {
		if grant.API == "" {
			continue
		}
		now, err := s.REST.Identify(ctx, s.owner, grant.API)
		if err != nil && problem.KindOf(err) != problem.NotFound {
			return nil, err
		}
		grants[i].Lapsed = now.Revision != grant.Revision
	}
	return grants, err
}

// GrantRef names a grant.
type GrantRef struct {
	Grant string `path:"grant"`
}

func revokeGrant(ctx context.Context, s session, in GrantRef) (None, error) {
	projects, err := s.Projects.List(ctx, s.owner)
	if err != nil {
		return None{}, err
	}
	for _, p := range projects {
		if slices.ContainsFunc(p.Grants, func(g project.Grant) bool { return g.ID == in.Grant }) {
			if _, err := s.Projects.Change(ctx, s.owner, p.ID, project.Revoke(in.Grant)); err != nil {
				return None{}, err
			}
			return None{}, s.Journal.ProjectChanged(ctx, s.owner, p.ID)
		}
	}
	err = s.chat(chat.Of(in.Grant)).Update(ctx, func(state *chat.State) ([]chat.Event, error) { return state.Revoke(in.Grant) })
	if problem.KindOf(err) == problem.NotFound {
		err = problem.NotFound.Errorf("There is no grant %q. See `tidebreak grant list`.", in.Grant)
	}
	return None{}, err
}

var errNoFolders = host.Refusal("use its folders")

// Reachable returns those of an owner's connected folders that they may use now: all, or none.
func (s *Server) Reachable(ctx context.Context, owner string, folders []permit.Folder) ([]permit.Folder, error) {
	if len(folders) == 0 {
		return folders, nil
	}
	if allowed, err := s.Host.Allows(ctx, owner); !allowed {
		return nil, err
	}
	return folders, nil
}

// guidesOf leaves out the skills in the server's home folder, unless an owner may use the machine.
func (s *Server) guidesOf(ctx context.Context, owner string) (guide.Library, error) {
	if allowed, err := s.Host.Allows(ctx, owner); !allowed {
		return guide.Library{DataDir: s.DataDir}, err
	}
	return s.Guides, nil
}
