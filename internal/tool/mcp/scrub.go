package mcp

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// A shorter value is a setting such as "1" or "debug", which would blot out half the text.
const minSecret = 8

// A scrubber takes a server's secrets out of what the server says.
type scrubber struct {
	mu    sync.RWMutex
	forms []string // the longest first, so that one secret inside another leaves nothing
}

func (s *scrubber) learn(secrets ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, secret := range secrets {
		if len(secret) < minSecret || isPath(secret) {
			continue
		}
		quoted := encode(secret)
		for _, form := range []string{secret, quoted[1 : len(quoted)-1], url.QueryEscape(secret)} {
			if !slices.Contains(s.forms, form) {
				s.forms = append(s.forms, form)
			}
		}
	}
	slices.SortFunc(s.forms, func(a, b string) int { return len(b) - len(a) })
}

// isPath spares a variable such as NOTES_DIR: the model needs the paths in results.
func isPath(value string) bool {
	if !filepath.IsAbs(value) {
		return false
	}
	_, err := os.Stat(value)
	return err == nil
}

func (s *scrubber) text(text string) string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, form := range s.forms {
		text = strings.ReplaceAll(text, form, "[hidden]")
	}
	return text
}

// maxErrorText bounds what a server can make us store and show as a problem.
const maxErrorText = 4 << 10

func (s *scrubber) error(err error) error {
	if err == nil {
		return nil
	}
	text := s.text(err.Error())
	return reworded{strings.ToValidUTF8(text[:min(len(text), maxErrorText)], ""), err}
}

// A reworded error is still its cause, for errors.Is.
type reworded struct {
	text  string
	cause error
}

func (r reworded) Error() string { return r.text }
func (r reworded) Unwrap() error { return r.cause }
