// Package permit is the gate: a pure function of a chat's mode, its standing
// grants and what one call would do. Nothing that a model or a server says
// about a call is among its inputs.
package permit

import (
	"slices"
	"strings"

	"tidebreak/internal/problem"
)

// A Mode is how much a chat may do without asking.
type Mode string

// The modes, from the strictest.
const (
	Plan  Mode = "plan"
	Ask   Mode = "ask"
	Auto  Mode = "auto"
	Allow Mode = "allow"
)

// Modes lists every mode, from the strictest.
var Modes = []Mode{Plan, Ask, Auto, Allow}

// ParseMode reads a mode's name in any letter case.
func ParseMode(name string) (Mode, error) {
	mode := Mode(strings.ToLower(strings.TrimSpace(name)))
	if !slices.Contains(Modes, mode) {
		return "", problem.Invalid.Errorf("%q is not a permission mode. Use plan, ask, auto or allow.", name)
	}
	return mode, nil
}

// A Class is how much harm a call could do.
type Class string

// The classes. The gate treats any other value as Sensitive.
const (
	Read      Class = "read"      // one of our own reads: safe to run in parallel, and again
	Fetch     Class = "fetch"     // reads the web, which tells a third party what was asked for
	Workspace Class = "workspace" // changes only the chat's own workspace
	Sensitive Class = "sensitive"
)

// An Action is what one call would do, as its tool worked out from the arguments.
type Action struct {
	Class Class `json:"class"`
	// Writes holds the absolute, link-free path of everything that the call
	// changes in connected folders. A Sensitive action with none, and no Request or Command, is beyond every grant.
	Writes []string `json:"writes,omitempty"`
	// AlsoWorkspace marks a Sensitive action that changes the workspace too.
	AlsoWorkspace bool `json:"also_workspace,omitzero"`
	// AlwaysAsks makes a Sensitive action that no grant covers ask even in Allow all.
	AlwaysAsks bool `json:"always_asks,omitzero"`
	// Binding digests whatever else consent rests on, such as a server's
	// configuration. The call runs only while it stays the same.
	Binding string `json:"binding,omitempty"`
	// Request is set for a call to a REST API, whose Binding is that API's revision.
	Request Request `json:"request,omitzero"`
	// Site is the host that a Fetch goes to. A search has none.
	Site string `json:"site,omitempty"`
	// Command is set for a command line. Only a grant of commands covers it.
	Command *Command `json:"command,omitempty"`
}

// A Request names an operation of a REST API.
type Request struct {
	API       string `json:"api"`
	Operation string `json:"operation"`
	Get       bool   `json:"get,omitzero"` // its method is GET
}

// Equal reports whether consent to a is consent to b.
func (a Action) Equal(b Action) bool {
	return a.Class == b.Class && a.AlsoWorkspace == b.AlsoWorkspace && a.Binding == b.Binding && a.Request == b.Request && a.Site == b.Site &&
		a.AlwaysAsks == b.AlwaysAsks && a.Command.equal(b.Command) && slices.Equal(a.Writes, b.Writes)
}

// A Verdict is the gate's answer.
type Verdict int

// The verdicts.
const (
	Refused Verdict = iota
	Asks
	RunsByMode
	RunsByGrant
)

// Decide is the gate. A grant turns Asks into RunsByGrant, and never Refused.
func Decide(mode Mode, grants []Grant, action Action) Verdict {
	switch {
	case mode == Allow && action.AlwaysAsks:
		return Asks
	case action.Class == Read, mode == Allow, mode == Auto && action.Class == Workspace:
		return RunsByMode
	case mode != Ask && mode != Auto && (mode != Plan || action.Class != Fetch):
		return Refused
	case covered(mode, grants, action):
		return RunsByGrant
	default:
		return Asks
	}
}

// Innermost returns the folder that decides for a path: of those that hold it, the one furthest down.
func Innermost(folders []Folder, path string) (found Folder, ok bool) {
	for _, f := range folders {
		if Inside(f.Path, path) && len(f.Path) > len(found.Path) {
			found, ok = f, true
		}
	}
	return found, ok
}
