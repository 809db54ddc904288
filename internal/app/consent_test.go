package app

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const (
	reading = `{"gateway":"crm","operations":["get"]}`
	writing = `{"gateway":"crm","operations":["put","get"]}`
	notes   = `{"folder":"notes","access":"read"}`
)

// The model shares no code with the library: a call runs only if what was last granted is what the app has asked for ever since.
func TestACallRunsOnlyUnderMatchingConsent(t *testing.T) {
	f := setUp(t)
	choices := []string{"", reading, writing, reading + "," + notes}
	rapid.Check(t, func(t *rapid.T) {
		history, granted := []string{reading}, "nothing"
		id := f.publish("", reading).ID
		asks := func() string {
			if current := history[len(history)-1]; current != "" {
				return current + f.crm.basis
			}
			return ""
		}
		t.Repeat(map[string]func(*rapid.T){
			"revise": func(t *rapid.T) {
				history = append(history, rapid.SampledFrom(choices).Draw(t, "capabilities"))
				f.publish(id, history[len(history)-1])
			},
			"restore": func(t *rapid.T) {
				n := rapid.IntRange(1, len(history)).Draw(t, "revision")
				_, err := f.Restore(f.Context(), owner, id, n)
				f.check(err)
				history = append(history, history[n-1])
			},
			"grant":       func(*rapid.T) { f.grant(id); granted = asks() },
			"revoke":      func(*rapid.T) { f.check(f.Revoke(f.Context(), owner, id)); granted = "nothing" },
			"reconfigure": func(*rapid.T) { f.crm.basis += "'" },
			"": func(t *rapid.T) {
				if granted != asks() {
					granted = "nothing"
				}
				operation := rapid.SampledFrom([]string{"get", "put"}).Draw(t, "operation")
				ran := false
				f.crm.run = func(Call) (Result, error) { ran = true; return Result{}, nil }
				_, _ = f.call(id, "crm", operation, "")
				_, unframed := f.Granted(f.Context(), owner, id)
				d, matches := f.get(id), granted == asks()
				if ran != (matches && strings.Contains(granted, operation)) || d.Granted != matches || (unframed == nil) != matches || d.Revisions != len(history) {
					t.Fatalf("%s ran: %v; frame: %v; %+v", operation, ran, unframed, d)
				}
			},
		})
	})
}

func TestTheSheetMarksWhatIsNewAndWhatWrites(t *testing.T) {
	f := setUp(t)
	first := f.publish("", reading)
	if op := first.Access[0].Operations[0]; op.New || first.Reason+first.Warning != "" {
		t.Errorf("at first: %+v", first)
	}
	id := f.grant(first.ID)
	f.crm.basis = "2"
	d := f.publish(id, notes+","+writing)
	if want := []Operation{{ID: "get"}, {ID: "put", Writes: true, New: true}}; !slices.Equal(d.Access[0].Operations, want) || !d.Access[0].Changed {
		t.Errorf("crm: %+v", d.Access[0])
	}
	if folder := d.Access[1]; folder.Where != f.notes || !folder.Operations[0].New || d.Warning != "This app could send what it reads in notes to crm." ||
		d.Reason != "It asks for more than you granted before. The address, document or credential of crm has changed." {
		t.Errorf("%+v", d)
	}
	_, err := f.Grant(f.Context(), owner, id, first.Terms)
	f.refused(err, "has changed since it was shown")

	f.grant(id)
	if !f.publish(id, `{"Gateway":"crm","operations":["get","put","get"]},{"folder":"notes","access":"Read only"}`).Granted {
		t.Error("another spelling of the same capabilities lost the grant")
	}
	f.write("other/b.md", "")
	f.check(f.ChooseFolder(f.Context(), owner, id, "notes", filepath.Join(f.home, "other")))
	if d := f.get(id); d.Granted || d.Reason != "notes now stands for another folder." {
		t.Errorf("with another folder: %+v", d)
	}
	f.check(f.ChooseFolder(f.Context(), owner, id, "notes", f.notes))
	if d := f.get(id); d.Granted || !strings.Contains(d.Reason, "changed back") {
		t.Errorf("with the first folder again: %+v", d)
	}
}

func TestTheSheetSaysThatAConnectionHasGone(t *testing.T) {
	f := setUp(t)
	id := f.grant(f.publish("", reading).ID)
	f.kinds[Gateway] = f.kinds[API] // which has no crm
	if d := f.get(id); d.Granted || d.Reason != "crm is no longer connected." {
		t.Errorf("%+v", d)
	}
}

func TestAnOpenFrameEndsWithItsGrant(t *testing.T) {
	f := setUp(t)
	id := f.grant(f.publish("", "").ID)
	revision, err := f.Granted(f.Context(), owner, id)
	load := f.Frame(owner, id, revision)
	f.check(err)
	content, err := load(f.Context())
	if f.check(err); string(content.Files["index.html"]) != "<h1>Hello</h1>\n" {
		t.Errorf("%q", content.Files)
	}
	f.check(f.Revoke(f.Context(), owner, id))
	_, err = load(f.Context())
	f.refused(err, "no consent")
}

func TestAnotherOwnerFindsNoApp(t *testing.T) {
	f := setUp(t)
	d, ctx := f.publish("", reading), t.Context()
	id := f.grant(d.ID)
	second := func(_ any, err error) error { return err }
	for _, err := range []error{
		second(f.Get(ctx, "other", id)), second(f.Grant(ctx, "other", id, d.Terms)), second(f.Call(ctx, "other", id, Call{"crm", "get", nil})),
		second(f.Files(ctx, "other", id, 1)), second(f.History(ctx, "other", id)), second(f.Log(ctx, "other", id, 0, 1)), second(f.Storage(ctx, "other", id)),
		second(f.Publish(ctx, "other", Draft{App: id, Files: bundleWith("")})), f.Store(ctx, "other", id, StorageChange{Clear: true}),
		f.Revoke(ctx, "other", id), f.Delete(ctx, "other", id),
	} {
		f.refused(err, "There is no app")
	}
}
