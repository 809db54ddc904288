package schedule

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"tidebreak/internal/problem"
)

func TestWhatIsReadAndWhenItRuns(t *testing.T) {
	now := inNewYork("2028-01-30 10:00")
	for text, want := range map[string]string{
		"Daily, 9 PM":           "Every day at 21:00: Sun 30 Jan 2028 21:00, Mon 31 Jan 2028 21:00, Tue 1 Feb 2028 21:00",
		"weekdays 8:30am":       "Every weekday at 08:30: Mon 31 Jan 2028 08:30, Tue 1 Feb 2028 08:30, Wed 2 Feb 2028 08:30",
		"sun,tues,thurs 10:00":  "Every Tuesday, Thursday and Sunday at 10:00: Tue 1 Feb 2028 10:00, Thu 3 Feb 2028 10:00, Sun 6 Feb 2028 10:00",
		"monthly the 31st 12am": "Every month on day 31 at 00:00: Mon 31 Jan 2028 00:00, Tue 29 Feb 2028 00:00, Fri 31 Mar 2028 00:00",
		"every 90 mins":         "Every 90 minutes: Sun 30 Jan 2028 11:30, Sun 30 Jan 2028 13:00, Sun 30 Jan 2028 14:30",
		"tomorrow at 7:05":      "Once on 2028-01-31 at 07:05: Mon 31 Jan 2028 07:05",
		"in 20 minutes":         "Once on 2028-01-30 at 10:20: Sun 30 Jan 2028 10:20",
	} {
		if f, err := forecast(text, newYork, now); err != nil || f.When+": "+Spell(f.Next) != want {
			t.Errorf("%q gives %s: %s (%v)", text, f.When, Spell(f.Next), err)
		}
	}
	for text, cause := range map[string]string{
		"": "doesn't say when", "9:00": "names no day", "daily": "time of day", "daily 24:00": "time of day", "every 4 minutes": "5 minutes", "every 745 hours": "31 days",
		"monthly 32 9:00": "1 to 31", "2029-02-29 9:00": "no such date", "once monday 9:00": "no form", "0 9 * * *": "time of day",
	} {
		if _, err := Parse(text, now); problem.KindOf(err) != problem.Invalid || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q gives %v", text, err)
		}
	}
}

func TestTimesAsPeopleTypeThem(t *testing.T) {
	for text, want := range map[string]string{
		"  EVERY\tMonday   at 9 A.M. ": "Every Monday at 09:00",
		"9 am each Monday":             "Every Monday at 09:00",
		"9am tomorrow":                 "Once on 2028-01-31 at 09:00",
		"everyday at noon":             "Every day at 12:00",
		"Mon-Fri 21.30":                "Every weekday at 21:30",
		"sat-mon 9.30pm":               "Every Monday, Saturday and Sunday at 21:30",
		"in an hour":                   "Once on 2028-01-30 at 11:00",
		"in 3 days":                    "Once on 2028-02-02 at 10:00",
		"every 31 days":                "Every 744 hours",
		"every 32 days":                "from 5 minutes to 31 days apart",
		"in 65535 days":                "needs a date",
		"every Monday at 9":            "the hour 9 needs minutes, as in 9:00, or am or pm",
		"monthly 15":                   "doesn't end in a time of day",
		"every day":                    "doesn't end in a time of day",
		"every 2 days at 9:00":         "takes no time of day",
		"daily 9am and 5pm":            "one time of day",
		"21:30":                        "names no day",
	} {
		r, err := Parse(text, inNewYork("2028-01-30 10:00"))
		if err == nil && r.String() != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %q (%v), want %q", text, r, err, want)
		}
	}
}

// These skip or repeat midnight, shift by half an hour, or have no changes at all.
var zones = []string{newYork, "Europe/London", "America/Santiago", "America/Havana", "America/Nuuk", "Australia/Lord_Howe", "Asia/Kathmandu", "Pacific/Chatham", "Africa/Casablanca", "UTC"}

