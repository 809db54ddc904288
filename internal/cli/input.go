package cli

import (
	"context"
	"io"
	"os"

	"tidebreak/internal/problem"
)

// readInput reads no more than size bytes of a text file, or of standard input for "-".
func readInput(path string, size int64) (text []byte, err error) {
	file := os.Stdin
	if path != "-" {
		if file, err = os.Open(path); err == nil {
			defer file.Close() //nolint:errcheck // It is only read.
		}
	}
	if err == nil {
		text, err = io.ReadAll(io.LimitReader(decoded(file), size))
	}
	if err != nil {
		return nil, problem.Invalid.Errorf("The file can't be read: %w. Check its path.", err)
	}
	return text, nil
}

// readSecret asks at a terminal, and otherwise takes what is piped in.
func (a *app) readSecret(ctx context.Context, what string) (string, error) {
	if a.interactive() {
		return a.askSecret(ctx, what+" (it won't show):")
	}
	return a.piped(ctx)
}
