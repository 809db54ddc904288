package users

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"tidebreak/internal/db"
)

// CodeLifetime is how long a one-time code waits to be used.
const CodeLifetime = 10 * time.Minute

// NewCode returns a code that any node can trade for value, once. The purpose keeps one kind of code from passing for another.
func (d *Directory) NewCode(ctx context.Context, purpose string, value any) (string, error) {
	body, err := json.Marshal(value)
	if err != nil {
		return "", err
	}
	code := rand.Text()
	return code, d.db.WriteUnsynced(ctx, func(tx *db.Tx) error { // Whoever loses one asks for another.
		if _, err := tx.Exec(ctx, `DELETE FROM sign_in_codes WHERE expires <= $1`, now()); err != nil {
			return err
		}
		_, err := tx.Exec(ctx, `INSERT INTO sign_in_codes (hash, expires, body) VALUES ($1, $2, $3)`, hash(purpose+" "+code), now()+CodeLifetime.Milliseconds(), string(body))
		return err
	})
}

// Peek fills in a code's value and leaves the code good, or returns [ErrUnknown].
func (d *Directory) Peek(ctx context.Context, purpose, code string, value any) error {
	body, err := db.One(ctx, d.db, db.Column[string], `SELECT body FROM sign_in_codes WHERE hash = $1 AND expires > $2`, hash(purpose+" "+code), now())
	if errors.Is(err, sql.ErrNoRows) {
		return ErrUnknown
	} else if err != nil {
		return err
	}
	return json.Unmarshal([]byte(body), value)
}

// Redeem is Peek that uses the code up.
func (d *Directory) Redeem(ctx context.Context, purpose, code string, value any) error {
	// A read comes first, since anybody may send a code and a write takes its turn with users' work.
	if err := d.Peek(ctx, purpose, code, value); err != nil {
		return err
	}
	taken, err := d.db.Exec(ctx, `DELETE FROM sign_in_codes WHERE hash = $1`, hash(purpose+" "+code))
	if err == nil && taken == 0 {
		return ErrUnknown
	}
	return err
}
