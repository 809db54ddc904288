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
	"strings"

	"tidebreak/internal/blob"
	"tidebreak/internal/model"
	"tidebreak/internal/permit"
	"tidebreak/internal/source"
)

// A Tool is something that a model can call.
type Tool struct {
	model.Tool
	// Checked, if set, is a stricter schema than the model is shown, which calls must match.
	Checked json.RawMessage
	// Prepare gets arguments that match the schema. It is called when the model
	// asks, which is before the step's earlier calls have run, and again just
	// before running; the call runs only if both agree on the Action.
	Prepare func(ctx context.Context, env Env, args json.RawMessage) (Prepared, error)
}

// Env is what a call may reach.
type Env struct {
	Owner     string
	Chat      string
	Workspace string // the chat's own directory, which may not exist yet
	Folders   []permit.Folder
	Network   permit.Network
	Sources   []source.Source
	Scope
	Blobs blob.Dir
	Room  int // how many bytes of conversation the model can hold
	// Recall reads an earlier call or message by its id, or gives fs.ErrNotExist.
	Recall func(ctx context.Context, id string) (string, error)

	// These three are set only when a call is prepared in order to run, and work from any goroutine until Run returns.

	// Changing records a change before it is made, so that it can be undone even if its result is never known.
	Changing func(Changes) error
	// Progress shows a line about the running call, in place of the last one.
	Progress func(text string)
	// Ask puts questions to the user, and waits for one answer to each, or for
	// [ErrDeclined]. The card is withdrawn if ctx ends or the call does.
	Ask func(ctx context.Context, questions Wait) ([]Answer, error)
}

// Prepared is a call that is ready for the gate. It has one of Run, Wait, Job and Await, and
// holds nothing that needs closing, since most are dropped without being run.
type Prepared struct {
	Summary string // a line for people, in the imperative: "Read notes.md"
	File    string // the one file that it is about, if any, as the model would name it
	Action  permit.Action
	// Preview, which is optional, describes the effect as things stand now, or returns nil.
	Preview func() *Preview
	Run     func(ctx context.Context) (Result, error)
	Wait    *Wait
	Job     *Job
	Await   *Await
	// NeedsSearch makes it ask in every mode, on a card that first takes a search service.
	NeedsSearch bool
}

// A Preview is what an approval card shows of a call.
type Preview struct {
	Text  string `json:"text,omitempty"`  // the whole effect, in place of the arguments
	Moves []Move `json:"moves,omitempty"` // the same, for a table
	// Effect says what approving does, where the action's class says too little.
	Effect string `json:"effect,omitempty"`
	// Arguments are shown in place of the call's own, if it only passes them on.
	Arguments json.RawMessage `json:"arguments,omitzero"`
	Quote     *Quote          `json:"quote,omitempty"`
	// Basis digests what the call would replace, and is empty if that is nothing.
	// A call that was shown runs only while it would replace the same, or nothing.
	Basis string `json:"basis,omitempty"`
}

// A Quote is words of someone else's, which are shown as theirs and not vouched for.
type Quote struct {
	From string `json:"from" doc:"Such as: the MCP server notes"`
	Text string `json:"text"`
}

// A Result is what a call gives back. The runner pages long text.
type Result struct {
	Text  string
	Tasks *[]Task // replaces the visible task plan, in the same commit
	// Images are encoded pictures. The runner works out their format, and ignores what is none.
	Images [][]byte
	// Changes lets the user undo the call. It counts even beside an error.
	Changes *Changes
	View    *View
	// Sources become the chat's in the same commit. Their blobs are among its own already.
	Sources []source.Source
}

// A View is something that a call leaves for the user to open: a local app, a job, or an MCP server's own page for the call.
type View struct {
	App string `json:"app,omitempty"`
	Job string `json:"job,omitempty"`

	Schedule string `json:"schedule,omitempty"`

	Server string `json:"server,omitempty"`
	Page   string `json:"page,omitempty" doc:"The blob that holds the server's HTML"`
	Result string `json:"result,omitempty" doc:"The blob that holds the server's whole answer"`
}

// ErrOutcomeUnknown is wrapped to say that a call was cut off and may have had its effect.
var ErrOutcomeUnknown = errors.New("outcome unknown")

// ErrDeclined says that the user chose not to answer.
var ErrDeclined = errors.New("the user declined")

// ErrNotBegun says that a call's context ended before it had any effect, so it can still run later.
var ErrNotBegun = errors.New("interrupted before it began")

// New makes a tool whose arguments decode into A. The schema is written out as
// compact JSON, since every byte of it is sent with every request. That it
// takes no other arguments goes without saying, so that is only checked.
func New[A any](name, description, schema string, prepare func(context.Context, Env, A) (Prepared, error)) Tool {
	return Tool{
		Tool:    model.Tool{Name: name, Description: description, Schema: json.RawMessage(strings.ReplaceAll(schema, `,"additionalProperties":false`, ""))},
		Checked: json.RawMessage(schema),
		Prepare: func(ctx context.Context, env Env, raw json.RawMessage) (Prepared, error) {
			var args A
			if err := json.Unmarshal(raw, &args); err != nil {
				return Prepared{}, fmt.Errorf("The arguments don't fit this tool: %w", err)
			}
			return prepare(ctx, env, args)
		},
	}
}

// Reading is a call that only reads, and gives text. Reads never ask, run side by side, and run again after a crash.
func Reading(summary string, run func(context.Context) (string, error)) Prepared {
	return Prepared{Summary: summary, Action: permit.Action{Class: permit.Read}, Run: func(ctx context.Context) (Result, error) {
		text, err := run(ctx)
		return Result{Text: text}, err
	}}
}
