package api

import (
	"context"

	"tidebreak/internal/problem"
	"tidebreak/internal/schedule"
)

// The operations on schedules, and on the notices of their runs.
var (
	ListSchedules    = define("list-schedules", "GET /schedules", "List schedules, the newest first", listSchedules)
	CreateSchedule   = define("create-schedule", "POST /schedules", "Make a schedule. It runs only while a server does.", createSchedule)
	ForecastSchedule = define("forecast-schedule", "GET /schedule-forecast", "Say when a schedule would run, without saving it", forecastSchedule)
	GetSchedule      = define("get-schedule", "GET /schedules/{schedule}", "Get a schedule", getSchedule)
	ChangeSchedule   = define("change-schedule", "PATCH /schedules/{schedule}", "Edit, pause or resume a schedule", changeSchedule)
	DeleteSchedule   = define("delete-schedule", "DELETE /schedules/{schedule}", "Delete a schedule. Its chats and its project stay.", deleteSchedule)
	ListRuns         = define("list-schedule-runs", "GET /schedules/{schedule}/runs", "List a schedule's last 100 runs, the newest first", listRuns)
	RunSchedule      = define("run-schedule", "POST /schedules/{schedule}/runs", "Run a schedule now, unless its last run has yet to end", runSchedule)
	ListNotices      = define("list-notices", "GET /inbox/notices", "List the scheduled runs that wait, or have ended and not been dismissed", listNotices)
	DismissNotices   = define("dismiss-notices", "POST /inbox/dismissals", "Take ended runs out of the Inbox", dismissNotices)
)

// ScheduleRef names a schedule.
type ScheduleRef struct {
	Schedule string `path:"schedule"`
}

// NewSchedule is the request to make a schedule.
type NewSchedule struct{ Body schedule.Proposal }

// ScheduleChange is the request to change a schedule.
type ScheduleChange struct {
	Schedule string `path:"schedule"`
	Body     schedule.Amendment
}

// ForecastQuery asks when a schedule would run.
type ForecastQuery struct {
	When string `query:"when" required:"true"`
	Zone string `query:"zone" doc:"An IANA name. By default the one in the settings, or else the machine's."`
}

// Dismissing is the request to dismiss notices.
type Dismissing struct{ Body Dismissals }

// Dismissals names the runs whose notices go.
type Dismissals struct {
	Runs []string `json:"runs" maxItems:"1000"`
}

func listSchedules(ctx context.Context, s session, _ None) ([]schedule.Schedule, error) {
	return s.Schedules.List(ctx, s.owner)
}

func getSchedule(ctx context.Context, s session, in ScheduleRef) (schedule.Schedule, error) {
	return s.Schedules.Get(ctx, s.owner, in.Schedule)
}

func forecastSchedule(ctx context.Context, s session, in ForecastQuery) (schedule.Forecast, error) {
	return s.Schedules.Forecast(ctx, s.owner, in.When, in.Zone)
}

func createSchedule(ctx context.Context, s session, in NewSchedule) (none schedule.Schedule, err error) {
	p := in.Body
	for i := range p.Folders {
		if p.Folders[i].Path, err = s.connectable(p.Folders[i].Path); err != nil {
			return none, err
		}
	}
	if p.Model == "" {
		fallback, err := defaultModel(ctx, s, None{})
		if err != nil {
			return none, err
		}
		p.Model = fallback.ID
	}
	if _, err := s.Providers.Model(ctx, s.owner, p.Model); err != nil {
		return none, err
	}
	if p.Project, err = s.projectID(ctx, p.Project); err != nil {
		return none, err
	}
	return s.Schedules.Create(ctx, s.owner, p)
}

func changeSchedule(ctx context.Context, s session, in ScheduleChange) (none schedule.Schedule, err error) {
	a := in.Body
	if a.Model != "" {
		if _, err := s.Providers.Model(ctx, s.owner, a.Model); err != nil {
			return none, err
		}
	}
	if a.Project != nil {
		id, err := s.projectID(ctx, *a.Project)
		if err != nil {
			return none, err
		}
		a.Project = &id
	}
	return s.Schedules.Change(ctx, s.owner, in.Schedule, a)
}

func deleteSchedule(ctx context.Context, s session, in ScheduleRef) (None, error) {
	return None{}, s.Schedules.Delete(ctx, s.owner, in.Schedule)
}

func listRuns(ctx context.Context, s session, in ScheduleRef) ([]schedule.Notice, error) {
	return s.Schedules.History(ctx, s.owner, in.Schedule)
}

func runSchedule(ctx context.Context, s session, in ScheduleRef) (schedule.Run, error) {
	return s.Schedules.RunNow(ctx, s.owner, in.Schedule)
}

func listNotices(ctx context.Context, s session, _ None) ([]schedule.Notice, error) {
	return s.Schedules.Notices(ctx, s.owner)
}

func dismissNotices(ctx context.Context, s session, in Dismissing) (None, error) {
	return None{}, s.Schedules.Dismiss(ctx, s.owner, in.Body.Runs...)
}

// Admit holds work that no request brings to what a request would meet: a live account, with room.
func (s *Server) Admit(ctx context.Context, owner string, bytes int64) error {
	u, err := s.Users.Get(ctx, owner)
	if err != nil {
		return err
	} else if u.Disabled {
		return problem.Forbidden.Errorf("This account was disabled. An admin can enable it again.")
	}
	return s.as(caller{user: u}).checkRoom(ctx, bytes)
}
