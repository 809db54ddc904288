package schedule

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"tidebreak/internal/db"
	"tidebreak/internal/line"
	"tidebreak/internal/permit"
	"tidebreak/internal/problem"
	"tidebreak/internal/project"
	"tidebreak/internal/setting"
	"tidebreak/internal/turn/chat"
)

const (
	maxSchedules = 50     // for each owner
	maxName      = 80     // characters
	maxPrompt    = 20_000 // bytes
)

// A Proposal is a schedule that is yet to be saved.
type Proposal struct {
	Prompt  string      `json:"prompt"`
	When    string      `json:"when" doc:"Such as: weekdays 9:00; mon,thu 5pm; monthly 31 9:00; every 2 hours; 2030-01-31 14:00"`
	Zone    string      `json:"zone,omitempty" doc:"An IANA name. By default the one in the settings, or else the machine's."`
	Name    string      `json:"name,omitempty" doc:"By default the start of the prompt"`
	Project string      `json:"project,omitempty" doc:"Its id or name. By default one is made for the schedule."`
	Model   string      `json:"model,omitempty" doc:"PROVIDER/MODEL. By default the one for new chats."`
	Mode    permit.Mode `json:"mode,omitempty" enum:"plan,ask,auto,allow" doc:"By default ask"`

	Folders []permit.Folder `json:"folders,omitempty" doc:"For the project that is made, if none is named"`
}

// An Amendment changes a schedule. What is left out stays as it is.
type Amendment struct {
	Prompt  *string     `json:"prompt,omitempty"`
	When    *string     `json:"when,omitempty"`
	Zone    string      `json:"zone,omitempty"`
	Name    *string     `json:"name,omitempty"`
	Project *string     `json:"project,omitempty" doc:"Its id or name, or empty to have one made"`
	Model   string      `json:"model,omitempty"`
	Mode    permit.Mode `json:"mode,omitempty" enum:"plan,ask,auto,allow"`
	Paused  *bool       `json:"paused,omitempty" doc:"What falls due during a pause is not made up"`
}

// Forecast says when something would run, or why it never would.
func (st *Store) Forecast(ctx context.Context, owner, when, zone string) (f Forecast, err error) {
	if zone == "" {
		settings, err := setting.Load(ctx, st.DB, owner)
		if err != nil {
			return f, err
		}
		if zone = settings.Zone(); zone == "" {
			return f, problem.Invalid.Errorf("This machine doesn't name its time zone. Open the app once, or run `tidebreak settings set time-zone Europe/Paris` with yours.")
		}
	}
	if f, err = forecast(when, zone, st.Now()); err == nil {
		err = f.checkToCome()
	}
	return f, err
}

func forecast(when, zoneName string, now time.Time) (Forecast, error) {
	zone, err := setting.Zone(zoneName)
	if err != nil {
		return Forecast{}, err
	}
	r, err := Parse(when, now.In(zone))
	if err != nil {
		return Forecast{}, err
	}
	return Forecast{r.String(), r, zoneName, r.upcoming(zone, r.Next(zone, time.Time{}, now))}, nil
}

func (f Forecast) checkToCome() error {
	if len(f.Next) == 0 {
		return problem.Invalid.Errorf("%s at %s has passed in %s. Give a later time.", f.Recurrence.Date, f.Recurrence.Time, f.Zone)
	}
	return nil
}

// check tidies what the user wrote, or says what is wrong with it.
func (s *Schedule) check() (err error) {
	switch {
	case strings.TrimSpace(s.Prompt) == "":
		return problem.Invalid.Errorf("The prompt is empty. Say what each run should do.")
	case len(s.Prompt) > maxPrompt:
		return problem.Invalid.Errorf("A schedule's prompt has at most %d bytes, not %d. Put the rest in its project's instructions or sources.", maxPrompt, len(s.Prompt))
	case db.Text(s.Prompt) != s.Prompt:
		return problem.Invalid.Errorf("The prompt is not plain UTF-8 text. Remove its binary characters.")
	}
	if s.Name = line.Of(s.Name); s.Name == "" {
		s.Name = line.Of(chat.TitleFrom(s.Prompt).Title)
	}
	if s.Name == "" || utf8.RuneCountInString(s.Name) > maxName {
		return problem.Invalid.Errorf("Give the schedule a name of 1 to %d characters.", maxName)
	}
	s.Mode, err = permit.ParseMode(string(s.Mode))
	return err
}

// draft checks a proposal, and changes nothing.
func (st *Store) draft(ctx context.Context, owner string, p Proposal) (s Schedule, err error) {
	s = Schedule{owner: owner, Name: p.Name, Prompt: p.Prompt, Project: p.Project, Model: p.Model, Mode: cmp.Or(p.Mode, permit.Ask), folders: p.Folders}
	if p.Project != "" && len(p.Folders) > 0 {
		return s, problem.Invalid.Errorf("A run has the folders of the project that you named. Connect them there, or name none.")
	}
	if s.Forecast, err = st.Forecast(ctx, owner, p.When, p.Zone); err != nil {
		return s, err
	}
	s.due = s.Next[0]
	err = s.check()
	return s, err
}

