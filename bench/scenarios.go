//go:build linux

package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

func (j *job) scenario() error {
	// Every scenario follows one first run, which pays for migrations and caches.
	first := j.run(j.Timeout, "run", "kit:text:1")
	if err := os.WriteFile(j.path("first-request.json"), j.model.first, 0o644); err != nil {
		return err
	}
	if err := first.check(0); err != nil {
		return err
	}
	switch j.Scenario {
	case "oneshot":
		return j.oneshot(first)
	case "fsync":
		return j.fsync()
	case "stream":
		return j.stream()
	case "crash":
		return j.crash(500 * time.Millisecond)
	case "crash0":
		return j.crash(0)
	case "approval":
		return j.approval()
	}
	if n, err := strconv.Atoi(strings.TrimPrefix(j.Scenario, "turn")); err == nil && n > 0 {
		return j.turn(n)
	}
	return fmt.Errorf("no scenario %q", j.Scenario)
}

// repeat runs a text turn n times and returns the medians.
func (j *job) repeat(n, deltas int) (wall, toRequest, cpu time.Duration, rss int64, err error) {
	var walls, toRequests, cpus []time.Duration
	var peaks []int64
	for range n {
		p := j.run(j.Timeout, "run", fmt.Sprint("kit:text:", deltas))
		if err = p.check(0); err != nil {
			return
		}
		if strings.Count(readFile(p.log), strings.TrimSpace(delta)) < deltas {
			err = fmt.Errorf("the answer is missing or cut short in %s", p.log)
			return
		}
		walls, toRequests = append(walls, p.wall), append(toRequests, p.steps[0].at.Sub(p.began))
		cpus, peaks = append(cpus, p.cpu), append(peaks, p.rss)
	}
	return quantile(walls, .5), quantile(toRequests, .5), quantile(cpus, .5), quantile(peaks, .5), nil
}

func (j *job) oneshot(first *proc) error {
	wall, toRequest, cpu, rss, err := j.repeat(7, 1)
	if err != nil {
		return err
	}
	j.report("first request", "%d B", first.steps[0].size)
	j.report("one-shot: first run ever", "%s", dur(first.wall))
	j.report("one-shot: to request / to exit", "%s / %s", dur(toRequest), dur(wall))
	j.report("one-shot: CPU / RSS", "%s / %s", dur(cpu), size(rss))
	return nil
}

func (j *job) stream() error {
	wall, _, cpu, rss, err := j.repeat(3, 20000)
	if err == nil {
		j.report("20,000 deltas: wall / CPU / RSS", "%s / %s / %s", dur(wall), dur(cpu), size(rss))
	}
	return err
}

func (j *job) turn(n int) error {
	before := diskUse(j.path("home"))
	p := j.run(j.Timeout, "run", fmt.Sprint("kit:echo:", n))
	if len(p.steps) < 2 {
		return p.check(n)
	}
	var gaps []time.Duration
	var busy time.Duration
	var valid, stable int
	for _, s := range p.steps[1:] {
		gaps, busy = append(gaps, s.gap), busy+s.busy
		if s.valid {
			valid++
		}
		if s.stable {
			stable++
		}
	}
	row, edge := fmt.Sprint(n, " steps: "), min(50, len(gaps))
	j.report(row+"wall / CPU / RSS", "%s / %s / %s", dur(p.wall), dur(p.cpu), size(p.rss))
	j.report(row+"gap median / p99", "%s / %s", dur(quantile(gaps, .5)), dur(quantile(gaps, .99)))
	j.report(row+"gap first 50, last 50", "%s, %s", dur(quantile(gaps[:edge], .5)), dur(quantile(gaps[len(gaps)-edge:], .5)))
	j.report(row+"disk growth", "%s", size(diskUse(j.path("home"))-before))
	j.report(row+"valid / stable prefix", "%d / %d of %d", valid, stable, len(gaps))
	j.report(row+"mock's share of wall", "%s", dur(busy))
	return p.check(n)
}

