package openai

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"tidebreak/internal/model"
	"tidebreak/internal/model/stream"
)

// A fragment is a piece of a call.
type fragment struct {
	Index    int    `json:"index"`
	ID       string `json:"id"`
	Function struct {
		Name      string    `json:"name"`
		Arguments arguments `json:"arguments"`
	} `json:"function"`
}

// arguments should come as JSON inside a string, but some servers send the JSON itself.
type arguments string

func (a *arguments) UnmarshalJSON(data []byte) error {
	if kind := jsontext.Value(data).Kind(); kind == '"' || kind == 'n' {
		return stream.Decode(data, (*string)(a))
	}
	*a = arguments(strings.ToValidUTF8(string(data), "\uFFFD"))
	return nil
}

// calls are those of one reply, in the order in which they began.
type calls []*call

type call struct {
	index     int
	id, name  string
	arguments []byte
}

func (cs *calls) add(f fragment) {
	c := cs.latestAt(f.Index)
	switch {
	case c != nil && c.isRepeatedBy(f):
		return
	case c == nil, c.isFollowedBy(f):
		c = &call{index: f.Index}
		*cs = append(*cs, c)
	}
	c.id, c.name = cmp.Or(c.id, f.ID), cmp.Or(c.name, f.Function.Name)
	c.arguments = append(c.arguments, f.Function.Arguments...)
}

func (cs calls) latestAt(index int) *call {
	for _, c := range slices.Backward(cs) {
		if c.index == index {
			return c
		}
	}
	return nil
}

// isFollowedBy reports whether f begins another call at c's index. A name or an
// id alone proves nothing, since some servers put one on every fragment.
func (c *call) isFollowedBy(f fragment) bool {
	if f.Function.Name == "" || c.name == "" {
		return false
	}
	return f.Function.Name != c.name ||
		f.ID != "" && c.id != "" && f.ID != c.id ||
		strings.HasPrefix(string(f.Function.Arguments), "{") && c.whole()
}

// isRepeatedBy reports whether f is all of c again, which must not run twice.
func (c *call) isRepeatedBy(f fragment) bool {
	return f.ID != "" && f.ID == c.id && f.Function.Name == c.name && string(f.Function.Arguments) == string(c.arguments) && c.whole()
}

func (c *call) whole() bool { return stream.IsObject(c.arguments) }

func (cs calls) unfinished() bool {
	return slices.ContainsFunc(cs, func(c *call) bool { return !c.whole() })
}

// list returns the calls of a reply that, if cut, stopped at the output limit.
func (cs calls) list(cut bool) (list []model.Call) {
	for _, c := range cs {
		list = append(list, model.Call{ID: c.id, Name: c.name, Arguments: string(c.arguments), Cut: cut && !c.whole()})
	}
	return list
}
