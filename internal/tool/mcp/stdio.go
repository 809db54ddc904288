package mcp

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"tidebreak/internal/child"
)

const (
	maxFrame = 32 << 20
	// settleTime is how long a pipe has to finish what is under way before it is closed.
	settleTime = 200 * time.Millisecond
)

// A stdio is a server's process, as a transport. The SDK's own would end the
// session at the first line of output that isn't a message.
type stdio struct {
	cmd     *exec.Cmd
	process *child.Process
	printed *tail // standard error, and what isn't a message on standard output

	writing sync.Mutex
	input   *os.File
	output  *os.File
	lines   *bufio.Scanner
	ended   atomic.Bool
	called  atomic.Bool // a tool has been
}

func startStdio(cmd *exec.Cmd, printed *tail) (*stdio, error) {
	stdin, input, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer stdin.Close() //nolint:errcheck // The child has its own copy.
	output, stdout, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, input.Close())
	}
	defer stdout.Close() //nolint:errcheck // The child has its own copy.

	s := &stdio{cmd: cmd, printed: printed, input: input, output: output, lines: bufio.NewScanner(output)}
	s.lines.Buffer(make([]byte, 16<<10), maxFrame)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, s.printed
	if s.process, err = child.Start(cmd); err != nil {
		return nil, errors.Join(fmt.Errorf("%w. Check that it is a program for this system, and that its interpreter is installed.", err), input.Close(), output.Close())
	}
	return s, nil
}

func (s *stdio) Connect(context.Context) (sdk.Connection, error) { return s, nil }

func (*stdio) SessionID() string { return "" }

func (s *stdio) Read(context.Context) (jsonrpc.Message, error) {
	for s.lines.Scan() {
		line := s.lines.Bytes()
		if message, ok := parseLine(line); ok {
			return message, nil
		}
		_, _ = fmt.Fprintf(s.printed, "%s\n", line)
		if s.called.Load() && isBrokenReply(line) {
			s.ended.Store(true)
			return nil, errBrokenReply
		}
	}
	s.ended.Store(true)
	if errors.Is(s.lines.Err(), bufio.ErrTooLong) {
		return nil, fmt.Errorf("it sent a message over the limit of %d MiB: %w", maxFrame>>20, bufio.ErrTooLong)
	}
	return nil, io.EOF
}

var errBrokenReply = errors.New("it sent a reply that is not valid JSON-RPC")

// isBrokenReply tells a reply that a call would wait for in vain from a banner,
// and from the "method not found" with which sloppy servers answer a notification.
func isBrokenReply(line []byte) bool {
	has := func(text string) bool { return bytes.Contains(line, []byte(text)) }
	return bytes.HasPrefix(line, []byte("{")) && has(`"jsonrpc"`) && (has(`"result"`) || has(`"error"`) && !has("-32601"))
}

// parseLine finds the message in a line, even after a banner that had no newline.
func parseLine(line []byte) (jsonrpc.Message, bool) {
	start := bytes.IndexByte(line, '{')
	if start < 0 {
		return nil, false
	}
	message, err := jsonrpc.DecodeMessage(line[start:])
	return message, err == nil
}

func (s *stdio) Write(ctx context.Context, message jsonrpc.Message) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if request, ok := message.(*jsonrpc.Request); ok && request.Method == "tools/call" {
		s.called.Store(true)
	}
	data, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	// Half a message can't be taken back, so a server that has stopped reading is ended.
	written := make(chan struct{})
	defer close(written)
	defer context.AfterFunc(ctx, func() {
		select {
		case <-written:
		case <-time.After(settleTime):
			_ = s.Close()
		}
	})()
	s.writing.Lock()
	defer s.writing.Unlock()
	if _, err = s.input.Write(append(data, '\n')); err != nil {
		s.ended.Store(true)
	}
	return err
}

func (s *stdio) alive() bool {
	select {
	case <-s.process.Done():
		return false
	default:
		return !s.ended.Load()
	}
}

// Close ends the process. It may be called again, and concurrently.
func (s *stdio) Close() error {
	s.ended.Store(true)
	_ = s.input.Close()
	s.process.Close()
	_ = s.output.Close()
	return nil
}

// closeWith closes s when ctx ends, or soon after the process does: a
// descendant that escaped could otherwise keep a call waiting for ever.
func (s *stdio) closeWith(ctx context.Context) {
	defer s.Close() //nolint:errcheck // It can't fail.
	select {
	case <-ctx.Done():
		return
	case <-s.process.Done():
	}
	if !s.ended.Load() {
		select {
		case <-ctx.Done():
		case <-time.After(settleTime):
		}
	}
}

// explain ends the process, and adds to err how it ended and what it printed last.
func (s *stdio) explain(err error) error {
	hungUp := !s.alive()
	_ = s.Close()
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		err = fmt.Errorf("it did not answer in time (%w)", context.DeadlineExceeded)
	case answered(err), errors.Is(err, context.Canceled), errors.Is(err, bufio.ErrTooLong), errors.Is(err, errBrokenReply):
	case hungUp && (errors.Is(err, io.EOF) || errors.Is(err, sdk.ErrConnectionClosed) || isPipeError(err)):
		err = fmt.Errorf("it ended (%s)", s.cmd.ProcessState)
	}
	if printed := s.printed.String(); printed != "" {
		return fmt.Errorf("%w. It last printed:\n%s", err, printed)
	}
	return fmt.Errorf("%w.", err)
}

func isPipeError(err error) bool {
	_, ok := errors.AsType[*os.PathError](err)
	return ok
}
