package turn

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/errgroup"

	"tidebreak/internal/model"
	"tidebreak/internal/permit"
	"tidebreak/internal/tool"
	"tidebreak/internal/tool/pages"
	"tidebreak/internal/turn/chat"
	"tidebreak/internal/turn/journal"
)

const parallelReads = 8

// A scene is what a task needs of the state in order to prepare calls.
type scene struct {
	env    tool.Env
	mode   permit.Mode
	grants []permit.Grant
}

func (w *worker) scene(s *chat.State) scene {
	return scene{envOf(w.claim.Chat, s), s.Mode, s.Grants}
}

// assess works out what a call would do, for the gate to judge, or why it can't be made.
func (w *worker) assess(ctx context.Context, sc scene, offered []model.Tool, id string, asked model.Call) chat.Call {
	call := chat.Call{ID: id, ProviderID: asked.ID, Name: asked.Name, Arguments: json.RawMessage("{}")}
	refuse := func(err error) chat.Call {
		call.Error = err.Error()
		return call
	}
	args, err := parseArguments(asked)
	if err != nil {
		call.Malformed = asked.Arguments
		return refuse(err)
	}
	call.Arguments = args
	box, err := w.tools(ctx)
	if err != nil {
		return refuse(err)
	}
	if err := w.validate(box, offered, call.Name, args); err != nil {
		return refuse(err)
	}
	prepared, err := w.prepare(ctx, box, sc.env, call.Name, args)
	if err != nil {
		return refuse(err)
	}
	call.Summary, call.File, call.Action, call.Wait = prepared.Summary, prepared.File, prepared.Action, prepared.Wait
	call.Job, call.Await, call.NeedsSearch = prepared.Job, prepared.Await, prepared.NeedsSearch
	if prepared.Preview != nil && permit.Decide(sc.mode, sc.grants, call.Action) == permit.Asks {
		call.Preview = prepared.Preview()
	}
	return call
}

// maxDepth bounds the nesting of arguments, well below what providers and our own encoders take.
const maxDepth = 64

// parseArguments accepts only an object that every reader takes the same way,
// with no repeated name and no broken text, so that a card shows what will run.
func parseArguments(call model.Call) (json.RawMessage, error) {
	if call.Cut {
		return nil, errors.New("Not run: you reached the output limit in the middle of this call. Do the work in smaller calls.")
	}
	args := jsontext.Value(cmp.Or(strings.TrimSpace(call.Arguments), "{}"))
	if err := args.Format(); err != nil {
		return nil, fmt.Errorf("The arguments are not valid JSON (%w). You wrote: %.500s\nCall it again with one JSON object.", err, call.Arguments)
	}
	if args.Kind() != '{' {
		return nil, fmt.Errorf("The arguments must be one JSON object. You wrote: %.500s", call.Arguments)
	}
	for tokens := jsontext.NewDecoder(strings.NewReader(string(args))); ; {
		if _, err := tokens.ReadToken(); err != nil || tokens.StackDepth() == 0 {
			return json.RawMessage(args), err
		}
		if tokens.StackDepth() > maxDepth {
			return nil, fmt.Errorf("The arguments are nested more than %d deep. Flatten them.", maxDepth)
		}
	}
}

// runCalls runs the calls that were just started: some reads, or one of anything else.
func (w *worker) runCalls(s *chat.State) task {
	calls, env, started := s.RunningCalls(), w.scene(s).env, s.Seq
	changesWorkspace, keep := calls[0].Action.Class == permit.Workspace || calls[0].Action.AlsoWorkspace, w.keepWorkspace(s)
	return func(ctx context.Context) journal.Command {
		line := w.openLine(ctx, started)
		defer line.close()
		env.Progress, env.Ask = line.report, line.ask
		env.Changing = func(changes tool.Changes) error { // Whatever changes anything runs alone.
			return w.claim.Update(context.WithoutCancel(ctx), learned(chat.Changing{Call: calls[0].ID, Changes: changes}))
		}
		facts := make([][]chat.Event, len(calls))
		box, obstacle := w.tools(context.WithoutCancel(ctx))
		if obstacle == nil && changesWorkspace {
			obstacle = keep(ctx)
		}
		var group errgroup.Group
		group.SetLimit(parallelReads)
		for i, call := range calls {
			group.Go(func() error {
				result, err := tool.Result{}, obstacle
				if err == nil {
					result, err = w.run(ctx, box, env, call)
				}
				facts[i] = outcome(ctx, env, call, result, err)
				return nil
			})
		}
		_ = group.Wait() // Failures are among the facts.
		if changesWorkspace {
			facts = append(facts, w.keepOutputs(context.WithoutCancel(ctx)))
		}
		return learned(slices.Concat(facts...)...)
	}
}

// keepWorkspace returns what must come before each change to the workspace, so that a fork can have it as the turn found it.
func (w *worker) keepWorkspace(s *chat.State) func(context.Context) error {
	began, files, first := s.TurnBegan(), w.claim.Files(), s.Last == nil
	return func(ctx context.Context) error {
		if first { // It found none, and an agent has no other.
			return nil
		}
		switch err := files.Snapshots.Take(ctx, began, files.Path); {
		case err != nil && ctx.Err() != nil:
			return tool.ErrNotBegun
		case err != nil:
			return fmt.Errorf("Not run: the workspace's earlier state could not be kept (%w). Tell the user.", err)
		}
		return nil
	}
}

func (w *worker) run(ctx context.Context, box *toolbox, env tool.Env, call chat.Call) (result tool.Result, err error) {
	prepared, err := w.prepare(ctx, box, env, call.Name, call.Arguments)
	if err != nil {
		return result, err
	}
	if !stillAsShown(call, prepared) {
		return result, errors.New("Not run: what this call would act on (a file, a link or a server's configuration) changed after you made it. Look again, then make a new call.")
	}
	if ctx.Err() != nil || w.overtaken(ctx) {
		return result, tool.ErrNotBegun
	}
	defer w.contain(&err)
	return prepared.Run(ctx)
}

func stillAsShown(call chat.Call, now tool.Prepared) bool {
	if call.Preview != nil && now.Preview != nil {
		if preview := now.Preview(); preview != nil && preview.Basis != "" && preview.Basis != call.Preview.Basis {
			return false
		}
	}
	return now.Action.Equal(call.Action)
}

func outcome(ctx context.Context, env tool.Env, call chat.Call, result tool.Result, err error) (facts []chat.Event) {
	finished := chat.Finished{Call: call.ID, Status: chat.OK, Text: result.Text, Changes: result.Changes, View: result.View}
	switch {
	case err != nil && ctx.Err() != nil && (call.Action.Class == permit.Read || errors.Is(err, tool.ErrNotBegun)):
		return []chat.Event{chat.Postponed{Call: call.ID}}
	case errors.Is(err, tool.ErrOutcomeUnknown):
		reason := strings.Trim(strings.Replace(err.Error(), tool.ErrOutcomeUnknown.Error(), "", 1), ":. ")
		finished = chat.OutcomeUnknown(call.ID, reason+".")
	case err != nil:
		finished.Status, finished.Text = chat.Errored, err.Error()
	case result.Tasks != nil:
		facts = append(facts, chat.TasksUpdated{Tasks: *result.Tasks})
	}
	if len(result.Sources) > 0 {
		facts = append(facts, chat.SourcesAdded{Sources: result.Sources, Known: true})
	}
	finished.Text, finished.Blob = pages.Fit(env, finished.Text)
	var pictures string
	finished.Images, pictures = keepImages(env.Blobs, result.Images)
	finished.Text += pictures
	return append(facts, finished)
}
