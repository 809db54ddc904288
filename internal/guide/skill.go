package guide

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"tidebreak/internal/line"
	"tidebreak/internal/permit"
	"tidebreak/internal/tool"
)

const (
	maxSkills      = 200
	maxSkillFile   = 256 << 10
	maxName        = 64   // characters, as the format has it
	maxDescription = 1024 // likewise
)

// A skill is the directory dir, below the folder root that its files may not leave.
type skill struct {
	tool.Guide
	root, dir string
	body      string
}

// skills returns those of connected folders, and then the user's own. Of two with one name the first counts.
func (l Library) skills(folders []permit.Folder) (found []skill) {
	for _, place := range l.places(folders) {
		if len(found) == maxSkills {
			place.Problem = fmt.Sprintf("Only the first %d skills are read, so this one and those after it are not. Remove some.", maxSkills)
			return append(found, place)
		}
		s, exists := l.open(place)
		if i := slices.IndexFunc(found, func(other skill) bool { return other.Name == s.Name && other.Problem == "" }); i >= 0 && s.Problem == "" {
			exists = exists && found[i].body != s.body // One skill is often linked or copied for several programs.
			s.Problem = "The skill at " + found[i].Path + " has the same name, and comes first. Rename one."
		}
		if exists {
			found = append(found, s)
		}
	}
	return found
}

// places returns each directory that may be a skill.
func (l Library) places(folders []permit.Folder) (places []skill) {
	add := func(root, dir, shown string, err error) {
		s := skill{Guide: tool.Guide{Kind: "skill", Name: line.Short(filepath.Base(shown), maxName), Path: shown}, root: root, dir: dir}
		if err != nil {
			s.Problem = unreadable(err)
		}
		places = append(places, s)
	}
	isFile := func(entry fs.DirEntry) bool { return entry.Type().IsRegular() }
	for _, folder := range pathsOf(folders) {
		for _, shelf := range []string{".agents/skills", ".claude/skills"} {
			entries, err := l.entries(folder, shelf)
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				add(folder, shelf, filepath.Join(folder, shelf), err)
			}
			for _, entry := range slices.DeleteFunc(entries, isFile) {
				add(folder, path.Join(shelf, entry.Name()), filepath.Join(folder, shelf, entry.Name()), nil)
			}
		}
	}
	entries, err := os.ReadDir(l.Skills)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		add("", ".", l.Skills, err)
	}
	for _, entry := range slices.DeleteFunc(entries, isFile) {
		// The user made these links, so each may lead anywhere. What it leads to is the skill's bound.
		shown := filepath.Join(l.Skills, entry.Name())
		root, err := filepath.EvalSymlinks(shown)
		add(root, ".", shown, err)
	}
	return places
}

func (l Library) entries(folder, name string) ([]fs.DirEntry, error) {
	dir, err := l.locate(folder, name)
	if err != nil {
		return nil, err
	}
	return dir.Entries()
}

func (l Library) open(s skill) (_ skill, exists bool) {
	if s.Problem != "" {
		return s, true
	}
	text, err := l.read(s.root, path.Join(s.dir, "SKILL.md"), maxSkillFile)
	if err != nil {
		s.Problem = unreadable(err)
		return s, !errors.Is(err, fs.ErrNotExist)
	}
	fields, body := frontMatter(text)
	s.Name, s.About, s.body = cmp.Or(line.Short(fields["name"], maxName), s.Name), line.Short(fields["description"], maxDescription), body
	switch _, asksForTools := fields["allowed-tools"]; {
	case s.About == "":
		s.Problem = "Its SKILL.md has no description. Begin the file with a line of ---, then `name:` and `description:`, then --- again."
	case fields["disable-model-invocation"] == "true":
		s.Problem = "Its `disable-model-invocation` keeps it from the model. Remove that line to use it here."
	case asksForTools:
		s.Note = "Its `allowed-tools` is ignored: a skill can't grant a permission."
	case utf8.RuneCountInString(fields["description"]) > maxDescription:
		s.Note = fmt.Sprintf("Its description is cut to %d characters.", maxDescription)
	}
	return s, true
}

// frontMatter splits a file into the fields between its first two lines of dashes, and the rest.
func frontMatter(text string) (fields map[string]string, body string) {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	isFence := func(line string) bool { return strings.TrimRight(line, " \t") == "---" }
	end := 1 + slices.IndexFunc(lines[1:], isFence)
	if !isFence(lines[0]) || end == 0 {
		return nil, text
	}
	fields, body = map[string]string{}, strings.TrimSpace(strings.Join(lines[end+1:], "\n"))
	var nodes map[string]yaml.Node // Nodes expand no alias, and keep `name: 1.10` as it is written.
	if yaml.Unmarshal([]byte(strings.Join(lines[1:end], "\n")), &nodes) == nil {
		for name, node := range nodes {
			fields[name] = node.Value
		}
		return fields, body
	}
	// Many skills are not quite YAML, mostly for a colon in the description, and other programs take them.
	var name string
	for _, line := range lines[1:end] {
		if key, value, ok := strings.Cut(line, ":"); ok && !strings.ContainsAny(key, " \t") {
			name, fields[key] = key, strings.Trim(strings.TrimLeft(value, " >|-"), ` "'`)
		} else {
			fields[name] += " " + line
		}
	}
	return fields, body
}
