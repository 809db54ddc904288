package chat

import (
	"encoding/json"
	"time"

	"tidebreak/internal/model"
	"tidebreak/internal/permit"
	"tidebreak/internal/source"
	"tidebreak/internal/tool"
)

// An Event is something that happened in a chat. Each holds all that a
// transcript shows of it, so that a page can be read without the pages before.
type Event interface{ apply(*State) }

// An Entry is an event in its place in the journal.
type Entry struct {
	Seq   int64 // from 1, without gaps
	At    time.Time
	Event Event
}

// What users do.
type (
	// Configured changes the settings that it names.
	Configured struct {
		Model  string       `json:"model,omitempty"`
		Effort model.Effort `json:"effort,omitempty"`
		Mode   permit.Mode  `json:"mode,omitempty"`
	}
	// FolderConnected connects a folder, or changes its access.
	FolderConnected struct{ permit.Folder }
	// FolderDisconnected takes a folder out of reach.
	FolderDisconnected struct {
		Path string `json:"path"`
	}
	// Switched turns a tool, or a family of them, off or on for this chat.
	Switched struct {
		Name string `json:"name"`
		On   bool   `json:"on"`
	}
	// Granted adds a standing grant.
	Granted struct{ permit.Grant }
	// Revoked ends a standing grant.
	Revoked struct{ permit.Grant }

	// Renamed replaces the title.
	Renamed struct {
		Title string `json:"title"`
	}
	// Archived takes a chat off the list or puts it back. So does a new message.
	Archived struct {
		Archived bool `json:"archived"`
	}
	// Undone says that the user took calls' changes back.
	Undone struct {
		Calls     []string `json:"calls"`
		Summaries []string `json:"summaries"`
	}

	// Sent accepts a message. Unless it is queued, it steers the turn or starts one.
	Sent struct {
		Message
		Key       string `json:"key,omitempty"`
		Queued    bool   `json:"queued,omitzero"`
		Scheduled bool   `json:"scheduled,omitzero"`
	}
	// QueueEdited rewrites a queued message.
	QueueEdited struct{ Message }
	// QueueMoved puts a queued message at a position, from 1.
	QueueMoved struct {
		ID       string `json:"id"`
		Position int    `json:"position"`
	}
	// QueueRemoved withdraws a queued message.
	QueueRemoved struct {
		ID string `json:"id"`
	}
	// QueuePaused pauses or resumes the queue.
	QueuePaused struct {
		Paused bool `json:"paused"`
	}
	// SentNow takes a message from the queue to steer the turn or start one.
	SentNow struct {
		ID string `json:"id"`
	}

	// Commented adds a comment to a plan that stays under review.
	Commented struct {
		Card string `json:"card"`
		Comment
	}
	// Decided closes a card.
	Decided struct{ Decision }
	// StopRequested ends the turn as soon as nothing is in flight.
	StopRequested struct{}
)

// What follows from the state alone.
type (
	// TurnStarted begins a turn. Without a message, it retries the last one or only compacts.
	TurnStarted struct {
		Message      *Message    `json:"message,omitempty"`
		Model        string      `json:"model"`
		Mode         permit.Mode `json:"mode"`
		OnlyCompacts bool        `json:"only_compacts,omitzero"`
	}
	// Asked puts a card before the user.
	Asked struct{ Card }
	// Withdrawn takes back the card of a running call that no longer needs it.
	Withdrawn struct {
		Card string `json:"card"`
	}
	// RepetitionNoticed tells the model that it is going in circles.
	RepetitionNoticed struct{}
	// TurnEnded ends a turn, every call of which has its result.
	TurnEnded struct {
		Outcome  Outcome     `json:"outcome"`
		Error    string      `json:"error,omitempty"`
		Changed  []string    `json:"changed,omitempty"` // its calls that can be undone
		Usage    model.Usage `json:"usage,omitzero"`    // its jobs' too
		Declined bool        `json:"declined,omitzero"` // the provider refused the last message
	}
)

// What a worker is about to do, recorded before it does so.
type (
	// Prompted begins a model call, with the steering that was due.
	Prompted struct {
		Steering []Message `json:"steering,omitempty"`
		Compacts bool      `json:"compacts,omitzero"` // the call is for a summary
	}
	// Started begins a tool call.
	Started struct {
		Call string    `json:"call"`
		By   Authority `json:"by"`
	}
	// Changing says what a running call is about to write over.
	Changing struct {
		Call    string       `json:"call"`
		Changes tool.Changes `json:"changes"`
	}
)

// What a worker found.
type (
	// Resumed says that the worker before died with something in flight.
	Resumed struct{}
	// Briefed fixes the turn's instructions and tools. Brief is nil if they are the last turn's.
	// A second one in a turn changes only the terms.
	Briefed struct {
		Today    string `json:"today"`
		Brief    *Brief `json:"brief,omitempty"`
		Terms    Terms  `json:"terms"`
		Switched bool   `json:"switched,omitzero"` // from another model
	}
	// Replied ends a model call with a whole reply or, after Stop, with the text so far.
	Replied struct {
		Text      string            `json:"text,omitempty"`
		Marked    string            `json:"marked,omitempty"` // the text with [^N] for each citation, if it has any
		Citations []source.Citation `json:"citations,omitempty"`
		Reasoning string            `json:"reasoning,omitempty"`
		Native    json.RawMessage   `json:"native,omitzero"`
		Calls     []Call            `json:"calls,omitempty"`
		Usage     model.Usage       `json:"usage,omitzero"`
		Cut       bool              `json:"cut,omitzero"`
	}
	// AttemptFailed ends a model call that will be made again.
	AttemptFailed struct {
		Error   string `json:"error"`
		Attempt int    `json:"attempt"`
		Of      int    `json:"of"`
		DelayMS int64  `json:"delay_ms"`
		// Final says that it won't be: the turn fails as soon as its jobs are back.
		Final bool `json:"final,omitzero"`
	}
	// Finished is the one result of a call.
	Finished struct {
		Call    string        `json:"call"`
		Status  Status        `json:"status"`
		Text    string        `json:"text"`           // as the model gets it
		Blob    string        `json:"blob,omitempty"` // the whole of a result that needs pages
		Images  []Image       `json:"images,omitempty"`
		Changes *tool.Changes `json:"changes,omitempty"`
		View    *tool.View    `json:"view,omitempty"`
	}
	// Postponed takes back the start of a call that was interrupted before it had any effect.
	Postponed struct {
		Call string `json:"call"`
	}
	// TasksUpdated replaces the visible task plan.
	TasksUpdated struct {
		Tasks []tool.Task `json:"tasks"`
	}
)

// A Message is something that the user sent.
type Message struct {
	ID       string    `json:"id"`
	Text     string    `json:"text"`
	Attached *Attached `json:"attached,omitempty"`
}

// A Brief is what the model is told before any message.
type Brief struct {
	Digest       string       `json:"digest"`
	Instructions string       `json:"instructions"`
	Tools        []model.Tool `json:"tools"`
	Guides       []tool.Guide `json:"guides,omitempty"`
}

// An Outcome is how a turn ended.
type Outcome string

// The outcomes.
const (
	Answered Outcome = "answered"
	Failed   Outcome = "failed"
	Stopped  Outcome = "stopped"
)
