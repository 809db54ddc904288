package desktop

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"tidebreak/internal/source"
)

// A droppedFile is all that a page learns of one: it reads by the ticket, and can name no path.
type droppedFile struct {
	Name   string `json:"name"`
	Ticket string `json:"ticket"`
}

// Drop offers the page the files of a text/uri-list, which the user dragged from another program.
func (s *Shell) Drop(uris string) {
	p := s.current()
	var files []droppedFile
	for line := range strings.Lines(uris) {
		if uri, err := url.Parse(strings.TrimSpace(line)); p != nil && err == nil && uri.Scheme == "file" {
			file := droppedFile{filepath.Base(uri.Path), rand.Text()}
			p.dropped.Store(file.Ticket, uri.Path)
			files = append(files, file)
		}
	}
	if files != nil {
		s.send(p, reply{Event: "dropped", Value: files})
	}
}

// pieceSize keeps each script short, since a reply is one.
const pieceSize = 1 << 20

// readDropped returns a piece of a file. The empty one at its end uses the ticket up.
func (p *page) readDropped(ticket string, offset int64) ([]byte, error) {
	stored, _ := p.dropped.LoadAndDelete(ticket)
	path, ok := stored.(string)
	if !ok {
		return nil, errors.New("Drop it again.")
	}
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil, fmt.Errorf("It can't be read: %w.", errors.Unwrap(err))
	case !info.Mode().IsRegular():
		return nil, errors.New("It is not a file. To work on a folder, connect it.")
	case info.Size() > source.MaxFile:
		return nil, fmt.Errorf("It is over the limit of %d MiB. Split it.", source.MaxFile>>20)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("It can't be read: %w.", errors.Unwrap(err))
	}
	defer file.Close() //nolint:errcheck // It was only read.
	piece, err := io.ReadAll(io.NewSectionReader(file, offset, pieceSize))
	if len(piece) > 0 {
		p.dropped.Store(ticket, path)
	}
	return piece, err
}
