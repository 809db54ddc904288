package journal

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"tidebreak/internal/db"
	"tidebreak/internal/model"
)

// period is what usage is summed over. Every time zone's day starts on a quarter of an hour.
const period = 15 * time.Minute

// A spending is a model's usage, on its way to the ledger.
type spending struct {
	owner, model string
	model.Usage
}

// updateLedger names no chat, so what was spent stays counted when one is deleted. It comes
// last in a transaction, and in one order, since others wait for its rows until the commit.
func (j *Journal) updateLedger(ctx context.Context, tx *db.Tx, spent []spending) error {
	sums := map[[2]string]model.Usage{}
	for _, s := range spent {
		key := [2]string{s.owner, s.model}
		sums[key] = sums[key].Plus(s.Usage)
	}
	for _, key := range slices.SortedFunc(maps.Keys(sums), func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }) {
		s := sums[key]
		if err := tx.Queue(ctx, `INSERT INTO usage (owner, at, model, input, cache_read, cache_write, output, cost, unpriced)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) ON CONFLICT (owner, at, model) DO UPDATE SET
			input = usage.input + $4, cache_read = usage.cache_read + $5, cache_write = usage.cache_write + $6,
			output = usage.output + $7, cost = usage.cost + $8, unpriced = usage.unpriced + $9`,
			key[0], time.Now().Truncate(period).Add(j.stripe).UnixMilli(), key[1], s.Input, s.CacheRead, s.CacheWrite, s.Output, s.Cost, s.Unpriced); err != nil {
			return err
		}
	}
	return nil
}

// DayUsage is what one model used on one day.
type DayUsage struct {
	Day   string      `json:"day" format:"date"`
	Model string      `json:"model"`
	Usage model.Usage `json:"usage"`
}

// Usage returns an owner's usage since a time, by the days of that time's zone, the newest first.
func (j *Journal) Usage(ctx context.Context, owner string, since time.Time) ([]DayUsage, error) {
	periods, err := db.All(ctx, j.db, func(scan db.Scan) (d DayUsage, err error) {
		var at int64
		u := &d.Usage
		err = scan(&at, &d.Model, &u.Input, &u.CacheRead, &u.CacheWrite, &u.Output, &u.Cost, &u.Unpriced)
		d.Day = time.UnixMilli(at).In(since.Location()).Format(time.DateOnly)
		return d, err
	}, `SELECT at, model, input, cache_read, cache_write, output, cost, unpriced FROM usage WHERE owner = $1 AND at >= $2`, owner, since.UnixMilli())
	days := map[[2]string]DayUsage{}
	for _, p := range periods {
		key := [2]string{p.Day, p.Model}
		p.Usage = p.Usage.Plus(days[key].Usage)
		days[key] = p
	}
	return slices.SortedFunc(maps.Values(days), func(a, b DayUsage) int {
		return cmp.Or(cmp.Compare(b.Day, a.Day), cmp.Compare(a.Model, b.Model))
	}), err
}
