// Package transcript turns a chat's events into what people see, with no I/O.
// The command line and the API both show these items and add no rules of their own.
package transcript

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"

	"tidebreak/internal/model"
	"tidebreak/internal/permit"
	"tidebreak/internal/source"
	"tidebreak/internal/tool"
	"tidebreak/internal/turn/chat"
)

// A Kind says what an item shows.
type Kind string

// The kinds of item.
const (
	User       Kind = "user"
	Assistant  Kind = "assistant"
	ToolCall   Kind = "call"
	Card       Kind = "card" // one that is about no call
	Tasks      Kind = "tasks"
	Outputs    Kind = "outputs"
	Job        Kind = "job" // one that has ended
	Notice     Kind = "notice"
	Compaction Kind = "compaction"
	Fork       Kind = "fork" // where the events of the original end
	Retry      Kind = "retry"
	End        Kind = "end"
)

// An Item is one row of a transcript. A later item with the same ID replaces it.
type Item struct {
	ID   string    `json:"id"`
	Kind Kind      `json:"kind" enum:"user,assistant,call,card,tasks,outputs,job,notice,compaction,fork,retry,end"`
	At   time.Time `json:"at"`

	Text      string            `json:"text,omitempty"`
	Citations []source.Citation `json:"citations,omitempty" doc:"The text has [^1] for the first, and so on"`
	Sources   []source.Source   `json:"sources,omitempty" doc:"Those attached to the user's"`
	Reasoning string            `json:"reasoning,omitempty"`
	Message   string            `json:"message,omitempty" doc:"For the user's: the id that sending returned"`
	Steering  bool              `json:"steering,omitzero" doc:"The message steered the turn, from here on"`
	Tasks     []tool.Task       `json:"tasks,omitempty"`
	Outputs   []chat.Output     `json:"outputs,omitempty"`
	Outcome   chat.Outcome      `json:"outcome,omitempty" enum:"answered,failed,stopped"`
	Changed   []string          `json:"changed,omitempty" doc:"At the end of a turn: its calls that can be undone"`
	Usage     *model.Usage      `json:"usage,omitempty" doc:"At the end of a turn: what it and its jobs used"`
	Summary   string            `json:"summary,omitempty" doc:"Of a compaction: what the model goes on from"`
	Imported  bool              `json:"imported,omitzero" doc:"It is history from a file, and no turn of this chat"`

	Origin    *chat.ForkOrigin `json:"origin,omitempty"`
	Job       *chat.Job        `json:"job,omitempty"`
	Call      *Call            `json:"call,omitempty"`
	Card      *chat.Card       `json:"card,omitempty"`
	Decision  *chat.Decision   `json:"decision,omitempty"`
	Withdrawn bool             `json:"withdrawn,omitzero" doc:"The card went unanswered"`
}

// The statuses of a call that has no result yet.
const (
	Pending chat.Status = "pending"
	Waiting chat.Status = "waiting"
	Running chat.Status = "running"
)

// A Call is a tool call, as far as it has got.
type Call struct {
	ID        string          `json:"id"`
	Tool      string          `json:"tool"`
	Summary   string          `json:"summary"`
	Arguments json.RawMessage `json:"arguments"`
	Fields    []chat.Field    `json:"fields,omitempty" doc:"The arguments ready to show, if parsing them could round a number"`
	Status    chat.Status     `json:"status" enum:"pending,waiting,running,ok,error,unknown,denied,refused,cancelled"`
	By        chat.Authority  `json:"by,omitempty" enum:"mode,grant,user" doc:"Who or what let it run"`
	Result    string          `json:"result,omitempty" doc:"As the model got it"`
	Blob      string          `json:"blob,omitempty" doc:"Names the whole of a long result"`
	Images    []chat.Image    `json:"images,omitempty"`
	View      *tool.View      `json:"view,omitempty"`

	File             string `json:"file,omitempty" doc:"The file that it is about"`
	Changes          bool   `json:"changes,omitzero" doc:"It is not a read"`
	ChangesWorkspace bool   `json:"changes_workspace,omitzero"`
	Undoable         bool   `json:"undoable,omitzero" doc:"Unless the chat lists it as undone"`
}

