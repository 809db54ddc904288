package node

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	"tidebreak/internal/heap"
	"tidebreak/internal/problem"
	"tidebreak/internal/turn/journal"
	"tidebreak/web"
)

// drainTime is how long a node that leaves a cluster waits for the steps at hand. Most supervisors kill after 30 s.
const drainTime = 25 * time.Second

// Serve answers the API and the web app, and runs every chat that no command is running, until
// ctx ends. Without an address it takes the usual port, or else a free one.
func (n *Node) Serve(ctx context.Context, address string, ready func(Listening)) (err error) {
	dir := n.server.DataDir
	secure, err := n.openDoors()
	if err != nil {
		return err
	}
	if n.cluster == nil {
		sole := flock.New(filepath.Join(dir, "server.lock"))
		if locked, err := sole.TryLock(); err != nil {
			return err
		} else if !locked {
			return problem.Conflict.Errorf("%w. Run `tidebreak` to open it.", ErrServing)
		}
		defer func() { err = errors.Join(err, sole.Close()) }()
	}

	listener, detour, err := listen(ctx, address, filepath.Join(dir, "address"), secure != nil || n.server.Proxies != nil)
	if err != nil {
		return err
	}
	defer listener.Close()
	if secure != nil {
		listener = tls.NewListener(listener, secure)
	}
	token, err := keptRandom(filepath.Join(dir, "token")) // Clients outlive a restart.
	if err != nil {
		return err
	}
	listening := Listening{urlOf(listener, secure != nil), token, detour}
	encoded, err := json.Marshal(listening)
	if err != nil {
		return err
	}
	if err := writePrivate(filepath.Join(dir, "listen.json"), append(encoded, '\n')); err != nil {
		return err
	}
	defer func() {
		if now, _ := readListening(dir); now.URL == listening.URL { // Or else it is a later node's.
			_ = os.Remove(filepath.Join(dir, "listen.json")) // A crash leaves it too.
		}
	}()

	n.server.Log.Info("Tidebreak is serving.", "url", listening.URL, "version", Version(), "system", runtime.GOOS+"/"+runtime.GOARCH)
	defer n.server.Log.Info("Tidebreak has stopped.")
	n.server.OperatorToken = token
	return n.run(ctx, listener, n.server.Handler(web.Handler()), func() { ready(listening) })
}

// run serves until asked ends. A node of a cluster then drains first, and answers requests meanwhile.
func (n *Node) run(asked context.Context, listener net.Listener, handler http.Handler, ready func()) error {
	ctx, stop := context.WithCancel(context.WithoutCancel(asked))
	defer stop()
	group, ctx := errgroup.WithContext(ctx)
	leave, err := n.join(ctx)
	if err != nil {
		return err
	}
	defer leave()
	server := &http.Server{
		Handler:           n.observed(asked, handler),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 10 * time.Second,
		ErrorLog:          slog.NewLogLogger(n.server.Log.Handler(), slog.LevelWarn),
	}
	group.Go(func() error { return n.server.Journal.Watch(ctx) })
	group.Go(func() error { n.server.Schedules.Serve(ctx, n.server.Log); return nil })
	group.Go(func() error {
		if err := n.server.Journal.FinishDeleting(ctx); err != nil && ctx.Err() == nil {
			n.server.Log.Warn("A deleted chat's files could not be removed.", "error", err)
		}
		n.server.Index.KeepUp(ctx)
		return nil
	})
	group.Go(func() error { n.pruneServers(ctx); return nil })
	group.Go(func() error { n.server.Apps.KeepTidy(ctx); return nil })
	group.Go(func() error { n.shrinkAtRest(ctx); return nil })
	group.Go(func() error { n.server.KeepMeasuring(ctx); return nil })
	group.Go(func() error {
		defer stop()
		if n.cluster == nil {
			defer context.AfterFunc(asked, stop)()
			n.runner.Serve(ctx)
			return nil
		}
		heap.Spend()
		defer context.AfterFunc(asked, func() { time.AfterFunc(drainTime, stop) })()
		return n.cluster.Serve(asked.Done())
	})
	group.Go(func() error {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	ready()

	<-ctx.Done()
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	_ = server.Shutdown(grace) // Whoever is still connected after it is cut off.
	return errors.Join(server.Close(), group.Wait())
}

// shrinkAtRest gives memory back once after each spell of work, where Go would take many minutes over it.
func (n *Node) shrinkAtRest(ctx context.Context) {
	const quiet = 10 * time.Second
	changed, timer := n.server.Journal.ListChanges(journal.Everyone), time.AfterFunc(quiet, debug.FreeOSMemory)
	defer changed.Close()
	defer timer.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-changed.C:
			timer.Reset(quiet)
		}
	}
}
