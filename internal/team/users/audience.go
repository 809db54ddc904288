package users

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"tidebreak/internal/db"
	"tidebreak/internal/problem"
)

// An Audience is whom something is given to. Exactly one of its fields is set.
type Audience struct {
	User     string `json:"user,omitempty" doc:"An email address or an id"`
	Group    string `json:"group,omitempty"`
	Everyone bool   `json:"everyone,omitzero"`
}

// An audience is stored as a key. A user's holds their id, since an address can pass to someone else.
const (
	everyoneKey = "everyone"
	userKey     = "user "
	groupKey    = "group "
)

func (a Audience) String() string {
	switch {
	case a.Everyone:
		return "everyone"
	case a.Group != "":
		return "the group " + a.Group
	}
	return a.User
}

// Label names a user to other people.
func (u User) Label() string { return cmp.Or(u.Email, u.Name) }

// Key checks an audience, and returns it as it is stored. A group may still be empty, since people join it as they sign in.
func (d *Directory) Key(ctx context.Context, a Audience) (string, error) {
	user, group := strings.TrimSpace(a.User), strings.TrimSpace(a.Group)
	switch {
	case a.Everyone && user+group == "":
		return everyoneKey, nil
	case !a.Everyone && user == "" && isGroup(group):
		return groupKey + group, nil
	case a.Everyone, user == "", group != "":
		return "", problem.Invalid.Errorf("Say whom it is for: one user, by email address, or one group.")
	}
	u, err := d.Get(ctx, user)
	if problem.KindOf(err) == problem.NotFound {
		err = problem.NotFound.Errorf("Nobody here has the address %.300q. Check it, or have them sign in once first.", user)
	}
	return userKey + u.ID, err
}

// Audience returns what a key stands for.
func (d *Directory) Audience(ctx context.Context, key string) (Audience, error) {
	if id, ok := strings.CutPrefix(key, userKey); ok {
		u, err := d.Get(ctx, id)
		return Audience{User: cmp.Or(u.Email, id)}, err
	}
	if group, ok := strings.CutPrefix(key, groupKey); ok {
		return Audience{Group: group}, nil
	}
	return Audience{Everyone: true}, nil
}

// Alone returns the id of the one user that a key stands for, or nothing if it may be many.
func Alone(key string) string {
	if id, ok := strings.CutPrefix(key, userKey); ok {
		return id
	}
	return ""
}

// Within returns the SQL condition that a column holds the key of an audience that a user is in, with the
// query's arguments, which it adds to. A user who is disabled or unknown is in none.
func Within(ctx context.Context, q db.Querier, user, column string, args ...any) (condition string, all []any, err error) {
	u, err := get(ctx, q, user)
	if problem.KindOf(err) == problem.NotFound || u.Disabled {
		return "1 = 0", args, nil
	}
	keys := []string{everyoneKey, userKey + u.ID}
	for _, group := range u.Groups {
		keys = append(keys, groupKey+group)
	}
	for i, key := range keys {
		args = append(args, key)
		keys[i] = fmt.Sprint("$", len(args))
	}
	return column + " IN (" + strings.Join(keys, ", ") + ")", args, err
}
