package users

import (
	"context"
	"database/sql"
	"errors"

	"tidebreak/internal/db"
	"tidebreak/internal/problem"
)

// An Identity is someone whom the identity provider has vouched for, and what the server's settings make of them.
type Identity struct {
	Issuer, Subject string // together, who they are
	Email, Name     string // the address is verified
	Groups          []string
	Allowed, Admin  bool
}

// Admit returns the user that an identity is, made or brought up to date. One whom the settings
// no longer allow loses their tokens, and is returned beside the error. Lost says that they may do less than before.
func (d *Directory) Admit(ctx context.Context, id Identity) (u User, lost bool, err error) {
	if id.Email, err = checkEmail(id.Email); err != nil {
		return u, false, err
	}
	var refusal error
	err = d.db.Write(ctx, func(tx *db.Tx) (err error) {
		var invited bool
		if u, invited, err = match(ctx, tx, id); err != nil {
			return err
		}
		if !id.Allowed && !invited {
			refusal, lost = errNotAllowed(id), true
			_, err = tx.Exec(ctx, `DELETE FROM tokens WHERE owner = $1`, u.ID)
			return err
		}
		wasAdmin := u.Admin
		u, err = refresh(ctx, tx, u, id)
		lost = wasAdmin && !u.Admin
		return err
	})
	if err != nil {
		return User{}, false, err
	}
	d.changed(u.ID)
	return u, lost, refusal
}

func errNotAllowed(id Identity) error {
	return problem.Forbidden.Errorf("%s may not use this server. Sign in with another account, or ask an admin to add this one.", id.Email)
}

// match finds an identity's user: the one that it signed in as before, or else the one that waits for its address, or else a new one.
func match(ctx context.Context, tx *db.Tx, id Identity) (u User, invited bool, err error) {
	find := func(where string, args ...any) (User, error) {
		return db.One(ctx, tx, func(scan db.Scan) (User, error) { return readUserAnd(scan, &invited) },
			`SELECT `+userColumns+`, invited FROM users WHERE `+where+` `+tx.ForUpdate, args...)
	}
	if u, err = find(`issuer = $1 AND subject = $2`, id.Issuer, db.Text(id.Subject)); errors.Is(err, sql.ErrNoRows) {
		if u, err = find(`email = $1`, id.Email); err == nil && u.Linked {
			return u, false, errTaken(id)
		}
	}
	switch {
	case err == nil && u.Disabled:
		err = errDisabled(u)
	case !errors.Is(err, sql.ErrNoRows):
	case id.Allowed:
		u, err = add(ctx, tx, NewUser{Email: id.Email}, false)
	default:
		err = errNotAllowed(id)
	}
	return u, invited, err
}

// errTaken keeps an address that was given to someone new from bringing its last holder's work with it.
func errTaken(id Identity) error {
	return problem.Conflict.Errorf("%s belongs to another account here. If that is yours too, an admin can hand it over with `tidebreak user edit %[1]s --unlink`.", id.Email)
}

func refresh(ctx context.Context, tx *db.Tx, u User, id Identity) (User, error) {
	if holder, err := get(ctx, tx, id.Email); err == nil && holder.ID != u.ID {
		return u, errTaken(id)
	}
	// What can't be stored is left out, since it is not the user's to mend.
	if isName(id.Name) && id.Name != "" {
		u.Name = id.Name
	}
	var named []string
	for _, group := range id.Groups {
		if isGroup(group) {
			named = append(named, group)
		}
	}
	groups, err := checkProfile(&u, named)
	if err == nil {
		_, err = tx.Exec(ctx, `UPDATE users SET email = $2, name = $3, issuer = $4, subject = $5, member_of = $6, designated = $7, vouched = $8 WHERE id = $1`,
			u.ID, id.Email, u.Name, id.Issuer, db.Text(id.Subject), groups, id.Admin, now())
	}
	if err != nil {
		return u, err
	}
	return get(ctx, tx, u.ID)
}
