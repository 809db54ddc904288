package gateway

import (
	"context"
	"fmt"
	"strings"

	"tidebreak/internal/permit"
	"tidebreak/internal/problem"
	"tidebreak/internal/tool"
	"tidebreak/internal/tool/rest"
)

// Find returns the connected app of a name in an owner's catalogue, or a NotFound problem that names the others.
func Find(ctx context.Context, source Source, owner, name string) (API, error) {
	apis, err := source.APIs(ctx, owner)
	if err != nil {
		return API{}, err
	}
	var others []string
	for _, api := range apis {
		if others = append(others, api.Name); api.Name == name {
			return api, nil
		}
	}
	granted := "no connected app"
	if others != nil {
		granted = strings.Join(others, ", ")
	}
	return API{}, problem.NotFound.Errorf("Your organisation doesn't grant you %.100q, or has withdrawn it. It grants you %s. Ask one of its admins for more.", name, granted)
}

type toolArgs struct{ API, Query, Name string }

// Tools returns the agent's way to learn an owner's catalogue, or nothing for one who can have none.
func Tools(ctx context.Context, source Source, owner string) ([]tool.Tool, error) {
	if may, err := source.mayHaveAPIs(ctx, owner); !may {
		return nil, err
	}
	return []tool.Tool{tool.New("read_gateway",
		"List the APIs that the user's organisation grants, which only a local app can call. With an api: its operations, by optional keywords. With a name too: that operation's arguments and replies, or a type.",
		`{"type":"object","properties":{"api":{"type":"string"},"query":{"type":"string"},"name":{"type":"string"}},"additionalProperties":false}`,
		func(_ context.Context, _ tool.Env, args toolArgs) (tool.Prepared, error) {
			return tool.Prepared{Summary: "Read what your organisation grants", Action: permit.Action{Class: permit.Read}, Run: func(ctx context.Context) (tool.Result, error) {
				text, err := read(ctx, source, owner, args)
				return tool.Result{Text: text}, err
			}}, nil
		})}, nil
}

func read(ctx context.Context, source Source, owner string, args toolArgs) (string, error) {
	switch {
	case args.API != "" && args.Name != "":
		return source.Types(ctx, owner, args.API, args.Name)
	case args.API != "":
		api, err := Find(ctx, source, owner, args.API)
		return rest.Matches(api.Operations, args.Query), err
	}
	apis, err := source.APIs(ctx, owner)
	if len(apis) == 0 {
		return "The organisation grants the user no API.", err
	}
	var text strings.Builder
	for _, api := range apis {
		fmt.Fprintf(&text, "%s: %d granted\n", api.Name, len(api.Operations))
	}
	return text.String() + `A manifest binds operations as {"gateway": "NAME", "operations": [...]}.`, nil
}
