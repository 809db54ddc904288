//go:build postgres && linux

package e2e

import (
	"fmt"
	"syscall"
	"testing"
	"time"

	"tidebreak/internal/api"
	"tidebreak/internal/model/scripted"
	"tidebreak/internal/schedule"
)

func TestNodesFireEachRunOnceAcrossKills(t *testing.T) {
	const schedules = 20
	o := newOperator(t, scripted.FromPrompt, "TIDEBREAK_TURNS_PER_USER=100")
	nodes := o.start(3)
	var last schedule.Schedule
	for i := range schedules {
		var err error
		last, err = api.CreateSchedule.Call(t.Context(), nodes[i%3].Client, api.NewSchedule{Body: schedule.Proposal{
			Prompt: "=> say Done.", When: "every 24 hours", Zone: "UTC", Model: "openai-compatible/scripted"}})
		must(t, err)
	}
	// dueSoon leaves the firing to every node's own timer: the edit only has them set it.
	dueSoon := func() {
		o.db.exec(fmt.Sprintf(`UPDATE schedules SET due = %d`, time.Now().Add(time.Second).UnixMilli()))
		_, err := api.ChangeSchedule.Call(t.Context(), nodes[0].Client, api.ScheduleChange{Schedule: last.ID})
		must(t, err)
	}
	expectRuns := func(each int) {
		t.Helper()
		eventually(t, "all that was due has run", func() bool {
			return o.db.count(`SELECT count(*) FROM schedules WHERE due < extract(epoch FROM now()) * 1000 + 60000`) == 0 &&
				o.db.count(`SELECT count(*) FROM events WHERE type = 'turn_ended'`) >= each*schedules
		})
		for _, what := range []string{`chats`, `schedule_runs`, `(SELECT DISTINCT schedule, due FROM schedule_runs) r`, `events WHERE type = 'turn_ended' AND body LIKE '%answered%'`} {
			if got := o.db.count(`SELECT count(*) FROM ` + what); got != each*schedules {
				t.Fatalf("there are %d of %s, want %d", got, what, each*schedules)
			}
		}
	}
	killAll := func() {
		for _, n := range nodes {
			n.signal(syscall.SIGKILL)
		}
		for _, n := range nodes {
			<-n.ended
		}
	}

	dueSoon()
	expectRuns(1)

	dueSoon()
	eventually(t, "the firing begins", func() bool { return o.db.count(`SELECT count(*) FROM chats`) > schedules })
	killAll()
	t.Logf("killed with %d of %d fired", o.db.count(`SELECT count(*) FROM chats`)-schedules, schedules)
	nodes = o.start(3)
	expectRuns(2)

	killAll()
	o.db.exec(fmt.Sprintf(`UPDATE schedules SET due = %d`, time.Now().Add(-100*time.Hour).UnixMilli()))
	nodes = o.start(3)
	expectRuns(3)
}
