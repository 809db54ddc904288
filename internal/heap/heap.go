// Package heap sets the pace of the garbage collector, unless GOGC does.
//
// Importing it puts the first collection off from 4 MB to 8. A short command then has
// none, which takes less memory than the two that it would have, and less time.
package heap

import (
	"os"
	"runtime"
	"runtime/debug"
	"sync/atomic"
)

var percent atomic.Int32 // once the first collection is over

// This runs before the libraries that allocate most are initialised, since it imports less than they do.
func init() {
	if os.Getenv("GOGC") == "" {
		percent.Store(100)
		debug.SetGCPercent(200)
		runtime.AddCleanup(new([32]byte), func(p *atomic.Int32) { debug.SetGCPercent(int(p.Load())) }, &percent)
	}
}

// Spend has a busy server spend memory sooner than time.
func Spend() {
	if percent.CompareAndSwap(100, 300) {
		debug.SetGCPercent(300)
	}
}
