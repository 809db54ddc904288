package api

import (
	"context"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"tidebreak/internal/problem"
	"tidebreak/internal/team/users"
)

// A footprint is how much one user has stored, as last measured.
type footprint struct {
	mu       sync.Mutex
	bytes    int64
	measured time.Time
	took     time.Duration
}

func (s *Server) footprintOf(owner string) *footprint {
	known, _ := s.limits.footprints.LoadOrStore(owner, new(footprint))
	return known.(*footprint)
}

// checkRoom refuses a user who has filled their share of the server's disks, and counts what they are about to add.
func (s session) checkRoom(ctx context.Context, adding int64) error {
	if s.owner == users.OperatorID {
		return nil
	}
	f := s.footprintOf(s.owner)
	f.mu.Lock()
	age := time.Since(f.measured)
	needed, stale := f.measured.IsZero() || f.bytes > s.StoragePerUser && age > 2*f.took, age > max(10*time.Second, 200*f.took)
	if stale && !needed {
		select {
		case s.limits.toMeasure <- s.owner:
			f.measured = time.Now()
		default: // Their next request asks again.
		}
	}
	f.mu.Unlock()
	// Measuring reads every folder of theirs, so a request waits for it only the first time, or while they are freeing space.
	if needed {
		if err := s.measure(ctx, s.owner); err != nil {
			return err
		}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.bytes > s.StoragePerUser {
		return problem.DiskFull.Errorf("You have stored %s on this server, which allows each user %s. Delete chats, projects, apps or REST APIs that you no longer need, or ask an admin to raise TIDEBREAK_MEGABYTES_PER_USER. An upload that is in no chat goes after 14 days.",
			humanize.Bytes(uint64(f.bytes)), humanize.Bytes(uint64(s.StoragePerUser)))
	}
	f.bytes += adding
	return nil
}

// KeepMeasuring brings active users' footprints up to date, until ctx ends. Call it after [Server.Handler].
func (s *Server) KeepMeasuring(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case owner := <-s.limits.toMeasure:
			_ = s.measure(ctx, owner) // The old figure stands until it is stale again.
		}
	}
}

func (s *Server) measure(ctx context.Context, owner string) error {
	began, sum := time.Now(), s.Sources.Size(owner)
	for _, size := range []func(context.Context, string) (int64, error){s.Journal.Size, s.Projects.Size, s.Apps.Size, s.REST.Size} {
		bytes, err := size(ctx, owner)
		if err != nil {
			return err
		}
		sum += bytes
	}
	f := s.footprintOf(owner)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.bytes, f.measured, f.took = sum, time.Now(), time.Since(began)
	return nil
}
