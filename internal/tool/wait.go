package tool

import (
	"slices"
	"strings"
)

// A Wait is something for the user to answer: a plan, or else questions, of which there may be none.
type Wait struct {
	Questions []Question `json:"questions,omitempty"`
	Plan      string     `json:"plan,omitempty" doc:"Markdown"`
	Quote     *Quote     `json:"quote,omitempty" doc:"What a server says about the call or the questions"`
	Link      string     `json:"link,omitempty" doc:"An http or https page that the user is asked to open, before answering"`
	Problem   string     `json:"problem,omitempty" doc:"What was wrong with the last answers"`
}

// A Question asks for a choice or, without options, for free text. Unless it is
// closed, the user may answer in their own words.
type Question struct {
	Question string   `json:"question"`
	Options  []string `json:"options,omitempty"`
	Multiple bool     `json:"multiple,omitzero" doc:"Several options may be chosen"`
	Closed   bool     `json:"closed,omitzero" doc:"Only its options are answers"`
	Optional bool     `json:"optional,omitzero" doc:"It may be left empty"`
	Default  *Answer  `json:"default,omitempty" doc:"What to start from"`
}

// An Answer is some of a question's options, the user's own words, or both.
type Answer struct {
	Choices []string `json:"choices,omitempty"`
	Text    string   `json:"text,omitempty"`
}

// String is empty if nothing was answered.
func (a Answer) String() string {
	return strings.Join(slices.DeleteFunc(append(slices.Clone(a.Choices), strings.TrimSpace(a.Text)), func(s string) bool { return s == "" }), "; ")
}

// A Task is a line of the visible task plan. It approves nothing.
type Task struct {
	Title  string `json:"title"`
	Status string `json:"status" enum:"pending,in_progress,done"`
}
