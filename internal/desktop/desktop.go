// Package desktop is what the desktop app decides, apart from any toolkit: which
// machine its window shows, what that page may ask of this computer, and when an app has frozen it.
//
// The window shows the same web app as a browser does. A page is heard only with the
// key of its own load, which no frame in it has. A remote machine's page can't make
// this computer do more than a web page could.
package desktop

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"sync"
	"time"

	"tidebreak/internal/node"
)

// Native is the window and the system around it. Its methods may be called from any goroutine.
type Native interface {
	// Load ends the page, even a frozen one, and shows another. It reports whether that can reach no other host.
	Load(url string) (confined bool)
	Run(script string)
	SetTitle(title string)
	Show()

	// Ask shows a dialog, whose default is no. Without a Yes, it only tells.
	Ask(context.Context, Question) bool
	// PickFolder and PickFile return "" if the user cancels.
	PickFolder() (string, error)
	PickFile(suggested string) (string, error)
	Open(url string) error
	// Notify shows a notification. A click on it calls [Shell.Go] with the path.
	Notify(title, body, path string) error
	// StartAtLogin changes that, unless on is nil, and reports how it is.
	StartAtLogin(on *bool) (bool, error)
}

// A Question is a dialog of the system's.
type Question struct{ Title, Text, Yes, No string }

// A Shell joins one window to a node. It is safe for concurrent use.
type Shell struct {
	node   *node.Node
	native Native
	log    *slog.Logger
	memory *Memory
	chores sync.WaitGroup

	mu   sync.Mutex
	ctx  context.Context // of Run
	page *page
	// borrowed says that a command serves the data folder, and not this process.
	borrowed bool
}

// New returns a shell that has yet to run.
func New(n *node.Node, native Native, memory *Memory, log *slog.Logger) *Shell {
	s := &Shell{node: n, native: native, memory: memory, log: log}
	n.ConfirmPrograms(s.confirm)
	return s
}

// Recall reads what the desktop app remembers of a data folder.
func Recall(dataDir string) *Memory { return recall(filepath.Join(dataDir, "desktop.json")) }

// takeOverEvery is how often it looks whether a command's server has gone.
const takeOverEvery = 2 * time.Second

// Run serves the node and fills the window, until ctx ends. It calls ready once the window can be used.
func (s *Shell) Run(ctx context.Context, ready func()) error {
	ctx, cancel := context.WithCancel(ctx)
	defer func() {
		s.mu.Lock()
		cancel()
		s.mu.Unlock()
		s.chores.Wait()
	}()
	s.mu.Lock()
	s.ctx = ctx
	s.mu.Unlock()
	first := true
	serving := func(borrowed bool) {
		s.mu.Lock()
		changed, local := s.borrowed != borrowed, s.page == nil || !s.page.remote
		s.borrowed = borrowed
		s.mu.Unlock()
		if first {
			s.spawn(func() { s.resume(ctx); ready() })
		} else if changed && local {
			s.ShowLocal("/")
		}
		first = false
	}
	for {
		err := s.node.Serve(ctx, "", func(listening node.Listening) {
			if serving(false); listening.Detour != "" {
				s.spawn(func() { s.tell(ctx, "Tidebreak's port is in use", errors.New(listening.Detour)) })
			}
		})
		if !errors.Is(err, node.ErrServing) {
			return err
		}
		serving(true)
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(takeOverEvery):
		}
	}
}

// spawn starts a chore, unless Run is ending: a page may still be heard then.
func (s *Shell) spawn(chore func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx.Err() == nil {
		s.chores.Go(chore)
	}
}

// tell shows a failure that no page can.
func (s *Shell) tell(ctx context.Context, title string, err error) {
	s.log.Warn(title, "error", err)
	s.native.Ask(ctx, Question{Title: title, Text: err.Error(), No: "OK"})
}
