package mcp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"tidebreak/internal/egress"
	"tidebreak/internal/problem"
	"tidebreak/internal/scrub"
)

const (
	maxRedirects = 5
	// sideTimeout bounds the requests that a session can do without: its goodbye, and opening its stream of notifications.
	sideTimeout = 3 * time.Second
)

var errSessionExpired = errors.New("it has forgotten the session")

// An unsent error is certain to have left the server untouched.
type unsent struct{ error }

func (u unsent) Unwrap() error { return u.error }

// A remote is HTTP to one server, as a link. Every request passes through it.
type remote struct {
	ctx         context.Context
	url         *url.URL
	credentials *credentials
	transport   *http.Transport
	limited     http.RoundTripper // transport, as far as the owner may reach

	legacy     atomic.Bool  // the server speaks HTTP with SSE, as before 2025
	lastStatus atomic.Int32 // of a POST
	refused    atomic.Pointer[refusal]
	dead       atomic.Bool
}

func (s *Servers) connectRemote(ctx context.Context, c *connection, secrets Secrets) error {
	r := &remote{ctx: c.ctx, url: c.config.endpoint(), transport: http.DefaultTransport.(*http.Transport).Clone()}
	if s.options.IsOurs != nil && s.options.IsOurs(r.url) {
		return problem.Invalid.Errorf("That URL is Tidebreak's own address. Enter the MCP server's.")
	}
	r.limited, c.oauth = s.networkOf(c.record).Limited(r.transport), s.oauthOf(c.record)
	r.credentials = s.newCredentials(c, secrets)
	c.link = r
	c.hidden.Learn(r.url.RawQuery)
	client := &http.Client{Transport: r, CheckRedirect: r.checkRedirect}
	err := s.shakeHands(ctx, c, &sdk.StreamableClientTransport{Endpoint: c.config.URL, HTTPClient: client, MaxEventSize: maxFrame}, "")
	// The SDK answers a refusal by trying the older handshake, whose failure says less.
	if refused := r.refused.Load(); err != nil && refused != nil {
		err = refused
	} else if status := r.lastStatus.Load(); err != nil && (status == http.StatusBadRequest || status == http.StatusNotFound || status == http.StatusMethodNotAllowed) {
		r.legacy.Store(true)
		older := s.shakeHands(ctx, c, &sdk.SSEClientTransport{Endpoint: c.config.URL, HTTPClient: client, MaxEventSize: maxFrame}, lastInitializeVersion)
		if _, unsent := errors.AsType[unsent](older); older == nil || unsent {
			err = older
		}
	}
	if err != nil {
		return c.unusable("could not be reached", err)
	}
	r.credentials.accepted.Store(true)
	return nil
}

// checkRedirect lets through only what can't leak, such as the slash that some frameworks add.
func (r *remote) checkRedirect(next *http.Request, via []*http.Request) error {
	if r.credentials.none() && egress.SameOrigin(next.URL, r.url) && next.Method == via[0].Method && len(via) <= maxRedirects {
		return nil
	}
	return fmt.Errorf("it redirects to %s://%s%s, where Tidebreak doesn't follow. If you trust that address, enter it as the URL",
		next.URL.Scheme, next.URL.Host, next.URL.EscapedPath())
}

