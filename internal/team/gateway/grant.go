package gateway

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"tidebreak/internal/db"
	"tidebreak/internal/model/provider"
	"tidebreak/internal/problem"
	"tidebreak/internal/team/audit"
	"tidebreak/internal/team/users"
)

// The kinds of grant.
const (
	modelKind = "model"
	apiKind   = "api"
)

// An Offer is what an admin grants, and to whom: a model, or some operations of a connected app.
type Offer struct {
	Model      string         `json:"model,omitempty" doc:"PROVIDER/MODEL, of a provider that the admin has set up"`
	API        string         `json:"api,omitempty" doc:"One of the admin's REST connected apps"`
	Operations []string       `json:"operations,omitempty" doc:"Their exact ids"`
	To         users.Audience `json:"to"`
}

// A Grant is an offer that has been made.
type Grant struct {
	ID string `json:"id"`
	Offer
	By      string    `json:"by" doc:"The admin whose key or credential it uses"`
	Created time.Time `json:"created"`
	Problem string    `json:"problem,omitempty" doc:"Why it gives nothing, or less than it names, for now"`
}

// A row is a grant as it is stored.
type row struct {
	id, grantor, kind, name, audience string
	operations                        []string
	created                           int64
}

const selectRows = `SELECT id, owner, kind, name, audience, operations, created FROM gateway_grants`

func readRow(scan db.Scan) (r row, err error) {
	var operations []byte
	if err := scan(&r.id, &r.grantor, &r.kind, &r.name, &r.audience, &operations, &r.created); err != nil {
		return r, err
	}
	return r, json.Unmarshal(operations, &r.operations)
}

func (r row) entry(action audit.Action, to users.Audience) audit.Entry {
	e := audit.Entry{Action: action, Target: r.name, Detail: "For " + to.String()}
	if r.kind == apiKind {
		e.Detail += ": " + strings.Join(r.operations, ", ")
	}
	return e
}

// Grant gives an audience the use of something of an admin's. Granting it to them again adds operations.
func (g *Gateway) Grant(ctx context.Context, admin users.User, o Offer) (Grant, error) {
	r := row{id: db.NewID(12), grantor: admin.ID, kind: modelKind, name: o.Model, operations: o.Operations, created: time.Now().UnixMicro()}
	if o.API != "" {
		r.kind, r.name = apiKind, o.API
	}
	if (o.Model == "") == (o.API == "") || (o.API == "") != (len(o.Operations) == 0) {
		return Grant{}, problem.Invalid.Errorf("Grant either a model, or a connected app with at least one of its operations.")
	}
	var err error
	if r.audience, err = g.Users.Key(ctx, o.To); err != nil {
		return Grant{}, err
	}
	if err := g.usable(ctx, r); err != nil {
		return Grant{}, err
	}
	err = g.DB.Write(ctx, func(tx *db.Tx) error {
		others, err := db.All(ctx, tx, readRow, selectRows+` WHERE kind = $1 AND name = $2`+tx.ForUpdate, r.kind, r.name)
		if err != nil {
			return err
		}
		if _, err := g.Audit.Append(ctx, tx, admin, r.entry(audit.Grant, o.To)); err != nil {
			return err
		}
		all := o.Operations
		for _, other := range others {
			if other.grantor != r.grantor {
				return problem.Conflict.Errorf("Another admin has granted their %s, and a name stands for one thing. Ask them to grant it, or withdraw their grants of it first.", r.name)
			} else if other.audience == r.audience {
				r.id, r.created, all = other.id, other.created, slices.Concat(all, other.operations)
			}
		}
		r.operations = slices.Compact(slices.Sorted(slices.Values(all)))
		operations, _ := json.Marshal(r.operations) // They are strings.
		return tx.Queue(ctx, `INSERT INTO gateway_grants (id, owner, kind, name, audience, operations, created) VALUES ($1, $2, $3, $4, $5, $6, $7)
			ON CONFLICT (id) DO UPDATE SET operations = excluded.operations`, r.id, r.grantor, r.kind, r.name, r.audience, string(operations), r.created)
	})
	if err != nil {
		return Grant{}, err
	}
	g.Changed(users.Alone(r.audience))
	return g.view(ctx, r)
}

// usable checks that all that a grant names is there for its grantor to give.
func (g *Gateway) usable(ctx context.Context, r row) error {
	if admin, err := g.Users.IsAdmin(ctx, r.grantor); err != nil {
		return err
	} else if !admin {
		return problem.Conflict.Errorf("Whoever granted it is not an admin now, so it gives nothing. Withdraw it, and grant your own.")
	}
	if r.kind == modelKind {
		if provider.IsGranted(r.name) {
			return problem.Invalid.Errorf("%s is itself granted to you. Grant a model of a provider that you have set up.", r.name)
		}
		_, err := g.Providers.Model(ctx, r.grantor, r.name)
		return err
	}
	for _, id := range r.operations {
		if _, err := g.REST.Operation(ctx, r.grantor, r.name, id); err != nil {
			return err
		}
	}
	return nil
}

func (g *Gateway) view(ctx context.Context, r row) (Grant, error) {
	grantor, err := g.Users.Get(ctx, r.grantor)
	if err != nil {
		return Grant{}, err
	}
	grant := Grant{ID: r.id, Offer: Offer{Model: r.name}, By: grantor.Label(), Created: time.UnixMicro(r.created)}
	if r.kind == apiKind {
		grant.Offer = Offer{API: r.name, Operations: r.operations}
	}
	if err := g.usable(ctx, r); problem.IsMendable(err) {
		grant.Problem = err.Error()
	} else if err != nil {
		return grant, err
	}
	grant.To, err = g.Users.Audience(ctx, r.audience)
	return grant, err
}

// Grants returns those of every admin, the newest first.
func (g *Gateway) Grants(ctx context.Context) ([]Grant, error) {
	rows, err := db.All(ctx, g.DB, readRow, selectRows+` ORDER BY created DESC, id`)
	grants := make([]Grant, len(rows))
	for i := 0; err == nil && i < len(rows); i++ {
		grants[i], err = g.view(ctx, rows[i])
	}
	return grants, err
}

// Withdraw ends any admin's grant. No call begins under it afterwards, and replies under way are cut off.
func (g *Gateway) Withdraw(ctx context.Context, admin users.User, id string) error {
	r, err := db.One(ctx, g.DB, readRow, selectRows+` WHERE id = $1`, db.Text(id))
	if errors.Is(err, sql.ErrNoRows) {
		return problem.NotFound.Errorf("There is no grant %.100q. See `tidebreak gateway grants`.", id)
	} else if err != nil {
		return err
	}
	to, err := g.Users.Audience(ctx, r.audience)
	if err != nil {
		return err
	}
	defer g.Changed(users.Alone(r.audience))
	return g.DB.Write(ctx, func(tx *db.Tx) error {
		if _, err := g.Audit.Append(ctx, tx, admin, r.entry(audit.Withdraw, to)); err != nil {
			return err
		}
		return tx.Queue(ctx, `DELETE FROM gateway_grants WHERE id = $1`, r.id)
	})
}
