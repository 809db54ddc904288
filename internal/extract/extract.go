// Package extract reads what documents hold. Any format but plain text and CSV
// is read in a child process of our own binary, with limits of time and memory,
// so that no file can take the server down. Whatever is left out is said.
package extract

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"time"

	"tidebreak/internal/child"
	"tidebreak/internal/problem"
	"tidebreak/internal/quota"
)

// A job is what a child is asked to do with its standard input.
type job struct {
	Task    string
	Options Options
	Page    int
	Memory  uint64
	Scratch string // a folder that the parent removes
}

// A child prints parts, which start with a brace, and lines that start with these. The answer is its last.
const (
	progressMark = '>'
	answerMark   = '='
)

type answer[T any] struct {
	Result  T
	Error   string
	Kind    problem.Kind
	Choices []EncodingChoice
}

type limits struct {
	time    time.Duration // in all
	silence time.Duration // between two lines
	memory  uint64
	output  int64
}

var (
	previewLimits  = limits{30 * time.Second, 30 * time.Second, 1 << 30, 64 << 20}
	pictureLimits  = limits{2 * time.Minute, 2 * time.Minute, 1 << 30, 64 << 20}
	documentLimits = limits{20 * time.Minute, 2 * time.Minute, 1 << 30, 2 << 30}
)

// These bound how many children run at once, and so their memory together. A long document holds up no preview, and one user nobody else.
var longJobs, shortJobs = quota.NewSlots(2, 1), quota.NewSlots(2, 1)

func inChild[T any](ctx context.Context, asked job, file io.Reader, out io.Writer, limit limits) (result T, err error) {
	running := shortJobs
	if limit == documentLimits {
		running = longJobs
	}
	release, err := running.Take(ctx, nil)
	if err != nil {
		return result, err
	}
	defer release()
	if asked.Scratch, err = os.MkdirTemp("", "tidebreak-extract-"); err != nil {
		return result, problem.Unavailable.Errorf("The file can't be unpacked: %w. Check the system's temporary folder.", err)
	}
	defer os.RemoveAll(asked.Scratch) //nolint:errcheck // The system clears what is left.
	asked.Memory = limit.memory
	cmd, process, printed, err := start(asked, file)
	if err != nil {
		return result, problem.Unavailable.Errorf("The process that reads documents didn't start: %w. Restart Tidebreak.", err)
	}
	defer printed.Close()
	defer process.Close()
	defer context.AfterFunc(ctx, process.Close)()

	last, err := relay(printed, out, asked.Options.Progress, limit, process.Close)
	if err != nil {
		return result, err
	}
	var got answer[T]
	switch failed := process.Wait(); {
	case ctx.Err() != nil:
		return result, ctx.Err()
	case cmd.ProcessState.ExitCode() == exitMemory:
		return result, refuse("Reading the file needed over %d MiB of memory, so it was stopped. Split it, or open it in another program.", limit.memory>>20)
	case failed != nil, json.Unmarshal(last, &got) != nil:
		return result, refuse("The file could not be read, and may be damaged (%s). Open it in another program.", cmd.ProcessState)
	case got.Choices != nil:
		return result, &EncodingError{got.Error, got.Choices}
	case got.Error != "":
		return result, got.Kind.Errorf("%s", got.Error)
	}
	return got.Result, nil
}

func start(asked job, file io.Reader) (*exec.Cmd, *child.Process, io.ReadCloser, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, nil, nil, err
	}
	printed, into, err := os.Pipe()
	if err != nil {
		return nil, nil, nil, err
	}
	defer into.Close()                 //nolint:errcheck // The child has its own.
	argument, _ := json.Marshal(asked) // It is strings and numbers.
	cmd := exec.Command(self, Command, string(argument))
	// It has no use for our keys. A build with the race detector would idle for a second as it exits.
	cmd.Stdin, cmd.Stdout, cmd.Env = file, into, []string{"GORACE=atexit_sleep_ms=0"}
	process, err := child.Start(cmd)
	if err != nil {
		_ = printed.Close()
	}
	return cmd, process, printed, err
}

// relay passes a child's lines on, and returns its answer. Time spent waiting for out is not held against the child.
func relay(printed io.Reader, out io.Writer, progress func(string), limit limits, stop func()) (last []byte, err error) {
	lines := bufio.NewReaderSize(printed, 64<<10)
	for left, room := limit.time, limit.output; ; {
		began, watchdog := time.Now(), time.AfterFunc(min(left, limit.silence), stop)
		line, err := lines.ReadBytes('\n')
		left, room = left-time.Since(began), room-int64(len(line))
		switch timely := watchdog.Stop(); {
		case left <= 0:
			return nil, refuse("Reading the file took over %s, so it was stopped. Split it, or open it in another program.", limit.time)
		case !timely:
			return nil, refuse("Reading the file made no progress for %s, so it was stopped. Open it in another program, and save it again.", limit.silence)
		case room < 0:
			return nil, refuse("The file holds over %d MiB of text. Split it.", limit.output>>20)
		case err != nil:
			return last, nil //nolint:nilerr // The child has ended, and its exit code says how.
		case line[0] == answerMark:
			last = line[1:]
		case line[0] != progressMark:
			if _, err := out.Write(line); err != nil {
				return nil, err
			}
		case progress != nil:
			progress(string(bytes.TrimSpace(line[1:])))
		}
	}
}
