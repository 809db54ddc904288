// Package agents has the tools with which a turn delegates. They only describe a job or a
// wait: the chat's state machine admits the one and ends the other, with no worker.
package agents

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tidebreak/internal/permit"
	"tidebreak/internal/tool"
	"tidebreak/internal/tool/files"
)

const (
	maxTask      = 256 << 10
	maxResources = 100
)

// Options are what delegating needs of the node.
type Options struct {
	Files  files.Ferry
	AtOnce func(ctx context.Context, owner string) (int, error)
	// Family returns the prefix of an MCP server's tools, or says why the chat doesn't have that server.
	Family func(ctx context.Context, env tool.Env, server string) (string, error)
}

// Tools returns spawn_agent and wait_agents.
func Tools(o Options) []tool.Tool {
	const names = `{"type":"array","items":{"type":"string"}}`
	return []tool.Tool{
		tool.New("spawn_agent",
			"Start a background agent on an independent job, in its own workspace. It has only the task and what you pass: "+
				"files (copied), connected folders, MCP servers, the network. Its answer and files come back.",
			`{"type":"object","properties":{"task":{"type":"string"},"name":{"type":"string"},"files":`+names+`,"read_folders":`+names+`,"write_folders":`+names+
				`,"mcp_servers":`+names+`,"network":{"type":"boolean"}},"required":["task"],"additionalProperties":false}`, o.spawn),
		tool.New("wait_agents", "Wait for background agents, by default all, and get their results.",
			`{"type":"object","properties":{"agents":`+names+`},"additionalProperties":false}`,
			func(_ context.Context, _ tool.Env, await tool.Await) (tool.Prepared, error) {
				return tool.Prepared{Summary: "Wait for the agents", Action: permit.Action{Class: permit.Read}, Await: &await}, nil
			}),
	}
}

type spawnArgs struct {
	Task, Name   string
	Files        []string
	ReadFolders  []string `json:"read_folders"`
	WriteFolders []string `json:"write_folders"`
	Servers      []string `json:"mcp_servers"`
	Network      bool
}

func (o Options) spawn(ctx context.Context, env tool.Env, args spawnArgs) (_ tool.Prepared, err error) {
	job := tool.Job{Name: strings.Join(strings.Fields(args.Name), " "), Task: args.Task, Network: permit.Network{Reach: permit.NoNetwork}}
	switch {
	case strings.TrimSpace(job.Task) == "":
		return tool.Prepared{}, errors.New("The task is empty. Say all that the agent needs to know, since it sees nothing else.")
	case len(job.Task) > maxTask:
		return tool.Prepared{}, fmt.Errorf("The task is over %d KiB. Put the material in a file, and pass that.", maxTask>>10)
	case len(args.Files)+len(args.ReadFolders)+len(args.WriteFolders)+len(args.Servers) > maxResources:
		return tool.Prepared{}, fmt.Errorf("At most %d things can be passed down. Pass the folder that holds the files.", maxResources)
	case args.Network && env.Network.Reach == permit.NoNetwork:
		return tool.Prepared{}, errors.New("This chat has no network to pass down. Delegate without it, or tell the user.")
	case args.Network:
		job.Network = env.Network
	}
	if job.Files, err = o.files(env, args.Files); err != nil {
		return tool.Prepared{}, err
	}
	for i, name := range slices.Concat(args.WriteFolders, args.ReadFolders) {
		folder, err := o.Files.Folder(env, name, i < len(args.WriteFolders))
		if err != nil {
			return tool.Prepared{}, err
		}
		if !slices.ContainsFunc(job.Folders, func(f permit.Folder) bool { return f.Path == folder.Path }) {
			job.Folders = append(job.Folders, folder)
		}
	}
	for _, server := range args.Servers {
		family, err := o.Family(ctx, env, server)
		if err != nil {
			return tool.Prepared{}, err
		}
		job.Families = append(job.Families, family)
	}
	job.AtOnce, err = o.AtOnce(ctx, env.Owner)
	return tool.Prepared{
		Summary: strings.TrimSuffix(fmt.Sprintf("Start a background agent: %.60s", job.Name), ": "),
		Action:  permit.Action{Class: permit.Sensitive},
		Preview: func() *tool.Preview { return preview(job, args.Servers) },
		Job:     &job,
	}, err
}

func (o Options) files(env tool.Env, names []string) (found []string, err error) {
	for _, name := range names {
		file, err := o.Files.File(env, name)
		if err != nil {
			return nil, err
		}
		switch i := slices.IndexFunc(found, func(other string) bool { return strings.EqualFold(tool.CopyName(other), tool.CopyName(file)) }); {
		case i < 0:
			found = append(found, file)
		case found[i] != file:
			return nil, fmt.Errorf("The copies of %q and %q would have one name. Pass their folders instead.", found[i], file)
		}
	}
	return found, nil
}

// preview names each thing where it really is, and not as the model spelled it.
func preview(job tool.Job, servers []string) *tool.Preview {
	list := func(names []string) string { return strings.Join(names, "\n") }
	shown := struct {
		Task    string `json:"task"`
		Files   string `json:"copies of,omitempty"`
		Read    string `json:"can read,omitempty"`
		Write   string `json:"can change,omitempty"`
		Servers string `json:"MCP servers,omitempty"`
		Network string `json:"network,omitempty"`
	}{Task: job.Task, Files: list(job.Files), Servers: list(servers)}
	for _, folder := range job.Folders {
		line := map[bool]*string{false: &shown.Read, true: &shown.Write}[folder.Writable]
		*line = strings.TrimPrefix(*line+"\n"+folder.Path, "\n")
	}
	if job.Network.Reach != permit.NoNetwork {
		shown.Network = job.Network.String()
	}
	arguments, _ := json.Marshal(shown) // It holds only strings.
	reach := "its own workspace and what is named here"
	if cmp.Or(shown.Files, shown.Read, shown.Write, shown.Servers, shown.Network) == "" {
		reach = "its own workspace, and nothing of yours"
	}
	return &tool.Preview{Arguments: arguments, Effect: "An agent gets " + reach + ". Whatever would ask in this chat, it asks too."}
}
