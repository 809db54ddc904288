package journal_test

import (
	"encoding/json"
	"flag"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tidebreak/internal/db/dbtest"
	"tidebreak/internal/model"
	"tidebreak/internal/permit"
	"tidebreak/internal/tool"
	"tidebreak/internal/turn/chat"
	"tidebreak/internal/turn/chat/chattest"
	"tidebreak/internal/turn/journal"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // The command line may choose others.
	_ = flag.Set("rapid.checks", "30")
	_ = flag.Set("rapid.steps", "80")
	m.Run()
}

const atOnce = 2

var (
	paths   = []string{filepath.FromSlash("/a"), filepath.FromSlash("/a/b"), filepath.FromSlash("/a/b/c"), filepath.FromSlash("/ab")}
	folders = rapid.Custom(func(t *rapid.T) permit.Folder {
		return permit.Folder{Path: rapid.SampledFrom(paths).Draw(t, "path"), Writable: rapid.Bool().Draw(t, "writable")}
	})
	networks = rapid.SampledFrom([]permit.Network{{Reach: permit.NoNetwork}, {Reach: permit.Registries}, {Reach: permit.Public}})
)

// access is 0, 1 or 2 for none, reading and writing. The innermost folder decides.
func access(held []permit.Folder, path string) int {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if i := slices.IndexFunc(held, func(f permit.Folder) bool { return f.Path == path }); i >= 0 {
			return map[bool]int{false: 1, true: 2}[held[i].Writable]
		}
	}
	return 0
}

// A family is a parent and its jobs, with a worker for each that moves only when told to.
type family struct {
	journal *journal.Journal
	id      string
	owed    map[string]chat.Task
	given   map[string]tool.Job // by the job's task, which is unique
	ending  bool
}

func (f *family) events(t *rapid.T, id string) (events []chat.Event, s *chat.State) {
	s = chat.New(id)
	if err := f.journal.Chat("me", id).Read(t.Context(), 0, func(row journal.Row) bool {
		s.Apply(row.Event)
		events = append(events, row.Event)
		return true
	}); err != nil {
		t.Fatal(err)
	}
	return events, s
}

func (f *family) reply(t *rapid.T, s *chat.State) chat.Event {
	kind := rapid.IntRange(0, 9).Draw(t, "reply")
	call := chat.Call{ID: chat.CallID(s.Prompt().FirstCall), Name: "tool", Arguments: json.RawMessage("{}"), Action: permit.Action{Class: permit.Sensitive}}
	switch {
	case kind == 9:
		return s.Fail("No credit.")
	case kind >= 7 || f.ending:
		return chat.Replied{Text: "Done."}
	case s.ID != f.id:
	case kind == 6:
		call.Action.Class, call.Await = permit.Read, &tool.Await{}
	default:
		call.Job = &tool.Job{Task: call.ID, AtOnce: atOnce, Network: networks.Draw(t, "network").Within(s.Network), Folders: rapid.SliceOfN(folders, 0, 1).Draw(t, "folders")}
		f.given[call.ID] = *call.Job
	}
	return chat.Replied{Calls: []chat.Call{call}, Usage: model.Usage{Cost: 1}}
}

func (f *family) work(t *rapid.T, id string) {
	_, s := f.events(t, id)
	var facts []chat.Event
	switch owed, alive := f.owed[id]; {
	case !alive:
		facts = s.Resume()
	case owed == chat.BriefTurn && s.Next().Task == owed:
		facts = append(facts, chat.Briefed{Today: "today", Terms: chat.Terms{Budget: map[bool]float64{true: 4}[id == f.id]}})
	case owed == chat.CallModel:
		facts = append(facts, f.reply(t, s))
	case owed == chat.RunCalls:
		facts = append(facts, chat.Finished{Call: s.RunningCalls()[0].ID, Status: chat.OK})
	case owed == chat.CollectJobs:
		facts = append(facts, chat.Returned(s.Returns()[0].ID, "", nil, ""))
	}
	claim, err := f.journal.Chat("me", id).TryClaim(t.Context())
	if err == nil {
		defer claim.Release() //nolint:errcheck // A lock that stayed would fail the next claim.
		err = claim.Advance(t.Context(), func(*chat.State) ([]chat.Event, error) { return facts, nil }, func(task chat.Task, _ *chat.State) { f.owed[id] = task })
	}
	if err != nil {
		t.Fatal(err)
	}
}

// workAll moves only those that a server would take up.
func (f *family) workAll(t *rapid.T) {
	runnable, _ := f.journal.Runnable(t.Context())
	slices.SortFunc(runnable, func(a, b journal.Chat) int { return strings.Compare(a.ID, b.ID) })
	for _, c := range runnable {
		if f.ending || rapid.IntRange(0, 3).Draw(t, "moves") < 3 {
			f.work(t, c.ID)
		}
	}
}

func (f *family) approve(t *rapid.T) {
	cards, _ := f.journal.Cards(t.Context(), "me", "")
	for _, card := range cards {
		if err := f.journal.Chat("me", card.Chat).Update(t.Context(), func(s *chat.State) ([]chat.Event, error) {
			if card.Value.Budget {
				return s.Decide(chat.Decision{Card: card.Value.ID, Verdict: chat.Reply, Answers: []tool.Answer{{Choices: []string{"Keep going"}}}})
			}
			return s.Decide(chat.Decision{Card: card.Value.ID, Verdict: chat.Approve})
		}); err != nil {
			_ = f.journal.Chat("me", card.Chat).Update(t.Context(), (*chat.State).Stop) // It is about repetition.
		}
	}
}

