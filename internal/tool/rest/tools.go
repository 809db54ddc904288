package rest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"tidebreak/internal/permit"
	"tidebreak/internal/problem"
	"tidebreak/internal/tool"
)

const maxMatches = 25

type toolArgs struct {
	API       string          `json:"api"`
	Query     string          `json:"query"`
	Name      string          `json:"name"`
	Operation string          `json:"operation"`
	Arguments json.RawMessage `json:"arguments"`
}

// Tools returns the agent's tools. While no API is connected, there is only the one that drafts.
func (a *APIs) Tools(ctx context.Context, owner string) ([]tool.Tool, error) {
	names, err := a.names(ctx, owner)
	if err != nil || len(names) == 0 {
		return []tool.Tool{a.draftTool(owner)}, err
	}
	reading := func(summary string, read func(context.Context) (string, error)) (tool.Prepared, error) {
		return tool.Reading(summary, read), nil
	}
	return []tool.Tool{
		tool.New("search_api", "Find a connected REST API's operations by keywords, or list them. The APIs are: "+strings.Join(names, ", ")+".",
			`{"type":"object","properties":{"api":{"type":"string"},"query":{"type":"string"}},"required":["api"]}`,
			func(_ context.Context, _ tool.Env, args toolArgs) (tool.Prepared, error) {
				summary := fmt.Sprintf("Search the operations of %.40s for %.80q", args.API, args.Query)
				if args.Query == "" {
					summary = fmt.Sprintf("List the operations of %.40s", args.API)
				}
				return reading(summary, func(ctx context.Context) (string, error) { return a.searchForModel(ctx, owner, args.API, args.Query) })
			}),
		tool.New("read_api", "Read an operation's arguments and replies, or a type that they name.",
			`{"type":"object","properties":{"api":{"type":"string"},"name":{"type":"string"}},"required":["api","name"]}`,
			func(_ context.Context, _ tool.Env, args toolArgs) (tool.Prepared, error) {
				return reading(fmt.Sprintf("Read about %.200s of %.40s", args.Name, args.API),
					func(ctx context.Context) (string, error) { return a.readForModel(ctx, owner, args.API, args.Name) })
			}),
		tool.New("call_api", "Call an operation, with arguments {path, query, headers, body} as read_api shows them. Credentials are added for you.",
			`{"type":"object","properties":{"api":{"type":"string"},"operation":{"type":"string"},"arguments":{"type":"object"}},"required":["api","operation"],"additionalProperties":false}`,
			func(ctx context.Context, _ tool.Env, args toolArgs) (tool.Prepared, error) {
				return a.prepareCall(ctx, owner, args)
			}),
		a.draftTool(owner),
	}, nil
}

func (a *APIs) searchForModel(ctx context.Context, owner, name, query string) (string, error) {
	c, _, err := a.connect(ctx, owner, name)
	if err != nil {
		return "", err
	}
	return Matches(c.operations, query), nil
}

// Matches lists for a model the operations that fit a query best, or with no query the first ones.
func Matches(found []Operation, query string) string {
	if strings.TrimSpace(query) != "" {
		found = search(found, query)
	}
	if len(found) == 0 {
		return "No operation matches. Try other words, or none."
	}
	var text strings.Builder
	for _, op := range found[:min(len(found), maxMatches)] {
		fmt.Fprintf(&text, "%s: %s %.200s  %s\n", op.ID, op.Method, op.Path, op.Summary)
	}
	if len(found) > maxMatches {
		fmt.Fprintf(&text, "There are %d more. Use other keywords to see them.", len(found)-maxMatches)
	}
	return strings.TrimSpace(text.String())
}

func (a *APIs) readForModel(ctx context.Context, owner, api, name string) (string, error) {
	c, _, err := a.connect(ctx, owner, api)
	if err != nil {
		return "", err
	}
	detail, err := c.describe(ctx, name)
	if problem.KindOf(err) != problem.NotFound {
		return detail.Types, err
	}
	if text, missing := a.DescribeType(ctx, owner, api, name); problem.KindOf(missing) != problem.NotFound {
		return text, missing
	}
	return "", err
}

func (a *APIs) prepareCall(ctx context.Context, owner string, args toolArgs) (tool.Prepared, error) {
	request, err := a.Prepare(ctx, owner, args.API, args.Operation, args.Arguments)
	if problem.KindOf(err) == problem.Invalid {
		err = fmt.Errorf("%w read_api shows what it takes.", err)
	}
	if err != nil {
		return tool.Prepared{}, err
	}
	op := request.Operation
	return tool.Prepared{
		Summary: fmt.Sprintf("Call %s on %s", op.ID, args.API),
		Action: permit.Action{
			Class: permit.Sensitive, Binding: request.API.Revision,
			Request: permit.Request{API: args.API, Operation: op.ID, Get: op.Method == http.MethodGet},
		},
		Preview: func() *tool.Preview { return request.preview(args.Arguments) },
		Run:     request.sendForModel,
	}, nil
}

func (r *Request) preview(arguments json.RawMessage) *tool.Preview {
	shown := struct {
		Method  string          `json:"method"`
		URL     string          `json:"url"`
		Path    json.RawMessage `json:"path,omitempty"`
		Query   json.RawMessage `json:"query,omitempty"`
		Headers json.RawMessage `json:"headers,omitempty"`
		Body    json.RawMessage `json:"body,omitempty"`
	}{}
	_ = json.Unmarshal(arguments, &shown) // They have been checked, or there are none.
	// The URL says these two again, and more exactly, unless escapes make it hard to read.
	if !strings.Contains(r.Target, "%") {
		shown.Path, shown.Query = nil, nil
	}
	shown.Method, shown.URL = r.Operation.Method, r.API.BaseURL+r.Target
	preview := &tool.Preview{Arguments: json.RawMessage(encode(shown)), Effect: "This asks " + r.API.Name + " for something, in your name. The model reads the reply."}
	if r.Operation.Writes {
		preview.Effect = "This may change something in " + r.API.Name + ", in your name. Tidebreak can't undo it."
	}
	if r.Operation.Summary != "" {
		preview.Quote = &tool.Quote{From: "the connected app " + r.API.Name, Text: r.Operation.Summary}
	}
	return preview
}

func (r *Request) sendForModel(ctx context.Context) (tool.Result, error) {
	response, err := r.Send(ctx)
	arrived := errors.Is(err, tool.ErrOutcomeUnknown)
	switch {
	case err != nil && !arrived && ctx.Err() != nil:
		return tool.Result{}, fmt.Errorf("%w: %w", tool.ErrNotBegun, err)
	case arrived && !r.Operation.Writes:
		return tool.Result{}, errors.New(err.Error()) // A read has no outcome to wonder about.
	case err != nil:
		return tool.Result{}, err
	}
	text := encode(response)
	if response.Status == http.StatusUnauthorized {
		text += "\nThe API refused its credential. Only the user can mend that, in Settings under Connected apps."
	}
	if response.Status >= http.StatusBadRequest {
		return tool.Result{}, errors.New(text)
	}
	return tool.Result{Text: text}, nil
}
