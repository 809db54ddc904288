//go:build postgres && linux

package e2e

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"tidebreak/internal/api"
	"tidebreak/internal/permit"
)

const concurrentTurns, stepsPerTurn = 1000, 20

// A treadmill is a model that has each turn read 2 KB files. It answers nobody until all
// turns have asked, and from then on at once, so what it times is the program and its database.
type treadmill struct {
	*httptest.Server
	files        string
	ready, ended sync.WaitGroup
	begin        chan struct{}

	mu       sync.Mutex
	answered [concurrentTurns]time.Time
	gaps     []time.Duration
}

func newTreadmill(b *testing.B) *treadmill {
	m := &treadmill{files: b.TempDir(), begin: make(chan struct{})}
	for step := range stepsPerTurn {
		must(b, os.WriteFile(filepath.Join(m.files, fmt.Sprint(step, ".txt")), bytes.Repeat([]byte(fmt.Sprintf("Line of file %02d, with a few words to fill it up.\n", step)), 42), 0o600))
	}
	m.ready.Add(concurrentTurns)
	m.ended.Add(concurrentTurns)
	m.Server = httptest.NewServer(m)
	b.Cleanup(m.Close)
	return m
}

var requestBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func (m *treadmill) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodGet {
		_, _ = io.WriteString(w, `{"data":[{"id":"mock"}]}`)
		return
	}
	body := requestBuffers.Get().(*bytes.Buffer)
	defer requestBuffers.Put(body)
	body.Reset()
	_, _ = body.ReadFrom(r.Body)
	_, named, _ := bytes.Cut(body.Bytes(), []byte("turn#"))
	turn, _ := strconv.Atoi(string(named[:bytes.IndexByte(named, '#')]))
	step := bytes.Count(named, []byte(`"tool_call_id"`))
	delta, finish := fmt.Sprintf(`"tool_calls":[{"index":0,"id":"c%d","type":"function","function":{"name":"read_file","arguments":"{\"path\":\"%s/%[1]d.txt\"}"}}]`, step, m.files), "tool_calls"
	switch {
	case !bytes.Contains(body.Bytes(), []byte(`"tools"`)):
		delta, finish, step = `"content":"A title"`, "stop", -1
	case step == 0:
		m.ready.Done()
		<-m.begin
	case step == stepsPerTurn:
		delta, finish = `"content":"Done."`, "stop"
		defer m.ended.Done()
	}
	if step > 0 && !bytes.Contains(named, fmt.Appendf(nil, "Line of file %02d", step-1)) {
		panic(fmt.Sprintf("step %d lacks its file: %.2000s", step, named))
	}
	m.mu.Lock()
	if step > 0 {
		m.gaps = append(m.gaps, time.Since(m.answered[turn]))
	}
	if step >= 0 {
		m.answered[turn] = time.Now()
	}
	m.mu.Unlock()
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprintf(w, "data: {\"id\":\"r%d\",\"choices\":[{\"index\":0,\"delta\":{\"role\":\"assistant\",%s},\"finish_reason\":%q}],\"usage\":{\"prompt_tokens\":100,\"completion_tokens\":10}}\n\ndata: [DONE]\n\n", step, delta, finish)
}

// measure runs from the moment when all turns are under way, until the last has asked for its answer.
func (m *treadmill) measure(b *testing.B, database *postgres, workers []*exec.Cmd) {
	m.ready.Wait()
	cpu := func() (theirs, postgres float64) {
		for _, worker := range workers {
			theirs += cpuSeconds(strconv.Itoa(worker.Process.Pid))
		}
		return theirs, database.cpuSeconds()
	}
	theirsBefore, postgresBefore := cpu()
	began := time.Now()
	close(m.begin)
	m.ended.Wait()
	took := time.Since(began)
	theirs, postgres := cpu()
	theirs, postgres = theirs-theirsBefore, postgres-postgresBefore
	slices.Sort(m.gaps)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(len(m.gaps))/took.Seconds(), "steps/s")
	b.ReportMetric(float64(m.gaps[len(m.gaps)*99/100].Milliseconds()), "p99-ms")
	b.ReportMetric(1000*(theirs+postgres)/float64(len(m.gaps)), "CPU-ms/step")
	b.ReportMetric(100*postgres/(theirs+postgres), "%PostgreSQL")
}

// cpuSeconds includes the children that the process has waited for.
func cpuSeconds(pid string) (seconds float64) {
	stat, _ := os.ReadFile("/proc/" + pid + "/stat") // One that has just ended is in its parent's.
	if fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:])); len(fields) > 15 {
		for _, field := range fields[11:15] {
			ticks, _ := strconv.ParseFloat(field, 64)
			seconds += ticks / 100
		}
	}
	return seconds
}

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
	var sending errgroup.Group
	sending.SetLimit(8)
	for turn := range concurrentTurns {
		sending.Go(func() error {
			client := nodes[turn%count].Client
			made, err := api.CreateChat.Call(b.Context(), client, api.NewChat{Body: api.ChatSettings{Model: "openai-compatible/mock", Folders: []permit.Folder{{Path: m.files}}}})
			if err == nil {
				_, err = api.Send.Call(b.Context(), client, api.Sending{Chat: made.ID, Body: api.NewMessage{Text: fmt.Sprintf("turn#%d#", turn)}})
			}
			return err
		})
	}
	must(b, sending.Wait())
	var workers []*exec.Cmd
	for _, n := range nodes {
		workers = append(workers, n.cmd)
	}
	m.measure(b, o.db, workers)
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
	m.measure(b, database, workers)
	for _, worker := range workers {
		must(b, worker.Wait())
	}
}
