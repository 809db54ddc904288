package setting

import (
	"os"
	"strings"
	"time"
	_ "time/tzdata" // Windows and small containers have no zones of their own.

	"tidebreak/internal/problem"
)

// Zone looks up an IANA time zone. The names for "this machine's" are refused, since nodes may differ in that.
func Zone(name string) (*time.Location, error) {
	zone, err := time.LoadLocation(name)
	if err != nil || name == "" || name == "Local" || name == "localtime" {
		return nil, problem.Invalid.Errorf("%.100q is not a time zone. Use an IANA name, such as Europe/Paris or America/New_York.", name)
	}
	return zone, nil
}

// MachineZone returns the IANA name of this machine's zone, or "" if it gives none, as Windows doesn't.
func MachineZone() string {
	names := []string{strings.TrimPrefix(os.Getenv("TZ"), ":")}
	if _, set := os.LookupEnv("TZ"); !set {
		link, _ := os.Readlink("/etc/localtime") // Either may be missing.
		written, _ := os.ReadFile("/etc/timezone")
		names = []string{link, strings.TrimSpace(string(written))}
	}
	for _, name := range names {
		if _, within, isPath := strings.Cut(name, "zoneinfo/"); isPath {
			name = within
		}
		if _, err := Zone(name); err == nil {
			return name
		}
	}
	if name, _ := time.Now().Zone(); name == "UTC" {
		return name
	}
	return ""
}
