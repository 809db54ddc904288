package project

import (
	"slices"
	"time"
	"unicode/utf8"

	"tidebreak/internal/line"
	"tidebreak/internal/permit"
	"tidebreak/internal/problem"
	"tidebreak/internal/source"
	"tidebreak/internal/tool"
)

const (
	maxName    = 100 // characters
	maxSources = 200
)

// An Edit changes a project, or says why it can't.
type Edit func(*Project) error

// Rename gives a project a name, which no other of its owner's may have.
func Rename(name string) Edit {
	return func(p *Project) error {
		if p.Name = line.Of(name); p.Name == "" || utf8.RuneCountInString(p.Name) > maxName {
			return problem.Invalid.Errorf("A project's name has from 1 to %d characters.", maxName)
		}
		return nil
	}
}

// Instruct replaces the instructions, from each chat's next turn.
func Instruct(text string) Edit {
	return func(p *Project) error {
		p.Instructions = text
		return tool.CheckInstructions(text)
	}
}

// AddSource adds a source whose blobs are the project's already.
func AddSource(s source.Source) Edit {
	return func(p *Project) error {
		if !slices.ContainsFunc(p.Sources, func(had source.Source) bool { return had.ID == s.ID }) {
			p.Sources = append(p.Sources, s)
		}
		if len(p.Sources) > maxSources {
			return problem.Invalid.Errorf("A project holds at most %d sources. Remove some, or connect their folder instead.", maxSources)
		}
		return nil
	}
}

func removeSource(idOrName string, removed *source.Source) Edit {
	return func(p *Project) error {
		i := slices.IndexFunc(p.Sources, func(s source.Source) bool { return s.ID == idOrName || s.Name == idOrName })
		if i < 0 {
			return problem.NotFound.Errorf("The project has no source %.200q. See `tidebreak project show %s`.", idOrName, p.ID)
		}
		*removed = p.Sources[i]
		p.Sources = slices.Delete(p.Sources, i, i+1)
		return nil
	}
}

// Connect adds a folder, or changes its access.
func Connect(folder permit.Folder) Edit {
	return func(p *Project) error {
		if !slices.ContainsFunc(p.Folders, func(f Folder) bool { return f.Folder == folder }) {
			p.drop(folder.Path)
			p.Folders = append(p.Folders, Folder{folder, time.Now()})
		}
		return nil
	}
}

// Disconnect removes the first of a folder's spellings that is connected.
func Disconnect(paths ...string) Edit {
	return func(p *Project) error {
		for _, path := range paths {
			if slices.ContainsFunc(p.Folders, func(f Folder) bool { return f.Path == path }) {
				p.drop(path)
				return nil
			}
		}
		return problem.NotFound.Errorf("%s is not connected to this project. See `tidebreak project show %s`.", paths[0], p.ID)
	}
}

// drop takes a folder's grants with it, so that connecting it again doesn't bring old consent back.
func (p *Project) drop(path string) {
	p.Folders = slices.DeleteFunc(p.Folders, func(f Folder) bool { return f.Path == path })
	p.Grants = slices.DeleteFunc(p.Grants, func(g Grant) bool { return g.RestsOn(path) })
	p.Revision++
}

// Allow adds a standing grant.
func Allow(grant permit.Grant) Edit {
	return func(p *Project) error {
		p.Grants = append(p.Grants, Grant{grant, time.Now()})
		p.Revision++
		return nil
	}
}

// Revoke ends a standing grant.
func Revoke(id string) Edit {
	return func(p *Project) error {
		before := len(p.Grants)
		if p.Grants = slices.DeleteFunc(p.Grants, func(g Grant) bool { return g.ID == id }); len(p.Grants) == before {
			return problem.NotFound.Errorf("There is no grant %q. See `tidebreak grant list`.", id)
		}
		p.Revision++
		return nil
	}
}
