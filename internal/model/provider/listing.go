package provider

import (
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"time"

	"tidebreak/internal/db"
	"tidebreak/internal/loopback"
	"tidebreak/internal/model"
	"tidebreak/internal/model/stream"
	"tidebreak/internal/problem"
)

const (
	listTimeout  = 15 * time.Second // when the user asked for the list
	quickTimeout = 2 * time.Second  // when a turn waits for it
	keptFor      = 24 * time.Hour
	retryAfter   = 10 * time.Minute
)

// A listing is all that is known of a provider's models, apart from overrides.
type listing []listed

type listed struct {
	Name    string        `json:"name"`
	Served  bool          `json:"served,omitzero"` // else only the catalogue has it
	Profile model.Profile `json:"profile,omitzero"`
}

// newListing puts what a server says over what the catalogue says.
func newListing(served, catalogued []model.Offer) (l listing) {
	at := map[string]int{}
	for i, offer := range slices.Concat(served, catalogued) {
		if first, seen := at[offer.Name]; seen {
			l[first].Profile = l[first].Profile.Over(offer.Profile)
		} else if offer.Name != "" {
			at[offer.Name] = len(l)
			l = append(l, listed{offer.Name, i < len(served), offer.Profile})
		}
	}
	return l
}

func (l listing) find(name string) listed {
	if i := slices.IndexFunc(l, func(m listed) bool { return m.Name == name }); i >= 0 {
		return l[i]
	}
	return listed{}
}

// profile adds what is known of the model's other name. An alias and a dated
// snapshot are certain to be one model only while there is no second snapshot.
func (l listing) profile(name string) model.Profile {
	own, alias := l.find(name).Profile, undated(name)
	if maker(name) == "" {
		return own
	}
	snapshots := slices.DeleteFunc(slices.Clone(l), func(m listed) bool { return m.Name == alias || undated(m.Name) != alias })
	switch {
	case len(snapshots) != 1:
	case name == alias:
		return own.Over(snapshots[0].Profile)
	case name == snapshots[0].Name && l.find(alias).Served:
		return own.Over(l.find(alias).Profile)
	}
	return own
}

func undated(name string) string {
	for _, layout := range []string{"-20060102", "-2006-01-02"} {
		if end := len(name) - len(layout); end > 0 && name[end] == '-' {
			if _, err := time.Parse(layout, name[end:]); err == nil {
				return name[:end]
			}
		}
	}
	return name
}

// describe returns what is known of a model at this address, apart from an override.
func (s setup) describe(l listing, name string) model.Profile {
	p := l.profile(name)
	if s.Kind == Custom && s.vendor() == "" && maker(name) != "" {
		made := newListing(nil, catalogued(maker(name))).profile(name)
		made.Price = nil // A gateway sets its own.
		p = p.Over(made)
	}
	if u, err := url.Parse(s.BaseURL); err == nil && s.preset.free && loopback.Is(u.Hostname()) &&
		!strings.HasSuffix(name, ":cloud") && !strings.HasSuffix(name, "-cloud") {
		p = p.Over(model.Profile{Price: &model.Price{}})
	}
	return p
}

// ask returns what a provider serves now.
func (r *Registry) ask(ctx context.Context, s setup, limit time.Duration) (listing, error) {
	server, err := r.server(ctx, s)
	if err != nil {
		return nil, err
	}
	var offers []model.Offer
	if err = within(ctx, limit, server, func(ctx context.Context) (err error) {
		offers, err = s.adapter.list(ctx, server)
		return err
	}); err != nil {
		return nil, err
	}
	return s.listing(offers), nil
}

func (s setup) listing(served []model.Offer) listing {
	if vendor := s.vendor(); vendor != "" {
		return newListing(served, catalogued(vendor))
	}
	return newListing(served, nil)
}

func within(ctx context.Context, limit time.Duration, server stream.Server, request func(context.Context) error) error {
	timed, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	switch err := request(timed); {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, context.DeadlineExceeded):
		return problem.Unavailable.Errorf("%s did not list its models within %s. Check that the server is well.", server.BaseURL, limit)
	case err != nil:
		return problem.Unavailable.Errorf("%w", err)
	}
	return nil
}

// known returns the best listing to be had quickly. A hosted service's keeps for a
// day; any other server is asked each time, as it may have restarted with another context.
func (r *Registry) known(ctx context.Context, s setup) listing {
	hosted := s.vendor() != ""
	old, fresh := r.kept(ctx, s)
	if hosted && fresh {
		return old
	}
	l, err := r.ask(ctx, s, quickTimeout)
	switch {
	case err == nil:
		if hosted || !reflect.DeepEqual(l, old) {
			r.keep(ctx, s, l, keptFor)
		}
		return l
	case old == nil:
		old = s.listing(nil)
	}
	if hosted && s.Ready { // so that a list that is down doesn't hold up every turn
		r.keep(ctx, s, old, retryAfter)
	}
	return old
}

// kept returns the stored listing, or none if it can't be read.
func (r *Registry) kept(ctx context.Context, s setup) (l listing, fresh bool) {
	expires, err := db.One(ctx, r.db, func(scan db.Scan) (expires int64, err error) {
		var models []byte
		if err = scan(&expires, &models); err == nil {
			err = json.Unmarshal(models, &l)
		}
		return expires, err
	}, `SELECT expires, models FROM model_listings WHERE owner = $1 AND provider = $2 AND base_url = $3`, s.owner, s.Name, s.BaseURL)
	if err != nil {
		return nil, false
	}
	left := time.Until(time.UnixMilli(expires))
	return l, left > 0 && left <= keptFor // With more left, the clock had been ahead.
}

// keep stores a listing if it can. One that is lost is only fetched again.
func (r *Registry) keep(ctx context.Context, s setup, l listing, d time.Duration) {
	models, err := json.Marshal(l)
	if err != nil {
		return
	}
	_ = r.db.WriteUnsynced(ctx, func(tx *db.Tx) error {
		_, err := tx.Exec(ctx, `
			INSERT INTO model_listings (owner, provider, base_url, expires, models) VALUES ($1, $2, $3, $4, $5)
			ON CONFLICT (owner, provider) DO UPDATE SET base_url = excluded.base_url, expires = excluded.expires, models = excluded.models`,
			s.owner, s.Name, s.BaseURL, time.Now().Add(d).UnixMilli(), string(models))
		return err
	})
}

func forgetListing(ctx context.Context, tx *db.Tx, s setup) error {
	_, err := tx.Exec(ctx, `DELETE FROM model_listings WHERE owner = $1 AND provider = $2`, s.owner, s.Name)
	return err
}
