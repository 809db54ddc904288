package cli

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"tidebreak/internal/api"
	"tidebreak/internal/source"
	"tidebreak/internal/turn/chat"
	"tidebreak/internal/turn/transcript"
)

// A display shows a turn as it happens. At a terminal, text streams. In a pipe,
// standard output gets the answer alone, whole, once it is known to be the answer.
type display struct {
	*app
	asJSON bool
	// Events up to pastUntil happened before this command, so only an answer is shown of them.
	pastUntil int64
	past      bool // the last update was one of those
	spoke     bool // the last reply's text went to the terminal

	streamed      int    // bytes of the present reply that are on the screen
	midLine       bool   // they don't end a line
	narration     string // in a pipe: text that isn't yet known to be the answer
	usedWorkspace bool
	outputs       []chat.Output // the turn's, each in its latest version
}

func (d *display) update(update api.Update) error {
	switch d.past = update.Seq > 0 && update.Seq <= d.pastUntil; {
	case d.asJSON:
		update.Items = nil
		return d.printJSON(update)
	case d.past:
	case update.Progress != "":
		d.log.status(update.Progress)
	case update.Delta != nil:
		d.delta(*update.Delta)
	default:
		for _, item := range update.Items {
			d.item(item)
		}
		if update.Type == chat.Name(chat.Prompted{}) {
			d.narrate()
			d.endText()
			var prompted chat.Prompted
			if json.Unmarshal(update.Data, &prompted) == nil && prompted.Compacts {
				d.log.status("Compacting…")
			} else {
				d.log.status("Waiting for the model…")
			}
		}
	}
	return nil
}

func (d *display) delta(delta api.Delta) {
	switch {
	case delta.Text == "" && d.streamed == 0:
		d.log.status("Thinking…")
	case d.out.terminal:
		d.stream(delta.Text)
	default:
		d.log.status("Writing…")
	}
}

func (d *display) stream(text string) {
	if text != "" {
		d.log.clearStatus()
		fmt.Fprint(d.out, inert(text))
		d.streamed, d.midLine = d.streamed+len(text), !strings.HasSuffix(text, "\n")
	}
}

func (d *display) endText() {
	if d.log.clearStatus(); d.midLine {
		fmt.Fprintln(d.out)
	}
	d.streamed, d.midLine = 0, false
}

func (d *display) narrate() {
	if text := strings.TrimSpace(d.narration); text != "" {
		d.log.line(plain, text)
	}
	d.narration = ""
}

func (d *display) item(item transcript.Item) {
	if item.Kind == transcript.End {
		defer d.listOutputs()
		if item.Usage != nil && d.log.terminal {
			defer d.log.line(dim, used(*item.Usage))
		}
	}
	switch {
	case item.Kind == transcript.Outputs:
		for _, output := range item.Outputs {
			d.outputs = append(slices.DeleteFunc(d.outputs, func(o chat.Output) bool { return o.Path == output.Path }), output)
		}
		return
	case item.Kind == transcript.Assistant && d.out.terminal:
		d.stream(item.Text[min(d.streamed, len(item.Text)):] + source.Footnotes(item.Citations))
		d.spoke = true
		return
	case item.Kind == transcript.Assistant:
		d.narration = item.Text + source.Footnotes(item.Citations)
		return
	case item.Kind == transcript.End && item.Outcome == chat.Answered:
		d.endText()
		return
	}
	d.endText()
	d.narrate()
	switch call := item.Call; {
	case item.Kind == transcript.End, item.Kind == transcript.Card, item.Kind == transcript.User && !item.Steering:
	case call == nil:
		d.log.item(item)
	case call.Status == transcript.Running:
		d.log.status(call.Summary + "…")
	case call.Status != transcript.Pending && call.Status != transcript.Waiting:
		d.usedWorkspace = d.usedWorkspace || call.Status == chat.OK && call.ChangesWorkspace
		d.log.item(item)
	}
}

