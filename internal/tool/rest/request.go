package rest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"tidebreak/internal/egress"
	"tidebreak/internal/problem"
	"tidebreak/internal/tool"
	"tidebreak/internal/tool/rest/openapi"
)

const maxRedirects = 5

// A Request has been checked and built, and has had no effect yet.
type Request struct {
	API       Identity
	Operation Operation
	Target    string // the path and query, without credentials

	connection *connection
	message    openapi.Message
	timeout    time.Duration
	sent       atomic.Bool
}

// Prepare checks arguments, and builds the request.
func (a *APIs) Prepare(ctx context.Context, owner, name, id string, arguments json.RawMessage) (*Request, error) {
	c, timeout, err := a.connect(ctx, owner, name)
	if err != nil {
		return nil, err
	}
	op, err := c.operation(id)
	if err != nil {
		return nil, err
	}
	call, err := c.call(ctx, id)
	if err != nil {
		return nil, err
	}
	message, err := call.Build(arguments)
	if rival := c.rival(id, message.Path); err == nil && rival != "" {
		err = fmt.Errorf("with those path values the server could take it for %s, which is another operation", rival)
	} else if err == nil && !c.config.Slashes && c.routes[c.index[id]].Deepens(message.Path) {
		err = fmt.Errorf("a path value holds a slash, which could lead to another operation. If %s takes those, the user can allow them in its settings, or with `tidebreak api edit %[1]s --slashes`", c.name)
	}
	if err != nil {
		return nil, problem.Invalid.Errorf("The arguments don't fit %s: %w.", id, err)
	}
	request := &Request{API: c.identity(), Operation: op, Target: message.Path, connection: c, message: message, timeout: timeout}
	if message.Query != "" {
		request.Target += "?" + message.Query
	}
	return request, nil
}

func (c *connection) rival(id, path string) string {
	return c.routes[c.index[id]].Rival(c.routes, path)
}

// Send sends the request once, to the API as it was configured when it was prepared.
// The error wraps [tool.ErrOutcomeUnknown] if it may have arrived.
func (r *Request) Send(ctx context.Context) (Response, error) {
	if r.sent.Swap(true) {
		return Response{}, errors.New("the request has been sent already")
	}
	timed, cancel := context.WithTimeout(ctx, r.timeout)
	defer cancel()
	defer context.AfterFunc(r.connection.apis.lifetime, cancel)()
	l, err := r.connection.open(timed)
	if err != nil {
		return Response{}, err
	}
	e := &exchange{Request: r, line: l}
	response, err := e.run(timed)
	if err == nil {
		return response, nil
	}
	reason := explain(err)
	if ctx.Err() != nil {
		reason = "the wait for it was ended"
	} else if errors.Is(timed.Err(), context.DeadlineExceeded) {
		reason = fmt.Sprintf("it did not answer within the limit of %v", r.timeout)
	}
	text := fmt.Sprintf("The request to %s was not sent: %s.", r.API.Name, reason)
	if e.connected.Load() {
		text, err = fmt.Sprintf("The request to %s failed: %s.", r.API.Name, reason), errors.Join(err, tool.ErrOutcomeUnknown)
		if r.Operation.Writes {
			text += " It may have been carried out, so check before repeating it."
		}
	}
	return Response{}, problem.Unavailable.Errorf("%w", l.hidden.Error(problem.Reword(err, text)))
}

// An exchange is a request on its way.
type exchange struct {
	*Request
	line      *line
	connected atomic.Bool
}

func (e *exchange) run(ctx context.Context) (Response, error) {
	address, err := url.Parse(e.API.BaseURL + e.Target)
	if err != nil {
		return Response{}, err
	}
	refused := ""
	for redirects := 0; ; {
		token, err := e.line.token(ctx, refused)
		if err != nil {
			return Response{}, err
		}
		response, err := e.attempt(ctx, address, token)
		if err != nil {
			return Response{}, err
		}
		expired := response.StatusCode == http.StatusUnauthorized && e.line.tokens != nil && refused == ""
		switch next := e.redirect(response); {
		case expired && !e.Operation.Writes:
			refused = token
		case next != nil && redirects < maxRedirects:
			address, redirects = next, redirects+1
		default:
			defer response.Body.Close()
			if expired {
				e.line.refused.Store(&token) // The caller's next request gets a new one.
			}
			return readResponse(response, &e.line.hidden)
		}
		_ = response.Body.Close()
	}
}

func (e *exchange) attempt(ctx context.Context, address *url.URL, token string) (*http.Response, error) {
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { e.connected.Store(true) }})
	request, err := http.NewRequestWithContext(ctx, e.Operation.Method, address.String(), bytes.NewReader(e.message.Body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", e.connection.apis.userAgent())
	maps.Copy(request.Header, e.message.Header)
	e.line.sign(request, token)
	// net/http repeats a write that has one of these. It knows them only by their canonical names.
	for _, name := range []string{"Idempotency-Key", "X-Idempotency-Key"} {
		if values, ok := request.Header[name]; ok {
			delete(request.Header, name)
			request.Header[strings.ToLower(name)] = values
		}
	}
	return e.line.transport.RoundTrip(request)
}

// redirect returns where to go next, or nil if the response is to be handed over as it is. Only
// a read is followed, and only under the base URL, to a path that is no other operation's.
func (e *exchange) redirect(response *http.Response) *url.URL {
	next, err := response.Location()
	if err != nil || e.Operation.Writes || response.StatusCode/100 != 3 || response.StatusCode == http.StatusNotModified {
		return nil
	}
	base := e.connection.config.base()
	path, below := strings.CutPrefix(next.EscapedPath(), base.EscapedPath()+"/")
	if !egress.SameOrigin(next, base) || next.User != nil || !below || openapi.Climbs(path) || e.connection.rival(e.Operation.ID, path) != "" {
		return nil
	}
	return next
}
