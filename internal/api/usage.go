package api

import (
	"cmp"
	"context"
	"time"
	_ "time/tzdata" // Windows and small containers have no zones of their own.

	"tidebreak/internal/model"
	"tidebreak/internal/problem"
	"tidebreak/internal/turn/chat"
	"tidebreak/internal/turn/journal"
)

// The operations on what models use.
var (
	GetUsage = define("get-usage", "GET /usage", "Get tokens and cost by day and model, deleted chats included", getUsage)
	Compact  = define("compact-chat", "POST /chats/{chat}/compact", "Make room in the model's context. The transcript keeps everything.", compact)
)

const maxUsageDays = 3660

// UsageQuery asks for the last days' usage.
type UsageQuery struct {
	Days int    `query:"days" minimum:"1" maximum:"3660" default:"30" doc:"Today included"`
	Zone string `query:"zone" doc:"A time zone such as Europe/Paris. By default, the server's."`
}

// A UsageReport is what was used from one day to another.
type UsageReport struct {
	From  string             `json:"from" format:"date"`
	To    string             `json:"to" format:"date"`
	Total model.Usage        `json:"total"`
	Days  []journal.DayUsage `json:"days" doc:"A row for each day and model that has any, the newest first"`
}

func getUsage(ctx context.Context, s session, in UsageQuery) (report UsageReport, err error) {
	zone, err := time.LoadLocation(cmp.Or(in.Zone, "Local"))
	if err != nil {
		return report, problem.Invalid.Errorf("There is no time zone %q. Name one such as Europe/Paris or UTC.", in.Zone)
	}
	if in.Days, err = usageDays(in.Days); err != nil {
		return report, err
	}
	now := time.Now().In(zone)
	from := time.Date(now.Year(), now.Month(), now.Day()+1-in.Days, 0, 0, 0, 0, zone)
	days, err := s.Journal.Usage(ctx, s.owner, from)
	report = UsageReport{From: from.Format(time.DateOnly), To: now.Format(time.DateOnly), Days: orEmpty(days)}
	for _, day := range days {
		report.Total = report.Total.Plus(day.Usage)
	}
	return report, err
}

// Compaction is the request to compact a chat.
type Compaction struct {
	Chat string `path:"chat"`
	Body Focus
}

// A Focus steers a summary.
type Focus struct {
	Focus string `json:"focus,omitempty" doc:"What the summary should keep above all"`
}

func compact(ctx context.Context, s session, in Compaction) (Chat, error) {
	return s.update(ctx, in.Chat, func(state *chat.State) ([]chat.Event, error) { return state.Compact(in.Body.Focus) })
}

func usageDays(asked int) (int, error) {
	if asked < 0 || asked > maxUsageDays {
		return 0, problem.Invalid.Errorf("Usage covers from 1 to %d days, not %d.", maxUsageDays, asked)
	}
	return cmp.Or(asked, 30), nil
}
