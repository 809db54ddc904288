package api

import (
	"context"

	"tidebreak/internal/tool/mcp"
)

// The operations on MCP servers.
var (
	ListMCPServers  = define("list-mcp-servers", "GET /mcp-servers", "List MCP servers, the newest first", listMCPServers)
	AddMCPServer    = define("add-mcp-server", "POST /mcp-servers", "Verify an MCP server, and store it with its tools", addMCPServer)
	VerifyMCPServer = define("verify-mcp-server", "POST /mcp-servers/{server}/verify", "Start an MCP server again and refresh its tools", verifyMCPServer)
	RemoveMCPServer = define("remove-mcp-server", "DELETE /mcp-servers/{server}", "Remove an MCP server", removeMCPServer)
)

func listMCPServers(ctx context.Context, s session, _ None) ([]mcp.Server, error) {
	return s.MCP.List(ctx, s.owner)
}

// MCPAddition is the request to add an MCP server.
type MCPAddition struct{ Body NewMCPServer }

// A NewMCPServer is a local program that speaks MCP on its standard streams.
type NewMCPServer struct {
	Name   string     `json:"name" doc:"The <server> of mcp__<server>__<tool>"`
	Config mcp.Config `json:"config"`
}

func addMCPServer(ctx context.Context, s session, in MCPAddition) (mcp.Server, error) {
	return s.MCP.Add(ctx, s.owner, in.Body.Name, in.Body.Config)
}

// MCPRef names an MCP server.
type MCPRef struct {
	Server string `path:"server"`
}

func verifyMCPServer(ctx context.Context, s session, in MCPRef) (mcp.Server, error) {
	return s.MCP.Verify(ctx, s.owner, in.Server)
}

func removeMCPServer(ctx context.Context, s session, in MCPRef) (None, error) {
	return None{}, s.MCP.Remove(ctx, s.owner, in.Server)
}
