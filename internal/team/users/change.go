package users

import (
	"context"
	"encoding/json"
	"net/mail"
	"strings"
	"unicode"
	"unicode/utf8"

	"tidebreak/internal/db"
	"tidebreak/internal/problem"
)

const (
	maxName  = 200 // characters, of a person, a group or a token
	maxEmail = 254
)

// A NewUser is someone whom an admin adds.
type NewUser struct {
	Email  string   `json:"email" doc:"Whoever first signs in with this address, verified, gets the account"`
	Name   string   `json:"name,omitempty"`
	Admin  bool     `json:"admin,omitzero"`
	Groups []string `json:"groups,omitempty"`
}

// Add makes a user.
func (d *Directory) Add(ctx context.Context, in NewUser) (u User, err error) {
	err = d.db.Write(ctx, func(tx *db.Tx) error {
		u, err = add(ctx, tx, in, true)
		return err
	})
	return u, err
}

func add(ctx context.Context, tx *db.Tx, in NewUser, invited bool) (User, error) {
	email, err := checkEmail(in.Email)
	if err != nil {
		return User{}, err
	}
	u := User{ID: newID(), Email: email, Name: strings.TrimSpace(in.Name), Admin: in.Admin}
	groups, err := checkProfile(&u, in.Groups)
	if err != nil {
		return u, err
	}
	added, err := tx.Exec(ctx, `INSERT INTO users (id, email, name, member_of, invited, promoted, designated, disabled, created)
		VALUES ($1, $2, $3, $4, $5, $6, FALSE, FALSE, $7) ON CONFLICT DO NOTHING`, u.ID, u.Email, u.Name, groups, invited, u.Admin, now())
	if err == nil && added == 0 {
		err = problem.Conflict.Errorf("%s is a user already. Change that one, or give another address.", email)
	}
	return u, err
}

// A Change sets the fields that it has.
type Change struct {
	Name     *string   `json:"name,omitempty"`
	Admin    *bool     `json:"admin,omitempty"`
	Disabled *bool     `json:"disabled,omitempty" doc:"Disabling a user revokes their tokens and stops their turns. Their work is kept"`
	Groups   *[]string `json:"groups,omitempty"`
	Unlink   bool      `json:"unlink,omitzero" doc:"Give the account to whoever next signs in with its address"`
}

// Change changes a user, named by id or email address. Disabling or unlinking them revokes their tokens.
func (d *Directory) Change(ctx context.Context, ref string, c Change) (u User, err error) {
	if ref == OperatorID {
		return u, problem.Invalid.Errorf("The operator is built in, and can't be changed. To shut out whoever has its token, delete the file `token` in the data folder and restart.")
	}
	err = d.db.Write(ctx, func(tx *db.Tx) error {
		if u, err = locked(ctx, tx, ref); err != nil {
			return err
		}
		if u.Linked = u.Linked && !c.Unlink; u.Linked && (c.Name != nil || c.Groups != nil) {
			return problem.Conflict.Errorf("The identity provider sets the name and groups of %s at each sign-in. Change them there.", u.Email)
		}
		u.Name, u.Admin, u.Disabled = strings.TrimSpace(or(c.Name, u.Name)), or(c.Admin, u.Admin), or(c.Disabled, u.Disabled)
		groups, err := checkProfile(&u, or(c.Groups, u.Groups))
		if err == nil {
			_, err = tx.Exec(ctx, `UPDATE users SET name = $2, member_of = $3, disabled = $4 WHERE id = $1`, u.ID, u.Name, groups, u.Disabled)
		}
		if err == nil && c.Admin != nil {
			_, err = tx.Exec(ctx, `UPDATE users SET promoted = $2, designated = FALSE WHERE id = $1`, u.ID, u.Admin)
		}
		if err == nil && c.Unlink {
			_, err = tx.Exec(ctx, `UPDATE users SET issuer = NULL, subject = NULL WHERE id = $1`, u.ID)
		}
		if err == nil && (u.Disabled || c.Unlink) {
			_, err = tx.Exec(ctx, `DELETE FROM tokens WHERE owner = $1`, u.ID)
		}
		return err
	})
	if err == nil {
		d.changed(u.ID)
	}
	return u, err
}

// locked returns a user whose row no one else changes before the commit.
func locked(ctx context.Context, tx *db.Tx, ref string) (User, error) {
	u, err := get(ctx, tx, ref)
	if err != nil || u.ID == OperatorID {
		return u, err
	}
	return db.One(ctx, tx, readUser, `SELECT `+userColumns+` FROM users WHERE id = $1 `+tx.ForUpdate, u.ID)
}

func or[T any](given *T, otherwise T) T {
	if given != nil {
		return *given
	}
	return otherwise
}

func newID() string { return db.NewID(16) }

// checkEmail returns an address as it is stored.
func checkEmail(text string) (string, error) {
	text = strings.TrimSpace(text)
	// Only ASCII, since other letters fold into it: the Kelvin sign's lower case is k.
	foreign := strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII })
	if parsed, err := mail.ParseAddress(text); err != nil || parsed.Address != text || foreign || len(text) > maxEmail {
		return "", problem.Invalid.Errorf("%.300q is not an email address in ASCII. It looks like member@example.com.", text)
	}
	return strings.ToLower(text), nil
}

// checkProfile checks a user's name, gives them groups, and returns those as they are stored.
func checkProfile(u *User, groups []string) (string, error) {
	if !isName(u.Name) {
		return "", problem.Invalid.Errorf("A name is one line of up to %d characters.", maxName)
	}
	for _, group := range groups {
		if !isGroup(group) {
			return "", problem.Invalid.Errorf("%.300q can't name a group. Give one line of 1 to %d characters.", group, maxName)
		}
	}
	u.Groups = distinct(groups)
	encoded, err := json.Marshal(u.Groups)
	return string(encoded), err
}

func isGroup(text string) bool { return strings.TrimSpace(text) != "" && isName(text) }

func isName(text string) bool {
	return utf8.ValidString(text) && utf8.RuneCountInString(text) <= maxName && !strings.ContainsFunc(text, unicode.IsControl)
}
