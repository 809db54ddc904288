package schedule

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"tidebreak/internal/problem"
)

// Forms has an example of each thing that [Parse] reads.
const Forms = `"daily 9:00", "weekdays 8:30am", "mon,thu 17:00", "monthly 31 9:00", "every 2 hours", "2030-01-31 14:00", "tomorrow 9:00" or "in 20 minutes"`

const (
	minInterval = 5            // minutes
	maxInterval = 31 * 24 * 60 // likewise
)

var errNoForm = errors.New("it is in no form that Tidebreak knows")

// Parse reads a recurrence. now, in the schedule's zone, gives "tomorrow" and "in 2 hours" their meaning.
func Parse(text string, now time.Time) (Recurrence, error) {
	r, err := parse(split(text), now)
	if err != nil {
		return Recurrence{}, problem.Invalid.Errorf("%.100q can't be scheduled: %w. Write it like %s.", text, err, Forms)
	}
	return r, nil
}

var spellings = strings.NewReplacer("a.m.", "am", "p.m.", "pm", "noon", "12:00", "afternoon", "afternoon", "each ", "every ", "everyday", "every day")

// split returns the words that carry meaning, with the time of day as one word and last.
func split(text string) (words []string) {
	for _, word := range strings.FieldsFunc(spellings.Replace(strings.ToLower(text)), func(r rune) bool { return unicode.IsSpace(r) || r == ',' }) {
		if (word == "am" || word == "pm") && len(words) > 0 {
			words[len(words)-1] += word
		} else if !slices.Contains([]string{"at", "on", "and", "the", "a", "an"}, word) {
			words = append(words, word)
		}
	}
	if len(words) > 1 && isTime(words[0]) {
		words = append(words[1:], words[0])
	}
	return words
}

func parse(words []string, now time.Time) (r Recurrence, err error) {
	if len(words) == 0 {
		return r, errors.New("it doesn't say when")
	}
	lead := words[0]
	if lead == "hourly" {
		lead, words = "every", append([]string{"hour"}, words[1:]...)
	} else if slices.Contains([]string{"every", "weekly", "once", "in"}, lead) {
		words = words[1:]
	}
	minutes, isSpan := span(words)
	switch {
	case isSpan && lead == "every" && (minutes < minInterval || minutes > maxInterval):
		return r, fmt.Errorf("runs are from %d minutes to 31 days apart", minInterval)
	case isSpan && lead == "every":
		return Recurrence{Repeat: Interval, Minutes: minutes}, nil
	case isSpan && lead == "in" && minutes > maxInterval:
		return r, errors.New("more than 31 days ahead needs a date")
	case isSpan && lead == "in" && minutes > 0:
		at := now.Add(time.Duration(minutes) * time.Minute)
		return Recurrence{Repeat: Once, Date: at.Format(time.DateOnly), Time: at.Format(clockLayout), exact: at}, nil
	case isSpan, lead == "in", len(words) == 0:
		return r, errNoForm
	}
	words, last := words[:len(words)-1], words[len(words)-1]
	if _, isSpan := span(words); isSpan {
		return r, errors.New("an interval is elapsed time, so it takes no time of day")
	} else if slices.ContainsFunc(words, isTime) {
		return r, errors.New("a schedule has one time of day, at its end")
	}
	clock, err := timeOfDay(last)
	if err != nil {
		if hour, notBare := strconv.ParseUint(last, 10, 8); notBare == nil && hour < 24 && len(words) > 0 && !strings.HasPrefix(words[len(words)-1], "month") {
			err = fmt.Errorf("the hour %d needs minutes, as in %[1]d:00, or am or pm", hour)
		}
		return r, err
	}
	r, err = days(words, now)
	if r.Time = clock; err == nil && (lead == "once" && r.Repeat != Once || lead == "every" && r.Repeat == Once || lead == "weekly" && r.Repeat != Weekly) {
		err = errNoForm
	}
	return r, err
}

// span reads "hour", "90 minutes" or "2 days".
func span(words []string) (minutes int, ok bool) {
	count := uint64(1)
	if len(words) == 2 {
		var err error
		if count, err = strconv.ParseUint(words[0], 10, 16); err != nil {
			return 0, false
		}
	} else if len(words) != 1 {
		return 0, false
	}
	unit, ok := map[string]int{"minute": 1, "min": 1, "hour": 60, "day": 24 * 60}[strings.TrimSuffix(words[len(words)-1], "s")]
	return int(count) * unit, ok && !slices.Equal(words, []string{"day"}) // "Every day" goes by the clocks.
}

func isTime(word string) bool {
	_, err := timeOfDay(word)
	return err == nil
}

func timeOfDay(word string) (string, error) {
	for _, layout := range []string{clockLayout, "3:04pm", "3pm", "15.04", "3.04pm"} {
		if t, err := time.Parse(layout, word); err == nil {
			return t.Format(clockLayout), nil
		}
	}
	return "", errors.New("it doesn't end in a time of day, from 0:00 to 23:59")
}

// days reads what comes before the time.
func days(words []string, now time.Time) (r Recurrence, err error) {
	switch {
	case len(words) == 0:
		return r, errors.New("it names no day, such as today or daily")
	case words[0] == "monthly" || words[0] == "month":
		number := strings.TrimPrefix(strings.Join(words[1:], " "), "day ")
		if r.Day, err = strconv.Atoi(strings.TrimRight(number, "stndrh")); err != nil || r.Day < 1 || r.Day > 31 {
			return r, errors.New("the day of the month is from 1 to 31")
		}
		return Recurrence{Repeat: Monthly, Day: r.Day}, nil
	case len(words) == 1 && words[0] == "today":
		return Recurrence{Repeat: Once, Date: now.Format(time.DateOnly)}, nil
	case len(words) == 1 && words[0] == "tomorrow":
		return Recurrence{Repeat: Once, Date: time.Date(now.Year(), now.Month(), now.Day()+1, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)}, nil
	case len(words) == 1 && strings.Count(words[0], "-") == 2:
		if day, err := time.Parse(time.DateOnly, words[0]); err != nil || day.Year() > 2200 {
			return r, errors.New("there is no such date, as YYYY-MM-DD, up to the year 2200")
		}
		return Recurrence{Repeat: Once, Date: words[0]}, nil
	}
	var named []time.Weekday
	for _, word := range words {
		these := weekdays(strings.TrimSuffix(word, "s"))
		if these == nil {
			return r, fmt.Errorf("%.40q is not a day", word)
		}
		named = append(named, these...)
	}
	return Recurrence{Repeat: Weekly, Weekdays: slices.DeleteFunc(slices.Clone(week), func(day time.Weekday) bool { return !slices.Contains(named, day) })}, nil
}

// weekdays reads "mon", "mon-fri" or "weekend".
func weekdays(word string) []time.Weekday {
	if first, last, isRange := strings.Cut(word, "-"); isRange {
		from, to := weekdays(first), weekdays(last)
		if len(from) != 1 || len(to) != 1 {
			return nil
		}
		for day := from[0]; day != to[0]; {
			day = (day + 1) % 7
			from = append(from, day)
		}
		return from
	}
	for _, day := range week {
		if len(word) >= 3 && strings.HasPrefix(strings.ToLower(day.String()), word) {
			return []time.Weekday{day}
		}
	}
	return map[string][]time.Weekday{"day": week, "daily": week, "weekday": workdays, "weekend": weekend}[word]
}
