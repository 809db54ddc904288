package mcp

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"tidebreak/internal/model"
	"tidebreak/internal/permit"
	"tidebreak/internal/problem"
	"tidebreak/internal/tool"
)

// callTimeout keeps a hung server from holding an unattended turn for ever.
const callTimeout = 30 * time.Minute

// Tools returns the stored tools of an owner's servers, ordered by name. It starts nothing.
func (s *Servers) Tools(ctx context.Context, owner string, _ []string) ([]tool.Tool, error) {
	records, err := s.loadAll(ctx, owner)
	if err != nil {
		return nil, err
	}
	var tools []tool.Tool
	for _, r := range records {
		for i, name := range modelNames(r.name, r.tools) {
			t := r.tools[i]
			tools = append(tools, tool.Tool{
				Tool:    model.Tool{Name: name, Description: t.Description, Schema: t.Schema},
				Prepare: remote{servers: s, owner: owner, server: r.name, name: t.Name}.prepare,
			})
		}
	}
	slices.SortFunc(tools, func(a, b tool.Tool) int { return strings.Compare(a.Name, b.Name) })
	return tools, nil
}

// A remote is one tool of one server, under the server's own name for it.
type remote struct {
	servers             *Servers
	owner, server, name string
}

func (r remote) prepare(ctx context.Context, _ tool.Env, args json.RawMessage) (tool.Prepared, error) {
	config, err := r.servers.loadConfig(ctx, r.owner, r.server)
	if problem.KindOf(err) == problem.NotFound {
		return tool.Prepared{}, fmt.Errorf("The MCP server %q has been removed, so its tools can't be called. Go on without them, or tell the user.", r.server)
	} else if err != nil {
		return tool.Prepared{}, err
	}
	// The name is bound too, since a shortened one may pass to another tool.
	binding := sha256.Sum256([]byte(encode(config) + r.name))
	return tool.Prepared{
		Summary: fmt.Sprintf("Call %s on the MCP server %s", legal(r.name), r.server),
		Action:  permit.Action{Class: permit.Sensitive, Binding: fmt.Sprintf("%x", binding)},
		Run:     func(ctx context.Context) (tool.Result, error) { return r.call(ctx, config, args) },
	}, nil
}

func (r remote) call(ctx context.Context, config Config, args json.RawMessage) (tool.Result, error) {
	c, err := r.servers.running(ctx, r.owner, r.server, config)
	if ctx.Err() != nil {
		err = fmt.Errorf("%w: %w", tool.ErrNotBegun, ctx.Err())
	}
	if err != nil {
		return tool.Result{}, fmt.Errorf("The call was not made. %w", err)
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	result, err := c.session.CallTool(ctx, &sdk.CallToolParams{Name: r.name, Arguments: args})
	switch {
	case err == nil && result.IsError:
		return tool.Result{}, errors.New(resultText(result, "The tool failed, and gave no reason."))
	case err == nil:
		return tool.Result{Text: resultText(result, "The tool succeeded, and returned nothing.")}, nil
	case answered(err):
		return tool.Result{}, fmt.Errorf("The MCP server %q answered with an error: %w", r.server, err)
	case ctx.Err() != nil:
		err = fmt.Errorf("the wait for it ended (%w).", ctx.Err())
	case !c.pipe.alive():
		err = c.pipe.explain(err)
	}
	return tool.Result{}, fmt.Errorf("%w: the MCP server %q gave no result: %w\nThe call may have had its effect, so check before repeating it.",
		tool.ErrOutcomeUnknown, r.server, err)
}
