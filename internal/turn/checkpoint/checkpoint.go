// Package checkpoint puts a chat's whole state in bytes, from which a long chat's fold goes on. A checkpoint
// is only a cache, for the very build that wrote it: it has no stored format, and so can't miss a new field.
package checkpoint

import (
	"reflect"
	"sync"
	"time"
	"unsafe"

	"tidebreak/internal/turn/chat"

	"github.com/go-json-experiment/json"
)

// Of is for a state between turns. During one, two fields may point to the same job.
func Of(s *chat.State) ([]byte, error) { return json.Marshal(exposed(s), exactly) }

// State returns what a checkpoint was made of.
func State(checkpoint []byte) (*chat.State, error) {
	s := new(chat.State)
	return s, json.Unmarshal(checkpoint, exposed(s), exactly)
}

var exactly = json.JoinOptions(json.FormatNilSliceAsNull(true), json.FormatNilMapAsNull(true))

// exposed returns s as a type of the same layout, in which an encoder sees every field.
func exposed(s *chat.State) any {
	return reflect.NewAt(exposedState(), unsafe.Pointer(s)).Interface() //nolint:gosec // Only the fields' names and tags differ.
}

var exposedState = sync.OnceValue(func() reflect.Type { return expose(reflect.TypeFor[chat.State]()) })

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
