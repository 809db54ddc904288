package chat

import (
	"fmt"
	"slices"
	"strings"

	"tidebreak/internal/source"
	"tidebreak/internal/tool"
)

// This file is what a compaction keeps without trusting a summary to: the user's
// own words, the plan, the tasks and the sources.

// A saying is something that the user said: a message, an answer or a denial.
type saying struct {
	id     string // by which the model can read it whole
	text   string
	onCard bool // it is an answer or a denial
	// Where it is in the history, until the next compaction.
	compactions, at int
}

func (s *State) keepSaying(id, text string) {
	s.sayings = append(s.sayings, saying{id: id, text: text, compactions: s.compaction.count, at: len(s.history)})
}

// keepDecision keeps what binds the model for the rest of the chat.
func (s *State) keepDecision(c *call, d Decision) {
	if d.Verdict == Execute {
		s.plan = saying{id: c.ID, text: c.card.Plan}
	}
	if d.Verdict != Approve {
		_, text := d.result(c.card)
		s.sayings = append(s.sayings, saying{id: c.ID, onCard: true, text: note(source.Defused("On "+Clip(c.Summary, 100)+": "+text)) + "\n"})
	}
}

// leastSaying is the shortest that one is cut to.
const leastSaying = 400

// forgetSayings drops those that no later recap has room for, so that a chat's memory doesn't grow with its age.
func (s *State) forgetSayings() {
	task, sizes := 0, make([]int, len(s.sayings))
	for i, w := range s.sayings {
		if sizes[i] = len(w.text) + 2; !w.onCard {
			task = i
		}
	}
	if from := min(firstToKeep(sizes, maxCompacted, leastSaying), task-1); from > 1 {
		s.sayings = slices.Concat(s.sayings[:1], s.sayings[from:])
	}
}

// recap stands for the messages before end. The user's words get this many bytes.
func (s *State) recap(end, wordsRoom int) string {
	var tasks, sources, calls []string
	for _, task := range s.Tasks {
		tasks = append(tasks, fmt.Sprintf("- [%s] %s", task.Status, task.Title))
	}
	for _, each := range s.Sources {
		sources = append(sources, each.Heading())
	}
	for _, m := range s.history[:end] {
		for _, c := range m.Calls {
			calls = append(calls, Clip(c.ID+" "+c.Name+" "+c.Arguments, 160))
		}
	}
	var text strings.Builder
	text.WriteString(`This chat was compacted to fit your context. To see anything again, call read_tool_result with a call's id, or with the id "history" for the whole conversation.`)
	section := func(heading string, lines []string, percent int) {
		if lines != nil {
			text.WriteString("\n\n" + heading + "\n" + source.Defused(strings.Join(Fit(lines, s.share(percent), 160), "\n")))
		}
	}
	if s.plan.text != "" {
		section("The plan that the user accepted (the arguments of "+s.plan.id+"):", []string{s.plan.text}, 7)
	}
	section("Your task plan:", s.whatIsNext(tasks, s.share(6)), 6)
	section("This chat's sources, for read_source and search_sources:", sources, 6)
	section("Your last calls before the compaction:", calls[max(0, len(calls)-20):], 4)
	text.WriteString("\n\nWhat the user has said follows, the oldest first. What they asked for or forbade still holds, unless they took it back.")
	return strings.Join(slices.Concat([]string{s.situation, note(text.String())}, s.words(end, wordsRoom)), "\n\n")
}

// whatIsNext cuts a task plan that is too long down to its next open tasks.
func (s *State) whatIsNext(lines []string, room int) (next []string) {
	if len(strings.Join(lines, "")) <= room {
		return lines
	}
	from := slices.IndexFunc(s.Tasks, func(t tool.Task) bool { return t.Status != "done" })
	if from < 0 {
		return lines
	} else if from > 0 {
		next = []string{fmt.Sprintf("[The first %d are done.]", from)}
	}
	room -= 80 // for the lines in brackets
	for i, line := range lines[from:] {
		if room -= len(line); room < 0 && i > 0 {
			return append(next, fmt.Sprintf("[%d more follow, in your last update_task_plan.]", len(lines)-from-i))
		}
		next = append(next, line)
	}
	return next
}

// words cuts the longest first, since a constraint is mostly short. The last message, which may be the task at hand, gets up to half.
func (s *State) words(end, room int) (texts []string) {
	said := without(s.sayings, func(w saying) bool { return w.at > 0 && w.compactions == s.compaction.count && w.at >= end })
	if len(said) == 0 {
		return nil
	}
	task, taskRoom, sizes := 0, room, make([]int, len(said))
	for i, w := range said {
		sizes[i] = len(w.text) + 2
		if taskRoom -= sizes[i]; !w.onCard {
			task = i
		}
	}
	taskRoom, sizes[task] = min(len(said[task].text), max(taskRoom+sizes[task], room/2)), 0
	from := min(firstToKeep(sizes, room-taskRoom, leastSaying), max(1, len(said)-1))
	level := max(Level(slices.Delete(sizes, 1, from), room-taskRoom), leastSaying)
	for i, w := range said {
		switch {
		case i == task:
			texts = append(texts, w.within(taskRoom))
		case i == 0 || i >= from:
			texts = append(texts, w.within(level))
		case i == 1 || i == task+1:
			texts = append(texts, note("Some messages are left out here. They are in the history."))
		}
	}
	return texts
}

func (w saying) within(room int) string {
	if len(w.text) <= room {
		return w.text
	}
	return clipped(Clip(w.text, room-len(clipped("", w.id))), w.id)
}

func clipped(text, id string) string {
	return text + fmt.Sprintf("\n[Cut to fit your context. For all of it, call read_tool_result with {\"id\":%q}.]", id)
}
