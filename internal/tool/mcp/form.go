package mcp

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/mail"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"tidebreak/internal/tool"
)

const maxFields = 50

// A form is a server's flat schema, as questions for the user.
type form []field

type field struct {
	name     string
	required bool
	options  []option

	Type, Title, Description, Format, Pattern string
	Default                                   any
	Minimum, Maximum                          *float64
	MinLength, MaxLength, MinItems, MaxItems  *float64
	choices
	Items choices
}

// choices has each way in which a schema can list options.
type choices struct {
	Enum, EnumNames []string
	OneOf, AnyOf    []struct{ Const, Title string }
}

type option struct {
	label string
	value any
}

func (c choices) list() (options []option) {
	add := func(value, title string) {
		label := cmp.Or(title, value)
		if slices.ContainsFunc(options, func(o option) bool { return o.label == label }) {
			label += " (" + value + ")"
		}
		options = append(options, option{label, value})
	}
	for i, value := range c.Enum {
		if i < len(c.EnumNames) {
			add(value, c.EnumNames[i])
		} else {
			add(value, "")
		}
	}
	for _, entry := range slices.Concat(c.OneOf, c.AnyOf) {
		add(entry.Const, entry.Title)
	}
	return options
}

// parseForm puts the required fields first. The schema's own order is lost before we see it.
func parseForm(source string) (form, error) {
	var schema struct {
		Properties map[string]field
		Required   []string
	}
	if err := json.Unmarshal([]byte(source), &schema); err != nil {
		return nil, fmt.Errorf("the form can't be shown: %w", err)
	}
	if len(schema.Properties) > maxFields {
		return nil, fmt.Errorf("a form can have up to %d fields", maxFields)
	}
	var fields form
	for _, name := range withKeys(schema.Required, schema.Properties) {
		f, ok := schema.Properties[name]
		if !ok {
			continue
		}
		f.name, f.required, f.options = name, slices.Contains(schema.Required, name), slices.Concat(f.list(), f.Items.list())
		if f.Type == "boolean" {
			f.options = []option{{"Yes", true}, {"No", false}}
		}
		fields = append(fields, f)
	}
	return fields, nil
}

// questions start from the last answers, if there are any.
func (fields form) questions(last []tool.Answer) (questions []tool.Question) {
	for i, f := range fields {
		q := tool.Question{Question: f.label(), Multiple: f.Type == "array", Closed: len(f.options) > 0, Optional: !f.required, Default: f.start()}
		if f.Description != "" {
			q.Question += ": " + f.Description
		}
		for _, o := range f.options {
			q.Options = append(q.Options, o.label)
		}
		if i < len(last) {
			q.Default = &last[i]
		}
		questions = append(questions, q)
	}
	return questions
}

func (f field) label() string { return cmp.Or(f.Title, f.name) }

func (f field) start() *tool.Answer {
	if f.Default == nil {
		return nil
	}
	if number, ok := f.Default.(float64); ok {
		return &tool.Answer{Text: strconv.FormatFloat(number, 'f', -1, 64)}
	}
	if len(f.options) == 0 {
		return &tool.Answer{Text: fmt.Sprint(f.Default)}
	}
	defaults, several := f.Default.([]any)
	if !several {
		defaults = []any{f.Default}
	}
	var answer tool.Answer
	for _, o := range f.options {
		if slices.Contains(defaults, o.value) {
			answer.Choices = append(answer.Choices, o.label)
		}
	}
	return &answer
}

// values gives each answer its type, or tells the user all that is wrong.
func (fields form) values(answers []tool.Answer) (map[string]any, error) {
	values := map[string]any{}
	var problems []error
	for i, f := range fields {
		var err error
		switch {
		case i < len(answers) && answers[i].String() != "":
			values[f.name], err = f.value(answers[i])
		case f.Default != nil:
			values[f.name] = f.Default
		case f.required:
			err = errors.New("needs an answer")
		}
		if err != nil {
			problems = append(problems, fmt.Errorf("%s %w.", f.label(), err))
		}
	}
	return values, errors.Join(problems...)
}

func (f field) value(answer tool.Answer) (any, error) {
	if len(f.options) > 0 {
		return f.chosen(answer)
	}
	text := answer.String()
	if f.Type != "number" && f.Type != "integer" {
		return text, cmp.Or(within(float64(utf8.RuneCountInString(text)), f.MinLength, f.MaxLength, "have", " characters"), f.checkFormat(text))
	}
	number, err := strconv.ParseFloat(text, 64)
	switch {
	case err != nil, math.IsNaN(number), math.IsInf(number, 0):
		return nil, errors.New("must be a number")
	case f.Type == "integer" && number != math.Trunc(number):
		return nil, errors.New("must be a whole number")
	}
	return number, within(number, f.Minimum, f.Maximum, "be", "")
}

func (f field) chosen(answer tool.Answer) (any, error) {
	labels := answer.Choices
	if len(labels) == 0 {
		labels = []string{answer.String()}
	}
	var values []any
	for _, label := range labels {
		i := slices.IndexFunc(f.options, func(o option) bool { return o.label == label })
		if i < 0 || len(labels) > 1 && f.Type != "array" {
			return nil, errors.New("must be one of its options")
		}
		values = append(values, f.options[i].value)
	}
	if f.Type != "array" {
		return values[0], nil
	}
	return values, within(float64(len(values)), f.MinItems, f.MaxItems, "have", " choices")
}

func within(n float64, least, most *float64, verb, unit string) error {
	switch {
	case least != nil && n < *least:
		return fmt.Errorf("must %s at least %g%s", verb, *least, unit)
	case most != nil && n > *most:
		return fmt.Errorf("must %s at most %g%s", verb, *most, unit)
	}
	return nil
}

func (f field) checkFormat(text string) error {
	if pattern, err := regexp.Compile(f.Pattern); err == nil && !pattern.MatchString(text) {
		return fmt.Errorf("must match the pattern %s", f.Pattern)
	}
	switch f.Format {
	case "email":
		if _, err := mail.ParseAddress(text); err != nil || strings.Contains(text, "<") {
			return errors.New("must be an email address")
		}
	case "uri":
		if u, err := url.Parse(text); err != nil || u.Scheme == "" {
			return errors.New("must be an address such as https://example.com")
		}
	case "date":
		if _, err := time.Parse(time.DateOnly, text); err != nil {
			return errors.New("must be a date such as 2030-12-31")
		}
	case "date-time":
		if _, err := time.Parse(time.RFC3339, text); err != nil {
			return errors.New("must be a time such as 2030-12-31T18:00:00Z")
		}
	}
	return nil
}
