package guide

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"tidebreak/internal/line"
	"tidebreak/internal/permit"
	"tidebreak/internal/tool"
)

const (
	toolName   = "load_skill"
	maxBundled = 200 // names that are listed
)

type loadArgs struct{ Name, File string }

// Tool returns the tool that reads a skill. It looks afresh, so a folder's skills go when the folder does.
func (l Library) Tool() tool.Tool {
	return tool.New(toolName, "Read a skill, or one of the files that come with it.",
		`{"type":"object","properties":{"name":{"type":"string"},"file":{"type":"string"}},"required":["name"],"additionalProperties":false}`,
		func(_ context.Context, env tool.Env, args loadArgs) (tool.Prepared, error) {
			summary := "Load the skill " + line.Short(args.Name, maxName)
			if args.File != "" {
				summary = fmt.Sprintf("Read %s of the skill %s", line.Short(args.File, 200), line.Short(args.Name, maxName))
			}
			return tool.Reading(summary, func(context.Context) (string, error) { return l.load(env.Folders, args) }), nil
		})
}

func (l Library) load(folders []permit.Folder, args loadArgs) (string, error) {
	skills := l.skills(folders)
	i := slices.IndexFunc(skills, func(s skill) bool { return s.Name == args.Name && s.Problem == "" })
	if i < 0 {
		return "", fmt.Errorf("There is no skill %.100q now. Use a name from your instructions, or go on without it.", args.Name)
	}
	s := skills[i]
	if args.File != "" {
		if !filepath.IsLocal(args.File) {
			return "", fmt.Errorf("%.200q is not below the skill's folder. Give a path from its list of files.", args.File)
		}
		text, err := l.read(s.root, path.Join(s.dir, filepath.ToSlash(args.File)), maxSkillFile)
		if err != nil {
			return "", fmt.Errorf("%.200q: %s Load the skill without a file for the list of those that it has.", args.File, unreadable(err))
		}
		return text, nil
	}
	text := fmt.Sprintf("The skill %s, from %s. It grants no permission.\n\n%s", s.Name, s.Path, s.body)
	if bundled := l.bundled(s); len(bundled) > 0 {
		text += "\n\nIts files, to read with `file`:\n" + strings.Join(bundled, "\n")
		if s.dir == "." {
			text += "\n\nCommands can't reach its folder. To run a script, write a copy into the workspace."
		}
	}
	return text, nil
}

// bundled lists a skill's other files, the shallowest first.
func (l Library) bundled(s skill) (names []string) {
	for dirs, seen := []string{"."}, 0; len(dirs) > 0; dirs = dirs[1:] {
		entries, _ := l.entries(s.root, path.Join(s.dir, dirs[0])) // What can't be listed can't be read either.
		for _, entry := range entries {
			name := path.Join(dirs[0], entry.Name())
			switch seen++; {
			case seen > maxBundled:
				return append(names, "(and more, which are not listed)")
			case name == "SKILL.md", strings.HasPrefix(entry.Name(), "."):
			case entry.IsDir():
				dirs = append(dirs, name)
			default:
				names = append(names, name)
			}
		}
	}
	return names
}
