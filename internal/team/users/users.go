// Package users knows the people of a team's server, and the tokens that stand
// for them. Nothing is kept in memory, so a change holds on every node at once.
// Tokens and codes are stored only as hashes.
package users

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"tidebreak/internal/db"
	"tidebreak/internal/problem"
)

// OperatorID is the owner of every row on a person's own machine.
const OperatorID = "local"

// Operator returns the built-in admin: whoever has the data folder, or its token.
func Operator() User { return User{ID: OperatorID, Name: "Operator", Admin: true, Groups: []string{}} }

// A User is a person, or a script's account. Its ID is the owner of its rows.
type User struct {
	ID       string   `json:"id"`
	Email    string   `json:"email"`
	Name     string   `json:"name"`
	Admin    bool     `json:"admin"`
	Groups   []string `json:"groups"`
	Disabled bool     `json:"disabled"`
	Linked   bool     `json:"linked" doc:"They have signed in through the identity provider, which sets their name and groups each time"`
}

// A Directory holds a server's users.
type Directory struct {
	db      *db.DB
	changed func(id string)
}

// New returns the directory in a database. It calls changed once a user's role or tokens have.
func New(database *db.DB, changed func(id string)) *Directory { return &Directory{database, changed} }

const userColumns = `users.id, email, users.name, promoted OR designated, member_of, disabled, subject IS NOT NULL`

func readUser(scan db.Scan) (User, error) { return readUserAnd(scan) }

func readUserAnd(scan db.Scan, more ...any) (u User, err error) {
	var groups string
	if err := scan(append([]any{&u.ID, &u.Email, &u.Name, &u.Admin, &groups, &u.Disabled, &u.Linked}, more...)...); err != nil {
		return u, err
	}
	return u, json.Unmarshal([]byte(groups), &u.Groups)
}

// Get returns a user by id or email address.
func (d *Directory) Get(ctx context.Context, ref string) (User, error) { return get(ctx, d.db, ref) }

func get(ctx context.Context, q db.Querier, ref string) (User, error) {
	if ref == OperatorID {
		return Operator(), nil
	}
	column := "id"
	if strings.Contains(ref, "@") {
		column = "email"
	}
	u, err := db.One(ctx, q, readUser, `SELECT `+userColumns+` FROM users WHERE `+column+` = $1`, strings.ToLower(db.Text(ref)))
	if errors.Is(err, sql.ErrNoRows) {
		err = problem.NotFound.Errorf("There is no user %q. See `tidebreak user list`.", ref)
	}
	return u, err
}

// IsAdmin reports whether an owner is an admin now. One who is disabled or unknown is not.
func (d *Directory) IsAdmin(ctx context.Context, id string) (bool, error) {
	u, err := d.Get(ctx, id)
	if problem.KindOf(err) == problem.NotFound {
		return false, nil
	}
	return u.Admin && !u.Disabled, err
}

// List returns every user but the operator, newest first.
func (d *Directory) List(ctx context.Context) ([]User, error) {
	return db.All(ctx, d.db, readUser, `SELECT `+userColumns+` FROM users ORDER BY created DESC, email`)
}

// distinct sorts names and drops repeats. It never returns nil.
func distinct(names []string) []string {
	sorted := append([]string{}, names...)
	slices.Sort(sorted)
	return slices.Compact(sorted)
}

func now() int64 { return time.Now().UnixMilli() }
