package schedule

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// A Repeat is a kind of recurrence.
type Repeat string

// The kinds. A daily recurrence is a weekly one on all seven days.
const (
	Once     Repeat = "once"
	Interval Repeat = "interval"
	Weekly   Repeat = "weekly"
	Monthly  Repeat = "monthly"
)

// A Recurrence says when runs are due. Only [Parse] makes a valid one.
type Recurrence struct {
	Repeat   Repeat         `json:"repeat" enum:"once,interval,weekly,monthly"`
	Minutes  int            `json:"minutes,omitzero" doc:"Between the runs of an interval, in elapsed time"`
	Weekdays []time.Weekday `json:"weekdays,omitempty" doc:"0 is Sunday"`
	Day      int            `json:"day,omitzero" doc:"Of the month. A shorter month uses its last day."`
	Date     string         `json:"date,omitempty" doc:"YYYY-MM-DD"`
	Time     string         `json:"time,omitempty" doc:"HH:MM on the zone's clocks"`

	// exact is set for "in 2 hours", which may end in an hour that the clocks show twice.
	exact time.Time
}

const clockLayout = "15:04"

var (
	workdays = []time.Weekday{time.Monday, time.Tuesday, time.Wednesday, time.Thursday, time.Friday}
	weekend  = []time.Weekday{time.Saturday, time.Sunday}
	week     = slices.Concat(workdays, weekend)
)

// String says it in words that [Parse] reads back, which is also how it is stored.
func (r Recurrence) String() string {
	switch {
	case r.Repeat == Once:
		return "Once on " + r.Date + " at " + r.Time
	case r.Repeat == Monthly:
		return fmt.Sprintf("Every month on day %d at %s", r.Day, r.Time)
	case r.Minutes == 60:
		return "Every hour"
	case r.Repeat == Interval && r.Minutes%60 == 0:
		return fmt.Sprintf("Every %d hours", r.Minutes/60)
	case r.Repeat == Interval:
		return fmt.Sprintf("Every %d minutes", r.Minutes)
	case slices.Equal(r.Weekdays, week):
		return "Every day at " + r.Time
	case slices.Equal(r.Weekdays, workdays):
		return "Every weekday at " + r.Time
	}
	var names []string
	for _, day := range r.Weekdays {
		names = append(names, day.String())
	}
	if last := len(names) - 1; last > 0 {
		names = append(names[:last-1], names[last-1]+" and "+names[last])
	}
	return "Every " + strings.Join(names, ", ") + " at " + r.Time
}

// Next returns the first due time after now, or zero if there is none.
// An interval keeps in step with last, an earlier due time, if there is one.
func (r Recurrence) Next(zone *time.Location, last, now time.Time) time.Time {
	switch r.Repeat {
	case Interval:
		if last.IsZero() || last.After(now) {
			last = now.Truncate(time.Minute)
		}
		step := int64(r.Minutes) * 60
		return time.Unix(last.Unix()+((now.Unix()-last.Unix())/step+1)*step, 0)
	case Once:
		at := r.exact
		if at.IsZero() {
			day, _ := time.Parse(time.DateOnly, r.Date) // Parse has checked it.
			at = r.on(day, zone)
		}
		if !at.After(now) {
			return time.Time{}
		}
		return at
	}
	// From yesterday, since a change of the clocks can push a late run past midnight.
	year, month, today := now.In(zone).Date()
	for day := time.Date(year, month, today-1, 0, 0, 0, 0, time.UTC); ; day = day.AddDate(0, 0, 1) {
		if r.fallsOn(day) {
			if at := r.on(day, zone); at.After(now) {
				return at
			}
		}
	}
}

func (r Recurrence) fallsOn(day time.Time) bool {
	if r.Repeat == Weekly {
		return slices.Contains(r.Weekdays, day.Weekday())
	}
	return day.Day() == min(r.Day, day.AddDate(0, 1, -day.Day()).Day())
}

// on returns the one instant that stands for the time on a day: the first if the clocks show it
// twice, and as much later as they jumped if they skip it. [time.Date] promises neither.
func (r Recurrence) on(day time.Time, zone *time.Location) time.Time {
	clock, _ := time.Parse(clockLayout, r.Time) // Parse has checked it.
	wall := day.Add(time.Duration(clock.Hour())*time.Hour + time.Duration(clock.Minute())*time.Minute)
	offset := func(t time.Time) time.Duration {
		_, seconds := t.In(zone).Zone()
		return time.Duration(seconds) * time.Second
	}
	before, after := offset(wall.Add(-24*time.Hour)), offset(wall.Add(24*time.Hour))
	if offset(wall.Add(-before)) != before && offset(wall.Add(-after)) == after {
		return wall.Add(-after)
	}
	return wall.Add(-before)
}

// shown is how many coming times people are given.
const shown = 3

// upcoming lists a due time and those that follow it.
func (r Recurrence) upcoming(zone *time.Location, due time.Time) []time.Time {
	times := []time.Time{}
	for ; !due.IsZero() && len(times) < shown; due = r.Next(zone, due, due) {
		if times = append(times, due.In(zone)); r.Repeat == Once {
			break
		}
	}
	return times
}

// Spell writes times for people, each with the offset that it came in.
func Spell(times []time.Time) string {
	var words []string
	for _, t := range times {
		words = append(words, t.Format("Mon 2 Jan 2006 15:04"))
	}
	return strings.Join(words, ", ")
}
