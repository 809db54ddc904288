package schedule

import (
	"testing"
	"time"

	"tidebreak/internal/problem"
)

func FuzzRecurrence(f *testing.F) {
	for _, text := range []string{"weekdays 8:30am", "mon-wed,sun noon", "monthly 31 9:00", "every 120 minutes", "2030-01-31 14:00", "tomorrow at 9", "in 20 minutes"} {
		f.Add(text)
	}
	now := inNewYork("2028-03-11 10:00")
	f.Fuzz(func(t *testing.T, text string) {
		r, err := Parse(text, now)
		if err != nil {
			if problem.KindOf(err) != problem.Invalid {
				t.Fatal(err)
			}
			return
		}
		again, err := Parse(r.String(), now)
		next := r.Next(now.Location(), time.Time{}, now)
		if err != nil || !again.Next(now.Location(), time.Time{}, now).Equal(next) || r.Repeat != Once && !next.After(now) {
			t.Fatalf("%q runs at %s, and reads back as %q: %v", r, next, again, err)
		}
	})
}
