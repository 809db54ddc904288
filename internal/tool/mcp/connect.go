package mcp

import (
	"context"
	"errors"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"tidebreak/internal/oauth"
	"tidebreak/internal/problem"
	"tidebreak/internal/scrub"
)

const (
	// localStartTimeout leaves room for the download in a first run of npx or uvx.
	localStartTimeout  = 3 * time.Minute
	remoteStartTimeout = time.Minute
	// lastInitializeVersion is the newest protocol that begins with `initialize`.
	lastInitializeVersion = "2025-11-25"
)

func (c Config) startTimeout() time.Duration {
	if c.remote() {
		return min(c.timeout(), remoteStartTimeout)
	}
	return localStartTimeout
}

// A link is what carries a session: a process, or HTTP.
type link interface {
	alive() bool
	// explain words a failure as the end of a sentence about the server.
	explain(err error) error
	Close() error
}

// A connection is a session with a server, as it was configured then.
type connection struct {
	record
	hidden      *scrub.Scrubber
	program     string
	oauth       *oauth.Client // nil for a local server
	printed     *tail         // nil for a remote server
	calls       calls
	listChanged chan struct{}
	ailing      atomic.Bool // its last request was reported as a fault of the server's

	ctx     context.Context // ends with the connection, and says why
	end     context.CancelCauseFunc
	link    link
	session *sdk.ClientSession
}

var errHungUp = errors.New("the connection was closed")

func (c *connection) close() {
	c.end(errHungUp) // First, or the session would wait for its calls.
	if c.link != nil {
		_ = c.link.Close()
	}
	if c.session != nil {
		_ = c.session.Close()
	}
}

func (c *connection) alive() bool { return c.ctx.Err() == nil && c.link.alive() }

// connect returns a connection even with an error: a closed one, which knows what was printed.
func (s *Servers) connect(ctx context.Context, slot *slot, r record) (*connection, error) {
	c := &connection{record: r, hidden: &scrub.Scrubber{}, listChanged: make(chan struct{}, 1)}
	c.ctx, c.end = context.WithCancelCause(slot.ctx)
	ctx, cancel := context.WithTimeout(ctx, r.config.startTimeout())
	defer cancel()
	defer context.AfterFunc(c.ctx, cancel)()

	secrets, err := s.secretsOf(ctx, r)
	if err == nil {
		err = s.permitted(ctx, r)
	}
	c.hidden.Learn(secrets.credentials()...)
	for name, value := range secrets.Env {
		learnVariable(c.hidden, name, value)
	}
	switch {
	case c.ctx.Err() != nil:
		err = context.Cause(c.ctx)
	case err != nil:
	case r.config.remote():
		err = s.connectRemote(ctx, c, secrets)
	default:
		err = s.connectLocal(ctx, c, secrets)
		slot.printed.Store(c.printed)
	}
	if err != nil {
		if !errors.Is(ctx.Err(), context.Canceled) {
			// Later lines are what the server printed, which may be anything.
			reason, _, _ := strings.Cut(c.hidden.Text(err.Error()), "\n")
			s.options.Log.Info("An MCP server could not be connected to.", "server", r.name, "error", strings.TrimSuffix(reason, " It last printed:"))
		}
		c.close()
	}
	return c, err
}

// connectLocal opens with `initialize`, and tries `server/discover` only if that is
// refused. In the other order, a server that ignores the probe could not be
// told from one that is still downloading, and some die of it.
func (s *Servers) connectLocal(ctx context.Context, c *connection, secrets Secrets) error {
	for _, name := range c.config.EnvFrom {
		if name != "PATH" {
			learnVariable(c.hidden, name, os.Getenv(name))
		}
	}
	c.printed = &tail{hidden: c.hidden}
	err := s.launch(ctx, c, secrets, lastInitializeVersion)
	if answered(err) && s.launch(ctx, c, secrets, "") == nil {
		return nil
	}
	return err
}

// launch starts a server's process, which Close will end and wait for, and shakes hands.
// Nothing else starts one, so this is where a pin is enforced.
func (s *Servers) launch(ctx context.Context, c *connection, secrets Secrets, protocol string) error {
	cmd, err := s.command(ctx, c.record, secrets)
	var pipe *stdio
	if err == nil {
		c.program = cmd.Path
		if err := s.checkPin(c.record, cmd.Path); err != nil {
			return err
		}
		pipe, err = startStdio(cmd, c.printed)
	}
	if err != nil {
		return problem.Unavailable.Errorf("The MCP server %q could not be started: %w", c.name, err)
	}
	s.spawn(func() { pipe.closeWith(c.ctx) })
	c.link = pipe
	if err := s.shakeHands(ctx, c, pipe, protocol); err != nil {
		return c.unusable("did not finish the handshake", err)
	}
	return nil
}

func (s *Servers) shakeHands(ctx context.Context, c *connection, transport sdk.Transport, protocol string) (err error) {
	client := sdk.NewClient(&sdk.Implementation{Name: "tidebreak", Version: s.options.Version}, &sdk.ClientOptions{
		Capabilities: &sdk.ClientCapabilities{
			Elicitation: &sdk.ElicitationCapabilities{Form: &sdk.FormElicitationCapabilities{}, URL: &sdk.URLElicitationCapabilities{}},
			Extensions:  map[string]any{appsExtension: map[string]any{"mimeTypes": []string{pageType}}},
		},
		ElicitationHandler:          c.elicit,
		ProgressNotificationHandler: c.progress,
		ToolListChangedHandler:      func(context.Context, *sdk.ToolListChangedRequest) { c.wantList() },
	})
	c.session, err = client.Connect(ctx, transport, &sdk.ClientSessionOptions{ProtocolVersion: protocol})
	return err
}

func (c *connection) wantList() {
	select {
	case c.listChanged <- struct{}{}:
	default:
	}
}

// answered reports whether err is a server's own reply, and not the lack of one.
func answered(err error) bool {
	reply, ok := errors.AsType[*jsonrpc.Error](err)
	// The SDK dresses a failure to send as a reply, and exports no way to tell.
	return ok && reply.Message != "rejected by transport" && !errors.Is(err, sdk.ErrConnectionClosed)
}

func (c *connection) unusable(what string, cause error) error {
	if refused, ok := errors.AsType[*refusal](cause); ok {
		return problem.Unavailable.Errorf("The MCP server %q %w", c.name, refused)
	}
	remedy := "Check that its command runs in a terminal and serves MCP over stdio, and that it has the variables that it needs."
	if errors.Is(cause, errTooMany) {
		remedy = "Set it up to offer fewer."
	} else if c.config.remote() {
		remedy = "Check its URL, and that it is running."
	}
	return problem.Unavailable.Errorf("The MCP server %q %s: %w\n%s", c.name, what, c.hidden.Error(c.link.explain(cause)), remedy)
}
