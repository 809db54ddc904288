//go:build unix

package turn

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"tidebreak/internal/blob"
	"tidebreak/internal/snapshot"
	"tidebreak/internal/turn/chat"
)

// A desk is a workspace, and the chat that keeps its outputs.
type desk struct {
	testing.TB
	dir   string
	blobs blob.Dir
	state *chat.State
}

func newDesk(t testing.TB) *desk {
	return &desk{t, t.TempDir(), blob.Dir(t.TempDir()), chat.New("c")}
}

func (d *desk) must(errs ...error) {
	if err := errors.Join(errs...); err != nil {
		d.Fatal(err)
	}
}

func (d *desk) path(name string) string { return filepath.Join(d.dir, "output", name) }

func (d *desk) write(name, content string) {
	d.must(os.MkdirAll(filepath.Dir(d.path(name)), 0o700), os.WriteFile(d.path(name), []byte(content), 0o600))
}

// look is late enough for every file to have settled.
func (d *desk) look() chat.OutputsKept {
	kept := newOutputs(d.dir, d.blobs, d.state.Shelf(), time.Now().Add(time.Hour))
	d.state.Apply(kept)
	return kept
}

// expect checks what one look keeps and says, and that the next has nothing to add.
func (d *desk) expect(versions string, said ...string) {
	d.Helper()
	kept := d.look()
	var got []string
	for _, output := range kept.Outputs {
		got = append(got, fmt.Sprint(output.Path, "@", output.Version))
	}
	omissions := kept.Omissions()
	if strings.Join(got, " ") != versions || len(omissions) != len(said) {
		d.Fatalf("kept %q, and said %q", got, omissions)
	}
	for i, part := range said {
		if !strings.Contains(omissions[i], part) {
			d.Errorf("%q is not in %q", part, omissions[i])
		}
	}
	if again := d.look(); again.Outputs != nil || again.LeftOut != nil {
		d.Errorf("a second look found %v", again)
	}
}

func TestOutputsFollowNoLinkAndOpenNoPipe(t *testing.T) {
	d := newDesk(t)
	d.write("real/a.txt", "a")
	d.must(os.WriteFile(filepath.Join(d.dir, "private"), []byte("x"), 0o600),
		os.Symlink("../private", d.path("file")), os.Symlink("real", d.path("folder")), syscall.Mkfifo(d.path("pipe"), 0o600))
	d.expect("real/a.txt@1", `"output/file", "output/folder". Links`, `"output/pipe". Pipes`)

	d.write("real/a.txt", "changed")
	d.must(os.Rename(d.path(""), filepath.Join(d.dir, "elsewhere")), os.Symlink("elsewhere", d.path("")))
	d.expect("", `"output/". Links`)
	d.must(os.Remove(d.path("")), syscall.Mkfifo(d.path(""), 0o600))
	d.expect("", `"output/". Pipes`)
	d.must(os.Remove(d.path("")), os.WriteFile(d.path(""), nil, 0o600))
	d.expect("", "Make it a folder")
}

func TestOutputNames(t *testing.T) {
	d := newDesk(t)
	for _, name := range []string{"a\nb", "a%0Ab", "gpj\u202e.exe", `..\up`, `x\y`, "résumé 日本.md"} {
		d.write(name, name)
	}
	want := "a%0Ab@1 gpj%E2%80%AE.exe@1 résumé 日本.md@1 x%5Cy@1"
	if runtime.GOOS == "linux" { // macOS refuses such names.
		d.write("\xfe", "1")
		d.write("\xff", "2")
		want += " %FE@1 %FF@1"
	}
	d.expect(want, "starts with a dot", "has the same name")
}

func TestPrintableLosesNothing(t *testing.T) {
	for seed := range 2000 {
		name := strings.ReplaceAll(string(rapid.SliceOf(rapid.Byte()).Example(seed))+rapid.String().Example(seed), "%", "")
		shown := printable(name)
		if back, _ := url.PathUnescape(shown); back != name || !utf8.ValidString(shown) || strings.ContainsFunc(shown, func(r rune) bool { return !strconv.IsGraphic(r) }) {
			t.Fatalf("%q is shown as %q", name, shown)
		}
	}
}

func TestOutputLimits(t *testing.T) {
	d := newDesk(t)
	d.write("big", "")
	d.write(strings.Repeat("d/", maxOutputDepth+1)+"deep", "")
	d.must(os.Truncate(d.path("big"), maxOutputSize+1))
	d.expect("", "100 MiB at most", "nested 16 deep")
	d.write("big", "small")
	d.expect("big@1")
	d.must(os.Truncate(d.path("big"), maxOutputSize+1))
	d.expect("", "100 MiB at most")

	d = newDesk(t)
	var earlier chat.OutputsKept
	for i := range maxOutputs {
		earlier.Outputs = append(earlier.Outputs, chat.Output{Path: fmt.Sprint("old", i), Version: 1})
	}
	d.state.Apply(earlier)
	for i := range maxNamed + 5 {
		d.write(fmt.Sprint("new", i), "x")
	}
	d.write("old7", "x")
	d.expect("old7@2", "500 outputs at most", "25 in all")

	d = newDesk(t)
	d.state.Apply(chat.OutputsKept{Outputs: []chat.Output{{Path: "old", Version: 1, Size: maxOutputsSize - 1}}})
	d.write("a", "x")
	d.write("b", "x")
	for i := range maxOutputEntries {
		d.write(fmt.Sprint("Modules/", i), "")
	}
	d.expect("a@1", `"output/Modules". Only 5000`, `"output/b". A chat keeps 2 GiB`)
}

func TestAnUnchangedOutputIsNotReadAgain(t *testing.T) {
	d := newDesk(t)
	d.write("a", "one")
	d.expect("a@1")
	info, err := os.Lstat(d.path("a"))
	d.must(err)
	// With no folder to open it in, it could not be read.
	k := &keeper{blobs: d.blobs, shelf: d.state.Shelf()}
	if d.must(k.keep(outputFile{"a", nil, info})); k.kept.Outputs != nil {
		t.Errorf("kept %v", k.kept)
	}

	// A change shows even if the size and the modification time are as they were.
	for now := info; snapshot.ChangeTime(now).Equal(snapshot.ChangeTime(info)); {
		d.write("a", "two")
		d.must(os.Chtimes(d.path("a"), info.ModTime(), info.ModTime()))
		now, err = os.Lstat(d.path("a"))
		d.must(err)
	}
	d.expect("a@2")
}

func BenchmarkUnchangedOutputs(b *testing.B) {
	for _, files := range []int{10, maxOutputs} {
		b.Run(fmt.Sprint(files), func(b *testing.B) {
			d := newDesk(b)
			for i := range files {
				d.write(fmt.Sprint(i), strings.Repeat("x", 100_000))
			}
			d.look()
			for b.Loop() {
				newOutputs(d.dir, d.blobs, d.state.Shelf(), time.Now())
			}
		})
	}
}
