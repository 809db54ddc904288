// Package web lets the model fetch pages and search the web.
//
// A fetch reaches only public addresses, judged as they are dialled, and only
// the site that the gate saw. It sends no cookie and no credential. A search
// goes to the one service that the user set up, whose key goes nowhere else.
package web

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"tidebreak/internal/db"
	"tidebreak/internal/egress"
	"tidebreak/internal/host"
	"tidebreak/internal/permit"
	"tidebreak/internal/secret"
	"tidebreak/internal/source"
	"tidebreak/internal/tool"
)

// Web has what the tools need.
type Web struct {
	Version string
	DB      *db.DB
	Secrets *secret.Box
	Sources source.Store
	Network egress.Network
	Host    host.Keeper
	IsOurs  func(*url.URL) bool
}

// Tools returns those that a chat may have. A background agent has what its network reaches.
func (w *Web) Tools(scope tool.Scope) (tools []tool.Tool) {
	open := !scope.Delegated || scope.Reach == permit.Public
	if open || scope.Reach == permit.Listed {
		tools = append(tools, tool.New("web_fetch", "Read a web page or PDF, which becomes a source.",
			`{"type":"object","properties":{"url":{"type":"string"}},"required":["url"],"additionalProperties":false}`, w.prepareFetch))
	}
	if open {
		tools = append(tools, tool.New("web_search", "Search the web. Fetch a result before you cite it.",
			`{"type":"object","properties":{"query":{"type":"string"}},"required":["query"],"additionalProperties":false}`, w.prepareSearch))
	}
	return tools
}

func (w *Web) userAgent() string { return "Mozilla/5.0 (compatible; Tidebreak/" + w.Version + ")" }

// onlyPublic is the check for every address but one that the user typed.
func onlyPublic(_ context.Context, host, _ string, ips []netip.Addr) error {
	if !egress.IsPublic(host, ips) {
		return fmt.Errorf("%s is on this machine or a private network, which is out of reach", host)
	}
	return nil
}

// notOurs is the check for an address that the user typed, which may be local.
func (w *Web) notOurs(_ context.Context, _, port string, ips []netip.Addr) error {
	for _, ip := range ips {
		if egress.ReachOf(ip) == egress.Forbidden {
			return fmt.Errorf("%s is a link-local address, or no host's at all", ip)
		} else if w.IsOurs(&url.URL{Scheme: "http", Host: net.JoinHostPort(ip.Unmap().String(), port)}) {
			return errors.New("that is Tidebreak's own address")
		}
	}
	return nil
}

// reason says why a request failed, without its URL.
func reason(err error, limit time.Duration) string {
	if e, ok := errors.AsType[*net.DNSError](err); ok {
		return "the name " + e.Name + " can't be resolved"
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Sprintf("it did not answer in full within %.0f s", limit.Seconds())
	}
	if e, ok := errors.AsType[*url.Error](err); ok {
		err = e.Err
	}
	return strings.ReplaceAll(err.Error(), "\n", ": ")
}

// outcome defuses the words of others, and says of a call whose context ended that its request may have arrived.
func outcome(ctx context.Context, result tool.Result, err error) (tool.Result, error) {
	if err != nil && ctx.Err() != nil {
		err = fmt.Errorf("%w: the request was cut off", tool.ErrOutcomeUnknown)
	}
	result.Text = source.Defused(result.Text)
	return result, source.DefusedError(err)
}
