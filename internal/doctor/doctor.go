// Package doctor checks what Tidebreak depends on, and says how to mend what is wrong.
// It tries each part for real, but mends nothing, makes no key and spends no tokens.
package doctor

import (
	"context"
	"slices"

	"tidebreak/internal/db"
	"tidebreak/internal/logs"
	"tidebreak/internal/model/provider"
	"tidebreak/internal/sandbox"
	"tidebreak/internal/secret"
	"tidebreak/internal/team/gateway"
	"tidebreak/internal/tool/mcp"
)

// The values of [Check.Status].
const (
	OK      = "ok"
	Warning = "warning" // Tidebreak works, but does less
	Failed  = "failed"
)

// A Check is what was found of one part.
type Check struct {
	Name   string `json:"name"`
	Status string `json:"status" enum:"ok,warning,failed"`
	Detail string `json:"detail" doc:"What was found and, unless all is well, how to mend it"`
}

// A CheckUp is all that was found.
type CheckUp struct {
	OK     bool    `json:"ok" doc:"No check failed"`
	Checks []Check `json:"checks"`
	Logs   string  `json:"logs" doc:"The folder of the logs. It is empty for a member of a team"`
}

// Parts are what is checked.
type Parts struct {
	DataDir   string
	DB        *db.DB
	Secrets   *secret.Box
	Providers *provider.Registry
	MCP       *mcp.Servers
	Link      *gateway.Link
}

// Run checks the machine, and an owner's providers and MCP servers.
func Run(ctx context.Context, p Parts, owner string) CheckUp {
	store, err := p.Secrets.Check(ctx)
	return conclude(p.DataDir, slices.Concat([]Check{
		checkFolder(p.DataDir), checkSpace(p.DataDir),
		outcome("Database", "It is intact.", p.DB.CheckIntegrity(ctx)),
		outcome("Credential store", "Secrets are sealed with a key in "+store+".", err),
		checkSandbox(),
	}, connections{p, owner, err == nil}.check(ctx)))
}

// RunOwn checks only an owner's providers and MCP servers, for one who may know nothing of the machine.
func RunOwn(ctx context.Context, p Parts, owner string) CheckUp {
	_, err := p.Secrets.Check(ctx)
	own := conclude(p.DataDir, connections{p, owner, err == nil}.check(ctx))
	own.Logs = ""
	return own
}

// Unopened checks what it can of a data folder whose database could not be opened.
func Unopened(dataDir string, cause error) CheckUp {
	return conclude(dataDir, []Check{
		checkFolder(dataDir), checkSpace(dataDir), outcome("Database", "", cause), checkSandbox(),
		{"Credential store, providers and MCP servers", Warning, "They can't be checked until the database opens."},
	})
}

func conclude(dataDir string, checks []Check) CheckUp {
	return CheckUp{!slices.ContainsFunc(checks, func(c Check) bool { return c.Status == Failed }), checks, logs.Dir(dataDir)}
}

// outcome relies on our errors naming their own remedies.
func outcome(name, well string, err error) Check {
	if err != nil {
		return Check{name, Failed, err.Error()}
	}
	return Check{name, OK, well}
}

func checkSandbox() Check {
	found := sandbox.Detect()
	if found.Problem != "" {
		return Check{"Sandbox", Warning, "Commands can't be confined: " + found.Problem}
	}
	return Check{"Sandbox", OK, "Commands are confined by " + found.Name + "."}
}
