package rest

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"

	"tidebreak/internal/problem"
	"tidebreak/internal/rank"
	"tidebreak/internal/tool/rest/openapi"
)

func search(operations []Operation, query string) []Operation {
	return rank.By(operations, query, Operation.entry)
}

func (op Operation) entry() rank.Entry {
	return rank.Entry{IDs: []string{op.ID, op.Path}, Name: op.ID + " " + op.Summary, About: op.Method + " " + op.Path + " " + op.keywords}
}

// Operations lists an API's operations, a draft's too: in the document's order, or the best matches first.
func (a *APIs) Operations(ctx context.Context, owner, name, query string) ([]Operation, error) {
	r, err := a.load(ctx, owner, name)
	if err != nil {
		return nil, err
	}
	operations, err := a.operationsOf(ctx, r)
	if query = strings.TrimSpace(query); err != nil || query == "" {
		return operations, err
	}
	if found := search(operations, query); len(found) > 0 {
		return found, nil
	}
	// Someone who is still typing has only part of a word.
	return slices.DeleteFunc(operations, func(op Operation) bool {
		return !strings.Contains(strings.ToLower(op.ID+" "+op.Path+" "+op.Summary), strings.ToLower(query))
	}), nil
}

// A Detail is all that a person needs in order to call an operation.
type Detail struct {
	Operation
	Description string          `json:"description,omitempty"`
	Inputs      []openapi.Input `json:"inputs"`
	Types       string          `json:"types" doc:"Its arguments and replies, as TypeScript types"`
}

// Describe returns an operation's detail.
func (a *APIs) Describe(ctx context.Context, owner, name, id string) (Detail, error) {
	c, _, err := a.connect(ctx, owner, name)
	if err != nil {
		return Detail{}, err
	}
	return c.describe(ctx, id)
}

func (c *connection) describe(ctx context.Context, id string) (Detail, error) {
	op, err := c.operation(id)
	if err != nil {
		return Detail{}, err
	}
	s := c.shelf(ctx)
	call := openapi.NewCall(s.operation(id), s.find, c.config.sealed())
	detail := Detail{op, call.Description, call.Form(), call.Describe()}
	return detail, s.check()
}

// DescribeType returns one of the types that an API's operations name, as TypeScript.
func (a *APIs) DescribeType(ctx context.Context, owner, api, name string) (string, error) {
	c, _, err := a.connect(ctx, owner, api)
	if err != nil {
		return "", err
	}
	s := c.shelf(ctx)
	if s.find(name); errors.Is(s.err, sql.ErrNoRows) {
		return "", problem.NotFound.Errorf("The connected app %q has no type %.200q.", api, name)
	}
	text := openapi.Schemas(s.find).Describe(name)
	return text, s.check()
}

// Select returns an API's identity with those of the named operations that this revision has, in the document's order.
func (a *APIs) Select(ctx context.Context, owner, name string, ids []string) (Identity, []Operation, error) {
	c, _, err := a.connect(ctx, owner, name)
	if err != nil {
		return Identity{}, nil, err
	}
	var selected []Operation
	for _, op := range c.operations {
		if slices.Contains(ids, op.ID) {
			selected = append(selected, op)
		}
	}
	return c.identity(), selected, nil
}
