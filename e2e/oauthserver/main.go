// Oauthserver serves an MCP server behind OAuth on loopback, prints its URL, and
// runs until it is signalled. It approves every sign-in.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"tidebreak/internal/tool/mcp/mcptest"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	server := mcptest.Start()
	defer server.Close()
	fmt.Println(server.URL)
	<-ctx.Done()
}
