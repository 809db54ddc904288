package desktop

import (
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
)

// A request is what a page posts. web/src/desktop/shell.ts is the other side.
type request struct {
	Key  string `json:"key"`
	ID   int    `json:"id"`
	Type string `json:"type"`

	URL     string `json:"url"`
	Path    string `json:"path"`
	Title   string `json:"title"`
	Body    string `json:"body"`
	Content []byte `json:"content"`
	On      *bool  `json:"on"`
	Ticket  string `json:"ticket"`
	Offset  int64  `json:"offset"`
}

// A reply answers a request, or is an event.
type reply struct {
	ID    int    `json:"id,omitzero"`
	Event string `json:"event,omitempty"`
	Value any    `json:"value,omitempty"`
	Error string `json:"error,omitempty"`
}

// A greeting tells a page where it is.
type greeting struct {
	Remote     bool   `json:"remote"`
	Borrowed   bool   `json:"borrowed"`
	Confined   bool   `json:"confined"`
	LastRemote string `json:"lastRemote,omitempty"`
}

// Hear takes a message from the window. Any frame can post one, so one without the key is dropped.
func (s *Shell) Hear(message string) {
	var r request
	p := s.current()
	if p == nil || json.Unmarshal([]byte(message), &r) != nil || subtle.ConstantTimeCompare([]byte(r.Key), []byte(p.key)) != 1 {
		return
	}
	value, err := s.answer(p, r)
	switch {
	case err != nil:
		s.send(p, reply{ID: r.ID, Error: err.Error()})
	case r.ID != 0:
		s.send(p, reply{ID: r.ID, Value: value})
	}
}

// send drops what is for a page that has gone, or another machine's would get it.
func (s *Shell) send(p *page, r reply) {
	if p.ctx.Err() == nil {
		encoded, _ := json.Marshal(r) // It holds only plain values, and its text is safe in a script.
		s.native.Run(fmt.Sprintf(`dispatchEvent(new CustomEvent("desktop", {detail: %s}))`, encoded))
	}
}

func (s *Shell) answer(p *page, r request) (any, error) {
	switch r.Type {
	case "hello":
		p.heeded.Store(0) // A page that reloads itself counts afresh.
		hello := greeting{Remote: p.remote, Borrowed: p.borrowed, Confined: p.confined.Load()}
		if path := p.wanted.Swap(nil); !p.greeted.Swap(true) && path != nil {
			s.send(p, reply{Event: "go", Value: within(*path)})
		}
		if !p.remote {
			hello.LastRemote = s.memory.Get().Remote
		}
		return hello, nil
	case "open":
		return nil, s.open(p, r.URL)
	case "notify":
		return nil, s.native.Notify(fmt.Sprintf("%.200s", r.Title), fmt.Sprintf("%.1000s", r.Body), r.Path)
	case "save":
		return nil, s.save(r.Path, r.Content)
	case "read":
		return p.readDropped(r.Ticket, r.Offset)
	case "apps":
		s.watchApps(p, r)
		return nil, nil
	case "beat":
		p.beat()
		return nil, nil
	case "local":
		s.ShowLocal("/")
		return nil, nil
	}
	switch {
	case p.remote:
	case r.Type == "attach":
		return nil, s.Attach(p.ctx, r.URL)
	case r.Type == "folder":
		return s.native.PickFolder()
	case r.Type == "login":
		return s.native.StartAtLogin(r.On)
	}
	return nil, errors.New("This window can't do that. Switch back to this computer, or update the desktop app.")
}

// open takes only what a browser or a mail program would, since the system runs a program for any other scheme.
func (s *Shell) open(p *page, link string) error {
	parsed, err := url.Parse(link)
	if err != nil || !slices.Contains([]string{"http", "https", "mailto"}, parsed.Scheme) {
		return errors.New("Only web and mail links can be opened.")
	}
	if p.remote {
		s.relaySignIn(p, parsed)
	}
	if err := s.native.Open(parsed.String()); err != nil {
		return fmt.Errorf("No browser could be opened (%w). Choose a default browser in your system's settings.", err)
	}
	return nil
}

func (s *Shell) save(name string, content []byte) error {
	path, err := s.native.PickFile(filepath.Base(name))
	if err != nil || path == "" {
		return err
	}
	return os.WriteFile(path, content, 0o666) //nolint:gosec // A download gets the user's usual mode.
}
