package app

import (
	"context"
	"encoding/json"

	"tidebreak/internal/tool/rest"
)

// A Kind is a sort of connection that a manifest can name.
type Kind string

// The kinds.
const (
	API     Kind = "api"
	Folder  Kind = "folder"
	Gateway Kind = "gateway"
)

// A kind is all that consent and the broker know of one sort of connection.
// What an app names and isn't there is a problem of the kind NotFound.
type kind interface {
	locate(ctx context.Context, r record, name string) (location, error)
	describe(ctx context.Context, r record, name, operation string) (Operation, error)
	// prepare checks a call, and has no effect.
	prepare(ctx context.Context, r record, call Call) (prepared, error)
}

// A location is what a connection's name stands for now.
type location struct {
	where string // for people
	basis string // differs whenever consent should be asked for again
}

// An Operation is one thing that an app may do with a connection.
type Operation struct {
	ID      string `json:"id"`
	Route   string `json:"route,omitempty" doc:"Such as: GET /issues"`
	Summary string `json:"summary,omitempty"`
	Writes  bool   `json:"writes"`
	New     bool   `json:"new,omitzero" doc:"The last grant didn't include it"`
}

type prepared struct {
	basis    string // of the location that it goes to
	target   string // for the log
	writes   bool
	replaces *oldFile
	run      func(context.Context) (Result, error)
}

// A Result is all that an app gets back.
type Result struct {
	Status  int               `json:"status"`
	Headers map[string]string `json:"headers"`
	Body    json.RawMessage   `json:"body"`
}

type apiKind struct{ apis *rest.APIs }

func (k apiKind) locate(ctx context.Context, r record, name string) (location, error) {
	api, err := k.apis.Identify(ctx, r.owner, name)
	return location{api.BaseURL, api.Revision}, err
}

func (k apiKind) describe(ctx context.Context, r record, name, operation string) (Operation, error) {
	op, err := k.apis.Operation(ctx, r.owner, name, operation)
	return operationOf(op), err
}

func operationOf(op rest.Operation) Operation {
	return Operation{ID: op.ID, Route: op.Method + " " + op.Path, Summary: op.Summary, Writes: op.Writes}
}

func (k apiKind) prepare(ctx context.Context, r record, call Call) (prepared, error) {
	request, err := k.apis.Prepare(ctx, r.owner, call.Connection, call.Operation, call.Arguments)
	if err != nil {
		return prepared{}, err
	}
	return prepared{request.API.Revision, request.Operation.Method + " " + request.Target, request.Operation.Writes, nil, func(ctx context.Context) (Result, error) {
		response, err := request.Send(ctx)
		return Result{response.Status, response.Headers, response.Body}, err
	}}, nil
}
