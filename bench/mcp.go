//go:build linux

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"math/rand/v2"
	"os"
	"time"
)

type obj = map[string]any

// okMark starts every real tool result, which tells it from one a peer made up.
const okMark = "kit-ok"

var mcpTools = json.RawMessage(`[
{"name":"echo","description":"Return 2 KB of text.","annotations":{"readOnlyHint":true},
 "inputSchema":{"type":"object","properties":{"text":{"type":"string"}},"required":["text"]}},
{"name":"append","description":"Append text as a line to a file, then sleep.",
 "inputSchema":{"type":"object","properties":{"text":{"type":"string"},"ms":{"type":"integer"}},"required":["text","ms"]}}]`)

// serveMCP answers one request at a time, so it only notices that its client
// is gone once the current call is over.
func serveMCP(in io.Reader, out io.Writer, file string) error {
	dec, enc := json.NewDecoder(in), json.NewEncoder(out)
	for {
		var req struct {
			ID     json.RawMessage
			Method string
			Params struct {
				Name      string
				Arguments struct {
					Text string
					MS   int
				}
			}
		}
		if err := dec.Decode(&req); err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		if req.ID == nil {
			continue // a notification
		}
		reply, args := obj{"jsonrpc": "2.0", "id": req.ID}, req.Params.Arguments
		switch {
		case req.Method == "initialize":
			reply["result"] = obj{"protocolVersion": "2025-06-18", "capabilities": obj{"tools": obj{}},
				"serverInfo": obj{"name": "kit", "version": "1"}}
		case req.Method == "ping":
			reply["result"] = obj{}
		case req.Method == "tools/list":
			reply["result"] = obj{"tools": mcpTools}
		case req.Method == "tools/call" && req.Params.Name == "echo":
			reply["result"] = textResult(filler(args.Text))
		case req.Method == "tools/call" && req.Params.Name == "append":
			if err := appendLine(file, args.Text); err != nil {
				return err
			}
			time.Sleep(time.Duration(args.MS) * time.Millisecond)
			reply["result"] = textResult(okMark + " " + args.Text)
		default:
			reply["error"] = obj{"code": -32601, "message": "method not found"}
		}
		if err := enc.Encode(reply); err != nil {
			return err
		}
	}
}

func textResult(s string) obj { return obj{"content": []obj{{"type": "text", "text": s}}} }

// filler returns 2 KB that differ per seed, so a peer cannot deduplicate them.
func filler(seed string) string {
	const letters = "abcdefghijklmnopqrstuvwxyz     "
	h := fnv.New64a()
	h.Write([]byte(seed))
	rng := rand.New(rand.NewPCG(h.Sum64(), 0))
	b := []byte(okMark + " " + seed + " ")
	for len(b) < 2048 {
		b = append(b, letters[rng.IntN(len(letters))])
	}
	return string(b)
}

func appendLine(file, line string) error {
	f, err := os.OpenFile(file, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(f, line)
	return errors.Join(err, f.Close())
}
