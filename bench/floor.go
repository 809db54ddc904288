//go:build linux

package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
)

// floor runs a turn with the least work that a durable agent could do: it syncs
// each call and each result to a flat file, and encodes each message once. It has
// no permissions and no recovery. It only marks the limit for the timings.
func floor(prompt string) error {
	journal, err := os.OpenFile(filepath.Join(os.Getenv("HOME"), "journal"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	server := exec.Command(os.Getenv("KIT_BIN"), "mcp", os.Getenv("KIT_FILE"))
	toServer, _ := server.StdinPipe()
	fromServer, _ := server.StdoutPipe()
	if err := server.Start(); err != nil {
		return err
	}
	results := json.NewDecoder(fromServer)

	body := []byte(`{"tools":[{"name":"echo"}],"messages":[`)
	record := func(separator string, message obj) error {
		line := marshal(message)
		body = append(append(body, separator...), line...)
		if _, err := journal.WriteString(line); err != nil {
			return err
		}
		return journal.Sync()
	}
	if err := record("", obj{"role": "user", "content": prompt}); err != nil {
		return err
	}
	for {
		call, err := floorAsk(append(body, "]}"...))
		if err != nil || call == nil {
			return err
		}
		if err := record(",", obj{"role": "assistant", "tool_calls": []*floorCall{call}}); err != nil {
			return err
		}
		fmt.Fprintf(toServer, `{"id":1,"method":"tools/call","params":{"name":"echo","arguments":%s}}`+"\n", call.Function.Arguments)
		var reply struct {
			Result struct{ Content []struct{ Text string } }
		}
		if err := results.Decode(&reply); err != nil {
			return err
		}
		if err := record(",", obj{"role": "tool", "tool_call_id": call.ID, "content": reply.Result.Content[0].Text}); err != nil {
			return err
		}
	}
}

type floorCall struct {
	ID       string `json:"id"`
	Function struct{ Name, Arguments string }
}

// floorAsk prints the model's text, and returns its call if it made one.
func floorAsk(body []byte) (call *floorCall, err error) {
	response, err := http.Post(os.Getenv("KIT_URL")+"/chat/completions", "application/json", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	out := bufio.NewWriter(os.Stdout)
	lines := bufio.NewScanner(response.Body)
	for lines.Scan() {
		var chunk struct {
			Choices []struct {
				Delta struct {
					Content   string
					ToolCalls []*floorCall `json:"tool_calls"`
				}
			}
		}
		if json.Unmarshal(bytes.TrimPrefix(lines.Bytes(), []byte("data: ")), &chunk) != nil {
			continue // a blank line, or [DONE]
		}
		delta := chunk.Choices[0].Delta
		_, _ = out.WriteString(delta.Content) // Flush reports a failure.
		if len(delta.ToolCalls) > 0 {
			call = delta.ToolCalls[0]
		}
	}
	return call, errors.Join(lines.Err(), out.Flush())
}
