package api

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"errors"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"tidebreak/internal/db"
	"tidebreak/internal/frame"
)

const (
	frameLifetime = 7 * 24 * time.Hour
	framesPerUser = 1024 // The oldest makes way.
)

// A framed is what a ticket shows: an app's revision, the page of a call's view, or an output.
type framed struct {
	App     string `json:"app,omitempty"`
	Chat    string `json:"chat,omitempty"`
	Page    string `json:"page,omitempty"`
	Output  string `json:"output,omitempty"`
	Version int    `json:"version,omitzero"`
}

func (s session) loader(ctx context.Context, f framed) (frame.Loader, error) {
	switch {
	case f.App != "":
		return s.Apps.Frame(s.owner, f.App, f.Version), nil
	case f.Page != "":
		return s.pageLoader(PageRef{f.Chat, f.Page}), nil
	}
	return s.outputLoader(ctx, OutputRef{f.Chat, f.Output, f.Version})
}

// openFrame returns the unguessable path of a new frame. Its ticket is stored, so any node can serve it.
func (s session) openFrame(ctx context.Context, f framed) (string, error) {
	ticket, now := rand.Text(), time.Now()
	subject, _ := json.Marshal(f) // It holds only plain values.
	return frame.Prefix + ticket + "/", s.DB.WriteUnsynced(ctx, func(tx *db.Tx) error {
		if err := tx.Queue(ctx, `DELETE FROM frames WHERE owner = $1 AND at < (SELECT at FROM frames WHERE owner = $1 ORDER BY at DESC LIMIT 1 OFFSET $2)`, s.owner, framesPerUser); err != nil {
			return err
		}
		return tx.Queue(ctx, `INSERT INTO frames (ticket, owner, at, subject) VALUES ($1, $2, $3, $4)`, ticket, s.owner, now.UnixMilli(), string(subject))
	})
}

// loaders are those of recent tickets, since one may hold a page's files.
var loaders = sync.OnceValue(func() *lru.Cache[string, frame.Loader] {
	cache, _ := lru.New[string, frame.Loader](256) // It fails only for a size below one.
	return cache
})

// findFrame is the [frame.Tickets] of this server.
func (s *Server) findFrame(ctx context.Context, ticket string) (frame.Loader, error) {
	var f framed
	owner, err := db.One(ctx, s.DB, func(scan db.Scan) (owner string, err error) {
		var subject []byte
		if err = scan(&owner, &subject); err == nil {
			err = json.Unmarshal(subject, &f)
		}
		return owner, err
	}, `SELECT owner, subject FROM frames WHERE ticket = $1 AND at > $2
		AND NOT EXISTS (SELECT 1 FROM users WHERE users.id = frames.owner AND disabled)`, db.Text(ticket), time.Now().Add(-frameLifetime).UnixMilli())
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	load, known := loaders().Get(ticket)
	if !known {
		if load, err = (session{Server: s, owner: owner}).loader(ctx, f); err == nil {
			loaders().Add(ticket, load)
		}
	}
	return load, err
}