func TestAnyTextIsRefusedOrSaidBack(t *testing.T) {
	word := rapid.OneOf(rapid.String(), rapid.SampledFrom(strings.Fields(`every in once at , hourly weekly daily day weekdays weekend mon Sundays monthly month
		1 5 31 120 -1 99999 minutes hours days mon-fri noon am pm 9 9:00 23:59 2030-02-28 2030-02-30 today tomorrow`)))
	likely := rapid.StringMatching(`(every [0-9]{1,3} (minutes|hours)|(daily|((mon|tue|wed|thu|fri|sat|sun) ){1,7}|monthly [1-3]?[0-9]|2030-0[1-9]-[0-3][0-9]) [0-2]?[0-9]:[0-5][0-9])`)
	soup := rapid.Map(rapid.SliceOfN(word, 0, 5), func(words []string) string { return strings.Join(words, " ") })
	now := inNewYork("2028-01-30 10:00")
	rapid.Check(t, func(t *rapid.T) {
		r, err := Parse(rapid.OneOf(likely, soup).Draw(t, "text"), now)
		if err != nil {
			if problem.KindOf(err) != problem.Invalid {
				t.Fatal(err)
			}
			return
		}
		again, err := Parse(r.String(), now)
		if err != nil || again.String() != r.String() || !again.Next(now.Location(), time.Time{}, now).Equal(r.Next(now.Location(), time.Time{}, now)) {
			t.Fatalf("%q reads back as %q: %v", r, again, err)
		}
	})
}

func TestEachChosenDayOfAYearHasOneRun(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		zone, _ := time.LoadLocation(rapid.SampledFrom(zones).Draw(t, "zone"))
		year, hour, minute := rapid.IntRange(2024, 2045).Draw(t, "year"), rapid.SampledFrom([]int{0, 1, 2, 3, 12, 23}).Draw(t, "hour"), rapid.IntRange(0, 59).Draw(t, "minute")
		r := Recurrence{Repeat: Weekly, Weekdays: rapid.SliceOfN(rapid.SampledFrom(week), 1, 20).Draw(t, "days"), Time: fmt.Sprintf("%02d:%02d", hour, minute)}
		if rapid.Bool().Draw(t, "monthly") {
			r = Recurrence{Repeat: Monthly, Day: rapid.IntRange(1, 31).Draw(t, "day"), Time: r.Time}
		}
		at := time.Date(year, 1, 1, 0, 0, 0, 0, zone).Add(-time.Second)
		for day := time.Date(year, 1, 1, hour, minute, 0, 0, time.UTC); day.Year() == year; day = day.AddDate(0, 0, 1) {
			if endsMonth := day.AddDate(0, 0, 1).Day() == 1; !slices.Contains(r.Weekdays, day.Weekday()) && day.Day() != r.Day && (!endsMonth || day.Day() > r.Day) {
				continue
			}
			next := r.Next(zone, at, at)
			// The clocks show the time for the first time, or have just jumped over it.
			wall := func(t time.Time) time.Time {
				_, offset := t.In(zone).Zone()
				return t.UTC().Add(time.Duration(offset) * time.Second)
			}
			jump := wall(next).Sub(wall(next.Add(-2*time.Hour))) - 2*time.Hour
			if late := wall(next).Sub(day); late != 0 && (jump <= 0 || late != jump) || jump < 0 && wall(next.Add(jump)).Equal(day) {
				t.Fatalf("the run for %s is at %s", day, next.In(zone))
			}
			if !r.Next(zone, at, next.Add(-time.Second)).Equal(next) {
				t.Fatalf("a second before %s, it is not next", next.In(zone))
			}
			at = next
		}
	})
}

func TestAnIntervalKeepsInStep(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r, last := Recurrence{Repeat: Interval, Minutes: rapid.IntRange(minInterval, maxInterval).Draw(t, "minutes")}, inNewYork("2028-01-30 10:00")
		now, step := last.Add(time.Duration(rapid.Int64Range(0, int64(9000*time.Hour)).Draw(t, "gap"))), time.Duration(r.Minutes)*time.Minute
		if next := r.Next(time.UTC, last, now); !next.After(now) || next.Sub(now) > step || next.Sub(last)%step != 0 {
			t.Fatalf("at %s the next is %s", now, next)
		}
	})
}