// user tries anything on any of the family. Much is refused.
func (f *family) user(t *rapid.T) {
	_, parent := f.events(t, f.id)
	id := f.id
	if jobs := parent.Jobs(); len(jobs) > 0 && rapid.IntRange(0, 3).Draw(t, "on a job") == 3 {
		id = rapid.SampledFrom(jobs).Draw(t, "job").ID
	}
	folder, mode, network := folders.Draw(t, "folder"), rapid.SampledFrom([]permit.Mode{permit.Allow, permit.Ask, permit.Allow, permit.Plan}).Draw(t, "mode"), networks.Draw(t, "network")
	_ = f.journal.Chat("me", id).Update(t.Context(), rapid.SampledFrom([]journal.Command{
		func(s *chat.State) ([]chat.Event, error) {
			_, events, err := s.Send(chat.Sending{Text: "Go", Delivery: chat.Steer})
			return events, err
		},
		func(s *chat.State) ([]chat.Event, error) { return s.Connect(folder) },
		func(s *chat.State) ([]chat.Event, error) { return s.Configure("", mode) },
		func(s *chat.State) ([]chat.Event, error) { return s.Disconnect(folder.Path) },
		func(s *chat.State) ([]chat.Event, error) { return s.SetNetwork(network) },
		func(s *chat.State) ([]chat.Event, error) { return s.Switch("mcp__s__", folder.Writable) },
		(*chat.State).Retry, (*chat.State).Stop,
	}).Draw(t, "command"))
}

func (f *family) check(t *rapid.T) {
	_, parent := f.events(t, f.id)
	underWay := 0
	for _, job := range parent.Jobs() {
		_, s := f.events(t, job.ID)
		if job.Ended() != (s.Activity() == chat.Idle) || !job.Ended() && parent.Activity() == chat.Idle {
			t.Fatalf("the parent is %s and has %+v, which is %s", parent.Activity(), job, s.Activity())
		}
		if job.Ended() {
			continue
		}
		if s.Next().Task == chat.CallModel && slices.ContainsFunc(parent.Cards(), func(c chat.Card) bool { return c.Budget }) {
			t.Fatal("a job would spend while its parent is paused for the budget")
		}
		if job.Status != chat.JobQueued {
			underWay++
		}
		given := f.given[job.Name]
		for _, path := range paths {
			if has := access(s.Folders, path); has > access(parent.Folders, path) || has > access(given.Folders, path) {
				t.Fatalf("a job has %v, of %v, and was given %v", s.Folders, parent.Folders, given.Folders)
			}
		}
		rank := func(n permit.Network) int {
			return slices.Index([]permit.Reach{permit.NoNetwork, permit.Registries, permit.Public}, n.Reach)
		}
		if s.Mode != parent.Mode || !slices.Equal(s.Off, parent.Off) || parent.Stopping() && !s.Stopping() || rank(s.Network) > min(rank(parent.Network), rank(given.Network)) {
			t.Fatalf("a job is\n%+v\nand its parent\n%+v", s, parent)
		}
	}
	if cards, _ := f.journal.Cards(t.Context(), "me", ""); underWay > atOnce || parent.Activity() == chat.Waiting && len(cards) == 0 {
		t.Fatalf("%d jobs are under way; the parent is %s, with %d cards", underWay, parent.Activity(), len(cards))
	}
}

// TestAFamilyNeverDisagrees holds that, after any commit, no job has more than its
// parent or than it was given, and that whatever happened, every job is settled once.
func TestAFamilyNeverDisagrees(t *testing.T) {
	database, dir, outcomes := dbtest.Open(t), t.TempDir(), map[chat.JobStatus]int{}
	held := false
	rapid.Check(t, func(t *rapid.T) {
		f := &family{journal: journal.New(database, dir), owed: map[string]chat.Task{}, given: map[string]tool.Job{}}
		created, err := f.journal.Create(t.Context(), "me", func(*chat.State) ([]chat.Event, error) {
			return []chat.Event{chat.FolderConnected{Folder: permit.Folder{Path: paths[0], Writable: true}}, chat.Sent{Message: chat.Message{ID: "first", Text: "Go"}}}, nil
		})
		if f.id = created.ID; err != nil {
			t.Fatal(err)
		}
		defer func() { _, _ = database.Exec(t.Context(), `DELETE FROM chats`) }()
		t.Repeat(map[string]func(*rapid.T){
			"work": f.workAll, "work on": func(t *rapid.T) { f.workAll(t); f.approve(t); f.workAll(t) }, "user": f.user, "user again": f.user, "": f.check,
			"crash": func(t *rapid.T) { f.workAll(t); f.journal, f.owed = journal.New(database, dir), map[string]chat.Task{} },
		})
		f.ending = true
		for rounds := 0; ; rounds++ {
			events, parent := f.events(t, f.id)
			if parent.Activity() == chat.Idle {
				for _, job := range parent.Jobs() {
					own, _ := f.events(t, job.ID)
					if _, err := chattest.Audit(own); err != nil {
						t.Fatal(err)
					}
					outcomes[job.Status]++
					held = held || slices.Contains(own, chat.Event(chat.Held{}))
				}
				if _, err := chattest.Audit(events); err != nil {
					t.Fatal(err)
				}
				return
			} else if rounds > 200 {
				t.Fatalf("it never comes to rest: %+v", parent.Jobs())
			}
			f.approve(t)
			f.workAll(t)
		}
	})
	if len(outcomes) != 3 || !held {
		t.Errorf("jobs came only to %v; held: %t", outcomes, held)
	}
}
