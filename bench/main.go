//go:build linux

// Bench measures agent programs against a scripted model and a tiny MCP server.
// See README.md.
package main

import (
	"fmt"
	"net/http"
	"os"
)

const usage = `usage:
  bench run [flags] PEER.sh...   measure the peers and print a table
  bench chart PAGE               draw the published table as SVG
  bench model PORT               serve the scripted model on loopback
  bench mcp FILE                 serve MCP on stdio; append writes to FILE
  bench floor PROMPT             run a turn with the least work possible`

func main() {
	var err error
	switch args := os.Args[1:]; {
	case len(args) >= 2 && args[0] == "run":
		err = run(args[1:])
	case len(args) == 2 && args[0] == "chart":
		err = chart(readFile(args[1]), os.Stdout)
	case len(args) == 2 && args[0] == "model":
		err = http.ListenAndServe("127.0.0.1:"+args[1], new(model))
	case len(args) == 2 && args[0] == "mcp":
		err = serveMCP(os.Stdin, os.Stdout, args[1])
	case len(args) == 2 && args[0] == "floor":
		err = floor(args[1])
	case len(args) == 2 && args[0] == "job": // started by run, in fresh namespaces
		err = runJob(args[1])
	default:
		fmt.Fprintln(os.Stderr, usage)
		os.Exit(2)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}
