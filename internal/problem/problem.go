// Package problem marks the errors that are written for the user: each names a
// cause and a remedy, and its kind decides the HTTP status and the exit code.
package problem

import (
	"errors"
	"fmt"
)

// A Kind says whose move it is.
type Kind int

// The kinds of problem. Any other error is Unexpected.
const (
	Unexpected  Kind = iota
	Invalid          // the request itself is wrong
	NotFound         // it names something that isn't there, or isn't the caller's
	Conflict         // it doesn't fit the present state
	Unavailable      // something that we depend on is failing
	TooMany          // it would be fine if it came later
	DiskFull
	Forbidden // someone else may do it
)

type problem struct {
	error
	kind Kind
}

func (p problem) Unwrap() error { return p.error }

// Errorf formats an error of this kind, as [fmt.Errorf] does.
func (k Kind) Errorf(format string, args ...any) error {
	return problem{fmt.Errorf(format, args...), k}
}

// KindOf returns the kind of the outermost problem in err's chain.
func KindOf(err error) Kind {
	p, _ := errors.AsType[problem](err)
	return p.kind
}

// IsMendable tells what a user, an admin or the model can mend from a failure of ours.
func IsMendable(err error) bool {
	kind := KindOf(err)
	return kind == Invalid || kind == NotFound || kind == Conflict || kind == Forbidden
}

// Reword gives an error other words. It is still its cause, for [errors.Is].
func Reword(cause error, text string) error { return reworded{text, cause} }

type reworded struct {
	text  string
	cause error
}

func (r reworded) Error() string { return r.text }
func (r reworded) Unwrap() error { return r.cause }
