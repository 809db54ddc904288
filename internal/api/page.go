package api

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"

	"github.com/go-json-experiment/json/jsontext"

	"tidebreak/internal/blob"
	"tidebreak/internal/frame"
	"tidebreak/internal/problem"
	"tidebreak/internal/tool"
	"tidebreak/internal/turn/chat"
)

// The operations of MCP Apps, the pages that servers show in a transcript.
var (
	OpenPage     = define("open-page", "POST /chats/{chat}/pages/{page}/frames", "Get an address at which to frame a call's page", openPage)
	CallFromPage = define("call-from-page", "POST /chats/{chat}/page-calls", "Put a page's tool call through the chat's gate", callFromPage)
)

// PageRef names the page of a call's view.
type PageRef struct {
	Chat string `path:"chat"`
	Page string `path:"page"`
}

// A PageFrame is where a page is served, for a week or until its chat is deleted.
type PageFrame struct {
	URL string `json:"url"`
}

func openPage(ctx context.Context, s session, in PageRef) (page PageFrame, err error) {
	if _, err = s.pageLoader(in)(ctx); err == nil {
		page.URL, err = s.openFrame(ctx, framed{Chat: in.Chat, Page: in.Page})
	}
	return page, err
}

func (s session) pageLoader(in PageRef) frame.Loader {
	c := s.chat(in.Chat)
	return func(ctx context.Context) (frame.Content, error) {
		if _, err := c.Summary(ctx); err != nil {
			return frame.Content{}, err
		}
		page, err := c.Blobs().Read(in.Page)
		if errors.Is(err, fs.ErrNotExist) {
			err = problem.NotFound.Errorf("This chat has no page %q.", in.Page)
		}
		return frame.Content{Files: frame.Files{"index.html": page}}, err
	}
}

// PageCalling is the request to make a page's call.
type PageCalling struct {
	Chat string `path:"chat"`
	Body PageCall
}

// A PageCall is a call to a tool of the page's own server.
type PageCall struct {
	Server    string          `json:"server"`
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
	Approved  string          `json:"approved,omitempty" doc:"The id of the card that this very call was answered with, once the user has approved it"`
}

// A PageAnswer has the server's result, or else a card, and then nothing has run.
type PageAnswer struct {
	Result json.RawMessage `json:"result,omitzero"`
	Card   *chat.Card      `json:"card,omitempty"`
}

const maxPageArguments = 1 << 20

func callFromPage(ctx context.Context, s session, in PageCalling) (answer PageAnswer, err error) {
	args := jsontext.Value(in.Body.Arguments)
	if len(args) > maxPageArguments || args.Compact(jsontext.AllowDuplicateNames(false), jsontext.AllowInvalidUTF8(false)) != nil || args.Kind() != '{' {
		return answer, problem.Invalid.Errorf("The arguments must be one JSON object of at most %d MiB.", maxPageArguments>>20)
	}
	current, err := getChat(ctx, s, ChatRef{in.Chat})
	if err != nil {
		return answer, err
	}
	prepared, err := s.MCP.PrepareForPage(ctx, tool.Env{Owner: s.owner, Chat: in.Chat, Workspace: current.Workspace, Scope: tool.Scope{Off: current.Off}}, in.Body.Server, in.Body.Tool, json.RawMessage(args))
	if err != nil {
		return answer, err
	}
	call := chat.Call{Name: in.Body.Tool, Arguments: json.RawMessage(args), Summary: prepared.Summary, Action: prepared.Action, Preview: prepared.Preview()}
	// An approval binds the arguments, and the server's configuration.
	id := blob.Name(fmt.Append(nil, call.Action.Binding, string(args)))
	c := s.chat(in.Chat)
	if err := c.Update(ctx, func(state *chat.State) (events []chat.Event, err error) {
		events, answer.Card, err = state.CallFromPage(call, in.Body.Approved == id)
		return events, err
	}); err != nil {
		return answer, err
	}
	if answer.Card != nil {
		answer.Card.ID = id
		return answer, nil
	}
	result, err := prepared.Run(ctx)
	if err != nil {
		failed := chat.PageCallFailed{Summary: call.Summary, Error: err.Error()}
		return answer, errors.Join(problem.Unavailable.Errorf("%w", err),
			c.Update(context.WithoutCancel(ctx), func(*chat.State) ([]chat.Event, error) { return []chat.Event{failed}, nil }))
	}
	return PageAnswer{Result: json.RawMessage(result.Text)}, nil
}
