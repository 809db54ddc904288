package tool

// Changes is what one call did to connected folders, in enough detail to undo it. Paths are absolute.
type Changes struct {
	Made  []string `json:"made,omitempty"` // directories, the outermost first
	Moves []Move   `json:"moves,omitempty"`
	Write *Write   `json:"write,omitempty"`
}

// A Move is one of a batch that happened as if at once.
type Move struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// A Write replaced a file's content. Each content is named as a blob is.
type Write struct {
	Path   string `json:"path"`
	Before string `json:"before,omitempty"` // stored; empty if there was no file
	After  string `json:"after"`
}
