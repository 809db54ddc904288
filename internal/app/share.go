package app

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"

	"tidebreak/internal/db"
	"tidebreak/internal/problem"
	"tidebreak/internal/team/users"
)

// everyone is the owner whose change is told to all, since a group may hold anyone.
const everyone = ""

// usable returns the condition that the app `a` is one that the user in $1 may use, and the query's arguments.
func usable(ctx context.Context, q db.Querier, user string) (string, []any, error) {
	within, args, err := users.Within(ctx, q, user, "audience", user)
	return `a.id IN (SELECT id FROM apps WHERE owner = $1 UNION ALL SELECT app FROM app_shares WHERE ` + within + `)`, args, err
}

// mayUse is usable for one app. Its owner's calls pay nothing for sharing.
func mayUse(ctx context.Context, q db.Querier, user, id, author string) error {
	if user == author {
		return nil
	}
	within, args, err := users.Within(ctx, q, user, "audience", id)
	if err == nil {
		_, err = db.One(ctx, q, db.Column[string], `SELECT app FROM app_shares WHERE app = $1 AND `+within+` LIMIT 1`, args...)
	}
	return err
}

// loadOwn is load for what only an app's owner may do.
func (l *Library) loadOwn(ctx context.Context, owner, id string) (record, error) {
	r, err := l.load(ctx, owner, id)
	if err == nil && r.sharedBy != "" {
		err = problem.Forbidden.Errorf("%s belongs to %s, and only they can do that. To have one of your own, export it and import the copy.", r.manifest.Name, r.sharedBy)
	}
	return r, err
}

// Shares returns whom an app is shared with, the latest first.
func (l *Library) Shares(ctx context.Context, owner, id string) ([]users.Audience, error) {
	if _, err := l.loadOwn(ctx, owner, id); err != nil {
		return nil, err
	}
	keys, err := l.shareKeys(ctx, id)
	shares := make([]users.Audience, len(keys))
	for i := 0; err == nil && i < len(keys); i++ {
		shares[i], err = l.people.Audience(ctx, keys[i])
	}
	return shares, err
}

func (l *Library) shareKeys(ctx context.Context, id string) ([]string, error) {
	return db.All(ctx, l.db, db.Column[string], `SELECT audience FROM app_shares WHERE app = $1 ORDER BY at DESC, audience`, id)
}

func (l *Library) keyFor(ctx context.Context, owner, id string, with users.Audience) (string, error) {
	if _, err := l.loadOwn(ctx, owner, id); err != nil {
		return "", err
	} else if with.Everyone {
		return "", problem.Invalid.Errorf("An app is shared with users or groups. Name one.")
	}
	return l.people.Key(ctx, with)
}

// Share puts an app in other people's libraries. It gives them its code, and nothing else of the owner's.
func (l *Library) Share(ctx context.Context, owner, id string, with users.Audience) error {
	key, err := l.keyFor(ctx, owner, id, with)
	if err != nil {
		return err
	}
	defer l.tell([]string{owner, users.Alone(key)})
	_, err = l.db.Exec(ctx, `INSERT INTO app_shares (app, audience, owner, at) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`, id, key, owner, time.Now().UnixMilli())
	return err
}

// Unshare takes a share back. Those who are left without one lose their grant, and keep their storage in case it returns.
func (l *Library) Unshare(ctx context.Context, owner, id string, with users.Audience) error {
	key, err := l.keyFor(ctx, owner, id, with)
	if err != nil {
		return err
	}
	defer l.tell([]string{owner, users.Alone(key)})
	return l.db.Write(ctx, func(tx *db.Tx) error {
		if _, err := lock(ctx, tx, owner, id); err != nil {
			return err
		}
		if removed, err := tx.Exec(ctx, `DELETE FROM app_shares WHERE app = $1 AND audience = $2`, id, key); err != nil {
			return err
		} else if removed == 0 {
			return problem.NotFound.Errorf("The app is not shared with %s. See `tidebreak app shares %s`.", with, id)
		}
		consenting, err := db.All(ctx, tx, db.Column[string], `SELECT owner FROM app_uses WHERE app = $1 AND granted <> ''`, id)
		for i := 0; err == nil && i < len(consenting); i++ {
			if err = mayUse(ctx, tx, consenting[i], id, owner); errors.Is(err, sql.ErrNoRows) {
				err = tx.Queue(ctx, `UPDATE app_uses SET granted = '' WHERE app = $1 AND owner = $2`, id, consenting[i])
			}
		}
		return err
	})
}

// remove takes a shared app out of a user's library. Only their own consent brings it back, so sharing it again can't pester them.
func (l *Library) remove(ctx context.Context, user, id string) error {
	defer l.changed(user)
	return l.db.Write(ctx, func(tx *db.Tx) error {
		_, err := lock(ctx, tx, user, id)
		for _, change := range []string{`UPDATE app_uses SET removed = TRUE, granted = '', folders = '{}'`, `DELETE FROM app_storage`, `DELETE FROM app_calls`, `DELETE FROM app_old_files`} {
			if err == nil {
				err = tx.Queue(ctx, change+` WHERE app = $1 AND owner = $2`, id, user)
			}
		}
		return err
	})
}

// audienceOf returns whose lists change with an app.
func (l *Library) audienceOf(ctx context.Context, r record) []string {
	keys, err := l.shareKeys(ctx, r.id)
	if err != nil {
		return []string{everyone}
	}
	owners := []string{r.owner}
	for _, key := range keys {
		owners = append(owners, users.Alone(key))
	}
	return owners
}

func (l *Library) tell(owners []string) {
	if slices.Contains(owners, everyone) {
		owners = []string{everyone}
	}
	for _, owner := range owners {
		l.changed(owner)
	}
}

// sameAccess reports whether two manifests ask for the same, whatever the names stand for.
func sameAccess(a, b Manifest) bool {
	asked := func(m Manifest) (all []string) {
		for _, c := range m.Capabilities {
			all = append(all, encode(c))
		}
		return slices.Sorted(slices.Values(all))
	}
	return slices.Equal(asked(a), asked(b))
}
