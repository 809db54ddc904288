// Package tour is a scripted stand-in for a model, which shows a new user a
// plan, a question, an approval and a file. Only its replies are scripted: they
// go through the same turns, gate and tools as any model's.
package tour

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"tidebreak/internal/model"
)

// Ref is the name by which a chat uses the tour.
const Ref = "tour/scripted"

// wordDelay makes the text arrive as a model's would.
const wordDelay = 12 * time.Millisecond

// Model reads its place in the script from the conversation, so it survives a restart.
type Model struct{}

// Reply implements [model.Model].
func (Model) Reply(ctx context.Context, req model.Request, emit func(model.Delta)) (model.Reply, error) {
	reply := next(req.Messages)
	for word := range strings.SplitAfterSeq(reply.Text, " ") {
		emit(model.Delta{Text: word})
		select {
		case <-ctx.Done():
			return model.Reply{}, ctx.Err()
		case <-time.After(wordDelay):
		}
	}
	return reply, nil
}

const (
	plan = "## Write you a welcome note\n\n1. Ask what you would like help with.\n" +
		"2. Write `welcome.md` in this chat's own workspace, once you approve.\n\nNone of your files is touched."
	goOn = "\n\nI'm only a script, so this is as far as I go. Choose a real model below, or add one in Settings, and ask for something of your own."
)

func next(messages []model.Message) model.Reply {
	var called string
	var result model.Result
	for i, message := range messages {
		if last := len(message.Results) - 1; last >= 0 {
			called, result = messages[i-1].Calls[last].Name, message.Results[last]
		} else if message.Role == model.Assistant && len(message.Calls) == 0 {
			called = "nothing"
		}
	}
	switch {
	case called == "":
		return say("Welcome! I'm a **scripted model**, not an AI, but everything around me is the real Tidebreak.\n\n"+
			"This chat is in **Plan** mode, where an agent may look and may not change anything. It starts with a plan. Comment on it, or press Execute.",
			call("propose_plan", object{"plan": plan}))
	case called == "propose_plan" && strings.Contains(result.Text, "wants the plan revised"):
		return say("A real model would now rework the plan around your comments. I know only this one.", call("propose_plan", object{"plan": plan}))
	case called == "propose_plan" && !result.Failed:
		return say("When a choice is yours, the agent asks and waits. You could close this window, or restart Tidebreak, and the question would still be here and in your Inbox.",
			tasks("in_progress", "pending"),
			call("ask_user_questions", object{"questions": []object{{"question": "What would you like help with first?", "options": []string{"Sorting files", "Writing", "Code"}}}}))
	case called == "ask_user_questions":
		return say("Now the note. In Ask mode nothing is written until you have seen exactly what will change.",
			tasks("done", "in_progress"), call("write_file", object{"path": "welcome.md", "content": note(result.Text)}))
	case called == "write_file" && !result.Failed:
		return say("", tasks("done", "done"))
	case called == "update_task_plan":
		return say("That's the whole loop: a plan, a question, an approval and a file. Open **welcome.md** below to read it." + goOn)
	case called == "nothing":
		return say(strings.TrimSpace(goOn))
	}
	return say("Understood: nothing was written. A real model would hear your reason, and try another way." + goOn)
}

func note(answer string) string {
	try := "Summarise these notes into summary.md."
	switch {
	case strings.Contains(answer, "Sorting files"):
		try = "Rename these invoices by date and supplier, and sort them into a folder for each month."
	case strings.Contains(answer, "Code"):
		try = "Explain how this project is laid out, and where a request is handled."
	}
	return "# Welcome to Tidebreak\n\nConnect a folder, and try:\n\n> " + try + "\n\n" +
		"- You see each change before it is made.\n- You can undo it afterwards.\n- A crash loses nothing, and repeats nothing.\n"
}

type object = map[string]any

func say(text string, calls ...model.Call) model.Reply { return model.Reply{Text: text, Calls: calls} }

func call(name string, args object) model.Call {
	encoded, _ := json.Marshal(args) // Only plain values are given.
	return model.Call{Name: name, Arguments: string(encoded)}
}

func tasks(asking, writing string) model.Call {
	return call("update_task_plan", object{"tasks": []object{
		{"title": "Ask what you would like help with", "status": asking},
		{"title": "Write welcome.md", "status": writing},
	}})
}
