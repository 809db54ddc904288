//go:build faults && linux

package e2e

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	mathrand "math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"tidebreak/internal/api"
	"tidebreak/internal/model"
	"tidebreak/internal/model/scripted"
)

// A smallDisk has 64 MB.
type smallDisk struct {
	t   *testing.T
	dir string
}

func mountAt(t *testing.T, dir string) smallDisk {
	must(t, os.Mkdir(dir, 0o700))
	if err := unix.Mount("none", dir, "tmpfs", 0, "size=64m,mode=700"); err != nil {
		t.Fatalf("%v: run `make faults`", err)
	}
	t.Cleanup(func() { must(t, unix.Unmount(dir, unix.MNT_DETACH)) })
	return smallDisk{t, dir}
}

func (d smallDisk) fill() {
	file, err := os.OpenFile(filepath.Join(d.dir, "filler"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	must(d.t, err)
	if _, err := io.Copy(file, rand.Reader); !errors.Is(err, syscall.ENOSPC) {
		d.t.Fatal(err)
	}
	must(d.t, file.Close())
}

func (d smallDisk) free() { must(d.t, os.Remove(filepath.Join(d.dir, "filler"))) }

func (d smallDisk) remount(flags uintptr) {
	must(d.t, unix.Mount("", d.dir, "", unix.MS_REMOUNT|flags, ""))
}

func TestDiskFullLeavesAWayToMakeRoom(t *testing.T) {
	for _, how := range []string{"alone", "with a server", "with a server that starts on it"} {
		t.Run(how, func(t *testing.T) {
			u := newUser(t, scripted.FromPrompt)
			disk := mountAt(t, u.data)
			must(t, os.WriteFile(filepath.Join(u.dir, "note.txt"), []byte(strings.Repeat("High tide\n", 10_000)), 0o600))
			kept, small, large, waiting := u.run(0, "chat", "create"), u.run(0, "chat", "create"), u.run(0, "chat", "create"), u.run(0, "chat", "create")
			u.run(0, "--chat", kept, "-p", "=> say Remember the tide.")
			u.run(3, "--chat", waiting, "-p", `=> call write_file {"path":"a","content":"x"}`)
			s := u.serve()
			for range 20 {
				s.send(t, large, strings.Repeat("Words and words. ", 12_000)+"\n\n=> say Done.")
				u.run(0, "chat", "wait", large)
			}
			u.run(0, "chat", "search", "words")
			must(t, errors.Join(s.cmd.Process.Signal(os.Interrupt), s.cmd.Wait()))
			if how == "with a server" {
				u.serve()
			}
			if disk.fill(); how == "with a server that starts on it" {
				u.serve()
			}

			for _, refused := range [][]string{
				{"chat", "send", kept, strings.Repeat("Lost ", 20_000)}, {"--chat", kept, "--file", "note.txt", "-p", "Lost"}, {"backup", "backup.zip"},
			} {
				u.refuses("Free some space", refused...)
			}
			if list, text := u.run(0, "chat", "list"), u.run(0, "chat", "export", kept); !strings.Contains(list, large) || !strings.Contains(text, "Remember the tide.") {
				t.Errorf("on a full disk: %s\n%s", list, text)
			}
			u.run(0, "chat", "stop", waiting)
			disk.fill() // Whatever filled it may be at it still.
			u.run(0, "chat", "delete", small, "--yes")
			disk.fill()
			u.run(0, "chat", "delete", large, "--yes")

			if answer := u.run(0, "--chat", kept, "-p", "=> say There is room."); answer != "There is room." {
				t.Errorf("after deleting a chat: %q", answer)
			}
			disk.free()
			if text, found := u.run(0, "chat", "export", kept), u.run(0, "chat", "search", "room"); strings.Contains(text, "Lost") || !strings.Contains(found, kept) {
				t.Errorf("afterwards: %.500s\n%s", text, found)
			}
			u.run(0, "backup", "backup.zip")
			u.elsewhere().run(0, "restore", "backup.zip", "--yes") // It checks the whole database.
		})
	}
}

// A write can also fail for a quota or a limit on a file's size.
func TestDiskFaultsInMidTurnLoseNothing(t *testing.T) {
	for _, fault := range []string{"full", "limited"} {
		t.Run(fault, func(t *testing.T) {
			asked, answer := make(chan bool, 10), make(chan bool)
			u := newUser(t, scripted.Model(func(ctx context.Context, req model.Request) (string, error) {
				if len(req.Tools) > 0 && len(req.Messages) == 1 {
					asked <- true
					<-answer
				}
				return scripted.FromPrompt(ctx, req)
			}))
			disk, ledger := mountAt(t, u.data), filepath.Join(u.dir, "ledger")
			u.run(0, "mcp-server", "add", "ledger", "--", self, "ledger", ledger)
			s := u.serve()
			limit := func(size uint64) {
				must(t, unix.Prlimit(s.cmd.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: unix.RLIM_INFINITY}, nil))
			}
			begin, end, status := disk.fill, disk.free, http.StatusInsufficientStorage
			if fault == "limited" {
				begin, end, status = func() { limit(1) }, func() { limit(unix.RLIM_INFINITY) }, http.StatusServiceUnavailable
			}
			id := call[api.Chat](t, s, "POST /api/v1/chats", `{"mode":"allow"}`).ID
			s.send(t, id, `=> call mcp__ledger__append {"text":"once"} => echo`)
			<-asked
			begin()
			if got, text := s.request(t, "POST /api/v1/chats/"+id+"/messages", `{"text":"Lost"}`); got != status || !strings.Contains(text, "accepted before is safe") {
				t.Errorf("a message got %d %s", got, text)
			}
			close(answer)
			for line := ""; !strings.Contains(line, id); { // The server says that this chat is held up.
				var err error
				line, err = s.stderr.ReadString('\n')
				must(t, err)
			}
			end()
			if said := u.run(0, "chat", "wait", id); said != "Appended once" || len(effectsIn(t, ledger)) != 1 {
				t.Errorf("the turn ended with %q", said)
			}
		})
	}
}

func TestDiskReadOnlyIsNamed(t *testing.T) {
	u := newUser(t, scripted.FromPrompt)
	disk := mountAt(t, u.data)
	id := u.run(0, "chat", "create")
	u.run(0, "backup", "backup.zip")
	disk.remount(unix.MS_RDONLY)
	for _, args := range [][]string{{"chat", "list"}, {"-p", "Hello"}, {"serve", "--listen", "127.0.0.1:0"}, {"restore", "backup.zip", "--yes"}, {"doctor"}} {
		u.refuses("read-only", args...)
		u.refuses("TIDEBREAK_DATA_DIR", args...)
	}
	disk.remount(0)
	u.run(0, "--chat", id, "-p", "=> say Hello.")
}

func TestDiskOfAConnectedFolder(t *testing.T) {
	u := newUser(t, scripted.FromPrompt)
	disk := mountAt(t, filepath.Join(u.dir, "notes"))
	note := filepath.Join(disk.dir, "note.txt")
	must(t, os.WriteFile(note, []byte("High tide"), 0o600))
	id := u.run(0, "chat", "create", "--folder", "notes", "--permission-mode", "allow")
	edit := fmt.Sprintf(`edit_file {"path":%q,"old_string":"High","new_string":"Low"}`, note)
	try := func(call string) string { return u.run(0, "--chat", id, "-p", "=> call "+call+" => echo") }
	tryAll := func(want string) {
		for _, call := range []string{edit, fmt.Sprintf(`write_file {"path":"%s.md","content":"x"}`, note), fmt.Sprintf(`write_document {"path":"%s.docx","markdown":"x"}`, note)} {
			if said := try(call); !strings.Contains(said, want) {
				t.Errorf("%s: %s", call, said)
			}
		}
	}
	holds := func(want string) {
		t.Helper()
		entries, _ := os.ReadDir(disk.dir)
		if text, err := os.ReadFile(note); string(text) != want || len(entries) != 1 {
			t.Errorf("the folder has %v, and the note says %q, %v", entries, text, err)
		}
	}
	disk.remount(unix.MS_RDONLY)
	tryAll("read-only. Tell the user")
	disk.remount(0)
	disk.fill()
	tryAll("full. Ask the user")
	disk.free()
	holds("High tide")

	try(edit)
	disk.fill()
	if out, _ := u.command("chat", "undo", id).CombinedOutput(); !strings.Contains(string(out), "space") {
		t.Errorf("undoing on a full disk: %s", out)
	}
	disk.free()
	holds("Low tide")
	u.run(0, "chat", "undo", id)
	holds("High tide")
}

func TestDiskTooSmallForARestore(t *testing.T) {
	u := newUser(t, scripted.FromPrompt)
	disk := mountAt(t, u.data)
	u.run(0, "chat", "create")
	u.run(0, "backup", "backup.zip")
	newer := u.run(0, "chat", "create")
	disk.fill()
	u.refuses("Give that folder room", "restore", "backup.zip", "--yes")
	u.run(0, "chat", "show", newer)
}

func TestDiskHoldsTheOldOrTheNewAfterAKilledRestore(t *testing.T) {
	u := newUser(t, scripted.FromPrompt)
	write := func(id, text string) {
		u.run(0, "--chat", id, "-p", fmt.Sprintf(`=> call write_file {"path":"a","content":%q} => say Wrote %[1]s.`, text))
	}
	id := u.run(0, "chat", "create", "--permission-mode", "allow")
	write(id, "early")
	u.run(0, "backup", "backup.zip")
	s := &soak{user: u, random: mathrand.New(mathrand.NewPCG(1, 0)), lifetime: map[string]time.Duration{}}
	for s.kills < 100 && !t.Failed() {
		write(id, "late")
		finished := s.risk("restore", "restore", "backup.zip", "--yes")
		history, err := u.command("chat", "export", id).CombinedOutput()
		if err != nil && strings.Contains(string(history), "cut short") {
			u.run(0, "restore", "backup.zip", "--yes")
			history, err = u.command("chat", "export", id).CombinedOutput()
		}
		file, _ := os.ReadFile(filepath.Join(u.data, "chats", id, "workspace", "a"))
		if late := strings.Contains(string(history), "Wrote late"); err != nil || late && finished || string(file) != map[bool]string{true: "late", false: "early"}[late] {
			t.Errorf("the file says %q, and the chat %s (%v)", file, history, err)
		}
	}
}
