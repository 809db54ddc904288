package app

import (
	"slices"
	"testing"

	"tidebreak/internal/problem"
	"tidebreak/internal/team/users"
)

var sales = users.Audience{Group: "sales"}

// A recipient is a member of sales, with whom an app is shared.
type recipient struct {
	*fixture
	id, app string
}

func (f *fixture) share(app string) recipient {
	u, err := f.people.Add(f.Context(), users.NewUser{Email: "member@example.com", Groups: []string{"sales"}})
	f.check(err)
	f.refused(recipient{f, u.ID, app}.tries(), "There is no app")
	f.check(f.Share(f.Context(), owner, app, sales))
	return recipient{f, u.ID, app}
}

func (r recipient) consent() error {
	d, err := r.Get(r.Context(), r.id, r.app)
	r.check(err)
	_, err = r.Grant(r.Context(), r.id, r.app, d.Terms)
	return err
}

func (r recipient) tries() error {
	_, err := r.Call(r.Context(), r.id, r.app, Call{Connection: "crm", Operation: "get"})
	return err
}

func TestARecipientGetsTheCodeAndNothingElse(t *testing.T) {
	f, ctx := setUp(t), t.Context()
	id := f.publish("", reading).ID
	f.use("publish_app", `{"app":"`+id+`","note":"Private","files":[{"path":"a.txt","content":"a"}]}`)
	f.check(f.Store(ctx, owner, f.grant(id), StorageChange{Set: map[string]string{"a": "the owner's"}}))
	_, err := f.call(id, "crm", "get", "")
	f.check(err)
	r := f.share(id)

	if apps, err := f.List(ctx, r.id); len(apps) != 1 || apps[0].SharedBy != "Operator" || apps[0].Granted {
		t.Errorf("%+v, %v", apps, err)
	}
	f.refused(r.tries(), "no consent")
	f.check(r.consent())
	f.check(r.tries())
	f.check(f.Store(ctx, r.id, id, StorageChange{Clear: true, Remove: []string{"a"}, Set: map[string]string{"b": "theirs"}}))
	theirs, _ := f.Storage(ctx, r.id, id)
	ours, _ := f.Storage(ctx, owner, id)
	log, _ := f.Log(ctx, r.id, id, 0, 10)
	history, _ := f.History(ctx, r.id, id)
	if len(theirs) != 1 || len(ours) != 1 || ours["a"] == "" || len(log) != 2 || len(f.calls(id)) != 1 || len(history) != 1 || history[0].Chat+history[0].Note != "" {
		t.Errorf("stored %v and %v; logged %v; history %v", theirs, ours, log, history)
	}
	f.check(f.Revoke(ctx, r.id, id))

	_, published := f.Publish(ctx, r.id, Draft{App: id, Files: bundleWith("")})
	_, restored := f.Restore(ctx, r.id, id, 2)
	_, earlier := f.Files(ctx, r.id, id, 1)
	_, changes := f.Changes(ctx, r.id, id, 2)
	_, shares := f.Shares(ctx, r.id, id)
	for i, err := range []error{published, restored, earlier, changes, shares, f.Share(ctx, r.id, id, users.Audience{Group: "all"}), f.Unshare(ctx, r.id, id, sales)} {
		if problem.KindOf(err) != problem.Forbidden {
			t.Errorf("attempt %d: %v", i, err)
		}
	}
	if d := f.get(id); !d.Granted || d.Revisions != 2 {
		t.Errorf("the owner has %+v", d)
	}
}

func TestNamesStandForTheRecipientsOwnThings(t *testing.T) {
	f := setUp(t)
	r := f.share(f.grant(f.publish("", `{"folder":"notes"},{"folder":"sample-notes"}`).ID))
	d, err := f.Get(f.Context(), r.id, r.app)
	if f.check(err); d.Access[0].Where != "" || d.Access[1].Where != sampleOf(f.dataDir, r.id) {
		t.Errorf("%+v", d.Access)
	}
	f.refused(r.consent(), "Choose which of your folders")
	f.check(f.ChooseFolder(f.Context(), r.id, r.app, "notes", f.home))
	f.check(r.consent())
	_, err = f.Call(f.Context(), r.id, r.app, Call{SampleFolder, "read", []byte(`{"path":"trip.md"}`)})
	if f.check(err); f.get(r.app).Access[0].Where != f.notes || !f.get(r.app).Granted {
		t.Errorf("the owner has %+v", f.get(r.app))
	}
}

