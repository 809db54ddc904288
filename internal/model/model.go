// Package model says what a language model is to the runner: something that
// takes a conversation and streams one whole reply, or fails. An adapter makes
// exactly one attempt; retrying is the runner's business, so that it is visible.
package model

import (
	"context"
	"encoding/json"
	"time"
)

// A Model continues conversations. It is safe for concurrent use.
type Model interface {
	// Reply passes text to emit as it arrives, on the calling goroutine. It
	// returns a reply only if the provider said that the stream was over.
	// With an error, it returns whatever usage the provider had counted.
	Reply(ctx context.Context, req Request, emit func(Delta)) (Reply, error)
}

// A Request is a conversation that is valid for every provider: it starts with
// a user message and doesn't end with the assistant's, no message is empty, all
// text is UTF-8, all arguments are JSON objects, and each message with calls is
// followed by one with their results.
type Request struct {
	Instructions string
	Tools        []Tool
	Messages     []Message
	Profile      Profile // of the model that it goes to
	Effort       Effort  // one of the profile's levels, if that has any
	// Chat is the same for all requests of a conversation, so that a provider can route them to one cache. It may be empty.
	Chat string
	// Origin names this model with all of the above but the messages. It changes when messages do other than by appending.
	Origin string
	// ImagesFrom is the first message whose images are sent.
	ImagesFrom int
	// ReadImage returns the content of an image.
	ReadImage func(Image) ([]byte, error)
	// Encoded carries the messages' wire form from one step to the next. It may be nil.
	Encoded *Encoded
}

// A Tool is what a model is told about a tool.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"schema"`
}

// A Role says whose message it is.
type Role string

// The roles.
const (
	User      Role = "user"
	Assistant Role = "assistant"
	Results   Role = "results" // the results of all calls in the message before, in their order
)

// A Message is one entry of a conversation.
type Message struct {
	Role    Role
	Text    string
	Images  []Image // of the user's, which Text describes
	Calls   []Call
	Results []Result
	// Native and Origin are those of the reply and request that this message came from.
	Native json.RawMessage `json:",omitempty"`
	Origin string
}

// A Call is a model's request to run a tool.
type Call struct {
	// ID is the provider's in a Reply, where it may be missing or repeated. In a
	// Message it is ours: unique, and nine letters and digits, which every provider takes.
	ID        string
	Name      string
	Arguments string // in a Reply, exactly what the model wrote
	Cut       bool   // the output limit fell inside this call
}

// A Result answers a Call.
type Result struct {
	CallID string
	Text   string
	Failed bool
	Images []Image // which Text describes, for a model that can't see
}

// An Image is a whole, valid picture that is small enough for any provider.
type Image struct {
	Blob string `json:"blob"`
	Type string `json:"type" enum:"image/png,image/jpeg,image/gif,image/webp"`
	Size int    `json:"size" doc:"In bytes"`
}

// A Delta is a piece of a reply in progress.
type Delta struct {
	Text      string
	Reasoning string
}

// A Reply is one whole step of a model's.
type Reply struct {
	Text      string
	Reasoning string // readable, for the transcript
	Calls     []Call
	// Native is whatever the adapter must send back verbatim, such as signed reasoning.
	Native json.RawMessage `json:",omitempty"`
	Usage  Usage           // with a cost only if the provider stated one
	Cut    bool            // it stopped at the output limit
}

// An Error is a failed attempt. Any other error from a Model is final.
type Error struct {
	Message    string        // the provider's own words, with a remedy if we know one
	Transient  bool          // the same request may succeed later
	RetryAfter time.Duration // how long the provider asked us to wait
	Declined   bool          // the model or a filter refused what the conversation ends with
	TooLong    bool          // a shorter conversation may succeed
	Context    int           // with TooLong: the model's limit in tokens, if the provider stated it
}

func (e *Error) Error() string { return e.Message }
