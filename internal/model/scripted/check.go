package scripted

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"tidebreak/internal/model"
)

var (
	legalID   = regexp.MustCompile(`^[a-zA-Z0-9]{9}$`)
	legalName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)
)

// Check holds a conversation to the promises of [model.Request].
func Check(messages []model.Message) error {
	if len(messages) == 0 || messages[0].Role != model.User || messages[len(messages)-1].Role == model.Assistant {
		return errors.New("a conversation starts with the user and doesn't end with the assistant")
	}
	var before model.Message
	ids := map[string]bool{}
	for i, message := range messages {
		if err := checkMessage(before, message, ids); err != nil {
			return fmt.Errorf("message %d: %w", i, err)
		}
		before = message
	}
	return nil
}

func checkMessage(before, m model.Message, ids map[string]bool) error {
	unusable := func(text string) bool { return strings.TrimSpace(text) == "" || !utf8.ValidString(text) }
	switch {
	case m.Role == before.Role:
		return fmt.Errorf("two %s messages in a row", m.Role)
	case len(m.Results) != len(before.Calls):
		return fmt.Errorf("%d results follow %d calls", len(m.Results), len(before.Calls))
	case unusable(m.Text) && (m.Text != "" || len(m.Calls)+len(m.Results) == 0):
		return fmt.Errorf("the text %q is empty or not UTF-8", m.Text)
	}
	for i, result := range m.Results {
		if result.CallID != before.Calls[i].ID || unusable(result.Text) {
			return fmt.Errorf("result %d is empty, not UTF-8 or for another call", i)
		}
	}
	for _, call := range m.Calls {
		var args map[string]any
		if !legalID.MatchString(call.ID) || ids[call.ID] || !legalName.MatchString(call.Name) ||
			json.Unmarshal([]byte(call.Arguments), &args) != nil || args == nil {
			return fmt.Errorf("the call %+v has a bad id, name or arguments", call)
		}
		ids[call.ID] = true
	}
	return nil
}
