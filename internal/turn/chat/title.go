package chat

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"tidebreak/internal/line"
	"tidebreak/internal/problem"
)

const maxTitle = 200 // characters

// title is a message's first sentence, or as many of its words as fit a sidebar.
func title(text string) string {
	const length = 60
	first, _, _ := strings.Cut(strings.TrimLeft(text, " \t\r\n#>*"), "\n")
	first = line.Of(first[:min(len(first), 8*length)])
	runes := []rune(cmp.Or(first, "Untitled"))
	if len(runes) <= length {
		return string(runes)
	}
	first = string(runes[:length])
	if end := max(strings.Index(first, ". "), strings.Index(first, "? ")); end >= length/4 {
		return strings.TrimSuffix(first[:end+1], ".")
	}
	if space := strings.LastIndexByte(first, ' '); space > len(first)/2 {
		first = first[:space]
	}
	return strings.TrimRight(first, ",;:") + "…"
}

// Rename gives the chat a title of the user's.
func (s *State) Rename(title string) ([]Event, error) {
	if title = line.Of(title); title == "" || utf8.RuneCountInString(title) > maxTitle {
		return nil, problem.Invalid.Errorf("A title has from 1 to %d characters.", maxTitle)
	}
	return []Event{Renamed{title}}, nil
}

func (e Renamed) apply(s *State) { s.Title, s.titled = e.Title, true }

// Titled is a utility model's one try at a title. It is empty if that failed.
type Titled struct {
	Title string `json:"title,omitempty"`
}

// Untitled returns the first message, if it is all that the chat is named by.
func (s *State) Untitled() string {
	if s.titled || len(s.sayings) == 0 {
		return ""
	}
	return s.sayings[0].text
}

// TitleFrom makes the event for what a model wrote.
func TitleFrom(reply string) Titled {
	line, _, _ := strings.Cut(strings.TrimSpace(reply), "\n")
	if line = strings.Trim(line, " \r#*\"“”."); line != "" {
		line = title(line)
	}
	return Titled{line}
}

func (e Titled) apply(s *State) {
	if !s.titled {
		s.Title = cmp.Or(e.Title, s.Title)
	}
	s.titled = true
}

// Archive takes the chat off the list, or puts it back. Its turn and its cards go on as they were.
func (s *State) Archive(archived bool) ([]Event, error) { return []Event{Archived{archived}}, nil }

func (e Archived) apply(s *State) { s.Archived = e.Archived }
