package e2e

import (
	"bytes"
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
func (m *treadmill) measure(b *testing.B, databaseCPU func() float64, workers ...*exec.Cmd) {
	m.ready.Wait()
	cpu := func() (theirs, postgres float64) {
		for _, worker := range workers {
			theirs += cpuSeconds(strconv.Itoa(worker.Process.Pid))
		}
		return theirs, databaseCPU()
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
	if postgres > 0 {
		b.ReportMetric(100*postgres/(theirs+postgres), "%PostgreSQL")
	}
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

// load begins all turns, through each client in turn.
func (m *treadmill) load(b *testing.B, clients ...*api.Client) {
	inParallel(b, concurrentTurns, func(turn int) error {
		settings := api.ChatSettings{Model: "openai-compatible/mock", Folders: []permit.Folder{{Path: m.files}}}
		_, err := begin(b.Context(), clients[turn%len(clients)], settings, fmt.Sprintf("turn#%d#", turn))
		return err
	})
}

// BenchmarkThousandTurns needs -benchtime 1x.
func BenchmarkThousandTurns(b *testing.B) {
	m, u := newTreadmill(b), newUser(b, nil)
	u.env = append(u.env, "TIDEBREAK_OPENAI_COMPATIBLE_BASE_URL="+m.URL+"/v1")
	s := u.serve()
	m.load(b, s.client(b))
	m.measure(b, func() float64 { return 0 }, s.cmd)
}

// BenchmarkRestart kills a server in 1,000 turns of 10 steps so far, and times the next until all have asked the model again.
func BenchmarkRestart(b *testing.B) {
	var asked sync.WaitGroup
	m, u := newTreadmill(b), newUser(b, nil)
	close(m.begin)
	halting := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.Body = io.NopCloser(bytes.NewReader(body)); bytes.Count(body, []byte(`"tool_call_id"`)) < 10 {
			m.ServeHTTP(w, r)
			return
		}
		asked.Done()
		<-r.Context().Done()
	}))
	b.Cleanup(halting.Close)
	u.env = append(u.env, "TIDEBREAK_OPENAI_COMPATIBLE_BASE_URL="+halting.URL+"/v1")
	asked.Add(concurrentTurns)
	s := u.serve()
	m.load(b, s.client(b))
	asked.Wait()
	s.kill()
	asked.Add(concurrentTurns)
	for b.Loop() { // Once: a turn that is resumed three times without progress fails.
		u.serve()
		asked.Wait()
	}
}
