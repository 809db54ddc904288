// Package tool says what a tool is to the runner. A call has two halves:
// preparing works out what it would do and changes nothing, so that the gate
// can judge it; running does it.
//
// A tool's errors are read by the model, so they say what to try next.
package tool

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"tidebreak/internal/blob"
	"tidebreak/internal/model"
	"tidebreak/internal/permit"
)

// A Tool is something that a model can call.
type Tool struct {
	model.Tool
	// Prepare gets arguments that match the schema. It is called when the model
	// asks, which is before the step's earlier calls have run, and again just
	// before running; the call runs only if both agree on the Action.
	Prepare func(ctx context.Context, env Env, args json.RawMessage) (Prepared, error)
}

// Env is what a call may reach.
type Env struct {
	Owner     string
	Workspace string // the chat's own directory, which may not exist yet
	Folders   []permit.Folder
	Blobs     blob.Dir
}

// Prepared is a call that is ready for the gate. It has either Run or Wait, and
// holds nothing that needs closing, since most are dropped without being run.
type Prepared struct {
	Summary string // a line for people, in the imperative: "Read notes.md"
	File    string // the one file that it is about, if any, as the model would name it
	Action  permit.Action
	// Preview, which is optional, describes the effect as things stand now, or returns nil.
	Preview func() *Preview
	Run     func(ctx context.Context) (Result, error)
	Wait    *Wait
}

// A Preview is what an approval card shows of a call.
type Preview struct {
	Text  string `json:"text,omitempty"`  // the whole effect, in place of the arguments
	Moves []Move `json:"moves,omitempty"` // the same, for a table
	// Basis digests what the call would replace, and is empty if that is nothing.
	// A call that was shown runs only while it would replace the same, or nothing.
	Basis string `json:"basis,omitempty"`
}

// A Result is what a call gives back. The runner pages long text.
type Result struct {
	Text  string
	Tasks *[]Task // replaces the visible task plan, in the same commit
	// Changes lets the user undo the call. It counts even beside an error.
	Changes *Changes
}

// MaxResult is the most text that one call may return.
const MaxResult = 64 << 20

// ErrOutcomeUnknown is wrapped to say that a call was cut off and may have had its effect.
var ErrOutcomeUnknown = errors.New("outcome unknown")

// ErrNotBegun says that a call's context ended before it had any effect, so it can still run later.
var ErrNotBegun = errors.New("interrupted before it began")

// New makes a tool whose arguments decode into A. The schema is written out as
// compact JSON, since every byte of it is sent with every request.
func New[A any](name, description, schema string, prepare func(context.Context, Env, A) (Prepared, error)) Tool {
	return Tool{
		Tool: model.Tool{Name: name, Description: description, Schema: json.RawMessage(schema)},
		Prepare: func(ctx context.Context, env Env, raw json.RawMessage) (Prepared, error) {
			var args A
			if err := json.Unmarshal(raw, &args); err != nil {
				return Prepared{}, fmt.Errorf("The arguments don't fit this tool: %w", err)
			}
			return prepare(ctx, env, args)
		},
	}
}
