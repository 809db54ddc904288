package db

import (
	"context"
	"strings"
	"sync"
	"time"

	"tidebreak/internal/sleep"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	maxPayload = 7900 // PostgreSQL takes under 8,000 bytes
	// newsInterval gathers topics under load. The first after a lull goes at once.
	newsInterval = 25 * time.Millisecond
	// quietLimit is how long a listener hears nothing before it checks its connection.
	quietLimit = 10 * time.Second
)

// news carries topics between processes. They are sent after their commits and
// together, since a NOTIFY makes all transactions that have one commit in turn.
type news struct {
	pool   *pgxpool.Pool
	sender string

	mu      sync.Mutex
	topics  map[string]bool
	due     chan struct{}
	stop    context.CancelFunc
	sending sync.WaitGroup
}

func newNews(pool *pgxpool.Pool) *news {
	ctx, stop := context.WithCancel(context.Background())
	n := &news{pool: pool, sender: pool.Config().ConnConfig.RuntimeParams["application_name"], topics: map[string]bool{}, due: make(chan struct{}, 1), stop: stop}
	n.sending.Go(func() {
		defer n.flush()
		for {
			select {
			case <-ctx.Done():
				return
			case <-n.due:
			}
			if n.flush() {
				time.Sleep(newsInterval)
			} else {
				time.Sleep(awayInterval)
			}
		}
	})
	return n
}

func (n *news) add(topics []string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, topic := range topics {
		n.topics[topic] = true
	}
	select {
	case n.due <- struct{}{}:
	default:
	}
}

// flush reports whether all was sent. What wasn't is kept.
func (n *news) flush() bool {
	n.mu.Lock()
	gathered := n.topics
	n.topics = map[string]bool{}
	n.mu.Unlock()
	if len(gathered) == 0 {
		return true
	}
	var topics []string
	payloads := []string{n.sender}
	for topic := range gathered {
		if len(payloads[len(payloads)-1])+len(topic) >= maxPayload {
			payloads = append(payloads, n.sender)
		}
		payloads[len(payloads)-1] += "\n" + topic
		topics = append(topics, topic)
	}
	ctx, cancel := context.WithTimeout(context.Background(), connectTimeout)
	defer cancel()
	_, err := n.pool.Exec(ctx, `SELECT set_config('synchronous_commit', 'off', true), pg_notify('tidebreak', payload) FROM unnest($1::text[]) payload`, payloads)
	if err != nil {
		n.add(topics)
	}
	return err == nil
}

func (n *news) close() {
	n.stop()
	n.sending.Wait()
}

// listen connects again for as long as it takes, and then says that anything may have changed.
func (n *news) listen(ctx context.Context, changed func([]string)) {
	for ctx.Err() == nil {
		if conn, err := pgx.ConnectConfig(ctx, n.pool.Config().ConnConfig); err == nil {
			n.listenOn(ctx, conn, changed)
			_ = conn.Close(ctx) // It only read.
		}
		sleep.For(ctx, awayInterval)
	}
}

func (n *news) listenOn(ctx context.Context, conn *pgx.Conn, changed func([]string)) {
	within := func(limit time.Duration, do func(context.Context) error) error {
		ctx, cancel := context.WithTimeout(ctx, limit)
		defer cancel()
		return do(ctx)
	}
	if within(connectTimeout, func(ctx context.Context) error { _, err := conn.Exec(ctx, `LISTEN tidebreak`); return err }) != nil {
		return
	}
	changed([]string{Everything})
	hear := func(ctx context.Context) error {
		note, err := conn.WaitForNotification(ctx)
		if err != nil {
			return err
		}
		if lines := strings.Split(note.Payload, "\n"); lines[0] != n.sender {
			changed(lines[1:])
		}
		return nil
	}
	for within(quietLimit, hear) == nil || within(connectTimeout, conn.Ping) == nil { //nolint:revive // The condition does the work.
	}
}
