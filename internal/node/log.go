package node

import (
	"context"
	"log/slog"
	"os"
	"regexp"
	"time"

	"tidebreak/internal/logs"
	"tidebreak/internal/turn/chat"
	"tidebreak/internal/turn/journal"
)

// Logger returns the logger for [Open]: it writes to logs/ in the data folder, and warnings also to standard error.
func Logger(dataDir string) *slog.Logger { return logs.New(dataDir, os.Stderr) }

// quoted is the part of a failure in which a provider speaks, and may repeat the user's message.
var quoted = regexp.MustCompile(`(?s)([:.] |\n).*`)

// logFailure logs an idle chat's last turn if it failed after a sequence number.
// It is no warning, since whoever follows the chat is told in full.
func (n *Node) logFailure(ctx context.Context, id string, after int64) {
	var model string
	var last chat.Ending
	_ = n.server.Journal.Chat(owner, id).View(ctx, func(s *chat.State) { // It may have been deleted.
		if s.Seq > after && s.Last != nil && s.Activity() == chat.Idle {
			model, last = s.Model, *s.Last
		}
	})
	if last.Outcome == chat.Failed {
		n.server.Log.Info("A turn failed.", "chat", id, "model", model, "error", quoted.ReplaceAllString(last.Error, ""))
	}
}

// logFailures looks at each chat that falls idle, until ctx ends.
func (n *Node) logFailures(ctx context.Context, began time.Time) {
	changed := n.server.Journal.ListChanges(owner)
	defer changed.Close()
	for seen := map[string]time.Time{}; ctx.Err() == nil; {
		if latest, err := n.server.Journal.Chats(ctx, owner, journal.Query{Limit: 50}); err == nil {
			idle := map[string]time.Time{}
			for _, c := range latest {
				if c.Status == chat.Idle && c.Updated.After(began) {
					if idle[c.ID] = c.Updated; !c.Updated.Equal(seen[c.ID]) {
						n.logFailure(ctx, c.ID, 0)
					}
				}
			}
			seen = idle
		}
		select {
		case <-ctx.Done():
		case <-changed.C:
		}
	}
}
