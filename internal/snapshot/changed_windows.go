package snapshot

import (
	"io/fs"
	"time"
)

// ChangeTime is as near as Windows comes to a time that a command can't set back.
func ChangeTime(info fs.FileInfo) time.Time { return info.ModTime() }
