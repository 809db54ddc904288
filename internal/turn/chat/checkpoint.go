package chat

import (
	"reflect"
	"time"
	"unsafe"

	"github.com/go-json-experiment/json"
)

// A checkpoint is a whole State in bytes, from which a long chat's fold goes on. It is only a
// cache, for the very build that wrote it: it has no stored format, and so can't miss a new field.

// WorthCheckpointing reports whether the state is between turns, and holds much less than its journal does.
func (s *State) WorthCheckpointing() bool { return s.turn == nil && s.compaction.count > 0 }

// Checkpoint is for a state between turns. In one, two fields may point to the same job.
func (s *State) Checkpoint() ([]byte, error) { return json.Marshal(s.exposed(), exactly) }

// FromCheckpoint returns the state that a checkpoint was made of.
func FromCheckpoint(checkpoint []byte) (*State, error) {
	s := new(State)
	return s, json.Unmarshal(checkpoint, s.exposed(), exactly)
}

var exactly = json.JoinOptions(json.FormatNilSliceAsNull(true), json.FormatNilMapAsNull(true))

// exposed returns s as a type of the same layout, in which an encoder sees every field.
func (s *State) exposed() any {
	return reflect.NewAt(expose(reflect.TypeFor[State]()), unsafe.Pointer(s)).Interface() //nolint:gosec // Only the fields' names and tags differ.
}

func expose(t reflect.Type) reflect.Type {
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[time.Time]():
	case t == reflect.TypeFor[time.Duration]():
		return reflect.TypeFor[int64]()
	case kind == reflect.Pointer:
		return reflect.PointerTo(expose(t.Elem()))
	case kind == reflect.Slice:
		return reflect.SliceOf(expose(t.Elem()))
	case kind == reflect.Map:
		return reflect.MapOf(t.Key(), expose(t.Elem()))
	case kind == reflect.Struct:
		var fields []reflect.StructField
		for f := range t.Fields() {
			fields = append(fields, reflect.StructField{Name: "X" + f.Name, Type: expose(f.Type), Tag: `json:",omitzero"`})
		}
		return reflect.StructOf(fields)
	}
	return t
}