// A Fold follows a journal from its start, or from just before a turn or a
// model call starts. It remembers only the items that can still change.
type Fold struct{ open []*Item }

// Apply returns the items that an entry adds or changes.
func (f *Fold) Apply(entry chat.Entry) (items []Item) {
	add := func(item Item) *Item {
		item.ID, item.At = strconv.FormatInt(entry.Seq, 10)+"."+strconv.Itoa(len(items)), entry.At
		items = append(items, item)
		return &item
	}
	switch e := entry.Event.(type) {
	case chat.TurnStarted:
		if e.Message != nil {
			add(said(*e.Message, false))
		} else if !e.OnlyCompacts {
			add(Item{Kind: Notice, Text: "Retrying the turn"})
		}
	case chat.Briefed:
		if e.Switched {
			add(Item{Kind: Notice, Text: "Switched to " + e.Terms.Model})
		}
	case chat.Overflowed:
		add(Item{Kind: Notice, Text: "The model found the chat too long, so it will be compacted"})
	case chat.Compacted:
		text := fmt.Sprintf("Compacted the model's context from about %s to %s tokens", humanize.Comma(int64(e.Before)), humanize.Comma(int64(e.After)))
		add(Item{Kind: Compaction, Text: text, Summary: e.Summary})
	case chat.Prompted:
		f.open = nil
		for _, message := range e.Steering {
			add(said(message, true))
		}
	case chat.Replied:
		if e.Text != "" || e.Reasoning != "" {
			add(Item{Kind: Assistant, Text: e.ForPeople(), Citations: e.Citations, Reasoning: e.Reasoning})
		}
		for _, c := range e.Calls {
			call := Call{ID: c.ID, Tool: c.Name, Summary: cmp.Or(c.Summary, c.Name), Arguments: c.Arguments, Status: Pending}
			call.File, call.Changes = c.File, c.Error == "" && c.Action.Class != permit.Read
			call.ChangesWorkspace = c.Action.Class == permit.Workspace || c.Action.AlsoWorkspace
			if hasLongNumber(c.Arguments) {
				call.Fields = chat.Fields(c.Arguments)
			}
			if c.Await != nil {
				call.Status = Running
			}
			f.open = append(f.open, add(Item{Kind: ToolCall, Call: &call}))
		}
	case chat.Asked:
		if e.Call != "" {
			return f.changeCall(e.Call, func(item *Item) { item.Card, item.Call.Status = &e.Card, Waiting })
		}
		f.open = append(f.open, add(Item{Kind: Card, Card: &e.Card}))
	case chat.Commented:
		return f.changeCard(e.Card, func(item *Item) { item.Card.Comments = append(slices.Clip(item.Card.Comments), e.Comment) })
	case chat.Decided:
		return f.changeCard(e.Card, func(item *Item) {
			if item.Decision = &e.Decision; item.Call != nil {
				item.Call.Status = Pending
			}
		})
	case chat.Withdrawn:
		return f.changeCard(e.Card, func(item *Item) { item.Withdrawn = true })
	case chat.Started:
		return f.changeCall(e.Call, func(item *Item) { item.Call.Status, item.Call.By = Running, e.By })
	case chat.Postponed:
		return f.changeCall(e.Call, func(item *Item) { item.Call.Status = Pending })
	case chat.Finished:
		return f.changeCall(e.Call, func(item *Item) {
			item.Call.Status, item.Call.Result, item.Call.Blob, item.Call.Undoable = e.Status, e.Text, e.Blob, e.Changes != nil
			item.Call.Images, item.Call.View = e.Images, e.View
			item.Withdrawn = item.Card != nil && item.Decision == nil && e.Status == chat.Cancelled
		})
	case chat.TasksUpdated:
		add(Item{Kind: Tasks, Tasks: e.Tasks})
	case chat.OutputsKept:
		if len(e.Outputs) > 0 {
			add(Item{Kind: Outputs, Outputs: e.Outputs})
		}
		for _, omission := range e.Omissions() {
			add(Item{Kind: Notice, Text: omission})
		}
	case chat.JobChanged:
		if e.Ended() {
			add(Item{Kind: Job, Job: &e.Job})
		}
	case chat.AttemptFailed:
		if e.Final {
			add(Item{Kind: Retry, Text: "The model failed. The turn ends once its agents have, and their work is kept for a retry. " + e.Error})
			break
		}
		delay := (time.Duration(e.DelayMS) * time.Millisecond).Round(100 * time.Millisecond)
		add(Item{Kind: Retry, Text: fmt.Sprintf("Attempt %d of %d failed; trying again in %s. %s", e.Attempt, e.Of, delay, e.Error)})
	case chat.Resumed:
		add(Item{Kind: Notice, Text: "Resumed after an interruption"})
	case chat.RepetitionNoticed:
		add(Item{Kind: Notice, Text: "The model is repeating itself, and was told so"})
	case chat.TurnEnded:
		end := Item{Kind: End, Outcome: e.Outcome, Text: e.Error, Changed: e.Changed}
		if e.Usage != (model.Usage{}) {
			end.Usage = &e.Usage
		}
		add(end)
	case chat.PageCalled:
		by := map[chat.Authority]string{chat.ByUser: "with your approval", chat.ByMode: "as the mode allows"}[e.By]
		add(Item{Kind: Notice, Text: fmt.Sprintf("From a page, %s: %s", by, e.Call.Summary)})
	case chat.PageCallFailed:
		add(Item{Kind: Notice, Text: fmt.Sprintf("That gave no result (%s). %s", e.Summary, e.Error)})
	case chat.Forked:
		add(Item{Kind: Fork, Text: "Forked from " + cmp.Or(e.FromTitle, "an untitled chat"), Origin: &e.ForkOrigin})
	case chat.Imported:
		add(fromFile(e))
		items[0].At = cmp.Or(e.At, entry.At)
	case chat.ImportEnded:
		add(Item{Kind: Notice, Text: "All above was imported from a file. None of it ran here"})
	case chat.Undone:
		text := "You undid: " + e.Summaries[0]
		if len(e.Summaries) > 1 {
			text = fmt.Sprintf("You undid %d changes", len(e.Summaries))
		}
		add(Item{Kind: Notice, Text: text})
	}
	return items
}

