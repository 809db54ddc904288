package turn_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"tidebreak/internal/model"
	"tidebreak/internal/turn/chat"
)

func (p *player) expect(what, want string) error {
	s := p.state()
	var got []string
	switch what {
	case "answered", "failed", "stopped":
		if s.Activity() != chat.Idle || s.Last == nil || string(s.Last.Outcome) != what {
			return fmt.Errorf("the chat is %s, and its last turn ended %+v", s.Activity(), s.Last)
		}
		return contains(s.Last.Answer+s.Last.Error, want)
	case "result":
		return p.expectResult(cutWord(want))
	case "heard", "unheard":
		if p.waitingOn == nil || p.waitingOn.request == nil {
			return errors.New("the model is not being called")
		}
		err := contains(render(p.waitingOn.request.Messages), want)
		if what == "heard" {
			return err
		} else if err == nil {
			return errors.New("the model has heard it")
		}
		return nil
	case "preview":
		if len(s.Cards()) == 0 {
			return errors.New("no card is waiting")
		}
		return contains(s.Cards()[0].Preview, want)
	case "file", "nofile":
		name, content := cutWord(want)
		if !filepath.IsAbs(name) {
			name = filepath.Join(p.chat().Workspace(), name)
		}
		data, err := os.ReadFile(name)
		if what == "nofile" && errors.Is(err, fs.ErrNotExist) || what == "file" && err == nil && string(data) == content {
			return nil
		}
		return fmt.Errorf("the file holds %q (error: %w)", data, err)
	case "waiting", "running":
		got = append(got, string(s.Activity()))
		listed, err := p.journal.Cards(p.t.Context(), "owner", "")
		must(p.t, err)
		for _, card := range listed {
			got = append(got, string(card.Value.Kind))
		}
		got, want = []string{strings.Join(got, " ")}, strings.TrimSpace(what+" "+want)
	case "queue":
		for _, message := range s.Queue {
			got = append(got, message.Text)
		}
		if s.Paused() {
			got = append(got, "(paused)")
		}
	case "tasks":
		for _, task := range s.Tasks {
			got = append(got, task.Title+" "+task.Status)
		}
	case "agents":
		for _, job := range s.Jobs() {
			got = append(got, string(job.Status))
		}
	case "cost":
		got = []string{s.Usage().Spent()}
	case "calling":
		if p.waitingOn == nil || p.waitingOn.request == nil {
			return errors.New("the model is not being called")
		}
		got = []string{p.waitingOn.ref + map[bool]string{true: " for a summary"}[len(p.waitingOn.request.Tools) == 0]}
	case "mode":
		got = []string{string(s.Mode)}
	case "changes":
		got = []string{strconv.Itoa(int(p.changes.Load()))}
	case "events":
		name, count := cutWord(want)
		matching := slices.DeleteFunc(p.events(), func(e chat.Event) bool { return chat.Name(e) != name })
		got, want = []string{strconv.Itoa(len(matching))}, count
	default:
		p.t.Fatalf("there is no expectation %q", what)
	}
	if strings.Join(got, " | ") != want {
		return fmt.Errorf("got %q", got)
	}
	return nil
}

// expectResult checks the next call, in the order that the model made them.
func (p *player) expectResult(status, text string) error {
	p.results++
	for _, event := range p.events() {
		if e, ok := event.(chat.Finished); ok && e.Call == chat.CallID(p.results) {
			if e.Status == chat.Unknown && p.excused {
				return nil
			}
			if string(e.Status) != status {
				return fmt.Errorf("the result is %s: %s", e.Status, e.Text)
			}
			return contains(e.Text, text)
		}
	}
	return errors.New("the call has no result")
}

func contains(text, part string) error {
	if !strings.Contains(text, strings.ReplaceAll(part, `\n`, "\n")) {
		return fmt.Errorf("it is not in:\n%.2000s", text)
	}
	return nil
}

func render(messages []model.Message) string {
	var text strings.Builder
	for _, message := range messages {
		fmt.Fprintf(&text, "%s: %s", message.Role, message.Text)
		for _, result := range message.Results {
			text.WriteString(result.Text)
		}
		text.WriteString("\n")
	}
	return text.String()
}
