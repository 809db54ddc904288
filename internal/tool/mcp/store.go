package mcp

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"tidebreak/internal/db"
	"tidebreak/internal/oauth"
	"tidebreak/internal/problem"
)

// A record is a row of mcp_servers.
type record struct {
	id, owner, name string
	// revision is new whenever a call would go elsewhere, or as someone else.
	revision string
	// audience is new whenever the secrets that were stored may no longer be used.
	audience       string
	enabled        bool
	config         Config
	pin            string // the program that the user allowed in a dialog, if any
	stored         Stored
	secrets, grant []byte // sealed, or nil
	status         status
	changed        int
	// verified counts verifications. After one, every process connects afresh, to meet the program as it is now.
	verified int64
}

// A status is what was last learnt about a server.
type status struct {
	Health  string           `json:"health"`
	Problem string           `json:"problem,omitempty"`
	Program string           `json:"program,omitempty"`
	Stderr  string           `json:"stderr,omitempty"`
	SignIn  *oauth.Challenge `json:"sign_in,omitempty"` // set if signing in would help
}

const selectRecords = `SELECT id, owner, name, revision, audience, enabled, config, pin, stored_names, sealed_secrets, sealed_grant, status, changed, verified
	FROM mcp_servers WHERE owner = $1`

func readRecord(scan db.Scan) (r record, err error) {
	var config, stored, status []byte
	if err := scan(&r.id, &r.owner, &r.name, &r.revision, &r.audience, &r.enabled, &config, &r.pin, &stored, &r.secrets, &r.grant, &status, &r.changed, &r.verified); err != nil {
		return r, err
	}
	err = errors.Join(json.Unmarshal(config, &r.config), json.Unmarshal(stored, &r.stored), json.Unmarshal(status, &r.status))
	return r, err
}

func (s *Servers) loadAll(ctx context.Context, owner string) ([]record, error) {
	return db.All(ctx, s.db, readRecord, selectRecords+` ORDER BY created DESC, name`, owner)
}

func (s *Servers) load(ctx context.Context, owner, name string) (record, error) {
	r, err := db.One(ctx, s.db, readRecord, selectRecords+` AND name = $2`, owner, db.Text(name))
	if errors.Is(err, sql.ErrNoRows) {
		err = noSuchServer(name)
	}
	return r, err
}

func (s *Servers) loadEnabled(ctx context.Context, owner, name string) (record, error) {
	r, err := s.load(ctx, owner, name)
	if err == nil && !r.enabled {
		err = problem.Conflict.Errorf("The MCP server %q is disabled. Enable it first.", name)
	}
	return r, err
}

// A handle is the little that preparing a call needs to know of its server.
type handle struct {
	id, revision string
	enabled      bool
	verified     int64
}

func (r record) handle() handle { return handle{r.id, r.revision, r.enabled, r.verified} }

func (s *Servers) loadHandle(ctx context.Context, owner, name string) (handle, error) {
	return db.One(ctx, s.db, func(scan db.Scan) (h handle, err error) {
		err = scan(&h.id, &h.revision, &h.enabled, &h.verified)
		return h, err
	}, `SELECT id, revision, enabled, verified FROM mcp_servers WHERE owner = $1 AND name = $2`, owner, name)
}

func checkFree(ctx context.Context, q db.Querier, r record) error {
	others, err := db.All(ctx, q, db.Column[string], `SELECT id FROM mcp_servers WHERE owner = $1 AND name = $2 AND id <> $3`, r.owner, r.name, r.id)
	if len(others) > 0 {
		return nameTaken(r.name)
	}
	return err
}

// store replaces old, which has no id if the server is new, by r. With nil tools, it keeps those that are stored.
func (s *Servers) store(ctx context.Context, old, r record, tools []definition) error {
	defer s.options.Changed(r.owner)
	return s.db.Write(ctx, func(tx *db.Tx) error {
		if err := checkFree(ctx, tx, r); err != nil {
			return err
		}
		if old.id == "" {
			if _, err := tx.Exec(ctx, `INSERT INTO mcp_servers (id, owner, name, created) VALUES ($1, $2, $3, $4)`, r.id, r.owner, r.name, time.Now().UnixMilli()); err != nil {
				return err
			}
		}
		// The grant is written only if it is what changes: a refresh may have replaced it meanwhile.
		updated, err := tx.Exec(ctx, `UPDATE mcp_servers SET name = $1, revision = $2, audience = $3, enabled = $4, config = $5, pin = $6,
			stored_names = $7, sealed_secrets = $8, status = $9, sealed_grant = CASE WHEN $10 THEN sealed_grant ELSE $11 END WHERE id = $12 AND revision = $13`,
			r.name, r.revision, r.audience, r.enabled, encode(r.config), r.pin,
			encode(r.stored), db.OrNull(r.secrets), encode(r.status), r.grant != nil && bytes.Equal(r.grant, old.grant), db.OrNull(r.grant), r.id, old.revision)
		if err == nil && updated == 0 {
			err = problem.Conflict.Errorf("The MCP server %q was changed or removed meanwhile. Try again.", old.name)
		}
		if err != nil {
			return err
		}
		return replaceTools(ctx, tx, r, tools)
	})
}

// report stores what was learnt about a server, unless it has been changed since.
func (s *Servers) report(ctx context.Context, r record, learnt status) error {
	defer s.options.Changed(r.owner)
	_, err := s.db.Exec(ctx, `UPDATE mcp_servers SET status = $1 WHERE id = $2 AND revision = $3`, encode(learnt), r.id, r.revision)
	return err
}

func (s *Servers) delete(ctx context.Context, r record) error {
	return s.db.Write(ctx, func(tx *db.Tx) error {
		if _, err := tx.Exec(ctx, `DELETE FROM mcp_tools WHERE server = $1`, r.id); err != nil {
			return err
		}
		_, err := tx.Exec(ctx, `DELETE FROM mcp_servers WHERE id = $1`, r.id)
		return err
	})
}

// encode takes only values that JSON can hold.
func encode(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}

func noSuchServer(name string) error {
	return problem.NotFound.Errorf("There is no MCP server called %q. `tidebreak mcp-server list` shows those that there are.", name)
}

func nameTaken(name string) error {
	return problem.Conflict.Errorf("There is already an MCP server called %q. Choose another name, or remove that one first.", name)
}
