package audit

import (
	"fmt"
	"testing"
	"time"

	"tidebreak/internal/db"
	"tidebreak/internal/db/dbtest"
	"tidebreak/internal/team/users"
)

func TestTheLogIsPagedFilteredAndPruned(t *testing.T) {
	database := dbtest.Open(t)
	l := New(database)
	if _, err := database.Exec(t.Context(), `INSERT INTO audit VALUES ($1, 0, 'a', 'a@example.com', 'call', 'old', 'done', '')`, idAt(time.Now().Add(-Retention-time.Hour))); err != nil {
		t.Fatal(err)
	}
	for i := range 6 {
		by := []users.User{{ID: "a", Email: "a@example.com"}, {ID: "b", Email: "b@example.com"}}[i%2]
		if _, err := l.Record(t.Context(), by, Entry{Action: []Action{Call, Model, Call}[i%3], Target: fmt.Sprint(i), Outcome: map[int]Outcome{5: Refused}[i], Detail: "\x00"}); err != nil {
			t.Fatal(err)
		}
	}
	for filter, want := range map[Filter]string{
		{}: "543210", {User: " A@example.com"}: "420", {User: "b", Action: "call"}: "53", {Outcome: "refused"}: "5", {User: "nobody"}: "",
	} {
		var got string
		for filter.Limit = 2; ; {
			page, err := l.List(t.Context(), filter)
			if err != nil {
				t.Fatal(err)
			}
			for _, e := range page {
				got, filter.Before = got+e.Target, e.ID
			}
			if len(page) < 2 {
				break
			}
		}
		if got != want {
			t.Errorf("%+v: got %s, want %s", filter, got, want)
		}
	}
	if kept, err := db.One(t.Context(), database, db.Column[int], `SELECT COUNT(*) FROM audit`); kept != 6 {
		t.Errorf("%d are kept, %v", kept, err)
	}
}
