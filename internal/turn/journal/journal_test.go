package journal_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"testing"

	"tidebreak/internal/db/dbtest"
	"tidebreak/internal/model"
	"tidebreak/internal/permit"
	"tidebreak/internal/problem"
	"tidebreak/internal/turn/chat"
	"tidebreak/internal/turn/journal"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// twoProcesses returns one chat as two processes see it.
func twoProcesses(t *testing.T) (first, second *journal.Journal, id string) {
	shared, dir := dbtest.New(t), t.TempDir()
	first, second = journal.New(shared.Open(t), dir), journal.New(shared.Open(t), dir)
	ctx, stop := context.WithCancel(context.Background())
	var watching sync.WaitGroup
	t.Cleanup(func() { stop(); watching.Wait() })
	watching.Go(func() {
		if err := second.Watch(ctx); err != nil {
			t.Error(err)
		}
	})
	created, err := first.Create(t.Context(), "owner")
	must(t, err)
	return first, second, created.ID
}

func send(text string) journal.Command {
	return func(s *chat.State) ([]chat.Event, error) {
		_, events, err := s.Send(chat.Sending{Text: text, Key: text})
		return events, err
	}
}

func facts(events ...chat.Event) journal.Command {
	return func(*chat.State) ([]chat.Event, error) { return events, nil }
}

func TestRacingWritersLeaveNoGapAndNoDouble(t *testing.T) {
	first, second, id := twoProcesses(t)
	var writers sync.WaitGroup
	for i := range 40 {
		for _, j := range []*journal.Journal{first, second} {
			writers.Go(func() {
				if err := j.Chat("owner", id).Update(t.Context(), send(fmt.Sprint(i))); err != nil {
					t.Error(err)
				}
			})
		}
	}
	writers.Wait()
	var last int64
	must(t, first.Chat("owner", id).Read(t.Context(), 0, func(row journal.Row) bool {
		if last++; row.Seq != last {
			t.Errorf("event %d is numbered %d", last, row.Seq)
		}
		return true
	}))
	if last != 41 {
		t.Errorf("%d events, want 40 messages and one turn", last)
	}
}

func TestAFailedUpdateLeavesNothing(t *testing.T) {
	j, _, id := twoProcesses(t)
	c := j.Chat("owner", id)
	if err := c.Update(t.Context(), send("fine"), send(" ")); problem.KindOf(err) != problem.Invalid {
		t.Fatal(err)
	}
	must(t, c.View(t.Context(), func(s *chat.State) {
		if s.Seq != 0 {
			t.Errorf("the state kept %d events", s.Seq)
		}
	}))
}

func TestAnotherOwnerSeesNothing(t *testing.T) {
	j, _, id := twoProcesses(t)
	ctx := t.Context()
	must(t, j.Chat("owner", id).Update(ctx, send("private"), facts(chat.FolderConnected{Folder: permit.Folder{Path: "/notes"}})))
	for _, c := range []journal.Chat{j.Chat("other", id), j.Chat("owner", "../\x00\xff")} {
		_, claimErr := c.TryClaim(ctx)
		for _, err := range []error{
			claimErr, c.Update(ctx, send("mine now")), c.Delete(ctx),
			c.View(ctx, func(*chat.State) { t.Error("viewed") }),
			c.Read(ctx, 0, func(journal.Row) bool { t.Error("read"); return true }),
		} {
			if problem.KindOf(err) != problem.NotFound {
				t.Errorf("got %v", err)
			}
		}
	}
	for owner, want := range map[string]int{"owner": 1, "other": 0} {
		chats, err := j.Chats(ctx, owner, journal.Query{Title: "PRIV", Limit: 10})
		must(t, err)
		folders, err := j.Folders(ctx, owner, "")
		if err != nil || len(chats) != want || len(folders) != want {
			t.Errorf("%s sees %v and %v: %v", owner, chats, folders, err)
		}
	}
}

func TestOneWorkerAChat(t *testing.T) {
	first, second, id := twoProcesses(t)
	claim, err := first.Chat("owner", id).TryClaim(t.Context())
	must(t, err)
	for _, j := range []*journal.Journal{first, second} {
		if rival, err := j.Chat("owner", id).TryClaim(t.Context()); rival != nil || err != nil {
			t.Fatalf("a second claim: %v, %v", rival, err)
		}
	}
	must(t, claim.Release())
	if claim, err = second.Chat("owner", id).TryClaim(t.Context()); claim == nil {
		t.Fatalf("no claim after a release: %v", err)
	}
	must(t, claim.Release())
}

func TestFollowingAcrossProcesses(t *testing.T) {
	first, second, id := twoProcesses(t)
	ctx := t.Context()
	seen, ended := make(chan string), make(chan error)
	go func() {
		ended <- second.Chat("owner", id).Follow(ctx, 0,
			func(row journal.Row) error { seen <- row.Type + " " + string(row.Status); return nil },
			func(p journal.Piece) error { seen <- p.Text; return nil })
	}()
	expect := func(want ...string) {
		t.Helper()
		for _, each := range want {
			if got := <-seen; got != each {
				t.Fatalf("got %q, want %q", got, each)
			}
		}
	}
	claim, err := first.Chat("owner", id).TryClaim(ctx)
	must(t, err)
	ignore := func(chat.Task, *chat.State) {}
	// The follower is stuck on its first event all this while, and holds nothing up.
	must(t, claim.Update(ctx, send("Hello")))
	must(t, claim.Advance(ctx, facts(chat.Briefed{Today: "today"}), ignore))
	must(t, claim.Draft(ctx, journal.Piece{Intent: 4, Delta: model.Delta{Text: "Hi \x00"}}))
	expect("sent ", "turn_started running", "briefed ", "prompted ", "Hi \x00")
	must(t, claim.Draft(ctx, journal.Piece{Intent: 4, Number: 1, Delta: model.Delta{Text: "there"}}))
	expect("there")
	must(t, claim.Advance(ctx, facts(chat.Replied{Text: "Hi there"}), ignore))
	expect("replied ", "turn_ended idle")

	must(t, claim.Release())
	must(t, os.MkdirAll(claim.Workspace(), 0o700))
	must(t, claim.Delete(ctx))
	if _, statErr := os.Stat(claim.Workspace()); problem.KindOf(<-ended) != problem.NotFound || !errors.Is(statErr, os.ErrNotExist) {
		t.Error("deleting left a follower or the workspace")
	}
}

func TestChatsComeInPages(t *testing.T) {
	j, _, id := twoProcesses(t)
	want := []string{id}
	for range 6 {
		created, err := j.Create(t.Context(), "owner")
		must(t, err)
		want = append(want, created.ID)
	}
	var got []string
	for after := (journal.Summary{}); ; {
		page, err := j.Chats(t.Context(), "owner", journal.Query{After: after, Limit: 3})
		if must(t, err); len(page) == 0 {
			break
		}
		for _, after = range page {
			got = append(got, after.ID)
		}
	}
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestATitleIsFoundByAllItsWordsInAnyCase(t *testing.T) {
	j, _, id := twoProcesses(t)
	must(t, j.Chat("owner", id).Update(t.Context(), facts(chat.Renamed{Title: "Über den Отчёт: 100%"})))
	for query, want := range map[string]int{"ОТЧЁТ über": 1, "0%": 1, "über nichts": 0, "d_n": 0} {
		if found, err := j.Chats(t.Context(), "owner", journal.Query{Title: query, Limit: 10}); len(found) != want {
			t.Errorf("%q found %d: %v", query, len(found), err)
		}
	}
}
