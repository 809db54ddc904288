package api

import (
	"context"

	"tidebreak/internal/doctor"
)

// RunCheckUp is a POST, since it starts MCP servers and stores their health.
var RunCheckUp = define("run-check-up", "POST /check-ups", "Check the data folder, the credential store, the sandbox, providers and MCP servers", runCheckUp)

func runCheckUp(ctx context.Context, s session, _ None) (doctor.CheckUp, error) {
	parts := doctor.Parts{DataDir: s.DataDir, DB: s.DB, Secrets: s.Secrets, Providers: s.Providers, MCP: s.MCP, Link: s.Link}
	if !s.user.Admin {
		return doctor.RunOwn(ctx, parts, s.owner), ctx.Err()
	}
	return doctor.Run(ctx, parts, s.owner), ctx.Err()
}
