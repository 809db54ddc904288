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

// checkRoom refuses a user who has filled their share of the server's disks, and counts what they are about to add.
func (s session) checkRoom(ctx context.Context, adding int64) error {
	if s.owner == users.OperatorID {
		return nil
	}
	known, _ := s.limits.footprints.LoadOrStore(s.owner, new(footprint))
	f := known.(*footprint)
	f.mu.Lock()
	defer f.mu.Unlock()
	// Measuring reads every folder of theirs, so it is rare unless they are waiting for space to be freed.
	if age := time.Since(f.measured); age > max(10*time.Second, 200*f.took) || f.bytes > s.StoragePerUser && age > 2*f.took {
		began := time.Now()
		chats, err := s.Journal.Size(ctx, s.owner)
		if err != nil {
			return err
		}
		apps, err := s.Apps.Size(ctx, s.owner)
		if err != nil {
			return err
		}
		f.bytes, f.measured, f.took = chats+apps+s.Sources.Size(s.owner), time.Now(), time.Since(began)
	}
	if f.bytes > s.StoragePerUser {
		return problem.DiskFull.Errorf("You have stored %s on this server, which allows each user %s. Delete chats or apps that you no longer need, or ask an admin to raise TIDEBREAK_MEGABYTES_PER_USER. An upload that is in no chat goes after 14 days.",
			humanize.Bytes(uint64(f.bytes)), humanize.Bytes(uint64(s.StoragePerUser)))
	}
	f.bytes += adding
	return nil
}