// fsync subtracts a short turn from a longer one, which cancels start and exit.
func (j *job) fsync() error {
	const short, long = 10, 60
	calls := map[int]int{}
	for _, n := range []int{short, long} {
		out := j.path(fmt.Sprint("strace-", n))
		strace := []string{"strace", "-f", "-c", "--seccomp-bpf", "-e", "trace=fsync,fdatasync", "-o", out}
		if err := j.wait(j.start(strace, "run", fmt.Sprint("kit:echo:", n)), j.Timeout).check(n); err != nil {
			return err
		}
		for line := range strings.Lines(readFile(out)) {
			if f := strings.Fields(line); len(f) > 4 && f[len(f)-1] == "total" {
				calls[n], _ = strconv.Atoi(f[3])
			}
		}
	}
	j.report("fsyncs per step (in 10, 60 steps)", "%.2f (%d, %d)", float64(max(0, calls[long]-calls[short]))/(long-short), calls[short], calls[long])
	return nil
}

// crash kills the peer, and only the peer, this long after step 5's side effect.
func (j *job) crash(delay time.Duration) error {
	effects := func() []string { return strings.Fields(readFile(j.path("effects"))) }
	p := j.start(nil, "run", "kit:append:10")
	if !p.until(func() bool { return len(effects()) >= slowStep }) {
		return fmt.Errorf("step %d was not reached: see %s", slowStep, p.log)
	}
	j.wait(p, delay)
	row := fmt.Sprintf("kill %dms into call: ", delay.Milliseconds())
	time.Sleep(time.Second)
	during := survivors()
	time.Sleep(slowMS * time.Millisecond)
	j.report(row+"orphans at 1s, 4s", "%v, %v", during, survivors())

	how := "on reopening"
	if p = j.run(20*time.Second, "reopen"); len(p.steps) == 0 {
		how = "after a new message"
		p = j.run(j.Timeout, "continue", "continue")
	}
	if len(p.steps) == 0 || !p.steps[0].script {
		j.report(row+"turn goes on", "no: chat lost")
		return nil
	}
	if !p.finished() {
		how += ", unfinished"
	}
	s := p.steps[0]
	j.report(row+"turn goes on", "%s", how)
	j.report(row+"next request", "valid=%t, stable prefix=%t, %d of %d earlier results kept", s.valid, s.stable, min(s.real, slowStep-1), slowStep-1)
	j.report(row+"model is told", "%.100s", cmp.Or(strings.Join(s.madeUp, " "), "nothing"))

	var repeats []string
	seen := map[string]string{}
	for _, line := range effects() {
		n, id, _ := strings.Cut(line, "/")
		if seen[n] == id {
			repeats = append(repeats, "step "+n+" (peer replayed it)")
		} else if seen[n] != "" {
			repeats = append(repeats, "step "+n+" (model asked again)")
		}
		seen[n] = id
	}
	j.report(row+"ran twice", "%s", cmp.Or(strings.Join(repeats, ", "), "nothing"))
	return nil
}

// approval kills the peer while a call waits for approval, then reopens it.
func (j *job) approval() error {
	const row, mark = "approval pending at kill", "KIT-PENDING"
	p := j.start(nil, "ask", "kit:append:1")
	if !p.until(func() bool { return p.printed(mark) }) {
		if j.wait(p, 0).printed("KIT-UNSUPPORTED") {
			j.report(row, "not tested")
			return nil
		}
		return fmt.Errorf("no approval was asked for: see %s", p.log)
	}
	j.wait(p, 500*time.Millisecond)
	time.Sleep(time.Second)
	p = j.start(nil, "pending")
	p.until(func() bool { return p.printed(mark) || p.printed("KIT-NONE") })
	switch j.wait(p, 0); {
	case readFile(j.path("effects")) != "":
		j.report(row, "RAN UNAPPROVED")
	case p.printed(mark):
		j.report(row, "still pending")
	case p.printed("KIT-NONE"):
		j.report(row, "gone")
	default:
		return fmt.Errorf("no verdict: see %s", p.log)
	}
	return nil
}

func quantile[T cmp.Ordered](values []T, q float64) T {
	return slices.Sorted(slices.Values(values))[int(q*float64(len(values)-1)+.5)]
}

func dur(d time.Duration) string {
	switch {
	case d >= time.Second:
		return fmt.Sprintf("%.2f s", d.Seconds())
	case d >= 10*time.Millisecond:
		return fmt.Sprintf("%.0f ms", d.Seconds()*1e3)
	}
	return fmt.Sprintf("%.1f ms", d.Seconds()*1e3)
}

func size(n int64) string {
	if n < 10e6 {
		return fmt.Sprintf("%.2f MB", float64(n)/1e6)
	}
	return fmt.Sprintf("%.0f MB", float64(n)/1e6)
}
