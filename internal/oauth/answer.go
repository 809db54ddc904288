package oauth

import (
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"time"
)

var errEnded = errors.New("it has already ended")

// An answer is what the browser brought back, on its way to Finish.
type answer struct {
	values  url.Values
	outcome chan error
}

// expects reports whether an address is the one that this sign-in sends the browser back to.
func (f *Flow) expects(address *url.URL) bool {
	return address.Path == "/callback" && subtle.ConstantTimeCompare([]byte(address.Query().Get("state")), []byte(f.state)) == 1
}

// answer hands Finish an address that the flow expects, and returns its outcome. Only the first counts.
func (f *Flow) answer(ctx context.Context, address *url.URL) error {
	a := answer{address.Query(), make(chan error, 1)}
	select {
	case f.answers <- a:
		return <-a.outcome
	case <-f.ended:
		return errEnded
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Finish waits for an answer, and hands the grant to keep before the browser is told that it worked.
func (f *Flow) Finish(ctx context.Context, keep func(Grant) error) error {
	server := &http.Server{ReadHeaderTimeout: 30 * time.Second, Handler: http.HandlerFunc(f.serveCallback)}
	var serving sync.WaitGroup
	if f.listener != nil {
		serving.Go(func() { _ = server.Serve(f.listener) })
	}
	defer func() {
		close(f.ended)
		// A browser opens spare connections, which a graceful end would wait for.
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 200*time.Millisecond)
		defer cancel()
		_, _ = server.Shutdown(grace), server.Close()
		serving.Wait()
	}()
	select {
	case a := <-f.answers:
		err := f.redeem(ctx, a.values)
		if err == nil {
			err = keep(f.grant)
		}
		a.outcome <- err
		if err != nil && ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (f *Flow) serveCallback(w http.ResponseWriter, r *http.Request) {
	// Any web page can reach this port, and must not be able to end the sign-in.
	if !f.expects(r.URL) {
		showPage(w, http.StatusBadRequest, "This is not the sign-in that Tidebreak is waiting for.")
		return
	}
	switch err := f.answer(r.Context(), r.URL); {
	case errors.Is(err, errEnded):
		showPage(w, http.StatusConflict, "This sign-in has already been answered.")
	case err != nil:
		showPage(w, http.StatusBadRequest, "The sign-in failed. Tidebreak shows why.")
	default:
		showPage(w, http.StatusOK, "You are signed in. You can close this tab and return to Tidebreak.")
	}
}

func showPage(w http.ResponseWriter, status int, text string) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	fmt.Fprintf(w, `<!doctype html><html lang="en"><meta name="color-scheme" content="light dark"><title>Tidebreak</title>`+
		`<main style="font:1.1rem system-ui;margin:20vh auto;max-width:30rem"><h1>Tidebreak</h1><p>%s</p></main></html>`, text)
}
