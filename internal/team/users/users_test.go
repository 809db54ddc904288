package users

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"tidebreak/internal/db"
	"tidebreak/internal/db/dbtest"
	"tidebreak/internal/problem"
)

type fixture struct {
	*Directory
	t *testing.T
}

func newFixture(t *testing.T) fixture { return fixture{New(dbtest.Open(t), func(string) {}), t} }

func (f fixture) check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f fixture) add(email string, groups ...string) User {
	f.t.Helper()
	u, err := f.Add(f.t.Context(), NewUser{Email: email, Groups: groups})
	f.check(err)
	return u
}

func (f fixture) issue(user, parent string, lasts time.Duration) (Token, string) {
	f.t.Helper()
	token, secret, err := f.Issue(f.t.Context(), user, Token{Name: "script", Parent: parent, Expires: time.Now().Add(lasts)})
	f.check(err)
	return token, secret
}

func (f fixture) works(secret string) bool {
	f.t.Helper()
	_, _, err := f.Authenticate(f.t.Context(), secret)
	if !errors.Is(err, ErrUnknown) {
		f.check(err)
	}
	return err == nil
}

func (f fixture) exec(statement string) {
	_, err := f.db.Exec(f.t.Context(), statement)
	f.check(err)
}

func TestATokenWorksUntilItExpiresOrIsRevoked(t *testing.T) {
	f := newFixture(t)
	u, other := f.add("Member@Example.com"), f.add("other@example.com")
	token, secret := f.issue(u.ID, "", time.Hour)
	child, childSecret := f.issue(u.ID, token.Bequest(), 48*time.Hour)
	if got, same, err := f.Authenticate(t.Context(), secret); err != nil || got.Email != "member@example.com" || got.Admin || same != token || !child.Expires.Equal(token.Expires) {
		t.Errorf("got %+v, %+v, %v; the child is %+v", got, same, err, child)
	}
	stored, err := db.All(t.Context(), f.db, db.Column[string], `SELECT hash FROM tokens`)
	if f.check(err); slices.Contains(stored, secret) || f.works(stored[0]) || f.works(secret+"A") || f.works("") {
		t.Error("what is stored, or a near miss, will do for the secret")
	}
	if err := f.Revoke(t.Context(), other.ID, token.ID); problem.KindOf(err) != problem.NotFound || !f.works(secret) {
		t.Errorf("another revoked it: %v", err)
	}
	if f.check(f.Revoke(t.Context(), u.ID, token.ID)); f.works(secret) || f.works(childSecret) {
		t.Error("it or its child outlived revocation")
	}
	if _, _, err := f.Issue(t.Context(), u.ID, Token{Name: "late", Parent: token.ID, Expires: child.Expires}); problem.KindOf(err) != problem.Forbidden {
		t.Errorf("a revoked token made another: %v", err)
	}
	_, secret = f.issue(OperatorID, "", time.Hour)
	if got, _, err := f.Authenticate(t.Context(), secret); err != nil || !got.Admin || got.ID != OperatorID {
		t.Errorf("the operator's: %+v, %v", got, err)
	}
	if f.exec(`UPDATE tokens SET expires = created`); f.works(secret) {
		t.Error("it outlived its expiry")
	}
}

func TestAFailingDatabaseIsNoWrongToken(t *testing.T) {
	f := newFixture(t)
	_, secret := f.issue(OperatorID, "", time.Hour)
	f.exec(`DROP TABLE users`)
	if _, _, err := f.Authenticate(t.Context(), secret); err == nil || errors.Is(err, ErrUnknown) {
		t.Errorf("got %v", err)
	}
}

