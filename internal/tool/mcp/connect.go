package mcp

import (
	"context"
	"errors"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"tidebreak/internal/problem"
)

// startTimeout leaves room for the download in a first run of npx or uvx.
const startTimeout = 3 * time.Minute

// lastInitializeVersion is the newest protocol that begins with `initialize`.
const lastInitializeVersion = "2025-11-25"

var errClosed = errors.New("Tidebreak is shutting down")

// A connection is a running server that has shaken hands.
type connection struct {
	config  Config
	pipe    *stdio
	session *sdk.ClientSession
}

func (c *connection) close() {
	_ = c.pipe.Close() // First, or the session would wait for its calls.
	_ = c.session.Close()
}

// connect opens with `initialize`, and tries `server/discover` only if that is
// refused. In the other order, a server that ignores the probe could not be
// told from one that is still downloading, and some die of it.
func (s *Servers) connect(ctx context.Context, name string, config Config) (*connection, error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	c, err := s.shakeHands(ctx, name, config, lastInitializeVersion)
	if answered(err) {
		if c, err := s.shakeHands(ctx, name, config, ""); err == nil {
			return c, nil
		}
	}
	return c, err
}

func (s *Servers) shakeHands(ctx context.Context, name string, config Config, protocol string) (*connection, error) {
	pipe, err := s.launch(ctx, config)
	if err != nil {
		return nil, problem.Unavailable.Errorf("The MCP server %q could not be started: %w", name, err)
	}
	client := sdk.NewClient(
		&sdk.Implementation{Name: "tidebreak", Version: s.version},
		&sdk.ClientOptions{Capabilities: &sdk.ClientCapabilities{}})
	session, err := client.Connect(ctx, pipe, &sdk.ClientSessionOptions{ProtocolVersion: protocol})
	if err != nil {
		return nil, unusable(name, "did not finish the handshake", pipe.explain(err))
	}
	return &connection{config: config, pipe: pipe, session: session}, nil
}

// launch starts a server's process, which Close will end and wait for.
func (s *Servers) launch(ctx context.Context, config Config) (*stdio, error) {
	cmd, err := command(ctx, config)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.lifetime.Err() != nil {
		return nil, errClosed
	}
	pipe, err := startStdio(cmd, forwardedValues(config))
	if err != nil {
		return nil, err
	}
	s.children.Go(func() { pipe.closeWith(s.lifetime) })
	return pipe, nil
}

// answered reports whether err is a server's own reply, and not the lack of one.
func answered(err error) bool {
	_, ok := errors.AsType[*jsonrpc.Error](err)
	return ok && !errors.Is(err, sdk.ErrConnectionClosed)
}

func unusable(name, what string, cause error) error {
	return problem.Unavailable.Errorf(
		"The MCP server %q %s: %w\nCheck that its command runs in a terminal and serves MCP over stdio, and forward any variable that it needs with --env-from.",
		name, what, cause)
}