func (r *remote) RoundTrip(request *http.Request) (*http.Response, error) {
	// An older server names the address to post to.
	if !egress.SameOrigin(request.URL, r.url) {
		return nil, unsent{fmt.Errorf("it asked for messages to be sent to another site, %s", request.URL.Host)}
	}
	ctx, cancel := context.WithCancel(request.Context())
	release := func() { cancel() }
	if request.Method != http.MethodDelete { // The goodbye follows the connection's end.
		stop := context.AfterFunc(r.ctx, cancel)
		release = func() { stop(); cancel() }
	}
	listening := request.Method == http.MethodGet && !r.legacy.Load() && request.Header.Get("Last-Event-ID") == ""
	if listening || request.Method == http.MethodDelete {
		defer time.AfterFunc(sideTimeout, cancel).Stop()
	}
	response, err := r.credentials.send(request.WithContext(ctx), r.send)
	if err != nil {
		release()
		if refused, ok := errors.AsType[*refusal](err); ok {
			r.refused.Store(refused)
		}
		if listening {
			// After an error, the SDK would hold up the handshake with retries.
			return &http.Response{StatusCode: http.StatusMethodNotAllowed, Body: http.NoBody, Request: request}, nil
		}
		return nil, err
	}
	limited := &body{ReadCloser: response.Body, release: release, left: maxFrame}
	// A stream is bounded event by event.
	limited.endless = response.StatusCode == http.StatusOK && strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream")
	response.Body = limited
	return response, nil
}

func (r *remote) send(request *http.Request) (*http.Response, error) {
	response, err := r.limited.RoundTrip(request)
	if failure, ok := errors.AsType[*net.OpError](err); ok && failure.Op == "dial" && request.Context().Err() == nil || problem.KindOf(err) == problem.Forbidden {
		r.dead.Store(true)
		return nil, unsent{err}
	}
	if err != nil || request.Method != http.MethodPost {
		return response, err
	}
	r.lastStatus.Store(int32(response.StatusCode))
	inSession := request.Header.Get("Mcp-Session-Id") != ""
	switch status := response.StatusCode; {
	case inSession && status == http.StatusNotFound:
		r.dead.Store(true)
		_ = response.Body.Close()
		return nil, unsent{errSessionExpired}
	case inSession && status == http.StatusBadRequest, status >= http.StatusInternalServerError:
		said := peek(response)
		// Many servers answer so after a restart. But the call may have run, so only the next one starts afresh.
		if status == http.StatusBadRequest && bytes.Contains(bytes.ToLower(said), []byte("session")) {
			r.dead.Store(true)
		}
		if !bytes.Contains(said, []byte(`"jsonrpc"`)) {
			_ = response.Body.Close()
			return nil, serverFault(fmt.Sprintf("it answered %s%s", response.Status, saying(said)))
		}
	}
	return response, nil
}

// A serverFault is an HTTP error, after which a call may or may not have run.
type serverFault string

func (f serverFault) Error() string { return string(f) }

// peek returns the start of a body, and leaves it to be read.
func peek(response *http.Response) []byte {
	said, _ := io.ReadAll(io.LimitReader(response.Body, scrub.MaxErrorText))
	response.Body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(said), response.Body), response.Body}
	return said
}

// saying quotes an error's body, unless that is empty or a web page.
func saying(body []byte) string {
	if body = bytes.TrimSpace(body); len(body) == 0 || body[0] == '<' {
		return ""
	}
	return ": " + string(body)
}

func (r *remote) alive() bool { return !r.dead.Load() }

func (r *remote) Close() error {
	r.transport.CloseIdleConnections()
	return nil
}

// plumbing is what the SDK puts before a cause.
var plumbing = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^((calling|sending) "[^"]*": |rejected by transport: |connection closed: )+`)
})

// explain leaves out the URL, whose query may hold a key.
func (r *remote) explain(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("it did not answer in time (%w).", context.DeadlineExceeded)
	case errors.Is(err, io.EOF):
		return problem.Reword(err, "the connection was lost.")
	}
	words := plumbing().ReplaceAllString(err.Error(), "")
	if strings.HasPrefix(words, "unsupported content type") {
		words = "it answers as a web page does, and not as an MCP server"
	}
	return problem.Reword(err, words+".")
}

// A body ends at a size limit, and lets go of its request when it is closed.
type body struct {
	io.ReadCloser
	release func()
	left    int
	endless bool
}

func (b *body) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if b.left -= n; b.left < 0 && !b.endless {
		return 0, fmt.Errorf("it sent a message over the limit of %d MiB", maxFrame>>20)
	}
	return n, err
}

func (b *body) Close() error {
	defer b.release()
	return b.ReadCloser.Close()
}
