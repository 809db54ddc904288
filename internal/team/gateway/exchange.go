package gateway

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"time"

	"tidebreak/internal/problem"
	"tidebreak/internal/tool"
	"tidebreak/internal/tool/rest"
)

const (
	askTimeout = 10 * time.Second
	// callTimeout is past the longest that an API can be given, so that the server's account of it comes first.
	callTimeout = 11 * time.Minute
	maxAnswer   = 7 * rest.MaxReply // Escaping can make a byte six.
)

var errUnknownToken = errors.New("the server doesn't know the token")

// exchange makes one request of a server, and follows no redirect. Unless the server itself
// refused it, the error of one that may have arrived wraps [tool.ErrOutcomeUnknown].
func (l *Link) exchange(ctx context.Context, method, origin, token, path string, body []byte, into any) error {
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	request, err := http.NewRequestWithContext(ctx, method, origin+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	if request.Header.Set("Content-Type", "application/json"); token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	unanswered := func(cause error) error {
		if connected.Load() {
			cause = problem.Reword(tool.ErrOutcomeUnknown, cause.Error())
		}
		return problem.Unavailable.Errorf("%s did not answer as a Tidebreak server does (%w). Check the address and your network.", origin, cause)
	}
	response, err := l.transport.RoundTrip(request)
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return problem.Unavailable.Errorf("The certificate of %s was refused (%w). Have this computer trust your organisation's certificate authority, or tell one of its admins.", origin, untrusted.Err)
	} else if err != nil {
		return unanswered(err)
	}
	defer response.Body.Close()
	answer := json.NewDecoder(io.LimitReader(response.Body, maxAnswer))
	var refusal struct{ Detail string }
	switch status := response.StatusCode; {
	case status == http.StatusNoContent && into == nil:
		return nil
	case status == http.StatusOK:
		if err := answer.Decode(into); err != nil {
			return unanswered(err)
		}
		return nil
	// A proxy on the way may answer with a problem too, but not with these statuses once it has passed the request on.
	case response.Header.Get("Content-Type") != "application/problem+json", answer.Decode(&refusal) != nil, status >= 500 && status != http.StatusServiceUnavailable:
		return unanswered(errors.New(response.Status))
	case status == http.StatusUnauthorized:
		return errUnknownToken
	default:
		return problem.OfStatus(status).Errorf("%.2000s", refusal.Detail)
	}
}

func (l *Link) get(ctx context.Context, origin, token, path string, into any) error {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	return l.exchange(ctx, http.MethodGet, origin, token, path, nil, into)
}

// signedIn makes a request with an owner's token, and notes when the server no longer takes that.
func (l *Link) signedIn(ctx context.Context, owner string, request func(s stored, token string) error) error {
	s, token, err := l.open(ctx, owner)
	if err != nil {
		return err
	}
	if err := request(s, token); !errors.Is(err, errUnknownToken) {
		return err
	}
	defer l.forget(owner)
	_, err = l.db.Exec(ctx, `UPDATE gateway_links SET expires = $3 WHERE owner = $1 AND sealed_token = $2`, owner, s.sealedToken, time.Now().UnixMilli())
	return errors.Join(s.ended(), err)
}
