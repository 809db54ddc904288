package mcp

import (
	"context"
	"path/filepath"

	"tidebreak/internal/db"
	"tidebreak/internal/oauth"
	"tidebreak/internal/scrub"
)

func (s *Servers) tokens(r record, hidden *scrub.Scrubber) *oauth.Tokens {
	return &oauth.Tokens{
		Client: s.oauthOf(r), Secrets: s.options.Secrets, Purpose: r.purpose("grant"), Hidden: hidden,
		Lock: filepath.Join(s.options.DataDir, "locks", "mcp-"+r.id),
		Load: func(ctx context.Context) ([]byte, error) {
			return db.One(ctx, s.db, db.Column[[]byte], `SELECT sealed_grant FROM mcp_servers WHERE id = $1 AND audience = $2`, r.id, r.audience)
		},
		Swap: func(ctx context.Context, old, renewed []byte) error {
			_, err := s.db.Exec(ctx, `UPDATE mcp_servers SET sealed_grant = $1 WHERE id = $2 AND sealed_grant = $3`, db.OrNull(renewed), r.id, old)
			return err
		},
	}
}
