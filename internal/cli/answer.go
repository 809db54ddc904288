package cli

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tidebreak/internal/problem"
	"tidebreak/internal/tool"
)

// numbered reports whether a question's options can be chosen by position.
// They can't if one is itself a number, since "2" would then have two meanings.
func numbered(q tool.Question) bool {
	return len(q.Options) > 0 && !slices.ContainsFunc(q.Options, func(option string) bool {
		_, err := strconv.Atoi(strings.TrimSpace(option))
		return err == nil
	})
}

func describeQuestion(q tool.Question) string {
	var text strings.Builder
	text.WriteString(q.Question)
	if q.Multiple && len(q.Options) > 0 {
		text.WriteString(" (choose any, with commas between)")
	}
	if q.Default != nil {
		fmt.Fprintf(&text, " [%s]", q.Default)
	} else if q.Optional {
		text.WriteString(" (optional)")
	}
	for i, option := range q.Options {
		if numbered(q) {
			fmt.Fprintf(&text, "\n  %d. %s", i+1, option)
		} else {
			fmt.Fprintf(&text, "\n  - %s", option)
		}
	}
	return text.String()
}

// parseAnswer reads options, by name or number with commas between, or else free text.
func parseAnswer(q tool.Question, typed string) (answer tool.Answer, err error) {
	switch typed = strings.TrimSpace(typed); {
	case typed != "":
	case q.Default != nil:
		return *q.Default, nil
	case q.Optional:
		return answer, nil
	default:
		return answer, problem.Invalid.Errorf("%q needs an answer.", q.Question)
	}
	if option, ok := optionNamed(q, typed); ok {
		return tool.Answer{Choices: []string{option}}, nil
	}
	for part := range strings.SplitSeq(typed, ",") {
		option, ok := optionNamed(q, strings.TrimSpace(part))
		n, notNumber := strconv.Atoi(strings.TrimSpace(part))
		switch {
		case ok:
		case q.Closed && (notNumber != nil || !numbered(q)):
			return tool.Answer{}, problem.Invalid.Errorf("%q takes only its options: %q.", q.Question, q.Options)
		case notNumber != nil || !numbered(q):
			return tool.Answer{Text: typed}, nil
		case n < 1 || n > len(q.Options):
			err = problem.Invalid.Errorf("%q has no option %d. Choose from 1 to %d, or answer in words.", q.Question, n, len(q.Options))
		default:
			option = q.Options[n-1]
		}
		if !slices.Contains(answer.Choices, option) {
			answer.Choices = append(answer.Choices, option)
		}
	}
	if err == nil && len(answer.Choices) > 1 && !q.Multiple {
		err = problem.Invalid.Errorf("%q takes only one choice.", q.Question)
	}
	return answer, err
}

// optionNamed prefers the exact spelling, since two options may differ only in case.
func optionNamed(q tool.Question, name string) (string, bool) {
	if slices.Contains(q.Options, name) {
		return name, true
	}
	for _, option := range q.Options {
		if strings.EqualFold(strings.TrimSpace(option), name) {
			return option, true
		}
	}
	return "", false
}

func (a *app) askAnswers(ctx context.Context, questions []tool.Question) (answers []tool.Answer, err error) {
	for len(answers) < len(questions) {
		q := questions[len(answers)]
		typed, err := a.ask(ctx, oneLine(q.Question))
		if err != nil {
			return nil, err
		}
		if answer, err := parseAnswer(q, typed); err != nil {
			a.log.line(red, err.Error())
		} else {
			answers = append(answers, answer)
		}
	}
	return answers, nil
}
