//go:build !linux

// Bench measures agent programs, on Linux only. See README.md.
package main

import "log"

func main() {
	log.SetFlags(0)
	log.Fatal("bench isolates what it measures with namespaces, so it runs only on Linux.")
}
