// Package stream is what the adapters of HTTP providers share: it sends one
// request, and hands over the events of the answer.
//
// It makes one attempt, follows no redirect, and bounds silence and size. Each
// failure is a [model.Error] without the key in it, or else the context's error.
package stream

import (
	"bufio"
	"context"
	"crypto/x509"
	"errors"
	"io"
	"mime"
	"net"
	"net/http"
	"net/http/httptrace"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"tidebreak/internal/egress"
	"tidebreak/internal/host"
)

const (
	maxEvent = 16 << 20
	maxReply = 128 << 20 // on the wire, where a token takes some 300 bytes
)

// A Server is a provider's address, and how to speak to it.
type Server struct {
	Provider string // its name in commands, for remedies
	BaseURL  string // without a slash at the end
	Key      string // sent as a bearer token, unless empty
	Header   http.Header
	// KeyHeader, unless empty, carries the key in place of Authorization.
	KeyHeader string
	// IfMissing, unless empty, is the remedy for a model that the server doesn't have.
	IfMissing string
	// Stall, unless zero, is how long the server may be silent, in place of the defaults.
	Stall time.Duration
	// PublicOnly keeps requests from this machine and from private networks.
	PublicOnly bool
}

// A Handler takes the events of one reply. It keeps no data past a call.
type Handler interface {
	// Event reports whether this was the closing event.
	Event(data []byte) (last bool, err error)
	// Whole reports whether the reply is whole though no closing event came.
	Whole() bool
	// Size is how much of the reply has come. Keep-alives add nothing to it.
	Size() int
}

// Post sends the concatenation of body, which is JSON, and gives each
// server-sent event of the answer to h, on the calling goroutine.
func (s Server) Post(ctx context.Context, path string, body [][]byte, h Handler) error {
	return s.post(ctx, path, body, h, serverSent)
}

// PostForLines is Post for an answer that has a JSON object on each line.
func (s Server) PostForLines(ctx context.Context, path string, body [][]byte, h Handler) error {
	return s.post(ctx, path, body, h, lines)
}

func (s Server) post(ctx context.Context, path string, body [][]byte, h Handler, f framing) error {
	return s.exchange(ctx, http.MethodPost, path, body, func(header http.Header, answer *watchedBody) error {
		// Some servers mislabel their streams, so the label counts only if no event comes.
		opening := &prefix{limit: maxErrorBody}
		for data, err := range f.events(io.TeeReader(answer, opening)) {
			if errors.Is(err, bufio.ErrTooLong) {
				return Final("The provider sent an event of more than %d MB. Ask for less at a time.", maxEvent>>20)
			}
			if err != nil {
				return err
			}
			opening.limit = 0
			if last, err := h.Event(data); err != nil {
				return err
			} else if last {
				answer.drain()
				return nil
			}
			answer.progress(h.Size())
		}
		if kind, _, _ := mime.ParseMediaType(header.Get("Content-Type")); opening.limit > 0 && kind != f.mediaType && len(opening.bytes) > 0 {
			return s.notAStream(kind, opening.bytes)
		}
		if !h.Whole() {
			return Transient("The provider's reply ended before it was complete.")
		}
		return nil
	})
}

// Get decodes the JSON at path into v.
func (s Server) Get(ctx context.Context, path string, v any) error {
	return s.fetch(ctx, http.MethodGet, path, nil, v)
}

// Query posts a question as JSON, and decodes the answer into v.
func (s Server) Query(ctx context.Context, path string, question, v any) error {
	return s.fetch(ctx, http.MethodPost, path, [][]byte{Marshal(question)}, v)
}

func (s Server) fetch(ctx context.Context, method, path string, body [][]byte, v any) error {
	return s.exchange(ctx, method, path, body, func(_ http.Header, answer *watchedBody) error {
		data, err := io.ReadAll(answer)
		if err != nil {
			return err
		}
		if Decode(data, v) != nil {
			return Final("%s did not answer as a model's API does. %s", s.BaseURL+path, s.checkAddress())
		}
		return nil
	})
}

