package turn

import (
	"context"
	"fmt"
	"io/fs"
	"strings"

	"tidebreak/internal/turn/chat"
	"tidebreak/internal/turn/journal"
)

// recall reads from the journal what a compaction took from the model: a call
// with its result, a message, or the "history", which outlines all and only grows.
func recall(ctx context.Context, c journal.Chat, id string) (string, error) {
	var text strings.Builder
	var blob string
	all, found := id == "history", false
	asked := map[string]bool{} // calls whose results are the user's words
	said := func(messages ...chat.Message) {
		for _, m := range messages {
			if found = found || m.ID == id; all || m.ID == id {
				fmt.Fprintf(&text, "User: %s\n\n", m.Text)
			}
		}
	}
	err := c.Read(ctx, 0, func(row journal.Row) bool {
		switch e := row.Event.(type) {
		case chat.TurnStarted:
			if e.Message != nil {
				said(*e.Message)
			}
		case chat.Prompted:
			said(e.Steering...)
		case chat.Replied:
			if all && e.Text != "" {
				fmt.Fprintf(&text, "You: %s\n\n", e.Text)
			}
			for _, call := range e.Calls {
				if all {
					fmt.Fprintf(&text, "Call %s: %s %s\n\n", call.ID, call.Name, chat.Clip(string(call.Arguments), 200))
				} else if call.ID == id {
					fmt.Fprintf(&text, "Call: %s %s\nResult:\n", call.Name, call.Arguments)
				}
			}
		case chat.Imported:
			if all {
				text.WriteString(e.String() + "\n\n")
			}
		case chat.Asked:
			asked[e.Call] = asked[e.Call] || e.Kind != chat.Approval && !e.Live
		case chat.Finished:
			if found = e.Call == id; all && (asked[e.Call] || e.Status == chat.Denied) {
				fmt.Fprintf(&text, "Result of %s: %s\n\n", e.Call, e.Text)
			} else if found && e.Blob == "" {
				text.WriteString(e.Text)
			} else if found {
				blob = e.Blob
			}
		}
		return !found
	})
	switch {
	case err != nil:
		return "", err
	case !found && !all:
		return "", fs.ErrNotExist
	case blob != "":
		whole, err := c.Blobs().Read(blob)
		return text.String() + string(whole), err
	}
	return text.String(), nil
}
