package mcp

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"tidebreak/internal/db"
	"tidebreak/internal/problem"
)

// A record is a row of mcp_servers.
type record struct {
	name, health, problem string
	config                Config
	tools                 []definition
}

func (r record) server() Server {
	names := make([]string, len(r.tools))
	for i, t := range r.tools {
		names[i] = t.Name
	}
	return Server{Name: r.name, Config: r.config, Health: r.health, Problem: r.problem, Tools: names}
}

const selectRecords = `SELECT name, health, problem, config, tools FROM mcp_servers WHERE owner = $1`

func readRecord(scan db.Scan) (r record, err error) {
	var config, tools []byte
	if err := scan(&r.name, &r.health, &r.problem, &config, &tools); err != nil {
		return r, err
	}
	err = errors.Join(json.Unmarshal(config, &r.config), json.Unmarshal(tools, &r.tools))
	return r, err
}

func (s *Servers) loadAll(ctx context.Context, owner string) ([]record, error) {
	return db.All(ctx, s.db, readRecord, selectRecords+` ORDER BY created DESC, name`, owner)
}

func (s *Servers) load(ctx context.Context, owner, name string) (record, error) {
	r, err := db.One(ctx, s.db, readRecord, selectRecords+` AND name = $2`, owner, name)
	if errors.Is(err, sql.ErrNoRows) {
		err = noSuchServer(name)
	}
	return r, err
}

// loadConfig runs twice for every call, so it leaves the tool list unread.
func (s *Servers) loadConfig(ctx context.Context, owner, name string) (config Config, err error) {
	stored, err := db.One(ctx, s.db, db.Column[[]byte], `SELECT config FROM mcp_servers WHERE owner = $1 AND name = $2`, owner, name)
	if errors.Is(err, sql.ErrNoRows) {
		return config, noSuchServer(name)
	} else if err != nil {
		return config, err
	}
	err = json.Unmarshal(stored, &config)
	return config, err
}

func (s *Servers) insert(ctx context.Context, owner string, r record) error {
	added, err := s.db.Exec(ctx,
		`INSERT INTO mcp_servers (owner, name, created, config, health, problem, tools) VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING`,
		owner, r.name, time.Now().UnixMilli(), encode(r.config), r.health, r.problem, encode(r.tools))
	if err == nil && added == 0 {
		return nameTaken(r.name)
	}
	return err
}

// update stores what was learnt about a configuration, if the server still has it.
func (s *Servers) update(ctx context.Context, owner string, r record) error {
	changed, err := s.db.Exec(ctx,
		`UPDATE mcp_servers SET health = $1, problem = $2, tools = $3 WHERE owner = $4 AND name = $5 AND config = $6`,
		r.health, r.problem, encode(r.tools), owner, r.name, encode(r.config))
	if err == nil && changed == 0 {
		return problem.Conflict.Errorf("The MCP server %q was changed or removed while it was being verified. Try again.", r.name)
	}
	return err
}

func (s *Servers) delete(ctx context.Context, owner, name string) error {
	removed, err := s.db.Exec(ctx, `DELETE FROM mcp_servers WHERE owner = $1 AND name = $2`, owner, name)
	if err == nil && removed == 0 {
		return noSuchServer(name)
	}
	return err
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
