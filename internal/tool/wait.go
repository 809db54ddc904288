package tool

// A Wait is a call that the user finishes: it holds either questions or a plan.
type Wait struct {
	Questions []Question `json:"questions,omitempty"`
	Plan      string     `json:"plan,omitempty" doc:"Markdown"`
}

// A Question asks for a choice or, without options, for free text. The user
// may always answer in their own words.
type Question struct {
	Question string   `json:"question"`
	Options  []string `json:"options,omitempty"`
	Multiple bool     `json:"multiple,omitzero" doc:"Several options may be chosen"`
}

// A Task is a line of the visible task plan. It approves nothing.
type Task struct {
	Title  string `json:"title"`
	Status string `json:"status" enum:"pending,in_progress,done"`
}
