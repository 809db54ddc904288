package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
	"time"

	"tidebreak/internal/api"
	"tidebreak/internal/model/scripted"
)

// number returns the first that follows a label.
func number(b *testing.B, text, label string) float64 {
	found := regexp.MustCompile(`(?m)^` + label + `\s*([\d.e+]+)`).FindStringSubmatch(text)
	if found == nil {
		b.Fatalf("no %s in %s", label, text)
	}
	n, err := strconv.ParseFloat(found[1], 64)
	must(b, err)
	return n
}

// cost is what a server holds, and has spent.
type cost struct{ residentMB, privateMB, cpuMS float64 }

func (s *server) cost(b *testing.B) (c cost) {
	process := fmt.Sprint("/proc/", s.cmd.Process.Pid)
	status, err := os.ReadFile(process + "/status")
	must(b, err)
	c.residentMB = number(b, string(status), "VmRSS:") / 1024
	c.privateMB = number(b, string(status), "RssAnon:") / 1024
	threads, _ := filepath.Glob(process + "/task/*/schedstat") // The pattern is sound.
	for _, thread := range threads {
		stat, err := os.ReadFile(thread)
		must(b, err)
		c.cpuMS += number(b, string(stat), "") / 1e6
	}
	if c.cpuMS == 0 {
		b.Fatal("this kernel keeps no schedstat")
	}
	return c
}

func (s *server) goroutines(b *testing.B) float64 {
	_, metrics := s.request(b, "GET /metrics", "")
	return number(b, metrics, "go_goroutines ")
}

// BenchmarkIdle watches a server for 20 s with nothing to do, and then with 10,000 turns that wait for approval. It needs -benchtime 1x.
func BenchmarkIdle(b *testing.B) {
	const watch, turns = 20 * time.Second, 10_000
	u := newUser(b, scripted.FromPrompt)
	report := func(s *server, name string) {
		http.DefaultClient.CloseIdleConnections()
		time.Sleep(watch)
		before := s.cost(b)
		time.Sleep(watch)
		after := s.cost(b)
		b.ReportMetric(after.residentMB, "MB-"+name)
		b.ReportMetric(after.privateMB, "private-MB-"+name)
		b.ReportMetric(after.cpuMS-before.cpuMS, "CPU-ms-"+name)
		b.ReportMetric(s.goroutines(b), "goroutines-"+name)
	}
	s := u.serve()
	report(s, "empty")
	client := s.client(b)
	inParallel(b, turns, func(int) error {
		id, err := begin(b.Context(), client, api.ChatSettings{}, `=> call write_file {"path":"a.md","content":"A note"}`)
		if err != nil {
			return err
		}
		return untilRest(b.Context(), client, id, 0)
	})
	report(s, "waiting")
	if cards := call[[]api.InboxCard](b, s, "GET /api/v1/inbox", ""); len(cards) != turns {
		b.Fatalf("%d cards wait", len(cards))
	}
	s.kill()
	report(u.serve(), "restarted")
	b.ReportMetric(0, "ns/op")
}
