// Tidebreak is an AI agent for real work on your own machine. Run `tidebreak --help` to begin.
package main

import (
	"os"

	"tidebreak/internal/cli"
)

func main() { os.Exit(cli.Main()) }
