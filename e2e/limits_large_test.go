//go:build faults && linux

package e2e

import (
	"bytes"
	"compress/zlib"
	"context"
	endian "encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"tidebreak/internal/api"
)

var largeLimits = []limit{
	{"a message", 4 << 20, "4 MiB", func(p *prober, n int) error {
		return p.ask("POST /chats/"+p.chat()+"/messages", object{"text": strings.Repeat("<", n)}) // Each is six bytes in JSON.
	}},
	{"waiting messages", 1000, "1000", func(p *prober, n int) (err error) {
		id := p.chat()
		p.server.send(p.t, id, "=> hang")
		for i := 0; i < n && err == nil; i++ {
			err = p.ask("POST /chats/"+id+"/messages", object{"text": "More", "delivery": "queue"})
		}
		must(p.t, p.ask("DELETE /chats/"+id, ""))
		return err
	}},
	{"a chat's import", 32 << 20, "32 MiB", func(p *prober, n int) error { return p.ask("POST /chat-imports", padded(n, emptyExport)) }},
	{"items of an import", 200_000, "200000", func(p *prober, n int) error {
		return p.ask("POST /chat-imports", strings.Replace(emptyExport, "[", "["+strings.Repeat(`{"kind":"user","text":"a"},`, n-1), 1))
	}},
	{"an upload", 512 << 20, "512 MiB", func(p *prober, n int) error {
		return p.upload("large.txt", strings.Repeat(letters(127)+"\n", n/128+1)[:n])
	}},
	{"a row of a CSV file", 16 << 20, "16 MiB", func(p *prober, n int) error { return p.upload("wide.csv", "a,b\n"+padded(n, "1,%s")+"\n") }},
	{"rows of an image 12,000 pixels wide", 10_000, "120", func(p *prober, n int) error { return p.upload("large.png", blackPNG(12_000, n)) }},
	{"a project's sources", 200, "200", func(p *prober, n int) error {
		return p.ask("POST /projects", object{"name": fmt.Sprint("Read ", n), "sources": p.uploads(n)})
	}},
	{"a file to read", 32 << 20, "32 MiB", func(p *prober, n int) error {
		return p.tool("read_file", fmt.Sprintf(`{"path":%q}`, p.note(strings.Repeat("a\n", n/2+1)[:n])))
	}},
	{"a file to edit", 32 << 20, "32 MiB", func(p *prober, n int) error {
		return p.tool("edit_file", fmt.Sprintf(`{"path":%q,"old_string":"b","new_string":"c"}`, p.note(("b" + strings.Repeat("a\n", n/2))[:n])))
	}},
	{"moves", 1000, "1000", func(p *prober, n int) error {
		var moves []object
		for range n {
			path := p.note("")
			moves = append(moves, object{"from": path, "to": path + ".old"})
		}
		arguments, _ := json.Marshal(object{"moves": moves})
		return p.tool("move_files", string(arguments))
	}},
	{"seconds for a command", 3600, "3600", func(p *prober, n int) error {
		return p.tool("exec", fmt.Sprintf(`{"command":"true","timeout":%d}`, n))
	}},
	{"an agent's task", 256 << 10, "256 KiB", func(p *prober, n int) error { return p.tool("spawn_agent", `{"task":"`+letters(n)+`"}`) }},
	{"agents in a turn", 500, "500", func(p *prober, n int) error {
		return p.tool("spawn_agent", strings.Join(numbered(n, `{"task":"Count to %d"}`), " + call spawn_agent "))
	}},
	{"a bundle", 8 << 20, "8 MiB", func(p *prober, n int) error {
		const manifest = `{"name":"Large"}`
		return p.publish(manifest, letters(n-len(manifest+"Hi")))
	}},
	{"capabilities", 50, "50", func(p *prober, n int) error {
		return p.publish(`{"name":"Able","capabilities":[` + strings.Join(numbered(n, `{"folder":"f%d","access":"read"}`), ",") + "]}")
	}},
	{"an app's storage", 5 << 20, "5 MiB", func(p *prober, n int) error { return p.store(map[string]string{"k": letters(n - 1)}) }},
	{"an app's keys", 10_000, "10000", func(p *prober, n int) error {
		values := map[string]string{}
		for _, key := range numbered(n, "%d") {
			values[key] = ""
		}
		return p.store(values)
	}},
	{"an MCP import", 4 << 20, "4 MiB", func(p *prober, n int) error {
		return p.ask("POST /mcp-imports/review", object{"text": padded(n, `{"a":{"command":"a"}/*%s*/}`)})
	}},
	{"an MCP server's tools", 2000, "2000", func(p *prober, n int) error {
		return p.ask("POST /mcp-servers", object{"name": fmt.Sprint("many", n), "config": object{"command": self, "args": []string{"ledger", fmt.Sprint(n)}}})
	}},
	{"a document", 20 << 20, "20 MiB", func(p *prober, n int) error {
		return p.document(padded(n, `{"openapi":"3.1.0","x-a":"%s"}`))
	}},
	{"a document of short lines", 20 << 20, "20 MiB", func(p *prober, n int) error {
		return p.document(("openapi: 3.1.0\nx-a:\n" + strings.Repeat("- \"aaaaaaaa\"\n", n/13-10) + "#" + letters(200))[:n])
	}},
	{"a document's operations", 20_000, "20000", func(p *prober, n int) error {
		return p.document(`{"openapi":"3.1.0","paths":{` + strings.Join(numbered(n, `"/%d":{"get":{}}`), ",") + "}}")
	}},
	{"a call's arguments", 8 << 20, "8 MiB", func(p *prober, n int) error {
		return p.ask("POST /apis/sized/calls", object{"operation": "get", "arguments": padded(n, `{"body":"%s"}`)})
	}},
	{"a call's reply", 8 << 20, "8 MiB", func(p *prober, n int) error {
		status, answer := p.server.request(p.t, "POST /api/v1/apis/sized/calls", fmt.Sprintf(`{"operation":"get","arguments":"{\"query\":{\"n\":\"%d\"}}"}`, n))
		if len(answer) < n {
			return fmt.Errorf("%d %s", status, answer)
		}
		return nil
	}},
	{"things passed to an agent", 100, "100", func(p *prober, n int) error {
		var files []string
		for range n {
			files = append(files, p.note("Text"))
		}
		arguments, _ := json.Marshal(object{"task": "Read", "files": files})
		return p.tool("spawn_agent", string(arguments))
	}},
	{"outputs", 500, "500", func(p *prober, n int) error { return p.outputs(n, fmt.Sprintf("seq %d | xargs touch", n)) }},
	{"an output", 100 << 20, "100 MiB", func(p *prober, n int) error { return p.outputs(1, fmt.Sprintf("truncate -s %d a", n)) }},
}

