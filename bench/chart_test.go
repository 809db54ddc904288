//go:build linux

package main

import (
	"strings"
	"testing"
)

func TestThePublishedChartShowsThePublishedTable(t *testing.T) {
	var drawn strings.Builder
	if err := chart(readFile("../docs/performance.md"), &drawn); err != nil || drawn.String() != readFile("../docs/performance.svg") {
		t.Errorf("run `go run ./bench chart docs/performance.md > docs/performance.svg`: %v", err)
	}
}