func (d *display) listOutputs() {
	if d.log.outputs(d.outputs); d.outputs != nil {
		d.log.line(dim, "`tidebreak output export` writes outputs into a folder.")
	}
	d.outputs = nil
}

// answer prints a turn's answer, unless it has been shown as it came.
func (d *display) answer(text string) {
	if strings.TrimSpace(text) == "" {
		d.log.line(dim, "The model finished without saying anything.")
	}
	if d.narration = ""; d.asJSON || d.spoke || text == "" {
		return
	}
	d.log.clearStatus()
	d.out.exact(text)
}

var taskMarks = map[string]string{"pending": "[ ]", "in_progress": "[>]", "done": "[x]"}

// item prints one row of a transcript.
func (s *screen) item(item transcript.Item) {
	switch item.Kind {
	case transcript.User:
		if item.Steering {
			item.Text = "(steering) " + item.Text
		}
		s.line(cyan, "> "+strings.ReplaceAll(strings.TrimSpace(item.Text), "\n", "\n> "))
		for _, attached := range item.Sources {
			s.line(dim, "  with "+oneLine(attached.Name))
		}
	case transcript.Assistant:
		if text := strings.TrimSpace(item.Text); text != "" {
			s.line(plain, text+source.Footnotes(item.Citations))
		}
	case transcript.ToolCall:
		s.call(item)
	case transcript.Card:
		s.line(yellow, "? "+oneLine(item.Card.Summary))
	case transcript.Tasks:
		for _, task := range item.Tasks {
			s.line(dim, "  "+taskMarks[task.Status]+" "+oneLine(task.Title))
		}
	case transcript.Outputs:
		s.outputs(item.Outputs)
	case transcript.Job:
		job := item.Job
		s.line(dim, strings.TrimSpace(fmt.Sprintf("The agent %s (%s) %s. %s", oneLine(job.Name), job.ID, job.Status, job.Step)))
	case transcript.Fork:
		s.line(dim, fmt.Sprintf("%s (%s).", oneLine(item.Text), item.Origin.From))
		for _, line := range item.Origin.Lines() {
			s.line(yellow, oneLine(line))
		}
	case transcript.Compaction:
		s.line(dim, item.Text)
	case transcript.Notice, transcript.Retry:
		s.line(yellow, "! "+item.Text)
	case transcript.End:
		if item.Outcome != chat.Answered {
			s.line(red, strings.TrimSpace(fmt.Sprintf("The turn %s. %s", item.Outcome, item.Text)))
		}
		if item.Usage != nil {
			s.line(dim, used(*item.Usage))
		}
	}
}

func (s *screen) outputs(outputs []chat.Output) {
	for _, output := range outputs {
		s.line(plain, fmt.Sprintf("Output: %s (version %d, %s)", oneLine(output.Path), output.Version, fileSize(output.Size)))
	}
}

func (s *screen) call(item transcript.Item) {
	call := item.Call
	mark, colour, detail := "✗", red, string(call.Status)
	switch call.Status {
	case chat.OK:
		mark, colour, detail = "✓", green, ""
	case chat.Errored:
		detail = excerpt(call.Result, 200)
	case chat.Refused:
		detail = "refused in Plan mode"
	case chat.Unknown:
		mark, colour, detail = "?", yellow, "outcome unknown: it may or may not have taken effect"
	case transcript.Pending, transcript.Waiting, transcript.Running:
		mark, colour = "…", yellow
	}
	if n := len(call.Images); n > 0 && detail == "" {
		detail = fmt.Sprintf("images: %d, shown in the app", n)
	}
	if item.Decision != nil && item.Decision.Reason != "" {
		detail += ": " + item.Decision.Reason
	}
	if detail != "" {
		detail = s.paint(dim, " ("+oneLine(detail)+")")
	}
	fmt.Fprintln(s, s.paint(colour, mark), oneLine(call.Summary)+detail)
}
