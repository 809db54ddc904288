// Package setting stores each user's preferences.
package setting

import (
	"cmp"
	"context"
	"encoding/json"

	"tidebreak/internal/db"
	"tidebreak/internal/problem"
	"tidebreak/internal/tool"
	"tidebreak/internal/turn/chat"
)

// Settings are one user's preferences. In a change, what is left out keeps its value.
type Settings struct {
	Model            string        `json:"model,omitempty" doc:"PROVIDER/MODEL for new chats. Unset, one is picked from the providers that are set up."`
	UtilityModel     *string       `json:"utility_model,omitempty" doc:"PROVIDER/MODEL for titles and summaries. Empty, it is a cheap model of the chat's own provider."`
	Budget           *float64      `json:"budget,omitempty" minimum:"0" doc:"US dollars that a turn and its agents may spend before it asks. 0 is no limit."`
	WhileResponding  chat.Delivery `json:"while_responding,omitempty" enum:"steer,queue" doc:"What a message sent during a turn does, unless it says"`
	AgentsAtOnce     *int          `json:"agents_at_once,omitempty" minimum:"1" maximum:"500" doc:"How many of a chat's background agents work at a time"`
	TrustsUnconfined *bool         `json:"trusts_unconfined,omitempty" doc:"Where there is no sandbox, Allow all runs commands without asking"`
	TimeZone         string        `json:"time_zone,omitempty" doc:"The IANA zone of new schedules. Unset, it is the browser's, or else the machine's."`
	BrowserZone      string        `json:"browser_zone,omitempty" doc:"That of the browser that last opened the app"`
	Instructions     *string       `json:"instructions,omitempty" doc:"The user's own, for every chat from its next turn on"`
}

// Load returns an owner's settings, with defaults for those not set.
func Load(ctx context.Context, database *db.DB, owner string) (Settings, error) {
	settings := Settings{UtilityModel: new(""), Budget: new(0.0), WhileResponding: chat.Queue, AgentsAtOnce: new(4), TrustsUnconfined: new(false), Instructions: new("")}
	_, err := db.All(ctx, database, func(scan db.Scan) (name string, err error) {
		var value string
		if err = scan(&name, &value); err == nil {
			err = json.Unmarshal([]byte(`{"`+name+`":`+value+`}`), &settings)
		}
		return name, err
	}, `SELECT name, value FROM settings WHERE owner = $1`, owner)
	return settings, err
}

// Zone names the zone of new schedules, or is empty if none is known.
func (s Settings) Zone() string { return cmp.Or(s.TimeZone, s.BrowserZone, MachineZone()) }

// Change stores the fields of change that are set.
func Change(ctx context.Context, database *db.DB, owner string, change Settings) error {
	if d := change.WhileResponding; d != "" && d != chat.Steer && d != chat.Queue {
		return problem.Invalid.Errorf("While an agent is responding, a message can steer or queue, not %q.", d)
	}
	if n := change.AgentsAtOnce; n != nil && (*n < 1 || *n > chat.MaxJobs) {
		return problem.Invalid.Errorf("From 1 to %d background agents can work at once, not %d.", chat.MaxJobs, *n)
	}
	if b := change.Budget; b != nil && !(*b >= 0 && *b <= 1e6) {
		return problem.Invalid.Errorf("A budget is from 0 to 1,000,000 US dollars, not %v. 0 is no limit.", *b)
	}
	if text := change.Instructions; text != nil {
		if err := tool.CheckInstructions(*text); err != nil {
			return err
		}
	}
	for _, name := range []string{change.TimeZone, change.BrowserZone} {
		if _, err := Zone(name); name != "" && err != nil {
			return err
		}
	}
	var fields map[string]json.RawMessage
	encoded, _ := json.Marshal(change) // It holds only plain values.
	if err := json.Unmarshal(encoded, &fields); err != nil {
		return err
	}
	return database.Write(ctx, func(tx *db.Tx) error {
		for name, value := range fields {
			if _, err := tx.Exec(ctx, `INSERT INTO settings (owner, name, value) VALUES ($1, $2, $3)
				ON CONFLICT (owner, name) DO UPDATE SET value = excluded.value`, owner, name, string(value)); err != nil {
				return err
			}
		}
		return nil
	})
}
