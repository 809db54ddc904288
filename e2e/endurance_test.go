//go:build faults && linux

package e2e

import (
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"tidebreak/internal/model/scripted"
)

var endure = flag.Duration("for", time.Hour, "how long the server is kept under load")

const (
	spells      = 20 // of work, with a reading after each
	workers     = 3
	choreEvery  = 500 * time.Millisecond // for each worker
	memorySlack = 1.25
)

// A reading is what a server holds while it has nothing to do.
type reading struct {
	goroutines, files, children int
	heapGoal, resident          float64 // MB. The goal is twice the heap that was last found alive.
}

// TestEndurance keeps one server at mixed work, and compares what it holds early and late.
func TestEndurance(t *testing.T) {
	h := newHousehold(t, newUser(t, scripted.FromPrompt))
	pid := strconv.Itoa(h.server.cmd.Process.Pid)
	go func() { _, _ = io.Copy(os.Stderr, h.server.stderr) }()
	var done atomic.Int64
	var readings []reading
	began := time.Now()
	for spell := range spells {
		var working sync.WaitGroup
		for range workers {
			working.Go(func() {
				pace := time.NewTicker(choreEvery)
				defer pace.Stop()
				for ; time.Since(began) < *endure*time.Duration(spell+1)/spells && !t.Failed(); <-pace.C {
					h.doChore(int(done.Add(1)))
				}
			})
		}
		if working.Wait(); t.Failed() {
			return
		}
		readings = append(readings, h.server.atRest(t, pid))
		t.Logf("%6s %6d chores: %+v", time.Since(began).Round(time.Second), done.Load(), readings[spell])
	}
	t.Logf("It used %.0f%% of a core, with its children.", 100*cpuSeconds(pid)/time.Since(began).Seconds())

	// The first quarter fills the caches. Pools of connections swell and shrink, but a leak raises even the lowest reading.
	early, late := readings[spells/4:spells/2], readings[spells*3/4:]
	for _, c := range []struct {
		name  string
		of    func(reading) float64
		slack func(float64) float64
	}{
		{"goroutines", func(r reading) float64 { return float64(r.goroutines) }, func(n float64) float64 { return n + 6 }},
		{"open files", func(r reading) float64 { return float64(r.files) }, func(n float64) float64 { return n + 6 }},
		{"child processes", func(r reading) float64 { return float64(r.children) }, func(n float64) float64 { return n }},
		{"MB of heap", func(r reading) float64 { return r.heapGoal }, func(n float64) float64 { return n * memorySlack }},
		{"MB resident", func(r reading) float64 { return r.resident }, func(n float64) float64 { return n * memorySlack }},
	} {
		lowest := func(some []reading) float64 {
			return c.of(slices.MinFunc(some, func(a, b reading) int { return int(1000 * (c.of(a) - c.of(b))) }))
		}
		report := t.Logf
		if lowest(late) > c.slack(lowest(early)) {
			report = t.Errorf
		}
		report("%s: %.1f early, %.1f late", c.name, lowest(early), lowest(late))
	}
}

// atRest waits until two readings agree.
func (s *server) atRest(t *testing.T, pid string) (now reading) {
	http.DefaultClient.CloseIdleConnections()
	for before := (reading{goroutines: -1}); now.goroutines != before.goroutines || now.files != before.files || now.children != before.children; {
		time.Sleep(200 * time.Millisecond)
		_, text := s.request(t, "GET /metrics", "")
		metric := func(name string) float64 {
			_, rest, _ := strings.Cut(text, "\n"+name+" ")
			line, _, _ := strings.Cut(rest, "\n")
			value, err := strconv.ParseFloat(line, 64)
			if err != nil {
				t.Fatalf("/metrics has no %s", name)
			}
			return value
		}
		megabytes := func(name string) float64 { return float64(int(metric(name)/1e5)) / 10 }
		files, err := os.ReadDir("/proc/" + pid + "/fd")
		must(t, err)
		before, now = now, reading{
			int(metric("go_goroutines")), len(files), descendants(t, pid),
			megabytes("go_memstats_next_gc_bytes"), megabytes("process_resident_memory_anon_bytes"),
		}
	}
	return now
}

// descendants counts zombies too.
func descendants(t *testing.T, pid string) (n int) {
	stats, err := filepath.Glob("/proc/[0-9]*/stat")
	must(t, err)
	children := map[string][]string{}
	for _, path := range stats {
		stat, _ := os.ReadFile(path) // It may have ended.
		var state, parent string
		if _, err := fmt.Sscan(string(stat[strings.LastIndexByte(string(stat), ')')+1:]), &state, &parent); err == nil {
			children[parent] = append(children[parent], filepath.Base(filepath.Dir(path)))
		}
	}
	for next := children[pid]; len(next) > 0; n++ {
		next = append(next[1:], children[next[0]]...)
	}
	return n
}