func TestACodeIsTakenOnce(t *testing.T) {
	f := newFixture(t)
	code, err := f.NewCode(t.Context(), "link", "value")
	if f.check(err); !errors.Is(f.Redeem(t.Context(), "other", code, new(string)), ErrUnknown) {
		t.Error("it passed for another kind")
	}
	var taken atomic.Int32
	var racing sync.WaitGroup
	for range 8 {
		racing.Go(func() {
			if value := ""; f.Redeem(t.Context(), "link", code, &value) == nil && value == "value" {
				taken.Add(1)
			}
		})
	}
	racing.Wait()
	code, err = f.NewCode(t.Context(), "link", "value")
	f.check(err)
	if f.exec(`UPDATE sign_in_codes SET expires = 1`); taken.Load() != 1 || !errors.Is(f.Redeem(t.Context(), "link", code, new(string)), ErrUnknown) {
		t.Errorf("it was taken %d times, or after it expired", taken.Load())
	}
}

func TestAnIdentityIsItsIssuerAndSubject(t *testing.T) {
	f := newFixture(t)
	invited := f.add("invited@example.com", "guests")
	admit := func(id Identity, want problem.Kind, wantLost bool) User {
		t.Helper()
		u, lost, err := f.Admit(t.Context(), id)
		if problem.KindOf(err) != want || (err == nil) != (want == problem.Unexpected) || lost != wantLost {
			t.Fatalf("%+v: lost %v, %v", id, lost, err)
		}
		return u
	}
	const admitted = problem.Unexpected
	admit(Identity{Issuer: "a", Subject: "1", Email: "stranger@example.com"}, problem.Forbidden, false)
	id := Identity{Issuer: "a", Subject: "2", Email: "first@example.com", Groups: []string{"staff", "\x00", "staff"}, Allowed: true, Admin: true}
	first := admit(id, admitted, false)
	if !first.Admin || !slices.Equal(first.Groups, []string{"staff"}) {
		t.Errorf("got %+v", first)
	}
	if u := admit(Identity{Issuer: "a", Subject: "3", Email: "Invited@example.com"}, admitted, false); u.ID != invited.ID {
		t.Errorf("the invited user became %+v", u)
	}
	admit(Identity{Issuer: "a", Subject: "4", Email: id.Email, Allowed: true}, problem.Conflict, false)
	admit(Identity{Issuer: "b", Subject: "2", Email: id.Email, Allowed: true}, problem.Conflict, false)
	admit(Identity{Issuer: "a", Subject: "2", Email: invited.Email, Allowed: true}, problem.Conflict, false)

	id.Email, id.Admin = "renamed@example.com", false
	if u := admit(id, admitted, true); u.ID != first.ID || u.Admin || u.Email != id.Email {
		t.Errorf("renamed and demoted, they are %+v", u)
	}
	_, secret := f.issue(first.ID, "", time.Hour)
	id.Allowed = false
	if admit(id, problem.Forbidden, true); f.works(secret) {
		t.Error("someone who may no longer sign in kept a token")
	}
	_, err := f.Change(t.Context(), id.Email, Change{Unlink: true, Admin: new(true)})
	f.check(err)
	id.Issuer, id.Allowed = "b", true
	if u := admit(id, admitted, false); u.ID != first.ID || !u.Admin {
		t.Errorf("promoted and moved to another issuer, they are %+v", u)
	}
	_, err = f.Change(t.Context(), first.ID, Change{Disabled: new(true)})
	f.check(err)
	admit(id, problem.Forbidden, false)
	if isAdmin, err := f.IsAdmin(t.Context(), first.ID); isAdmin || err != nil {
		t.Errorf("disabled, they are an admin: %v, %v", isAdmin, err)
	}
}

func TestAnAddressHasOneSpelling(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.OneOf(rapid.String(), rapid.StringMatching(` ?<?[aAk\x{212a}."+ ]{1,4}@[bB.]{1,4}>?`)).Draw(t, "text")
		if email, err := checkEmail(text); err == nil {
			if again, _ := checkEmail(strings.ToUpper(email)); again != email || len(email) != len(strings.TrimSpace(text)) || strings.Count(email, "@") != 1 || email != db.Text(email) {
				t.Fatalf("got %q, and then %q", email, again)
			}
		}
	})
}
