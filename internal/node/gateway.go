package node

import (
	"tidebreak/internal/api"
	"tidebreak/internal/team/audit"
	"tidebreak/internal/team/gateway"
)

// addGateway makes a team's server a gateway, and lets any other Tidebreak sign in to one.
func addGateway(s *api.Server) {
	s.Audit, s.Link = audit.New(s.DB), gateway.NewLink(s.DB, s.Secrets, s.Journal.ListsChanged)
	if s.Team() {
		s.Gateway = &gateway.Gateway{
			DB: s.DB, Secrets: s.Secrets, Users: s.Users, Providers: s.Providers, REST: s.REST, Audit: s.Audit, Log: s.Log,
			Changed: func(user string) { api.RightsChanged(s.Journal, user) },
			Watch:   func(user string) (<-chan struct{}, func()) { return api.WatchRights(s.Journal, user) },
		}
	}
	s.Providers.Gateway = s.Catalogue()
}
