package node

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"tidebreak/internal/problem"
	"tidebreak/internal/sleep"
	"tidebreak/internal/tool"
	"tidebreak/internal/tool/files"
	"tidebreak/internal/tool/mcp"
	"tidebreak/internal/tool/mcpserve"
	"tidebreak/internal/turn/journal"
)

// A Program is a local MCP server as it would run.
type Program = mcp.Program

// ConfirmPrograms makes saving a local MCP server ask first, and keeps this node from
// starting any program but the one that was allowed. Call it once, before Serve.
func (n *Node) ConfirmPrograms(ask func(ctx context.Context, p Program) (bool, error)) {
	n.server.MCP.ConfirmPrograms(ask)
}

// ServeFiles offers one folder's files to an MCP client, for reading. It opens
// no database, and knows the data folder only in order to keep out of it.
func ServeFiles(ctx context.Context, dataDir, folder string) error {
	info, err := os.Stat(folder)
	if err != nil || !info.IsDir() {
		return problem.Invalid.Errorf("%q is not a folder. Name the one to serve.", folder)
	}
	if folder, err = filepath.Abs(folder); err != nil {
		return err
	}
	if dataDir, err = makeDataDir(dataDir); err != nil {
		return err
	}
	if data, err := os.Stat(dataDir); err == nil && os.SameFile(data, info) {
		return problem.Invalid.Errorf("%s is Tidebreak's own data folder, which is private. Name another.", folder)
	}
	return mcpserve.Serve(ctx, Version(), files.Readers(dataDir), tool.Env{Workspace: folder})
}

// pruneServers ends an MCP server as soon as a command in another process disables or removes it.
func (n *Node) pruneServers(ctx context.Context) {
	changed := n.server.Journal.ListChanges(journal.Everyone)
	defer changed.Close()
	for {
		select {
		case <-ctx.Done():
			return
		case <-changed.C:
			_ = n.server.MCP.Prune(ctx)          // The next turn prunes too, and reports a failure.
			sleep.For(ctx, 100*time.Millisecond) // On a busy server, some list is always changing.
		}
	}
}
