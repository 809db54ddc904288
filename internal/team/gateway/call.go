package gateway

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"tidebreak/internal/problem"
	"tidebreak/internal/team/audit"
	"tidebreak/internal/tool"
	"tidebreak/internal/tool/rest"
)

// Call implements [Source]. A write is on disk in the audit log before it is sent.
func (g *Gateway) Call(ctx context.Context, user string, call Call) (rest.Response, error) {
	by, err := g.Users.Get(ctx, user)
	if err != nil {
		return rest.Response{}, err
	}
	entry := audit.Entry{Action: audit.Call, Target: call.API + " " + call.Operation, Outcome: audit.Unknown}
	request, refusal, err := g.admit(ctx, user, call)
	if err != nil {
		if entry.Outcome, entry.Detail = audit.Refused, refusal; problem.IsMendable(err) {
			g.note(ctx, by, entry)
		}
		return rest.Response{}, err
	}
	if !request.Operation.Writes {
		response, err := request.Send(ctx)
		entry.Outcome, entry.Detail = outcomeOf(response, err)
		g.note(ctx, by, entry)
		return response, err
	}
	ctx = context.WithoutCancel(ctx) // A caller who leaves doesn't make the outcome unknown.
	id, err := g.Audit.Record(ctx, by, entry)
	if err != nil {
		return rest.Response{}, err
	}
	response, err := request.Send(ctx)
	if !errors.Is(err, tool.ErrOutcomeUnknown) {
		outcome, detail := outcomeOf(response, err)
		g.lost(g.Audit.Conclude(ctx, id, outcome, detail))
	}
	return response, err
}

// admit is the boundary. A refusal's reason is for the audit log, so unlike its error it quotes no argument.
func (g *Gateway) admit(ctx context.Context, user string, call Call) (_ *rest.Request, refusal string, _ error) {
	r, err := g.heldOne(ctx, user, apiKind, call.API)
	if err == nil && !slices.Contains(r.operations, call.Operation) {
		err = notGranted(call.Operation + " on " + call.API)
	}
	if err != nil {
		return nil, "Not granted", err
	}
	request, err := g.REST.Prepare(ctx, r.grantor, r.name, call.Operation, call.Arguments)
	switch {
	case problem.KindOf(err) == problem.NotFound:
		return nil, "No longer connected", notGranted(call.Operation + " on " + call.API)
	case err != nil:
		return nil, "The arguments don't fit", err
	case revisionFor(user, request.API) != call.Revision:
		return nil, "Changed since consent", problem.Conflict.Errorf("Your organisation has reconfigured %s since you consented, so nothing was sent. Review the app's access again.", r.name)
	}
	return request, "", nil
}

func outcomeOf(response rest.Response, err error) (audit.Outcome, string) {
	switch status := fmt.Sprint("Status ", response.Status); {
	case err != nil:
		return audit.Failed, "No reply"
	case response.Status >= http.StatusBadRequest:
		return audit.Failed, status
	default:
		return audit.Done, status
	}
}

// An Answer is how a call ended, on its way to a [Link]. Whatever may have been sent ends in one, never in an error's status.
type Answer struct {
	Response *rest.Response `json:"response,omitempty"`
	Failure  string         `json:"failure,omitempty" doc:"In place of a response: the request may have arrived, and is not repeated"`
}

// Answer is Call for a caller on another machine.
func (g *Gateway) Answer(ctx context.Context, user string, call Call) (Answer, error) {
	response, err := g.Call(ctx, user, call)
	if errors.Is(err, tool.ErrOutcomeUnknown) {
		return Answer{Failure: err.Error()}, nil
	}
	return Answer{Response: &response}, err
}
