//go:build race

package turn_test

// The race detector makes replays five times as slow. `make test` also plays every one without it, on PostgreSQL.
func init() { crashStride = 4 }
