package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"tidebreak/internal/api"
	"tidebreak/internal/project"
	"tidebreak/internal/tool"
)

func (a *app) projectCommands() *cobra.Command {
	commands := group("project", "Group chats, with shared instructions, sources, folders and grants",
		a.projectForm("create NAME", "Make a project, and print its id", func(ctx context.Context, name string, settings api.ProjectSettings) error {
			settings.Name = &name
			created, err := api.CreateProject.Call(ctx, a.client, api.NewProject{Body: settings})
			if err == nil {
				a.out.line(plain, created.ID)
			}
			return err
		}),
		listing(a, "list", "List projects", table[project.Project]{
			empty: "No projects yet. Make one with `tidebreak project create NAME`.", header: "ID\tSOURCES\tFOLDERS\tGRANTS\tNAME",
			row: func(p project.Project) []string {
				return []string{p.ID, strconv.Itoa(len(p.Sources)), strconv.Itoa(len(p.Folders)), strconv.Itoa(len(p.Grants)), p.Name}
			},
		}, func(ctx context.Context, _ []string) ([]project.Project, error) {
			return api.ListProjects.Call(ctx, a.client, api.None{})
		}),
		a.projectShow(),
		a.projectForm("set PROJECT", "Change a project's instructions, or add sources and folders", a.changeProject),
		a.command("rename PROJECT NAME", "Rename a project", func(ctx context.Context, args []string) error {
			return a.changeProject(ctx, args[0], api.ProjectSettings{Name: &args[1]})
		}),
		a.command("disconnect PROJECT DIR", "Take a folder out of a project", func(ctx context.Context, args []string) error {
			path, err := filepath.Abs(args[1])
			if err == nil {
				_, err = api.DisconnectProjectFolder.Call(ctx, a.client, api.ProjectFolderRef{Project: args[0], Path: path})
			}
			return a.done(err, "Disconnected.")
		}),
		a.command("remove-source PROJECT SOURCE", "Take a source out of a project, by its id or name", func(ctx context.Context, args []string) error {
			_, err := api.RemoveProjectSource.Call(ctx, a.client, api.ProjectSourceRef{Project: args[0], Source: args[1]})
			return a.done(err, "Removed.")
		}),
		a.command("delete PROJECT", "Delete a project. Its chats stay.", func(ctx context.Context, args []string) error {
			p, err := api.GetProject.Call(ctx, a.client, api.ProjectRef{Project: args[0]})
			if err == nil {
				err = a.confirm(ctx, fmt.Sprintf("Delete the project %q, with its instructions, sources and grants? Its chats stay.", p.Name))
			}
			if err == nil {
				_, err = api.DeleteProject.Call(ctx, a.client, api.ProjectRef{Project: p.ID})
			}
			return a.done(err, "Deleted.")
		}))
	commands.Long = commands.Short + ".\nPROJECT is a name or an id. Put a chat in one with --project, on -p, `chat create` or `chat set`."
	return commands
}

func (a *app) changeProject(ctx context.Context, ref string, settings api.ProjectSettings) error {
	_, err := api.ChangeProject.Call(ctx, a.client, api.ProjectChange{Project: ref, Body: settings})
	return a.done(err, "Saved.")
}

// projectForm makes a command with the flags that fill a project.
func (a *app) projectForm(use, short string, save func(context.Context, string, api.ProjectSettings) error) *cobra.Command {
	var (
		folders        settingsFlags
		files          []string
		text, encoding string
		from           string
		command        *cobra.Command
	)
	command = a.command(use, short, func(ctx context.Context, args []string) error {
		connected, err := a.chatSettings(ctx, folders)
		settings := api.ProjectSettings{Folders: connected.Folders}
		if command.Flags().Changed("instructions-file") && err == nil {
			text, err = readInstructions(from)
		}
		if err != nil {
			return err
		}
		if from != "" || command.Flags().Changed("instructions") {
			settings.Instructions = &text
		}
		for _, path := range files {
			uploaded, err := a.upload(ctx, path, encoding)
			if err != nil {
				return err
			}
			settings.Sources = append(settings.Sources, uploaded.ID)
		}
		return save(ctx, args[0], settings)
	})
	flags := command.Flags()
	flags.StringVar(&text, "instructions", "", "the `TEXT` that all its chats follow")
	flags.StringVar(&from, "instructions-file", "", "read that text from a `FILE`, or from standard input with -")
	flags.StringArrayVar(&files, "file", nil, "add a `FILE` as a source (repeatable)")
	flags.StringVar(&encoding, "encoding", "", "the `NAME` of those files' encoding, if they are text in an older one")
	flags.StringArrayVar(&folders.folders, "folder", nil, "connect a `DIR` for reading and writing (repeatable)")
	flags.StringArrayVar(&folders.readOnly, "read-folder", nil, "connect a `DIR` for reading only (repeatable)")
	command.MarkFlagsMutuallyExclusive("instructions", "instructions-file")
	return command
}

// readInstructions reads a file, or standard input for "-".
func readInstructions(path string) (_ string, err error) {
	text, err := readInput(path, tool.MaxInstructions+1)
	if err != nil {
		return "", err
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n"), tool.CheckInstructions(string(text))
}

func (a *app) projectShow() *cobra.Command {
	var asJSON bool
	command := a.command("show PROJECT", "Print all that a project shares", func(ctx context.Context, args []string) error {
		p, err := api.GetProject.Call(ctx, a.client, api.ProjectRef{Project: args[0]})
		if err != nil {
			return err
		} else if asJSON {
			return a.printJSON(p)
		}
		a.out.field("id", p.ID)
		a.out.field("name", p.Name)
		for _, s := range p.Sources {
			a.out.field("source", fmt.Sprintf("%s %s (%s)", s.ID, s.Name, s.Extent()))
		}
		for _, folder := range p.Folders {
			a.out.field("folder", folder.Path+" ("+access(folder.Writable)+")")
		}
		for _, grant := range p.Grants {
			a.out.field("grant", grant.ID+" "+grant.String())
		}
		if p.Instructions != "" {
			fmt.Fprintf(a.out, "\n%s\n", visible(strings.TrimSpace(p.Instructions)))
		}
		return nil
	})
	command.Flags().BoolVar(&asJSON, "json", false, "print a JSON object")
	return command
}

func (a *app) skillCommands() *cobra.Command {
	return group("skill", "List your own skills", listing(a, "list", "List the skills in ~/.agents/skills. `chat show` also has those of a chat's folders.", table[tool.Guide]{
		empty: "No skills. Put one in ~/.agents/skills/NAME/SKILL.md.", header: "NAME\tDESCRIPTION",
		row: func(g tool.Guide) []string { return []string{g.Name, excerpt(g.About, 80) + remarkOn(g)} },
	}, func(ctx context.Context, _ []string) ([]tool.Guide, error) {
		own, err := api.GetSkills.Call(ctx, a.client, api.None{})
		return own.Skills, err
	}))
}

func (s *screen) guides(guides []tool.Guide) {
	for _, g := range guides {
		switch g.Kind {
		case "user":
			s.field("follows", "your instructions")
		case "project":
			s.field("follows", "the instructions of "+g.Name)
		case "folder":
			s.field("follows", g.Path+remarkOn(g))
		default:
			s.field("skill", g.Name+" in "+filepath.Dir(g.Path)+remarkOn(g))
		}
	}
}

func remarkOn(g tool.Guide) string {
	if g.Problem != "" {
		return " (Not in force. " + g.Problem + ")"
	} else if g.Note != "" {
		return " (" + g.Note + ")"
	}
	return ""
}
