//go:build realparts

package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const suite = "@modelcontextprotocol/conformance@0.2.0-alpha.12"

// In the suite's summary, a scenario that ran has a line with its counts, and one that isn't required has a second.
var (
	ran      = regexp.MustCompile(`(?m)^. (\S+): \d+ passed`)
	optional = regexp.MustCompile(`(?m)^  . (\S+) \([a-z-]+\)$`)
)

// The suite ticks a scenario that checked nothing, so the counts are asserted. A
// check that repeats for each request is counted once in each scenario.
func TestTheOfficialSuite(t *testing.T) {
	client := filepath.Join(t.TempDir(), "client")
	if output, err := exec.CommandContext(t.Context(), "go", "build", "-o", client, ".").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	for revision, want := range map[string]struct{ scenarios, checks int }{"2025-11-25": {18, 194}, "2026-07-28": {32, 321}} {
		t.Run(revision, func(t *testing.T) {
			results := t.TempDir()
			output, err := exec.CommandContext(t.Context(), "npx", "-y", suite, "client", "--command", client, "--requirements", revision, "-o", results).CombinedOutput()
			_, summary, _ := strings.Cut(string(output), "SUITE SUMMARY")
			if err != nil {
				t.Fatalf("%v: %s", err, output)
			}
			required := map[string]bool{}
			for _, match := range ran.FindAllStringSubmatch(summary, -1) {
				required[match[1]] = true
			}
			for _, match := range optional.FindAllStringSubmatch(summary, -1) {
				delete(required, match[1])
			}
			checks := 0
			for scenario := range required {
				checks += countPassed(t, results, scenario)
			}
			if len(required) != want.scenarios || checks != want.checks {
				t.Errorf("%d scenarios passed %d checks, want %+v\n%s", len(required), checks, want, summary)
			}
		})
	}
}

func countPassed(t *testing.T, results, scenario string) int {
	files, _ := filepath.Glob(filepath.Join(results, scenario+"-20??-*", "checks.json"))
	if len(files) != 1 {
		t.Fatalf("%s left the results %q", scenario, files)
	}
	var checks []struct{ ID, Status, Description string }
	data, err := os.ReadFile(files[0])
	if err == nil {
		err = json.Unmarshal(data, &checks)
	}
	if err != nil {
		t.Fatal(err)
	}
	passed := map[string]bool{}
	for _, check := range checks {
		switch check.Status {
		case "SUCCESS":
			passed[check.ID] = true
		case "FAILURE", "WARNING":
			t.Errorf("%s: %+v", scenario, check)
		case "SKIPPED":
			t.Logf("%s: %+v", scenario, check)
		}
	}
	if len(passed) == 0 {
		t.Errorf("%s checked nothing", scenario)
	}
	return len(passed)
}
