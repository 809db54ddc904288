package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// TestMain is also the server under test: `serve QUIRK`.
func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == "serve" {
		serve(os.Args[2])
		return
	}
	_ = flag.Set("rapid.seed", "1") // The command line may choose another.
	m.Run()
}

// serve notes each start in the file "starts", and takes on the quirk in the file "quirk", if any.
func serve(quirk string) {
	if starts, err := os.OpenFile("starts", os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600); err == nil {
		fmt.Fprintln(starts, os.Getpid())
	}
	if changed, err := os.ReadFile("quirk"); err == nil {
		quirk = string(changed)
	}
	server := sdk.NewServer(&sdk.Implementation{Name: "test"}, &sdk.ServerOptions{PageSize: 3})
	switch quirk {
	case "broken":
		fmt.Fprintf(os.Stderr, "%s\x00\xff bad token %s\n", strings.Repeat("noise\n", 1e5), os.Getenv("TEST_TOKEN"))
		os.Exit(3)
	case "noisy":
		fmt.Print("Welcome!\n\n{\"level\":\"info\"}\n[1]\nready> ")
		fmt.Fprint(os.Stderr, strings.Repeat("noise\n", 1e5))
	case "grown":
		addTool(server, "added", func(context.Context, json.RawMessage) *sdk.CallToolResult { return text("new") })
	}
	server.AddReceivingMiddleware(misbehave(quirk))
	addTools(server)
	_ = server.Run(context.Background(), &sdk.StdioTransport{})
}

func misbehave(quirk string) sdk.Middleware {
	return func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
			switch quirk + " " + method {
			case "dies-of-probe server/discover":
				os.Exit(1)
			case "ignores-probe server/discover", "mute initialize":
				hang(ctx)
			case "modern initialize":
				return nil, &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "use server/discover"}
			case "looping tools/list":
				return &sdk.ListToolsResult{NextCursor: "again", Tools: []*sdk.Tool{}}, nil
			case "garbling tools/call":
				fmt.Println(`{"jsonrpc":"2.0","id":3,"result":{"value":NaN}}`)
				<-ctx.Done()
			case "refusing tools/call":
				return nil, errors.New("not today")
			}
			return next(ctx, method, request)
		}
	}
}

// hang makes the file "hanging", for the test to wait on.
func hang(ctx context.Context) {
	_ = os.WriteFile("hanging", nil, 0o600)
	<-ctx.Done()
}

func addTools(server *sdk.Server) {
	addTool(server, "echo", func(_ context.Context, args json.RawMessage) *sdk.CallToolResult { return text(string(args)) })
	addTool(server, "get.env", func(context.Context, json.RawMessage) *sdk.CallToolResult {
		return text(strings.Join(slices.Sorted(slices.Values(os.Environ())), "\n"))
	})
	addTool(server, "fail", func(context.Context, json.RawMessage) *sdk.CallToolResult {
		result := text("no such row")
		result.IsError = true
		return result
	})
	addTool(server, "flood", func(context.Context, json.RawMessage) *sdk.CallToolResult { return text(strings.Repeat("x", maxFrame)) })
	addTool(server, "hang", func(ctx context.Context, _ json.RawMessage) *sdk.CallToolResult {
		hang(ctx)
		return text("late")
	})
	addTool(server, "die", func(context.Context, json.RawMessage) *sdk.CallToolResult {
		fmt.Fprintln(os.Stderr, "out of memory")
		os.Exit(7)
		return nil
	})
	addTool(server, "page", func(context.Context, json.RawMessage) *sdk.CallToolResult {
		result := text(strings.Repeat("A line of 32 bytes, as notes go\n", 64))
		result.StructuredContent = map[string]any{"content": result.Content[0].(*sdk.TextContent).Text}
		return result
	})
}

func addTool(server *sdk.Server, name string, run func(context.Context, json.RawMessage) *sdk.CallToolResult) {
	server.AddTool(
		&sdk.Tool{Name: name, Description: "Does " + name, InputSchema: json.RawMessage(`{"type":"object"}`), Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true}},
		func(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			return run(ctx, request.Params.Arguments), nil
		})
}

func text(s string) *sdk.CallToolResult {
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: s}}}
}
