package mcp

import (
	"context"
	"encoding/json"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"tidebreak/internal/sleep"
	"tidebreak/internal/tool"
)

var booking = &sdk.ElicitParams{Mode: "form", Message: "Which table?", RequestedSchema: json.RawMessage(`{"type":"object","required":["seats"],"properties":{
	"seats":{"type":"integer","title":"Seats","minimum":1},
	"outside":{"type":"boolean","default":true},
	"meal":{"type":"string","oneOf":[{"const":"l","title":"Lunch"},{"const":"d","title":"Dinner"}]}}}`)}

// asking has a tool, ask, which returns the answer that it gets. The SDK asks in the way of the session's protocol.
func asking(question *sdk.ElicitParams) *sdk.Server {
	server := newServer()
	addHandler(server, "ask", func(_ context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		if answer, ok := r.Params.InputResponses["q"].(*sdk.ElicitResult); ok {
			return text(answer.Action + " " + encode(answer.Content)), nil
		}
		return &sdk.CallToolResult{InputRequests: sdk.InputRequestMap{"q": question}}, nil
	})
	return server
}

func chat(workspace string, ask func(context.Context, tool.Wait) ([]tool.Answer, error)) tool.Env {
	return tool.Env{Workspace: workspace, Ask: ask}
}

func (f fixture) wantAnswer(env tool.Env, want string) {
	f.Helper()
	if got, err := f.run(f.Context(), env, "ask"); got.Text != want {
		f.Errorf("got %q, %v; want %q", got.Text, err, want)
	}
}

func TestAFormIsAskedUntilItIsValid(t *testing.T) {
	for _, stateless := range []bool{false, true} {
		f := newFixture(t)
		f.addRemote(streamable(asking(booking), stateless))
		var cards []tool.Wait
		f.wantAnswer(chat("a", func(_ context.Context, wait tool.Wait) ([]tool.Answer, error) {
			cards = append(cards, wait)
			return []tool.Answer{{Text: []string{"two", "0", "2"}[len(cards)-1]}, {Choices: []string{"Dinner"}}, {}}, nil
		}), `accept {"meal":"d","outside":true,"seats":2}`)
		f.wantJSON(cards[0], `{"questions":[{"question":"Seats"},{"question":"meal","options":["Lunch","Dinner"],"closed":true,"optional":true},`+
			`{"question":"outside","options":["Yes","No"],"closed":true,"optional":true,"default":{"choices":["Yes"]}}],"quote":{"from":"the MCP server s","text":"Which table?"}}`)
		f.wantJSON([]any{cards[1].Problem, cards[2].Problem, cards[2].Questions[1].Default}, `["Seats must be a number.","Seats must be at least 1.",{"choices":["Dinner"]}]`)
		f.wantAnswer(chat("a", func(context.Context, tool.Wait) ([]tool.Answer, error) { return nil, tool.ErrDeclined }), "decline null")
		f.wantAnswer(tool.Env{}, "decline null")
	}
}

func TestWaitingForTheUserIsNotTimed(t *testing.T) {
	f := newFixture(t)
	page := &sdk.ElicitParams{Mode: "url", Message: "Pay", URL: "https://shop.example/pay", ElicitationID: "1"}
	f.add(Config{URL: f.listen(streamable(asking(page), false)), TimeoutMS: 400})
	f.wantAnswer(chat("a", func(ctx context.Context, wait tool.Wait) ([]tool.Answer, error) {
		f.wantJSON(wait.Link, `"https://shop.example/pay"`)
		sleep.For(ctx, 600*time.Millisecond) // A user who is slower than the timeout.
		return nil, ctx.Err()
	}), "accept null")
}

func TestAQuestionNeverReachesAnotherChat(t *testing.T) {
	for stateless, want := range map[bool]string{false: "decline null", true: `accept {"outside":true,"seats":3}`} {
		f := newFixture(t)
		f.addRemote(streamable(asking(booking), stateless))
		ctx, stop := context.WithCancel(t.Context())
		shown, ended := make(chan struct{}), make(chan error)
		go func() {
			_, err := f.run(ctx, chat("a", func(ctx context.Context, _ tool.Wait) ([]tool.Answer, error) {
				close(shown) // A second card would panic.
				<-ctx.Done()
				return nil, ctx.Err()
			}), "ask")
			ended <- err
		}()
		<-shown
		other := chat("b", func(context.Context, tool.Wait) ([]tool.Answer, error) { return []tool.Answer{{Text: "3"}}, nil })
		f.wantAnswer(other, want)
		stop()
		f.wantError(<-ended, true, "canceled")
		f.wantAnswer(other, want) // The server may still be at the call that was given up.
	}
}

func TestFormValues(t *testing.T) {
	const several = `{"type":"array","maxItems":1,"items":{"type":"string","enum":["a","b"]}}`
	for _, test := range []struct {
		schema string
		answer tool.Answer
		want   string
	}{
		{`{"type":"string"}`, tool.Answer{}, "x needs an answer."},
		{`{"type":"string","minLength":3}`, tool.Answer{Text: "éé"}, "x must have at least 3 characters."},
		{`{"type":"string","format":"email"}`, tool.Answer{Text: "owner"}, "x must be an email address."},
		{`{"type":"string","format":"date"}`, tool.Answer{Text: "2030-02-28"}, `"2030-02-28"`},
		{`{"type":"integer"}`, tool.Answer{Text: "1.5"}, "x must be a whole number."},
		{`{"type":"number"}`, tool.Answer{Text: "NaN"}, "x must be a number."},
		{`{"type":"boolean"}`, tool.Answer{Choices: []string{"No"}}, "false"},
		{`{"type":"string","enum":["a","b"],"enumNames":["Same","Same"]}`, tool.Answer{Choices: []string{"Same (b)"}}, `"b"`},
		{`{"type":"string","enum":["a"]}`, tool.Answer{Text: "z"}, "x must be one of its options."},
		{several, tool.Answer{Choices: []string{"b"}}, `["b"]`},
		{several, tool.Answer{Choices: []string{"a", "b"}}, "x must have at most 1 choices."},
	} {
		fields, err := parseForm(`{"required":["x"],"properties":{"x":` + test.schema + `}}`)
		if err != nil {
			t.Fatal(err)
		}
		values, err := fields.values([]tool.Answer{test.answer})
		got := encode(values["x"])
		if err != nil {
			got = err.Error()
		}
		if got != test.want {
			t.Errorf("%s gave %s, want %s", test.schema, got, test.want)
		}
	}
}