// outputs runs a command in output/, and returns what the user is told unless it made so many.
func (p *prober) outputs(want int, command string) error {
	id := p.chat()
	told, err := p.command("--chat", id, "-p", fmt.Sprintf(`=> call exec {"command":"mkdir -p output; cd output; %s"} => say Done.`, command)).CombinedOutput()
	if must(p.t, err); len(call[[]any](p.t, p.server, "GET /api/v1/chats/"+id+"/outputs", "")) == want {
		return nil
	}
	return fmt.Errorf("%s", regexp.MustCompile(`(?m)^Output: .*\n`).ReplaceAll(told, nil))
}

// blackPNG is written a row at a time, in colour, which takes the most memory to read.
func blackPNG(width, height int) string {
	var pixels bytes.Buffer
	packer, row := zlib.NewWriter(&pixels), make([]byte, 1+3*width)
	for range height {
		_, _ = packer.Write(row)
	}
	_ = packer.Close()
	file, order := []byte("\x89PNG\r\n\x1a\n"), endian.BigEndian
	header := append(order.AppendUint32(order.AppendUint32([]byte("IHDR"), uint32(width)), uint32(height)), 8, 2, 0, 0, 0)
	for _, chunk := range [][]byte{header, append([]byte("IDAT"), pixels.Bytes()...), []byte("IEND")} {
		file = order.AppendUint32(append(order.AppendUint32(file, uint32(len(chunk)-4)), chunk...), crc32.ChecksumIEEE(chunk))
	}
	return string(file)
}

// Each has a server of its own, which dies if it or a child asks for more than 1 GiB.
func TestLimitsWithLittleMemory(t *testing.T) {
	for _, l := range slices.Concat(smallLimits, largeLimits) {
		t.Run(l.name, func(t *testing.T) {
			p := newProber(t)
			pid := p.server.cmd.Process.Pid
			must(t, unix.Prlimit(pid, unix.RLIMIT_DATA, &unix.Rlimit{Cur: 1 << 30, Max: 1 << 30}, nil))
			p.try(t, l)
			patience, done := context.WithTimeout(t.Context(), 2*time.Minute)
			defer done()
			if _, err := api.SearchChats.Call(patience, p.client, api.MessageQuery{Text: "words"}); err != nil { // This indexes all that was sent.
				t.Error(err)
			}
			status, err := os.ReadFile(fmt.Sprint("/proc/", pid, "/status"))
			must(t, err)
			t.Logf("peak: %s", regexp.MustCompile(`VmHWM:\s*(.*)`).FindSubmatch(status)[1])
		})
	}
}

func TestLimitsLeaveTimeForASlowLine(t *testing.T) {
	p := newProber(t)
	body, line := io.Pipe()
	go func() {
		for piece := range slices.Chunk(fmt.Appendf(nil, emptyExport, "Hello"), 10) {
			time.Sleep(time.Second)
			_, _ = line.Write(piece)
		}
		_ = line.Close()
	}()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, p.server.URL+"/api/v1/chat-imports", body)
	must(t, err)
	request.Header.Set("Authorization", "Bearer "+p.server.Token)
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	if must(t, response.Body.Close()); response.StatusCode != http.StatusOK {
		t.Error(response.Status)
	}
}
