package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/danielgtaylor/huma/v2"

	"tidebreak/internal/problem"
)

const (
	livePath     = prefix + "/live"
	liveProtocol = "tidebreak"
	maxFollowed  = 100 // chats on one connection
	// writeTimeout drops a reader that has stopped reading. It can resume from its cursor.
	writeTimeout = time.Minute
)

// A Subscription is what a client sends on the WebSocket.
type Subscription struct {
	Follow   string `json:"follow,omitempty" doc:"A chat to follow"`
	After    int64  `json:"after,omitzero" doc:"The last seq that the client has of it"`
	Unfollow string `json:"unfollow,omitempty"`
	Lists    bool   `json:"lists,omitzero" doc:"Say when anything that is listed across chats, or a setting, may have changed"`
	Ping     bool   `json:"ping,omitzero" doc:"Answer with a pong"`
}

// A connection is one client's WebSocket, with a goroutine for each thing that it follows.
type connection struct {
	session
	socket  *websocket.Conn
	streams map[string]stream
}

type stream struct {
	cancel context.CancelFunc
	ended  <-chan struct{}
}

func (s *Server) serveLive(w http.ResponseWriter, r *http.Request) {
	first := Subscription{Follow: r.URL.Query().Get("chat")}
	if after := r.URL.Query().Get("after"); after != "" {
		var err error
		if first.After, err = strconv.ParseInt(after, 10, 64); err != nil {
			refuse(w, http.StatusUnprocessableEntity, "`after` is the seq of the last event that you have.")
			return
		}
	}
	release, ok := s.limits.sockets.Try(r.Context())
	if !ok {
		tooMany(w, fmt.Sprintf("A user has at most %d live connections. Close some tabs, or follow more chats on one.", maxSockets))
		return
	}
	defer release()
	socket, err := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: []string{liveProtocol}})
	if err != nil {
		return // Accept has answered.
	}
	c := connection{s.sessionOf(r.Context()), socket, map[string]stream{}}
	defer func() {
		_ = socket.CloseNow() // First, so that no stream is left in a write.
		for name := range c.streams {
			c.end(name)
		}
	}()
	if c.token.ID != "" {
		c.start(r.Context(), "token", func(ctx context.Context) {
			c.untilRevoked(ctx, tokenOf(r))
			_ = socket.CloseNow() // With a handshake, a client could draw it out.
		})
	}
	for next := first; err == nil; err = wsjson.Read(r.Context(), socket, &next) {
		c.subscribe(r.Context(), next)
		next = Subscription{}
		c.pace(r.Context())
	}
}

func (c connection) subscribe(ctx context.Context, sub Subscription) {
	send := func(update Update) error {
		// Not the stream's context: ending that in a write would close the whole socket.
		ctx, cancel := context.WithTimeout(ctx, writeTimeout)
		defer cancel()
		return wsjson.Write(ctx, c.socket, update)
	}
	fail := func(err error) {
		_ = send(Update{Type: ErrorUpdate, Chat: sub.Follow, Error: err.Error(), Code: problem.KindOf(err).Status()}) // The reading loop notices a dead socket.
	}
	c.end("chat " + sub.Unfollow)
	c.end("chat " + sub.Follow)
	switch {
	case sub.Follow == "":
	case c.followed() >= maxFollowed:
		fail(problem.Invalid.Errorf("One connection follows at most %d chats. Unfollow one first.", maxFollowed))
	default:
		c.start(ctx, "chat "+sub.Follow, func(ctx context.Context) {
			if err := c.follow(ctx, sub.Follow, sub.After, send); ctx.Err() == nil {
				fail(err)
			}
		})
	}
	if sub.Ping {
		_ = send(Update{Type: Pong}) // As above.
	}
	if sub.Lists {
		c.end("lists")
		c.start(ctx, "lists", func(ctx context.Context) {
			changed := c.Journal.ListChanges(c.owner)
			defer changed.Close()
			for send(Update{Type: ListsChanged}) == nil {
				select {
				case <-changed.C:
				case <-ctx.Done():
					return
				}
			}
		})
	}
}

func (c connection) start(ctx context.Context, name string, run func(context.Context)) {
	ctx, cancel := context.WithCancel(ctx)
	ended := make(chan struct{})
	c.streams[name] = stream{cancel, ended}
	go func() { defer close(ended); run(ctx) }()
}

func (c connection) end(name string) {
	if s, ok := c.streams[name]; ok {
		s.cancel()
		<-s.ended
		delete(c.streams, name)
	}
}

// followed counts the chats, and forgets those that have failed.
func (c connection) followed() (count int) {
	for name, s := range c.streams {
		select {
		case <-s.ended:
			c.end(name)
		default:
			if strings.HasPrefix(name, "chat ") {
				count++
			}
		}
	}
	return count
}

// Follow calls each with a chat's updates after a cursor, until it fails or ctx ends.
func (c *Client) Follow(ctx context.Context, id string, after int64, each func(Update) error) error {
	if c.direct != nil {
		return c.direct.follow(ctx, id, after, each)
	}
	address := fmt.Sprintf("%s%s?chat=%s&after=%d", c.url, livePath, url.QueryEscape(id), after)
	socket, response, err := websocket.Dial(ctx, address, &websocket.DialOptions{HTTPHeader: c.header()}) //nolint:bodyclose // Dial closes it.
	if err != nil && response != nil {
		return c.refusal(response)
	} else if err != nil {
		return c.unreachable(err)
	}
	defer socket.CloseNow() //nolint:errcheck // Nothing was being written.
	socket.SetReadLimit(-1)
	for {
		var update Update
		if err := wsjson.Read(ctx, socket, &update); err != nil {
			return errors.Join(ctx.Err(), problem.Unavailable.Errorf(
				"The connection to %s was lost. Nothing recorded is gone: follow the chat again with `tidebreak chat wait %s`.", c.url, id))
		}
		if update.Type == ErrorUpdate {
			return problem.OfStatus(update.Code).Errorf("%s", update.Error)
		}
		if err := each(update); err != nil {
			return err
		}
	}
}

func describeLive(document *huma.OpenAPI) {
	messages := &huma.Schema{AnyOf: []*huma.Schema{
		document.Components.Schemas.Schema(reflect.TypeFor[Subscription](), true, ""),
		document.Components.Schemas.Schema(reflect.TypeFor[Update](), true, ""),
	}}
	document.AddOperation(&huma.Operation{
		OperationID: "live", Method: http.MethodGet, Path: livePath, Summary: "Follow chats over a WebSocket",
		Description: "The client sends Subscription messages, or names one chat in the query, and gets Update messages. " +
			"A browser gives its token by offering the subprotocols `tidebreak` and `bearer.TOKEN`.",
		Parameters: []*huma.Param{
			{Name: "chat", In: "query", Schema: &huma.Schema{Type: huma.TypeString}},
			{Name: "after", In: "query", Schema: &huma.Schema{Type: huma.TypeInteger}},
		},
		Responses: map[string]*huma.Response{"101": {Description: "Switching Protocols", Content: map[string]*huma.MediaType{"application/json": {Schema: messages}}}},
	})
}
