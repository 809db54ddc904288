package node

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"tidebreak/internal/turn/chat"
)

// observed counts requests, and adds what operators ask: /readyz, which a load balancer
// probes under whatever name it likes, and /metrics. Call it before any turn runs.
func (n *Node) observed(asked context.Context, next http.Handler) http.Handler {
	set := metrics.NewSet()
	n.countTurns(set)
	scrape := n.server.ForScrapers(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { n.writeMetrics(r.Context(), w, set) }))
	requests := set.NewPrometheusHistogram("tidebreak_http_request_duration_seconds")
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/readyz":
			n.answerProbe(asked, w, r)
		case "/metrics":
			scrape.ServeHTTP(w, r)
		default:
			began, response := time.Now(), &statusWriter{ResponseWriter: w}
			next.ServeHTTP(response, r)
			set.GetOrCreateCounter(fmt.Sprintf(`tidebreak_http_requests_total{code="%d"}`, cmp.Or(response.status, http.StatusOK))).Inc()
			if response.status != http.StatusSwitchingProtocols {
				requests.UpdateDuration(began)
			}
		}
	})
}

func (n *Node) answerProbe(asked context.Context, w http.ResponseWriter, r *http.Request) {
	switch {
	case asked.Err() != nil:
		http.Error(w, "This node is draining.", http.StatusServiceUnavailable)
	case n.ping(r.Context()) != nil:
		http.Error(w, "The database is not answering.", http.StatusServiceUnavailable)
	default:
		_, _ = w.Write([]byte("ready\n")) // The client has gone.
	}
}

// ping waits neither behind turns nor for long.
func (n *Node) ping(ctx context.Context) error {
	if n.cluster == nil {
		return n.server.DB.Ping(ctx)
	}
	_, err := n.cluster.Load(ctx)
	return err
}

func (n *Node) countTurns(set *metrics.Set) {
	j, appends := n.server.Journal, set.NewPrometheusHistogramExt("tidebreak_append_duration_seconds", metrics.ExponentialBuckets(0.00025, 2, 16))
	j.Appended = func(took time.Duration) { appends.Update(took.Seconds()) }
	log := j.Ended
	j.Ended = func(id, model string, end chat.TurnEnded) {
		set.GetOrCreateCounter(fmt.Sprintf("tidebreak_turns_total{outcome=%q}", end.Outcome)).Inc()
		log(id, model, end)
	}
}

func (n *Node) writeMetrics(ctx context.Context, w http.ResponseWriter, set *metrics.Set) {
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	metrics.ExposeMetadata(true)
	set.WritePrometheus(w)
	metrics.WriteProcessMetrics(w)
	if n.cluster == nil {
		return
	}
	pool, up := n.server.DB.Postgres().Stat(), 0.0
	load, err := n.cluster.Load(ctx)
	if err == nil {
		up = 1
		metrics.WriteGaugeFloat64(w, "tidebreak_nodes", float64(load.Nodes))
		metrics.WriteGaugeFloat64(w, "tidebreak_turns_waiting", float64(load.Waiting))
	}
	metrics.WriteGaugeFloat64(w, "tidebreak_database_up", up)
	metrics.WriteGaugeFloat64(w, "tidebreak_turns_working", float64(load.Working))
	metrics.WriteCounterFloat64(w, "tidebreak_turns_taken_over_total", float64(load.TookOver))
	metrics.WriteGaugeFloat64(w, "tidebreak_database_connections_in_use", float64(pool.AcquiredConns()))
	metrics.WriteCounterFloat64(w, "tidebreak_database_wait_seconds_total", pool.EmptyAcquireWaitTime().Seconds())
}

type statusWriter struct {
	http.ResponseWriter
	status int
}

func (w *statusWriter) WriteHeader(status int) {
	w.status = status
	w.ResponseWriter.WriteHeader(status)
}

func (w *statusWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