// Create saves a schedule. The caller has checked its model and folders, and given its project by id.
func (st *Store) Create(ctx context.Context, owner string, p Proposal) (Schedule, error) {
	s, err := st.draft(ctx, owner, p)
	if err == nil {
		err = st.Admit(ctx, owner, int64(len(s.Prompt)))
	}
	if err != nil {
		return s, err
	}
	s.ID = "t" + db.NewID(9)
	return st.save(ctx, func(tx *db.Tx) (Schedule, error) {
		count, err := db.One(ctx, tx, db.Column[int], `SELECT COUNT(*) FROM schedules WHERE owner = $1`, owner)
		if err != nil {
			return s, err
		} else if count >= maxSchedules {
			return s, problem.Conflict.Errorf("There are %d schedules already, which is the most. Delete one first.", maxSchedules)
		}
		_, err = tx.Exec(ctx, `INSERT INTO schedules (id, owner, created) VALUES ($1, $2, $3)`, s.ID, owner, st.Now().UnixMilli())
		return s, err
	})
}

// Change edits a schedule, on the terms of Create. Its due time stays unless the change is about that.
func (st *Store) Change(ctx context.Context, owner, id string, a Amendment) (Schedule, error) {
	return st.save(ctx, func(tx *db.Tx) (Schedule, error) {
		s, err := get(ctx, tx, owner, id, tx.ForUpdate)
		if err != nil {
			return s, err
		}
		f, err := forecast(*cmp.Or(a.When, &s.When), cmp.Or(a.Zone, s.Zone), st.Now())
		if err != nil {
			return s, err
		}
		paused := *cmp.Or(a.Paused, &s.Paused)
		if f.When != s.When || f.Zone != s.Zone || s.Paused && !paused {
			if err := f.checkToCome(); err != nil {
				return s, err
			}
			s.Forecast, s.due = f, f.Next[0]
		}
		if s.Paused = paused; paused {
			s.due = time.Time{}
		}
		s.Name, s.Prompt, s.Project = *cmp.Or(a.Name, &s.Name), *cmp.Or(a.Prompt, &s.Prompt), *cmp.Or(a.Project, &s.Project)
		s.Model, s.Mode = cmp.Or(a.Model, s.Model), cmp.Or(a.Mode, s.Mode)
		err = s.check()
		return s, err
	})
}

// save writes what edit returns, and makes its project if it has none, all or nothing.
func (st *Store) save(ctx context.Context, edit func(*db.Tx) (Schedule, error)) (s Schedule, err error) {
	err = st.DB.Write(ctx, func(tx *db.Tx) (err error) {
		if s, err = edit(tx); err == nil && s.Project == "" {
			s.Project, err = newProject(ctx, tx, s)
		}
		if err != nil {
			return err
		}
		if _, err := tx.Exec(ctx, `UPDATE schedules SET name = $2, prompt = $3, project = $4, model = $5, mode = $6, paused = $7, recurrence = $8, zone = $9,
			planned = CASE WHEN due = $10 THEN planned ELSE $11 END, due = $10, revision = revision + 1 WHERE id = $1`,
			s.ID, s.Name, s.Prompt, s.Project, s.Model, string(s.Mode), s.Paused, s.When, s.Zone, millis(s.due), st.Now().UnixMilli()); err != nil {
			return err
		}
		s, err = get(ctx, tx, s.owner, s.ID, "")
		return err
	})
	if err == nil {
		st.Journal.Tell(timetable)
		st.Journal.ListsChanged(s.owner)
	}
	return s, err
}

// newProject never joins a project that happens to have the name, since that would take on its grants.
func newProject(ctx context.Context, tx *db.Tx, s Schedule) (string, error) {
	names, err := db.All(ctx, tx, db.Column[string], `SELECT folded FROM projects WHERE owner = $1`, s.owner)
	if err != nil {
		return "", err
	}
	taken, name := map[string]bool{}, s.Name
	for _, folded := range names {
		taken[folded] = true
	}
	for n := 2; taken[strings.ToLower(name)]; n++ {
		name = fmt.Sprintf("%s %d", s.Name, n)
	}
	edits := []project.Edit{project.Rename(name)}
	for _, folder := range s.folders {
		edits = append(edits, project.Connect(folder))
	}
	p, err := project.Create(ctx, tx, s.owner, edits...)
	return p.ID, err
}

// PauseAll is for a database that has gone back in time, whose due runs may have happened already.
func PauseAll(ctx context.Context, database *db.DB) error {
	_, err := database.Exec(ctx, `UPDATE schedules SET paused = TRUE, due = 0, revision = revision + 1 WHERE due <> 0`)
	return err
}
