// Package converse has the tools with which the agent addresses its user:
// questions, a plan to review, and the task plan. They change nothing outside
// the chat, so they run in every mode, and none of them approves anything.
package converse

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tidebreak/internal/permit"
	"tidebreak/internal/tool"
)

var harmless = permit.Action{Class: permit.Read}

// ForJobs returns the tools but the plan review, whose answer would change a mode that is the parent's.
func ForJobs() []tool.Tool {
	return slices.DeleteFunc(Tools(), func(t tool.Tool) bool { return t.Name == "propose_plan" })
}

// Tools returns the three tools.
func Tools() []tool.Tool {
	return []tool.Tool{
		tool.New("ask_user_questions",
			"Ask the user and wait for the answers. Give options for a choice, or none for free text.",
			`{"type":"object","properties":{"questions":{"type":"array","minItems":1,"maxItems":3,"items":{"type":"object","properties":{`+
				`"question":{"type":"string"},"options":{"type":"array","maxItems":12,"items":{"type":"string"}},`+
				`"multiple":{"type":"boolean"}},`+
				`"required":["question"],"additionalProperties":false}}},"required":["questions"],"additionalProperties":false}`,
			ask),
		tool.New("propose_plan",
			"Show the user a plan and wait for their review.",
			`{"type":"object","properties":{"plan":{"type":"string","description":"The whole plan, in Markdown"}},"required":["plan"],"additionalProperties":false}`,
			propose),
		tool.New("update_task_plan",
			"Replace the user's checklist of your progress. It approves nothing.",
			`{"type":"object","properties":{"tasks":{"type":"array","maxItems":100,"items":{"type":"object","properties":{`+
				`"title":{"type":"string"},"status":{"type":"string","enum":["pending","in_progress","done"]}},`+
				`"required":["title","status"],"additionalProperties":false}}},"required":["tasks"],"additionalProperties":false}`,
			updateTasks),
	}
}

func blank(text string) bool { return strings.TrimSpace(text) == "" }

func ask(_ context.Context, _ tool.Env, args struct{ Questions []tool.Question }) (tool.Prepared, error) {
	for _, q := range args.Questions {
		if blank(q.Question) || slices.ContainsFunc(q.Options, blank) {
			return tool.Prepared{}, errors.New("A question or an option is empty. Write it out and ask again.")
		}
		if len(slices.Compact(slices.Sorted(slices.Values(q.Options)))) < len(q.Options) {
			return tool.Prepared{}, fmt.Errorf("%q has the same option twice. Make them differ and ask again.", q.Question)
		}
	}
	summary := "Ask: " + args.Questions[0].Question
	if more := len(args.Questions) - 1; more > 0 {
		summary += fmt.Sprintf(" (and %d more)", more)
	}
	return tool.Prepared{Summary: summary, Action: harmless, Wait: &tool.Wait{Questions: args.Questions}}, nil
}

func propose(_ context.Context, _ tool.Env, args struct{ Plan string }) (tool.Prepared, error) {
	if blank(args.Plan) {
		return tool.Prepared{}, errors.New("The plan is empty. Write out the steps and propose it again.")
	}
	return tool.Prepared{Summary: "Propose a plan", Action: harmless, Wait: &tool.Wait{Plan: args.Plan}}, nil
}

func updateTasks(_ context.Context, _ tool.Env, args struct{ Tasks []tool.Task }) (tool.Prepared, error) {
	return tool.Prepared{Summary: "Update the task plan", Action: harmless, Run: func(context.Context) (tool.Result, error) {
		return tool.Result{Text: "The task plan is updated.", Tasks: &args.Tasks}, nil
	}}, nil
}
