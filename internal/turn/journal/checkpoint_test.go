package journal_test

import (
	"reflect"
	"testing"

	"tidebreak/internal/db/dbtest"
	"tidebreak/internal/turn/chat"
	"tidebreak/internal/turn/journal"
)

func TestALongChatOpensFromItsCheckpoint(t *testing.T) {
	database, dir := dbtest.Open(t), t.TempDir()
	events := []chat.Event{chat.TurnStarted{Message: &chat.Message{ID: "m", Text: "Hello"}}, chat.Briefed{Today: "Monday"}, chat.Prompted{Compacts: true}, chat.Compacted{Recap: "So far"}}
	for range 2000 {
		events = append(events, chat.Renamed{Title: "Early"})
	}
	c, err := journal.New(database, dir).Create(t.Context(), "owner", facts(append(events, chat.TurnEnded{Outcome: chat.Answered})...))
	must(t, err)
	must(t, c.Update(t.Context(), facts(chat.Archived{Archived: true})))
	var want chat.State
	must(t, c.View(t.Context(), func(s *chat.State) { want = *s }))

	reopen := func(statement string) (got chat.State) {
		_, err := database.Exec(t.Context(), statement)
		must(t, err)
		must(t, journal.New(database, dir).Chat("owner", c.ID).View(t.Context(), func(s *chat.State) { got = *s }))
		return got
	}
	if got := reopen(`UPDATE events SET body = '{"title":"Reread"}' WHERE type = 'renamed'`); !reflect.DeepEqual(got, want) {
		t.Errorf("from the checkpoint:\n%+v\nnot\n%+v", got, want)
	}
	if got := reopen(`UPDATE checkpoints SET build = 'another'`); got.Title != "Reread" {
		t.Errorf("another build's checkpoint was used: %+v", got)
	}
}
