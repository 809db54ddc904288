package node

import (
	"context"
	"net/url"
	"slices"

	"tidebreak/internal/api"
	"tidebreak/internal/guide"
	"tidebreak/internal/setting"
	"tidebreak/internal/team/gateway"
	"tidebreak/internal/tool"
	"tidebreak/internal/tool/agents"
	"tidebreak/internal/tool/converse"
	"tidebreak/internal/tool/files"
	"tidebreak/internal/tool/pages"
	"tidebreak/internal/tool/shell"
)

// toolsOf returns what gathers a turn's tools.
func toolsOf(s *api.Server, isOurs func(*url.URL) bool) func(context.Context, string, tool.Scope) ([]tool.Tool, error) {
	commands := shell.Tools(shell.Options{DataDir: s.DataDir, IsOurs: isOurs, Host: s.Host, TrustsUnconfined: func(ctx context.Context, owner string) (bool, error) {
		settings, err := setting.Load(ctx, s.DB, owner)
		return *settings.TrustsUnconfined, err
	}})
	delegating := agents.Tools(agents.Options{Files: files.Ferry(s.DataDir), Family: s.MCP.Family, AtOnce: func(ctx context.Context, owner string) (int, error) {
		settings, err := setting.Load(ctx, s.DB, owner)
		return *settings.AgentsAtOnce, err
	}})
	plain := slices.Concat(fileTools(s.DataDir), commands, []tool.Tool{pages.Tool()})
	// The skills in the home folder are part of the machine.
	byTrust := map[bool][]tool.Tool{
		true:  slices.Concat(plain, []tool.Tool{s.Guides.Tool()}),
		false: slices.Concat(plain, []tool.Tool{guide.Library{DataDir: s.DataDir}.Tool()}),
	}
	return func(ctx context.Context, owner string, scope tool.Scope) ([]tool.Tool, error) {
		trusted, err := s.Host.Allows(ctx, owner)
		if err != nil {
			return nil, err
		}
		common := byTrust[trusted]
		ofServers, err := s.MCP.Tools(ctx, owner, scope)
		if err != nil || scope.Delegated {
			return slices.Concat(common, s.Web.Tools(scope), converse.ForJobs(), ofServers), err
		}
		ofGateway, err := gateway.Tools(ctx, s.Catalogue(), owner)
		if err != nil {
			return nil, err
		}
		ofAPIs, err := s.REST.Tools(ctx, owner)
		return slices.Concat(common, s.Web.Tools(scope), converse.Tools(), delegating, s.Apps.Tools(), []tool.Tool{s.Schedules.Tool()}, ofAPIs, ofGateway, ofServers), err
	}
}
