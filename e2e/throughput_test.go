//go:build postgres && linux

package e2e

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"tidebreak/internal/api"
)

func (p *postgres) cpuSeconds() float64 {
	record, err := os.ReadFile(filepath.Join(p.dir, "data", "postmaster.pid"))
	must(p.t, err)
	pid := strings.Fields(string(record))[0]
	out, err := exec.Command("pgrep", "-P", pid).Output()
	must(p.t, err)
	seconds := cpuSeconds(pid)
	for child := range strings.FieldsSeq(string(out)) {
		seconds += cpuSeconds(child)
	}
	return seconds
}

// BenchmarkTeam needs -benchtime 1x. Each run has a fresh PostgreSQL with its default settings.
func BenchmarkTeam(b *testing.B) {
	for _, count := range []int{1, 3} {
		b.Run(fmt.Sprint("Tidebreak/nodes=", count), func(b *testing.B) { benchmarkNodes(b, count) })
	}
	for _, count := range []int{1, 3} {
		b.Run(fmt.Sprint("LangGraph/processes=", count), func(b *testing.B) { benchmarkLangGraph(b, count) })
	}
}

func benchmarkNodes(b *testing.B, count int) {
	m := newTreadmill(b)
	o := newOperator(b, nil, "TIDEBREAK_OPENAI_COMPATIBLE_BASE_URL="+m.URL+"/v1", fmt.Sprint("TIDEBREAK_TURNS_PER_USER=", concurrentTurns))
	nodes := o.start(count)
	var clients []*api.Client
	var workers []*exec.Cmd
	for _, n := range nodes {
		clients, workers = append(clients, n.Client), append(workers, n.cmd)
	}
	m.load(b, clients...)
	m.measure(b, o.db.cpuSeconds, workers...)
	eventually(b, "all turns end", func() bool { return o.db.count(`SELECT count(*) FROM chats WHERE status = 'idle'`) == concurrentTurns })
}

func benchmarkLangGraph(b *testing.B, count int) {
	peer := func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(b.Context(), "sh", append([]string{"../bench/peers/langgraph-team.sh"}, args...)...)
		cmd.Env, cmd.Stderr = append(os.Environ(), "KIT_CACHE="+cmp.Or(os.Getenv("KIT_CACHE"), filepath.Join(os.TempDir(), "kit-cache"))), os.Stderr
		return cmd
	}
	must(b, peer("install").Run())
	m, database := newTreadmill(b), startPostgres(b)
	var workers []*exec.Cmd
	for i := range count {
		cmd := peer(database.url, m.URL+"/v1", fmt.Sprint(i*concurrentTurns/count), fmt.Sprint((i+1)*concurrentTurns/count-1))
		stdout, err := cmd.StdoutPipe()
		must(b, err)
		must(b, cmd.Start())
		_, err = bufio.NewReader(stdout).ReadString('\n') // Its tables are made by one process at a time.
		must(b, err)
		workers = append(workers, cmd)
	}
	m.measure(b, database.cpuSeconds, workers...)
	for _, worker := range workers {
		must(b, worker.Wait())
	}
}