// exchange makes one request, and calls read if its status is a success.
func (s Server) exchange(ctx context.Context, method, path string, body [][]byte, read func(http.Header, *watchedBody) error) (err error) {
	watched, answer := watch(ctx, s.Stall)
	defer answer.stop()
	defer func() { err = s.explain(ctx, context.Cause(watched), err) }()

	req, err := s.request(watched, method, path, body)
	if err != nil {
		return Final("The request can't be made: %v. %s", err, s.checkAddress())
	}
	if req.URL.Scheme == "https" {
		loadRoots()
	}
	res, err := send(s.transport(), req)
	if err != nil {
		return s.unreachable(err)
	}
	defer res.Body.Close()
	answer.body = res.Body
	if res.StatusCode/100 != 2 {
		answer.hurry(errorBodyWait)
		text, _ := io.ReadAll(io.LimitReader(res.Body, maxErrorBody)) // The status is enough if the rest is lost.
		return s.refused(res, text)
	}
	return read(res.Header, answer)
}

func (s Server) request(ctx context.Context, method, path string, body [][]byte) (*http.Request, error) {
	req, err := http.NewRequestWithContext(ctx, method, s.BaseURL+path, nil)
	if err != nil {
		return nil, err
	}
	if s.Header != nil {
		req.Header = s.Header.Clone()
	}
	req.Header.Set("User-Agent", "tidebreak")
	if s.Key != "" && s.KeyHeader != "" {
		req.Header.Set(s.KeyHeader, s.Key)
	} else if s.Key != "" {
		req.Header.Set("Authorization", "Bearer "+s.Key)
	}
	if body == nil {
		return req, nil
	}
	req.Header.Set("Content-Type", "application/json")
	for _, part := range body {
		req.ContentLength += int64(len(part))
	}
	req.GetBody = func() (io.ReadCloser, error) {
		parts := net.Buffers(slices.Clone(body))
		return io.NopCloser(&parts), nil
	}
	req.Body, err = req.GetBody()
	return req, err
}

// send moves to another connection if a kept one fails at once, so it was closed already.
// llama.cpp closes each after its stream. Unlike a Client, send follows no redirect.
func send(transport http.RoundTripper, req *http.Request) (*http.Response, error) {
	var reused atomic.Bool
	trace := &httptrace.ClientTrace{GotConn: func(conn httptrace.GotConnInfo) { reused.Store(conn.Reused) }}
	start := time.Now()
	res, err := transport.RoundTrip(req.WithContext(httptrace.WithClientTrace(req.Context(), trace)))
	if err == nil || !reused.Load() || req.GetBody == nil || time.Since(start) > time.Second {
		return res, err
	}
	if req.Body, err = req.GetBody(); err != nil {
		return nil, err
	}
	return transport.RoundTrip(req)
}

// Each has its own connections, so that one to a private address never serves a request that may not go there.
var (
	anywhere = sync.OnceValue(newTransport)
	public   = sync.OnceValue(func() http.RoundTripper {
		network := egress.System
		network.Limit = host.PublicOnly
		return network.Limited(newTransport())
	})
)

func (s Server) transport() http.RoundTripper {
	if s.PublicOnly {
		return public()
	}
	return anywhere()
}

func newTransport() *http.Transport {
	return &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: 30 * time.Second}).DialContext,
		TLSHandshakeTimeout: 30 * time.Second,
		IdleConnTimeout:     90 * time.Second,
		MaxIdleConnsPerHost: 64, // Many chats talk to one host.
		ForceAttemptHTTP2:   true,
		// Pings find the connection that died while a laptop slept.
		HTTP2: &http.HTTP2Config{SendPingTimeout: 30 * time.Second},
	}
}

// loadRoots reads the system's certificates while the first connection is being
// made. The handshake waits for them, and reports any failure.
var loadRoots = sync.OnceFunc(func() {
	go x509.SystemCertPool() //nolint:errcheck // See above.
})

// A prefix keeps the start of what is written to it.
type prefix struct {
	limit int
	bytes []byte
}

func (p *prefix) Write(b []byte) (int, error) {
	if room := p.limit - len(p.bytes); room > 0 {
		p.bytes = append(p.bytes, b[:min(room, len(b))]...)
	}
	return len(b), nil
}
