// Package export writes a chat's transcript as Markdown or JSON, and reads the JSON back as history.
package export

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"tidebreak/internal/problem"
	"tidebreak/internal/source"
	"tidebreak/internal/turn/chat"
	"tidebreak/internal/turn/transcript"
)

const (
	format   = "tidebreak-chat"
	version  = 1
	maxItems = 200_000
	// maxDepth is beyond any call that a turn takes. Indented, arguments grow as the square of their depth.
	maxDepth = 64
)

// A Document is an exported chat. It holds no file, instruction, setting or key.
type Document struct {
	Format   string            `json:"format"`
	Version  int               `json:"version"`
	Title    string            `json:"title"`
	Exported time.Time         `json:"exported"`
	Items    []transcript.Item `json:"items"`
}

// New makes the document of a transcript.
func New(title string, items []transcript.Item, now time.Time) Document {
	return Document{format, version, title, now.UTC().Truncate(time.Second), append([]transcript.Item{}, items...)}
}

// JSON returns the document as [Read] takes it.
func (d Document) JSON() ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	err := encoder.Encode(d)
	return text.Bytes(), err
}

// Read returns an export's title, and its rows as history.
func Read(text []byte) (title string, rows []chat.Imported, err error) {
	const remedy = "Import a file that was exported as JSON, such as by `tidebreak chat export ID --format json`."
	var d Document
	err = json.Unmarshal(text, &d)
	_, misfit := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case err != nil && !misfit:
		return "", nil, problem.Invalid.Errorf("This is not JSON, or is cut short (%w). %s", err, remedy)
	case d.Format != format:
		return "", nil, problem.Invalid.Errorf("This JSON is not a chat of Tidebreak's. %s", remedy)
	case d.Version > version:
		return "", nil, problem.Invalid.Errorf("This chat was exported by a newer Tidebreak. Upgrade Tidebreak to import it.")
	case misfit:
		return "", nil, problem.Invalid.Errorf("This export is damaged (%w). Export the chat again.", err)
	case len(d.Items) > maxItems:
		return "", nil, problem.Invalid.Errorf("A chat of over %d items can't be imported. Move it with `tidebreak backup`.", maxItems)
	}
	for _, item := range d.Items {
		row, shown := rowOf(item)
		if row.At = row.At.UTC(); row.At.Year() < 1970 || row.At.Year() > 9998 { // It could not be written in every zone.
			row.At = time.Time{}
		}
		if tooDeep(row.Arguments) {
			return "", nil, problem.Invalid.Errorf("This export is damaged (a call's arguments are nested more than %d deep). Export the chat again.", maxDepth)
		} else if shown {
			rows = append(rows, row)
		}
	}
	if rows == nil {
		return "", nil, problem.Invalid.Errorf("This export holds no messages.")
	}
	return fmt.Sprintf("%.200s", cmp.Or(strings.TrimSpace(d.Title), "Imported chat")), rows, nil
}

func tooDeep(arguments []byte) bool {
	tokens := jsontext.NewDecoder(bytes.NewBuffer(arguments), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for tokens.StackDepth() <= maxDepth {
		if _, err := tokens.ReadToken(); err != nil {
			return false
		}
	}
	return true
}

var results = []chat.Status{chat.OK, chat.Errored, chat.Unknown, chat.Denied, chat.Refused, chat.Cancelled}

// rowOf says in words whatever in an item refers to the chat that it came from.
func rowOf(item transcript.Item) (row chat.Imported, shown bool) {
	row = chat.Imported{Kind: string(transcript.Notice), At: item.At, Text: item.Text}
	switch {
	case item.Kind == transcript.User:
		for _, attached := range item.Sources {
			row.Text += "\n\nAttached: " + attached.Name
		}
		row.Kind = string(item.Kind)
	case item.Kind == transcript.Assistant:
		row.Kind, row.Text, row.Reasoning = string(item.Kind), item.Text+source.Footnotes(item.Citations), item.Reasoning
	case item.Call != nil:
		c := item.Call
		row.Kind, row.Text, row.Tool, row.Status, row.Result = string(transcript.ToolCall), c.Summary, c.Tool, c.Status, c.Result
		if row.Arguments = json.RawMessage("{}"); bytes.HasPrefix(c.Arguments, []byte("{")) {
			row.Arguments = c.Arguments
		}
		if c.Status == transcript.Running {
			row.Status = chat.Unknown
		} else if !slices.Contains(results, c.Status) {
			row.Status = chat.Cancelled
		}
	case item.Card != nil:
		row.Text = "Asked: " + item.Card.Summary
	case item.Job != nil:
		row.Text = fmt.Sprintf("The agent %s %s", item.Job.Name, item.Job.Status)
	case item.Origin != nil:
		row.Text = strings.Join(append([]string{item.Text + "."}, item.Origin.Lines()...), "\n")
	case item.Kind == transcript.End && item.Outcome != chat.Answered:
		row.Text = strings.TrimSpace(fmt.Sprintf("The turn %s. %s", item.Outcome, item.Text))
	}
	for _, output := range item.Outputs {
		row.Text = strings.TrimSpace(fmt.Sprintf("%s\nOutput: %s (version %d)", row.Text, output.Path, output.Version))
	}
	return row, row.Text+row.Reasoning+row.Tool != ""
}
