package stream

import (
	"bytes"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"tidebreak/internal/model"
)

// Invalid UTF-8 becomes U+FFFD in both directions, and maps keep one order.
var options = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true), json.Deterministic(true))

// Decode reads JSON from a provider, forgiving invalid UTF-8 and repeated names.
func Decode(data []byte, v any) error {
	if err := json.Unmarshal(data, v, options); err != nil {
		return Transient("The provider sent an event that can't be read: %v", err)
	}
	return nil
}

// IsObject reports whether text is one whole JSON object.
func IsObject(text []byte) bool {
	return jsontext.Value(text).Kind() == '{' && jsontext.Value(text).IsValid(options)
}

// Marshal encodes an adapter's own wire type, any raw JSON in which is known to be valid.
func Marshal(v any) []byte {
	data, err := json.Marshal(v, options)
	if err != nil {
		panic(err)
	}
	return data
}

// AppendMessage adds an element to the list of messages.
func AppendMessage(list []byte, message any) []byte {
	return append(append(list, ','), Marshal(message)...)
}

// A Body makes the bodies of one model's requests. It remembers the last head,
// which only changes with the origin. The zero value is ready for concurrent use.
type Body struct{ last atomic.Pointer[head] }

type head struct {
	origin string
	bytes  []byte
}

// Parts returns the JSON of a request, in pieces that are shared, not copied.
// The last field of what fields returns is the list that the messages join.
func (b *Body) Parts(req model.Request, fields func() any, appendMessage func([]byte, model.Message) []byte) [][]byte {
	const end = "]}"
	h := b.last.Load()
	if h == nil || h.origin != req.Origin || req.Origin == "" {
		h = &head{req.Origin, bytes.TrimSuffix(Marshal(fields()), []byte(end))}
		b.last.Store(h)
	}
	messages := req.Encode(appendMessage)
	if bytes.HasSuffix(h.bytes, []byte("[")) {
		messages = bytes.TrimPrefix(messages, []byte(","))
	}
	return [][]byte{h.bytes, messages, []byte(end)}
}

var notInName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^a-zA-Z0-9_-]`) })

// CallName returns a past call's name in a form that providers take back. A
// model can make up any name, and one that was refused would block the chat for good.
func CallName(name string) string {
	name = notInName().ReplaceAllString(strings.TrimSpace(name), "_")
	if name == "" {
		return "unnamed"
	}
	return name[:min(len(name), 64)]
}
