package turn_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"tidebreak/internal/db"
	"tidebreak/internal/model"
	"tidebreak/internal/model/scripted"
	"tidebreak/internal/permit"
	"tidebreak/internal/tool"
	"tidebreak/internal/tool/agents"
	"tidebreak/internal/tool/converse"
	"tidebreak/internal/tool/files"
	"tidebreak/internal/tool/pages"
	"tidebreak/internal/turn"
	"tidebreak/internal/turn/chat"
	"tidebreak/internal/turn/journal"
)

var errCrashed = errors.New("crashed")

// A crash kills the process at one event: just before its commit, when the
// effects that it reports have happened, or just after, before those it intends.
type crash struct {
	seq   int64 // counted across the chat and its jobs
	after bool
}

// A world is one chat on the real runner, journal and tools. What a crash
// destroys is in its process.
type world struct {
	t          *testing.T
	db         *db.DB
	data, dir  string
	id         string
	crash      crash
	changes    atomic.Int32 // runs of tools that aren't reads
	terms      atomic.Pointer[chat.Terms]
	read       map[string][]chat.Event // so far, by chat
	rendezvous chan struct{}
	*process
}

type process struct {
	journal *journal.Journal
	ctx     context.Context
	kill    func()
	exited  chan struct{}
	blocked chan *block

	startedAt int64    // a live card up to this event is a dead worker's
	hanging   sync.Map // the names of the jobs that are in a model call that never ends
	waitingOn *block   // owned by the test's goroutine
}

// A block is the model or a slow tool, waiting for the script.
type block struct {
	ctx     context.Context
	request *model.Request // nil for a tool
	ref     string         // the model's
	line    chan string
}

