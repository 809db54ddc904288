package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"tidebreak/internal/api"
	"tidebreak/internal/permit"
)

// timeEach reports the median, and the 99th percentile if there were runs enough for one.
func timeEach(b *testing.B, do func(i int)) {
	var times []time.Duration
	for i := 0; b.Loop(); i++ {
		began := time.Now()
		do(i)
		times = append(times, time.Since(began))
	}
	slices.Sort(times)
	b.ReportMetric(0, "ns/op")
	if b.ReportMetric(times[len(times)/2].Seconds()*1e3, "ms"); len(times) >= 100 {
		b.ReportMetric(times[len(times)*99/100].Seconds()*1e3, "p99-ms")
	}
}

// BenchmarkScale times each feature through the API and the command line, at the usual size and at ten times it.
func BenchmarkScale(b *testing.B) {
	for _, size := range []int{1, 10} {
		b.Run(fmt.Sprint("x", size), func(b *testing.B) {
			h := newHoard(b, size)
			b.Run("api", h.timeAPI)
			b.Run("cli", h.timeCommands)
		})
	}
}

// fill puts the hoard's own names in a request or a command. CHAT is another chat each time, so no cache has it.
func (h *hoard) fill(text string, i int) string {
	return strings.NewReplacer("CHAT", h.Chats[(i*10+1)%len(h.Chats)], "LONG", h.Long, "APP", h.App, "FOLDER", h.Folder, "SCRATCH", filepath.Join(h.dir, fmt.Sprint(i))).Replace(text)
}

func (h *hoard) timeAPI(b *testing.B) {
	s := h.serve()
	defer s.kill()
	ok := func(b *testing.B, route, body string) {
		if status, text := s.request(b, strings.Replace(route, " ", " /api/v1", 1), body); status >= http.StatusMultipleChoices {
			b.Fatal(route, status, text)
		}
	}
	for _, path := range []string{
		"chats", "chats?title=absent", "chats/CHAT", "chats/CHAT/transcript", "messages?q=word1", "messages?q=word4e1", "activity", "usage",
		"inbox", "inbox/oldest", "inbox/chats", "inbox?chat=CHAT", "inbox/notices", "folders", "grants", "apps", "apps/APP", "projects", "schedules", "mcp-servers", "settings", "providers",
		"chats/LONG", "chats/LONG/transcript", "chats/LONG/transcript?until=5000", "chats/LONG/events?after=5000&limit=100", "chats/LONG/outputs",
		"chats/LONG/sources", "chats/LONG/instructions", "activity?chat=LONG", "directories?path=FOLDER",
	} {
		b.Run(strings.ReplaceAll(path, "/", ":"), func(b *testing.B) { timeEach(b, func(i int) { ok(b, "GET /"+h.fill(path, i), "") }) })
	}
	for _, route := range []string{"POST /chats", "POST /chats/LONG/forks"} {
		b.Run(strings.ReplaceAll(route, "/", ":")+", and deleting", func(b *testing.B) {
			timeEach(b, func(i int) {
				ok(b, "DELETE /chats/"+call[api.Chat](b, s, strings.Replace(h.fill(route, i), " ", " /api/v1", 1), "{}").ID, "")
			})
		})
	}
	client := s.client(b)
	turn := func(b *testing.B, id, text, want string) {
		seq := call[api.Chat](b, s, "GET /api/v1/chats/"+id, "").Seq
		s.send(b, id, text)
		must(b, untilRest(b.Context(), client, id, seq))
		if last := call[api.Chat](b, s, "GET /api/v1/chats/"+id, "").LastTurn; !strings.Contains(last.Answer, want) {
			b.Fatalf("%+v", last)
		}
	}
	b.Run("a turn in LONG", func(b *testing.B) { timeEach(b, func(int) { turn(b, h.Long, "=> say Hello.", "Hello.") }) })
	for _, tool := range [][3]string{
		{"list_dir", `{"path":"FOLDER"}`, "year0"},
		{"search_files by name", `{"path":"FOLDER","glob":"note19999.md"}`, "note19999.md"},
		{"search_files by text", `{"path":"FOLDER","pattern":"Note 19999\\."}`, "note19999.md"},
		{"write_file", `{"path":"FOLDER/year0/new.md","content":"New"}`, "new.md"},
	} {
		b.Run(tool[0]+" in FOLDER", func(b *testing.B) {
			made, err := api.CreateChat.Call(b.Context(), client, api.NewChat{Body: api.ChatSettings{Mode: permit.Allow, Folders: []permit.Folder{{Path: h.Folder, Writable: true}}}})
			must(b, err)
			timeEach(b, func(i int) {
				turn(b, made.ID, "=> call "+strings.Fields(tool[0])[0]+" "+h.fill(tool[1], i)+" => echo", tool[2])
			})
			ok(b, "DELETE /chats/"+made.ID, "")
		})
	}
}

func (h *hoard) timeCommands(b *testing.B) {
	for _, line := range []string{
		"chat list", "chat search word1", "inbox list", "app list", "activity", "usage", "chat show CHAT", "-p Hello=>_say_Hi", "--folder FOLDER -p Hello=>_say_Hi",
		"--chat LONG -p Hello=>_say_Hi", "chat show LONG", "chat export LONG", "doctor", "backup SCRATCH",
	} {
		b.Run(line, func(b *testing.B) {
			timeEach(b, func(i int) {
				args := strings.Fields(h.fill(line, i))
				if last := &args[len(args)-1]; strings.Contains(*last, "=>") {
					*last = strings.ReplaceAll(*last, "_", " ")
				}
				h.run(0, args...)
				must(b, os.RemoveAll(h.fill("SCRATCH", i)))
			})
		})
	}
}