func TestARecipientIsAskedAgainOrStoppedAtOnce(t *testing.T) {
	f, ctx := setUp(t), t.Context()
	r := f.share(f.publish("", reading).ID)
	f.check(r.consent())
	f.publish(r.app, reading)
	f.check(r.tries())
	for _, capabilities := range []string{writing, reading} {
		f.publish(r.app, capabilities)
		f.refused(r.tries(), "no consent")
	}
	f.check(r.consent())
	open := f.Frame(r.id, r.app, 4)
	stopped := func() {
		t.Helper()
		_, err := open(ctx)
		for _, err := range []error{err, r.tries(), f.Store(ctx, r.id, r.app, StorageChange{Clear: true})} {
			f.refused(err, "There is no app")
		}
	}
	_, err := f.people.Change(ctx, r.id, users.Change{Groups: &[]string{}})
	f.check(err)
	stopped()

	alone := users.Audience{User: "member@example.com"}
	f.check(f.Share(ctx, owner, r.app, alone))
	f.check(f.Unshare(ctx, owner, r.app, sales))
	_, err = open(ctx)
	f.check(err)
	f.check(f.Unshare(ctx, owner, r.app, alone))
	stopped()
	f.check(f.Share(ctx, owner, r.app, alone))
	f.refused(r.tries(), "no consent")
}

func TestARecipientRemovesAnAppUntilTheyConsentAgain(t *testing.T) {
	f, ctx := setUp(t), t.Context()
	r := f.share(f.grant(f.publish("", reading).ID))
	f.check(r.consent())
	f.check(r.tries())
	for _, user := range []string{owner, r.id} {
		f.check(f.Store(ctx, user, r.app, StorageChange{Set: map[string]string{"a": "b"}}))
	}
	listed := func() int {
		apps, err := f.List(ctx, r.id)
		f.check(err)
		return len(apps)
	}
	f.check(f.Delete(ctx, r.id, r.app))
	theirs, _ := f.Storage(ctx, r.id, r.app)
	ours, _ := f.Storage(ctx, owner, r.app)
	if log, _ := f.Log(ctx, r.id, r.app, 0, 10); listed()+len(theirs)+len(log) != 0 || len(ours) != 1 || !f.get(r.app).Granted {
		t.Errorf("%d listed; stored %v and %v; logged %v", listed(), theirs, ours, log)
	}
	f.refused(r.tries(), "no consent")

	f.check(f.Unshare(ctx, owner, r.app, sales))
	f.check(f.Share(ctx, owner, r.app, sales))
	f.publish(r.app, writing)
	if f.check(f.Revoke(ctx, r.id, r.app)); listed() != 0 {
		t.Error("it came back unasked")
	}
	if f.check(r.consent()); listed() != 1 {
		t.Error("consent didn't bring it back")
	}
}

func TestStorageCountsAgainstWhoeverCanFreeIt(t *testing.T) {
	f, ctx := setUp(t), t.Context()
	r := f.share(f.publish("", reading).ID)
	size := func(user string) int64 {
		size, err := f.Size(ctx, user)
		f.check(err)
		return size
	}
	files := size(owner)
	f.check(f.Store(ctx, owner, r.app, StorageChange{Set: map[string]string{"a": "b"}}))
	f.check(f.Store(ctx, r.id, r.app, StorageChange{Set: map[string]string{"a": "bcd"}}))
	shared := size(r.id)
	f.check(f.Unshare(ctx, owner, r.app, sales))
	if size(owner) != files+2 || shared != 4 || size(r.id) != 0 {
		t.Errorf("the owner has %d more; the recipient %d, and then %d", size(owner)-files, shared, size(r.id))
	}
}

func TestSharingWithOneUserTellsNobodyElse(t *testing.T) {
	f, ctx := setUp(t), t.Context()
	u, err := f.people.Add(ctx, users.NewUser{Email: "member@example.com"})
	f.check(err)
	id := f.publish("", reading).ID
	var told []string
	f.changed = func(owner string) { told = append(told, owner) }
	f.check(f.Share(ctx, owner, id, users.Audience{User: u.Email}))
	f.publish(id, writing)
	f.check(f.Share(ctx, owner, id, sales))
	if want := []string{owner, u.ID, owner, u.ID, everyone}; !slices.Equal(told, want) {
		t.Errorf("told %q, want %q", told, want)
	}
}
