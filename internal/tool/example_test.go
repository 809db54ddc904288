package tool_test

import (
	"context"
	"fmt"
	"strings"

	"tidebreak/internal/permit"
	"tidebreak/internal/tool"
)

// A whole tool. The runner validates its arguments, asks the user if its class says so, records its start, and pages its result.
func ExampleNew() {
	type arguments struct{ Text string }
	count := tool.New("count_words", "Count the words of a text.",
		`{"type":"object","properties":{"text":{"type":"string"}},"required":["text"],"additionalProperties":false}`,
		func(_ context.Context, _ tool.Env, args arguments) (tool.Prepared, error) {
			return tool.Prepared{
				Summary: "Count words",
				// Reads never ask, run side by side, and run again after a crash. Any other class runs at most once.
				Action: permit.Action{Class: permit.Read},
				Run: func(context.Context) (tool.Result, error) {
					return tool.Result{Text: fmt.Sprint(len(strings.Fields(args.Text)))}, nil
				},
			}, nil
		})

	prepared, _ := count.Prepare(context.Background(), tool.Env{}, []byte(`{"text":"High tide at noon"}`))
	result, _ := prepared.Run(context.Background())
	fmt.Println(result.Text)
	// Output: 4
}
