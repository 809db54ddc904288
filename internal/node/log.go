package node

import (
	"log/slog"
	"os"
	"regexp"

	"tidebreak/internal/logs"
	"tidebreak/internal/turn/chat"
)

// Logger returns the logger for [Open]: it writes to logs/ in the data folder, and warnings also to standard error.
func Logger(dataDir string) *slog.Logger { return logs.New(dataDir, os.Stderr) }

// quoted is the part of a failure in which a provider speaks, and may repeat the user's message.
var quoted = regexp.MustCompile(`(?s)([:.] |\n).*`)

// logFailure gives no warning, since whoever follows the chat is told in full.
func logFailure(log *slog.Logger) func(id, model string, end chat.TurnEnded) {
	return func(id, model string, end chat.TurnEnded) {
		if end.Outcome == chat.Failed {
			log.Info("A turn failed.", "chat", id, "model", model, "error", quoted.ReplaceAllString(end.Error, ""))
		}
	}
}
