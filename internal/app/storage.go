package app

import (
	"context"

	"tidebreak/internal/db"
	"tidebreak/internal/problem"
)

const (
	storageQuota = 5 << 20 // bytes of keys and values, as browsers give localStorage
	maxKeys      = 10_000
	maxKey       = 1024 // PostgreSQL's index takes no more than about 2 KB
)

// A StorageChange happens in the order of its fields, whole or not at all.
type StorageChange struct {
	Clear  bool              `json:"clear,omitzero"`
	Remove []string          `json:"remove,omitempty"`
	Set    map[string]string `json:"set,omitempty"`
}

// Storage returns all that an app has stored.
func (l *Library) Storage(ctx context.Context, owner, id string) (map[string]string, error) {
	if _, err := l.load(ctx, owner, id); err != nil {
		return nil, err
	}
	pairs, err := db.All(ctx, l.db, func(scan db.Scan) (pair [2][]byte, err error) {
		err = scan(&pair[0], &pair[1])
		return pair, err
	}, `SELECT name, value FROM app_storage WHERE app = $1 AND owner = $2`, id, owner)
	stored := make(map[string]string, len(pairs))
	for _, pair := range pairs {
		stored[string(pair[0])] = string(pair[1])
	}
	return stored, err
}

// Store changes what an app has stored. It needs no grant: it reaches nothing of the
// user's, and an app that was just revised or revoked should lose no typing.
func (l *Library) Store(ctx context.Context, owner, id string, change StorageChange) error {
	full := problem.Invalid.Errorf("An app can store %d MiB under %d keys of up to %d bytes, and this would be more. Nothing was changed.", storageQuota>>20, maxKeys, maxKey)
	if len(change.Set) > maxKeys || len(change.Remove) > maxKeys {
		return full
	}
	return l.db.Write(ctx, func(tx *db.Tx) error {
		if _, err := lock(ctx, tx, owner, id); err != nil {
			return err
		}
		if change.Clear {
			if _, err := tx.Exec(ctx, `DELETE FROM app_storage WHERE app = $1 AND owner = $2`, id, owner); err != nil {
				return err
			}
		}
		for _, key := range change.Remove {
			if _, err := tx.Exec(ctx, `DELETE FROM app_storage WHERE app = $1 AND owner = $3 AND name = $2`, id, []byte(key), owner); err != nil {
				return err
			}
		}
		for key, value := range change.Set {
			if len(key) > maxKey || len(value) > storageQuota {
				return full
			}
			if _, err := tx.Exec(ctx, `INSERT INTO app_storage (app, name, owner, size, value) VALUES ($1, $2, $3, $4, $5)
				ON CONFLICT (app, owner, name) DO UPDATE SET size = excluded.size, value = excluded.value`,
				id, []byte(key), owner, len(key)+len(value), []byte(value)); err != nil {
				return err
			}
		}
		over, err := db.One(ctx, tx, db.Column[bool], `SELECT COUNT(*) > $2 OR COALESCE(SUM(size), 0) > $3 FROM app_storage WHERE app = $1 AND owner = $4`, id, maxKeys, storageQuota, owner)
		if over {
			return full
		}
		return err
	})
}
