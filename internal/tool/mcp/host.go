package mcp

import (
	"context"

	"tidebreak/internal/egress"
	"tidebreak/internal/oauth"
	"tidebreak/internal/problem"
)

// permitted refuses a server that takes more of the machine than its owner may have now.
func (s *Servers) permitted(ctx context.Context, r record) error {
	switch {
	case !r.config.remote():
		return s.options.Host.Check(ctx, r.owner, "run an MCP server as a local program")
	case r.config.Auth == AuthBearerEnv:
		return s.options.Host.Check(ctx, r.owner, "read a variable of the server's environment")
	}
	return s.options.Host.CheckURL(ctx, r.owner, r.config.URL)
}

// endUnpermitted ends a connection whose owner may no longer have it.
func (s *Servers) endUnpermitted(ctx context.Context, c *connection) error {
	err := s.permitted(ctx, c.record)
	if problem.KindOf(err) == problem.Forbidden {
		s.stop(c.record)
	}
	return err
}

func (s *Servers) networkOf(r record) egress.Network {
	return s.options.Host.Network(r.owner, s.network)
}

func (s *Servers) oauthOf(r record) *oauth.Client {
	return oauth.New(r.config.endpoint(), s.networkOf(r))
}
