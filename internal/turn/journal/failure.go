package journal

import "tidebreak/internal/turn/chat"

// reportFailures follows a commit, so of all processes only the one that recorded a failure reports it.
func (a *appender) reportFailures() {
	for _, row := range a.rows {
		if ended, ok := row.Event.(chat.TurnEnded); ok && ended.Outcome == chat.Failed && a.journal.Failed != nil {
			a.journal.Failed(a.ID, a.state.Model, ended.Error)
		}
	}
}
