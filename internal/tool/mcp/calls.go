package mcp

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"tidebreak/internal/tool"
)

const (
	// lingerTime is how long a server is taken to go on with a call that we gave up on.
	lingerTime  = 5 * time.Minute
	maxProgress = 200 // characters
)

var errTimeout = errors.New("it did not answer in time")

// A call is a request that is under way, and the chat that it is for, if any.
type call struct {
	token string
	env   tool.Env
	ctx   context.Context

	asking sync.Mutex // one card at a time

	mu       sync.Mutex
	finished bool
	clock    *time.Timer
	deadline time.Time
	paused   int
	left     time.Duration // while paused
}

type callKey struct{}

// pause stops the call's clock until resume is called.
func (c *call) pause() (resume func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.paused++; c.paused == 1 {
		c.clock.Stop()
		c.left = time.Until(c.deadline)
	}
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.paused--; c.paused == 0 && !c.finished {
			c.deadline = time.Now().Add(c.left)
			c.clock.Reset(c.left)
		}
	}
}

// calls are those of one connection, which any number of chats share.
type calls struct {
	mu        sync.Mutex
	count     int
	open      []*call
	abandoned map[string]time.Time // when each chat last gave up on a call, by its workspace
}

func (cs *calls) idle() bool {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	return len(cs.open) == 0
}

// do runs one request under the server's timeout, and lets the server reach the chat meanwhile.
func (c *connection) do(ctx context.Context, env tool.Env, request func(ctx context.Context, progressToken string) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer context.AfterFunc(c.ctx, func() { cancel(context.Cause(c.ctx)) })()
	timeout := c.config.timeout()
	current := &call{env: env, ctx: ctx, deadline: time.Now().Add(timeout)}
	current.clock = time.AfterFunc(timeout, func() { cancel(fmt.Errorf("%w (%s)", errTimeout, timeout)) })
	c.calls.add(current)

	err := request(context.WithValue(ctx, callKey{}, current), current.token)
	abandoned := err != nil && ctx.Err() != nil
	if abandoned {
		err = context.Cause(ctx)
	}
	c.calls.remove(current, abandoned)
	cancel(nil)
	// The chat may not be reached once its call has returned.
	current.asking.Lock()
	defer current.asking.Unlock()
	current.mu.Lock()
	defer current.mu.Unlock()
	current.finished = true
	current.clock.Stop()
	return err
}

func (cs *calls) add(c *call) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	cs.count++
	c.token = strconv.Itoa(cs.count)
	cs.open = append(cs.open, c)
}

func (cs *calls) underWay() bool {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	return len(cs.open) > 0
}

func (cs *calls) remove(c *call, abandoned bool) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	cs.open = slices.DeleteFunc(cs.open, func(other *call) bool { return other == c })
	if abandoned {
		if cs.abandoned == nil {
			cs.abandoned = map[string]time.Time{}
		}
		maps.DeleteFunc(cs.abandoned, func(_ string, at time.Time) bool { return time.Since(at) > lingerTime })
		cs.abandoned[c.env.Workspace] = time.Now()
	}
}

// behind returns the calls that a server's question may come from, or none unless
// they are all one chat's. Before 2026, the protocol doesn't say which call asks.
func (cs *calls) behind(ctx context.Context) []*call {
	if c, ok := ctx.Value(callKey{}).(*call); ok {
		return []*call{c}
	}
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if len(cs.open) == 0 {
		return nil
	}
	chat := cs.open[0].env.Workspace
	for other, when := range cs.abandoned {
		if other != chat && time.Since(when) < lingerTime {
			return nil
		}
	}
	if slices.ContainsFunc(cs.open, func(c *call) bool { return c.env.Workspace != chat }) {
		return nil
	}
	return slices.Clone(cs.open)
}

func (cs *calls) withToken(token any) *call {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if i := slices.IndexFunc(cs.open, func(c *call) bool { return token == any(c.token) }); i >= 0 {
		return cs.open[i]
	}
	return nil
}

func (c *connection) progress(_ context.Context, notice *sdk.ProgressNotificationClientRequest) {
	p := notice.Params
	current := c.calls.withToken(p.ProgressToken)
	if current == nil || current.env.Progress == nil {
		return
	}
	text := fmt.Sprintf("%.*s", maxProgress, strings.Join(strings.Fields(c.hidden.Text(p.Message)), " "))
	if p.Total > 0 {
		text = strings.TrimSpace(fmt.Sprintf("%.0f%% %s", 100*min(max(p.Progress/p.Total, 0), 1), text))
	} else if text == "" {
		text = fmt.Sprintf("Step %g", p.Progress)
	}
	current.mu.Lock()
	defer current.mu.Unlock()
	if !current.finished {
		current.env.Progress(text)
	}
}
