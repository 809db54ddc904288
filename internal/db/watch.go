package db

import (
	"context"
	"runtime"
	"time"

	"github.com/fsnotify/fsnotify"

	"tidebreak/internal/sleep"
)

const (
	// pollInterval is how soon another process's commit is noticed.
	pollInterval = 100 * time.Millisecond
	// longestDoze covers a disk that takes longer than alertTime to sync.
	longestDoze = time.Minute
)

// alertTime is how long polling goes on after a write to SQLite's log, whose commit shows only once it is synced.
var alertTime = 5 * time.Second

// watch polls only while the database is being written to, so an idle server costs nothing.
func (w *writer) watch(ctx context.Context, changed func([]string)) error {
	seen := int64(-1)
	// A short command ends here, and so never pays for the system's watch.
	if err := w.poll(ctx, alertTime, &seen, changed); err != nil {
		return err
	}
	log, err := fsnotify.NewWatcher()
	if err == nil {
		defer log.Close() //nolint:errcheck // It only watched.
		err = log.Add(w.path + "-wal")
	}
	dozes := err == nil && runtime.GOOS != "windows" // which tells late of writes to a file that stays open
	for span := alertTime; ; {
		if err := w.poll(ctx, span, &seen, changed); err != nil {
			return err
		}
		if span = alertTime; dozes {
			select {
			case <-ctx.Done():
			case <-log.Events:
			case <-log.Errors: //nolint:errcheck // There were too many events.
			case <-time.After(longestDoze):
				span = 0
			}
		}
	}
}

// poll relies on data_version, which a connection's own commits leave alone. It looks at least once.
func (w *writer) poll(ctx context.Context, span time.Duration, seen *int64, changed func([]string)) error {
	for until := time.Now().Add(span); ; {
		free := w.groups.occupy()
		version, err := One(ctx, &w.tx, Column[int64], "PRAGMA data_version")
		if free(); err != nil {
			return explain(w.path, err)
		}
		if version != *seen {
			*seen = version
			changed([]string{Everything})
		}
		if !sleep.For(ctx, pollInterval) || time.Now().After(until) {
			return ctx.Err()
		}
	}
}
