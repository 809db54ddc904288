// Package setting stores each user's preferences.
package setting

import (
	"context"

	"tidebreak/internal/db"
	"tidebreak/internal/problem"
	"tidebreak/internal/turn/chat"
)

// Settings are one user's preferences. In a change, an empty field keeps its value.
type Settings struct {
	Model           string        `json:"model,omitempty" doc:"PROVIDER/MODEL for new chats. Unset, one is picked from the providers that are set up."`
	WhileResponding chat.Delivery `json:"while_responding,omitempty" enum:"steer,queue" doc:"What a message sent during a turn does, unless it says"`
}

func (s *Settings) fields() map[string]*string {
	return map[string]*string{"model": &s.Model, "while_responding": (*string)(&s.WhileResponding)}
}

// Load returns an owner's settings, with defaults for those not set.
func Load(ctx context.Context, database *db.DB, owner string) (Settings, error) {
	settings := Settings{WhileResponding: chat.Queue}
	fields := settings.fields()
	_, err := db.All(ctx, database, func(scan db.Scan) (name string, err error) {
		var value string
		if err = scan(&name, &value); fields[name] != nil {
			*fields[name] = value
		}
		return name, err
	}, `SELECT name, value FROM settings WHERE owner = $1`, owner)
	return settings, err
}

// Change stores the fields of change that are set.
func Change(ctx context.Context, database *db.DB, owner string, change Settings) error {
	if d := change.WhileResponding; d != "" && d != chat.Steer && d != chat.Queue {
		return problem.Invalid.Errorf("While an agent is responding, a message can steer or queue, not %q.", d)
	}
	return database.Write(ctx, func(tx *db.Tx) error {
		for name, value := range change.fields() {
			if *value == "" {
				continue
			}
			if _, err := tx.Exec(ctx, `INSERT INTO settings (owner, name, value) VALUES ($1, $2, $3)
				ON CONFLICT (owner, name) DO UPDATE SET value = excluded.value`, owner, name, db.Text(*value)); err != nil {
				return err
			}
		}
		return nil
	})
}
