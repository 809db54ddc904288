package db

import (
	"context"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"tidebreak/internal/sleep"
)

func TestADozingWatcherWakesForAnotherProcess(t *testing.T) {
	defer func(usual time.Duration) { alertTime = usual }(alertTime)
	alertTime = 3 * pollInterval / 2
	path := filepath.Join(t.TempDir(), SQLiteName)
	open := func() *DB {
		d, err := OpenSQLite(t.Context(), path)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = d.Close() })
		return d
	}
	watcher, other, heard := open(), open(), make(chan struct{}, 1)
	ctx, stop := context.WithTimeout(t.Context(), longestDoze/2)
	var watching sync.WaitGroup
	defer watching.Wait()
	defer stop()
	watching.Go(func() { _ = watcher.Watch(ctx, func([]string) { heard <- struct{}{} }) })
	<-heard
	sleep.For(ctx, 6*alertTime) // Only time makes it doze, and the system's watch can't run in synctest.
	if _, err := other.Exec(ctx, `INSERT INTO settings (owner, name, value) VALUES ('a', 'b', 'c')`); err != nil {
		t.Fatal(err)
	}
	select {
	case <-heard:
	case <-ctx.Done():
		t.Error("it slept on")
	}
}
