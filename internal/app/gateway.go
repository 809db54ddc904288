package app

import (
	"context"
	"slices"
	"strings"

	"tidebreak/internal/problem"
	"tidebreak/internal/team/gateway"
	"tidebreak/internal/tool/rest"
)

type gatewayKind struct{ source gateway.Source }

// locate finds nothing unless every operation that the manifest names is granted, so that a withdrawal stops the app whole.
func (k gatewayKind) locate(ctx context.Context, r record, name string) (location, error) {
	api, err := gateway.Find(ctx, k.source, r.owner, name)
	if err != nil {
		return location{}, err
	}
	var missing []string
	for _, c := range r.manifest.Capabilities {
		if c.Gateway == name {
			missing = slices.DeleteFunc(c.operations(), func(id string) bool { _, granted := api.Operation(id); return granted })
		}
	}
	if len(missing) > 0 {
		return location{}, notInCatalogue(name, missing...)
	}
	return location{api.Where, api.Revision}, nil
}

func notInCatalogue(name string, operations ...string) error {
	return problem.NotFound.Errorf("Your organisation doesn't grant you %.500s on %s, or has withdrawn that. Ask one of its admins.", strings.Join(operations, ", "), name)
}

func (k gatewayKind) find(ctx context.Context, r record, name, id string) (gateway.API, rest.Operation, error) {
	api, err := gateway.Find(ctx, k.source, r.owner, name)
	op, granted := api.Operation(id)
	if err == nil && !granted {
		err = notInCatalogue(name, id)
	}
	return api, op, err
}

func (k gatewayKind) describe(ctx context.Context, r record, name, operation string) (Operation, error) {
	_, op, err := k.find(ctx, r, name, operation)
	return operationOf(op), err
}

func (k gatewayKind) prepare(ctx context.Context, r record, call Call) (prepared, error) {
	api, op, err := k.find(ctx, r, call.Connection, call.Operation)
	if err != nil {
		return prepared{}, err
	}
	return prepared{api.Revision, op.Method + " " + op.Path, op.Writes, nil, func(ctx context.Context) (Result, error) {
		response, err := k.source.Call(ctx, r.owner, gateway.Call{API: api.Name, Revision: api.Revision, Operation: op.ID, Arguments: call.Arguments})
		return Result(response), err
	}}, nil
}
