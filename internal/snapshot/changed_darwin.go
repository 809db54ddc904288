package snapshot

import (
	"io/fs"
	"syscall"
	"time"
)

// ChangeTime is one that a command can't set back.
func ChangeTime(info fs.FileInfo) time.Time {
	return time.Unix(info.Sys().(*syscall.Stat_t).Ctimespec.Unix())
}