func said(m chat.Message, steering bool) Item {
	item := Item{Kind: User, Text: m.Text, Message: m.ID, Steering: steering}
	if m.Attached != nil {
		item.Sources = m.Attached.Sources
	}
	return item
}

func (f *Fold) changeCall(id string, change func(*Item)) []Item {
	return f.change(func(item *Item) bool { return item.Call != nil && item.Call.ID == id }, change)
}

func (f *Fold) changeCard(id string, change func(*Item)) []Item {
	return f.change(func(item *Item) bool { return item.Card != nil && item.Card.ID == id }, change)
}

// change copies what it alters, so that items returned before stay as they were.
func (f *Fold) change(match func(*Item) bool, change func(*Item)) []Item {
	item := f.open[slices.IndexFunc(f.open, match)]
	if item.Call != nil {
		item.Call = new(*item.Call)
	}
	if item.Card != nil {
		item.Card = new(*item.Card)
	}
	change(item)
	return []Item{*item}
}

// A Page is a run of items, each in its latest form.
type Page struct {
	Items []Item
	fold  Fold
	index map[string]int
}

// Apply adds an entry to the page.
func (p *Page) Apply(entry chat.Entry) {
	if p.index == nil {
		p.index = map[string]int{}
	}
	for _, item := range p.fold.Apply(entry) {
		if i, ok := p.index[item.ID]; ok {
			p.Items[i] = item
		} else {
			p.index[item.ID], p.Items = len(p.Items), append(p.Items, item)
		}
	}
}

func fromFile(e chat.Imported) Item {
	if Kind(e.Kind) == ToolCall {
		return Item{Kind: ToolCall, Imported: true, Call: &Call{Tool: e.Tool, Summary: e.Text, Arguments: e.Arguments, Status: e.Status, Result: e.Result}}
	}
	return Item{Kind: Kind(e.Kind), Imported: true, Text: e.Text, Reasoning: e.Reasoning}
}

// hasLongNumber reports whether there are more digits in a row than a float64 is sure to keep.
func hasLongNumber(text []byte) bool {
	digits := 0
	return slices.ContainsFunc(text, func(b byte) bool {
		if digits++; (b < '0' || b > '9') && b != '.' {
			digits = 0
		}
		return digits > 15
	})
}
