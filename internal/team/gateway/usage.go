package gateway

import (
	"context"
	"time"

	"tidebreak/internal/db"
	"tidebreak/internal/model"
	"tidebreak/internal/team/users"
)

// A Use is what one user's requests to one model used on one day.
type Use struct {
	Day      string      `json:"day" format:"date" doc:"In UTC"`
	User     string      `json:"user"`
	Model    string      `json:"model"`
	Requests int         `json:"requests"`
	Usage    model.Usage `json:"usage"`
}

func dayOf(t time.Time) string { return t.UTC().Format(time.DateOnly) }

func addUsage(ctx context.Context, tx *db.Tx, user, name string, u model.Usage) error {
	return tx.Queue(ctx, `INSERT INTO gateway_usage AS u (day, owner, model, requests, input, cache_read, cache_write, output, cost, unpriced)
		VALUES ($1, $2, $3, 1, $4, $5, $6, $7, $8, $9) ON CONFLICT (day, owner, model) DO UPDATE SET requests = u.requests + 1,
		input = u.input + $4, cache_read = u.cache_read + $5, cache_write = u.cache_write + $6,
		output = u.output + $7, cost = u.cost + $8, unpriced = u.unpriced + $9`,
		dayOf(time.Now()), user, name, u.Input, u.CacheRead, u.CacheWrite, u.Output, u.Cost, u.Unpriced)
}

// Usage returns everyone's use of granted models in the last days, today included, the newest first.
func (g *Gateway) Usage(ctx context.Context, days int) ([]Use, error) {
	return db.All(ctx, g.DB, func(scan db.Scan) (use Use, err error) {
		u := &use.Usage
		err = scan(&use.Day, &use.User, &use.Model, &use.Requests, &u.Input, &u.CacheRead, &u.CacheWrite, &u.Output, &u.Cost, &u.Unpriced)
		return use, err
	}, `SELECT day, COALESCE(email, $2), model, requests, input, cache_read, cache_write, output, cost, unpriced
		FROM gateway_usage LEFT JOIN users ON users.id = owner WHERE day >= $1 ORDER BY day DESC, 2, model`,
		dayOf(time.Now().UTC().AddDate(0, 0, 1-days)), users.Operator().Label())
}