func newWorld(t *testing.T, database *db.DB, c crash) *world {
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	w := &world{t: t, db: database, data: filepath.Join(root, "data"), dir: filepath.Join(root, "notes"), crash: c, read: map[string][]chat.Event{}, rendezvous: make(chan struct{})}
	must(t, errors.Join(os.Mkdir(w.data, 0o700), os.Mkdir(w.dir, 0o700)))
	created, err := journal.New(database, "").Create(t.Context(), "owner", func(s *chat.State) ([]chat.Event, error) { return s.Configure("scripted", "") })
	must(t, err)
	w.id = created.ID
	w.terms.Store(&chat.Terms{})
	w.start()
	t.Cleanup(func() { w.kill(); <-w.exited })
	return w
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (w *world) start() {
	ctx, cancel := context.WithCancel(context.Background())
	p := &process{journal: journal.New(w.db, filepath.Join(w.data, "chats")), ctx: ctx, kill: cancel, exited: make(chan struct{}), blocked: make(chan *block)}
	var mu sync.Mutex
	var lastCommit time.Time
	var count int64
	p.journal.Fault = func(e chat.Entry) error {
		mu.Lock()
		defer mu.Unlock()
		if count++; count == w.crash.seq && ctx.Err() == nil {
			if w.crash.seq = 0; w.crash.after {
				lastCommit = e.At
			}
			cancel()
		}
		if ctx.Err() != nil && !e.At.Equal(lastCommit) {
			return errCrashed
		}
		return nil
	}
	tools := w.tools(p)
	runner := &turn.Runner{
		Terms:   func(context.Context, string, string) (chat.Terms, error) { return *w.terms.Load(), nil },
		Journal: p.journal, Ferry: files.Ferry(w.data), Log: slog.New(slog.DiscardHandler),
		Tools: func(context.Context, string, tool.Scope) ([]tool.Tool, error) { return tools, nil },
		Model: func(_ context.Context, _, ref string) (model.Model, error) {
			return scripted.Model(func(ctx context.Context, req model.Request) (string, error) {
				if strings.Contains(req.Instructions, "You are a background agent") {
					return p.playJob(ctx, req)
				}
				if strings.HasPrefix(req.Instructions, "Write a title") {
					return "fail No title.", nil
				}
				return p.block(ctx, &req, ref)
			}), nil
		},
	}
	w.process = p
	p.startedAt, count = w.state().Seq, int64(w.count())
	go func() { defer close(p.exited); runner.Serve(ctx) }()
}

// playJob follows the script in a job's task. Without one, it hangs.
func (p *process) playJob(ctx context.Context, req model.Request) (string, error) {
	task := req.Messages[0].Text
	if strings.Contains(task, "=> ") {
		return scripted.FromPrompt(ctx, req)
	}
	name := task[strings.LastIndexByte(task, '\n')+1:]
	p.hanging.Store(name, true)
	defer p.hanging.Delete(name)
	p.journal.ListsChanged(journal.Everyone)
	<-ctx.Done()
	return "", ctx.Err()
}

func (p *process) block(ctx context.Context, request *model.Request, ref string) (string, error) {
	b := &block{ctx, request, ref, make(chan string)}
	select {
	case p.blocked <- b:
	case <-ctx.Done():
	}
	select {
	case line := <-b.line:
		return line, nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// tools adds to the real ones: send, which stands for any MCP tool; slow, which
// is like it but waits for the script; meet, a read that ends only if another
// runs at the same time; form, which asks while it runs; and crash, which panics.
func (w *world) tools(p *process) []tool.Tool {
	fake := func(name string, class permit.Class, run func(context.Context) (string, error)) tool.Tool {
		return tool.New(name, name, `{"type":"object"}`, func(context.Context, tool.Env, struct{}) (tool.Prepared, error) {
			return tool.Prepared{Summary: name, Action: permit.Action{Class: class}, Run: func(ctx context.Context) (tool.Result, error) {
				text, err := run(ctx)
				return tool.Result{Text: text}, err
			}}, nil
		})
	}
	delegating := agents.Tools(agents.Options{Files: files.Ferry(w.data), AtOnce: func(context.Context, string) (int, error) { return 2, nil }})
	tools := slices.Concat(files.Tools(w.data), converse.Tools(), delegating, []tool.Tool{
		pages.Tool(),
		fake("send", permit.Sensitive, func(context.Context) (string, error) { return "sent \xff", nil }),
		fake("crash", permit.Read, func(context.Context) (string, error) { panic("oops") }),
		fake("slow", permit.Sensitive, func(ctx context.Context) (string, error) {
			if _, err := p.block(ctx, nil, ""); err != nil {
				return "", fmt.Errorf("%w: it was cut off", tool.ErrOutcomeUnknown)
			}
			return "finished", nil
		}),
		tool.New("form", "", `{}`, func(_ context.Context, env tool.Env, _ struct{}) (tool.Prepared, error) {
			return tool.Prepared{Action: permit.Action{Class: permit.Sensitive}, Run: func(ctx context.Context) (tool.Result, error) {
				answers, err := env.Ask(ctx, tool.Wait{Questions: []tool.Question{{Question: "Name?"}}})
				if ctx.Err() != nil {
					err = tool.ErrOutcomeUnknown
				}
				return tool.Result{Text: fmt.Sprint(answers)}, err
			}}, nil
		}),
		fake("meet", permit.Read, func(ctx context.Context) (string, error) {
			select {
			case w.rendezvous <- struct{}{}:
			case <-w.rendezvous:
			case <-ctx.Done():
			}
			return "met", ctx.Err()
		}),
	})
	for i, t := range tools {
		tools[i].Prepare = func(ctx context.Context, env tool.Env, args json.RawMessage) (tool.Prepared, error) {
			prepared, err := t.Prepare(ctx, env, args)
			if run := prepared.Run; run != nil && prepared.Action.Class != permit.Read {
				prepared.Run = func(ctx context.Context) (tool.Result, error) { w.changes.Add(1); return run(ctx) }
			}
			return prepared, err
		}
	}
	return tools
}

func (w *world) chat() journal.Chat { return w.journal.Chat("owner", w.id) }

func (w *world) state() chat.State { return w.stateOf(w.id) }

func (w *world) stateOf(id string) (copied chat.State) {
	copied = *chat.New(id)
	for _, event := range w.eventsOf(id) {
		copied.Apply(event)
	}
	return copied
}

func (w *world) events() []chat.Event { return w.eventsOf(w.id) }

func (w *world) eventsOf(id string) []chat.Event {
	must(w.t, w.journal.Chat("owner", id).Read(w.t.Context(), int64(len(w.read[id])), func(row journal.Row) bool {
		w.read[id] = append(w.read[id], row.Event)
		return true
	}))
	return slices.Clone(w.read[id])
}

// family returns the chat's id, and then its jobs'.
func (w *world) family() []string {
	s := w.state()
	ids := []string{w.id}
	for _, job := range s.Jobs() {
		ids = append(ids, job.ID)
	}
	return ids
}

func (w *world) count() (events int) {
	for _, id := range w.family() {
		events += len(w.eventsOf(id))
	}
	return events
}

// jobsRest reports whether each job has ended, waits or hangs.
func (w *world) jobsRest(s *chat.State) bool {
	for _, job := range s.Jobs() {
		if job.Status == chat.JobRunning {
			own := w.stateOf(job.ID)
			if _, hangs := w.hanging.Load(job.Name); !hangs || own.Stopping() || own.Activity() == chat.Idle {
				return false
			}
		}
	}
	return true
}

// settle waits until nothing more happens without the script, or the process dies.
func (w *world) settle() (alive bool) {
	changed := w.journal.ListChanges(journal.Everyone)
	defer changed.Close()
	for {
		s := w.state()
		var cancelled <-chan struct{}
		switch b := w.waitingOn; {
		case w.ctx.Err() != nil:
			return false
		case b != nil && b.ctx.Err() != nil:
			w.waitingOn = nil
			continue
		case b != nil && s.Stopping():
			cancelled = b.ctx.Done()
		case !w.jobsRest(&s):
		case b != nil || s.Next().Task == chat.Wait || s.Seq > w.startedAt && len(s.Cards()) > 0 && s.Cards()[0].Live:
			return true
		}
		select {
		case w.waitingOn = <-w.blocked:
		case <-changed.C:
		case <-cancelled:
		case <-w.ctx.Done():
		}
	}
}

// unblock hands a line to whatever waits for one.
func (w *world) unblock(line string) {
	select {
	case w.waitingOn.line <- line:
	case <-w.waitingOn.ctx.Done():
	}
	w.waitingOn = nil
}
