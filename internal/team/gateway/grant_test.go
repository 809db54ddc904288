package gateway_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"tidebreak/internal/team/gateway"
	"tidebreak/internal/team/users"
)

// The reference here is a list of facts, and shares no code with the gateway.
func TestACatalogueIsExactlyWhatStandingAdminsGranted(t *testing.T) {
	o := newOrg(t)
	admins := map[string]users.User{"crm": o.admin, "erp": o.add("second-admin@example.com", true)}
	o.connect(admins["erp"], "erp")
	people := []users.User{o.member, o.add("other@example.com", false)}
	audiences := []users.Audience{{Everyone: true}, sales, {Group: "support"}, {Group: people[0].ID}, {User: people[0].Email}, {User: people[1].Email}}
	type fact struct {
		id, api, operation string
		to                 users.Audience
	}
	var facts []fact
	groups, off := map[string][]string{o.member.ID: {"sales"}}, map[string]bool{}
	apis := rapid.SampledFrom([]string{"crm", "erp"})
	rapid.Check(t, func(t *rapid.T) { // Each run goes on from the last, since a database takes long to make.
		for range 6 {
			switch person, api := rapid.SampledFrom(people).Draw(t, "person"), apis.Draw(t, "api"); rapid.IntRange(0, 5).Draw(t, "step") {
			case 0, 1:
				f := fact{api: api, operation: rapid.SampledFrom([]string{"get", "put", "erase"}).Draw(t, "operation"), to: rapid.SampledFrom(audiences).Draw(t, "to")}
				grant, err := o.Grant(o.Context(), admins[api], gateway.Offer{API: api, Operations: []string{f.operation}, To: f.to})
				if f.id = grant.ID; (err != nil) != off[api] {
					t.Fatalf("granting: %v", err)
				} else if err == nil {
					facts = append(facts, f)
				}
			case 2:
				if len(facts) > 0 {
					id := rapid.SampledFrom(facts).Draw(t, "withdrawn").id
					o.check(o.Withdraw(o.Context(), users.Operator(), id))
					facts = slices.DeleteFunc(facts, func(f fact) bool { return f.id == id })
				}
			case 3:
				groups[person.ID] = rapid.SliceOfN(rapid.SampledFrom([]string{"sales", "support", "Sales"}), 0, 2).Draw(t, "groups")
				o.change(person, users.Change{Groups: new(groups[person.ID])})
			case 4:
				demoted, disabled := rapid.IntRange(0, 3).Draw(t, "demoted") == 3, rapid.IntRange(0, 3).Draw(t, "disabled") == 3
				off[api] = demoted || disabled
				o.change(admins[api], users.Change{Admin: new(!demoted), Disabled: &disabled})
			case 5:
				off[person.ID] = rapid.IntRange(0, 3).Draw(t, "shut out") == 3
				o.change(person, users.Change{Disabled: new(off[person.ID])})
			}
			for _, u := range people {
				want, got := map[string]bool{}, map[string]bool{}
				for _, f := range facts {
					if !off[f.api] && !off[u.ID] && (f.to.Everyone || f.to.User == u.Email || slices.Contains(groups[u.ID], f.to.Group)) {
						want[f.api+" "+f.operation] = true
					}
				}
				catalogue, err := o.APIs(o.Context(), u.ID)
				o.check(err)
				for _, api := range catalogue {
					for _, op := range api.Operations {
						got[api.Name+" "+op.ID] = true
					}
				}
				if !maps.Equal(got, want) {
					t.Fatalf("%s has %v, want %v", u.Email, got, want)
				}
			}
		}
	})
}

func TestOnlyWhatIsThereCanBeGranted(t *testing.T) {
	o := newOrg(t)
	for words, offer := range map[string]gateway.Offer{
		"either a model":      {Model: "house/a", API: "crm", Operations: []string{"get"}, To: sales},
		"at least one":        {API: "crm", To: sales},
		`no operation "x"`:    {API: "crm", Operations: []string{"get", "x"}, To: sales},
		"not set up":          {Model: "anthropic/claude", To: sales},
		"itself granted":      {Model: "gateway/house/a", To: sales},
		"Say whom":            {Model: "house/a", To: users.Audience{Group: "sales", Everyone: true}},
		"Nobody here has the": {Model: "house/a", To: users.Audience{User: "nobody@example.com"}},
	} {
		_, err := o.Grant(o.Context(), o.admin, offer)
		o.refused(err, words)
	}
	o.grant(gateway.Offer{API: "crm", Operations: []string{"get"}})
	second := o.add("second-admin@example.com", true)
	o.connect(second, "crm")
	_, err := o.Grant(o.Context(), second, gateway.Offer{API: "crm", Operations: []string{"put"}, To: sales})
	o.refused(err, "Another admin")

	o.change(o.admin, users.Change{Admin: new(false)})
	grants, err := o.Grants(o.Context())
	o.check(err)
	if len(grants) != 1 {
		t.Fatalf("%+v", grants)
	}
	o.refused(fmt.Errorf("%s", grants[0].Problem), "not an admin now")
}

func TestAMemberChatsWithoutAKeyOnceGranted(t *testing.T) {
	o := newOrg(t)
	_, err := o.Providers.Default(o.Context(), o.member.ID)
	o.refused(err, "No model is set up")
	if tools, err := gateway.Tools(o.Context(), o.Gateway, o.member.ID); len(tools) != 0 || err != nil {
		t.Errorf("with no grant: %d tools, %v", len(tools), err)
	}
	o.grant(gateway.Offer{Model: "house/second-in-order"})
	o.grant(gateway.Offer{Model: "house/a"})
	if ref, err := o.Providers.Default(o.Context(), o.member.ID); ref != "gateway/house/second-in-order" {
		t.Errorf("the default is %q, %v", ref, err)
	}
}

func TestAGrantToOneUserIsToldToThemAlone(t *testing.T) {
	o := newOrg(t)
	ofMember, stop := o.Watch(o.member.ID)
	defer stop()
	ofAdmin, stop := o.Watch(o.admin.ID)
	defer stop()
	told := func(changes <-chan struct{}) bool {
		select {
		case <-changes:
			return true
		default:
			return false
		}
	}
	_, _ = told(ofMember), told(ofAdmin)
	grant, err := o.Grant(o.Context(), o.admin, gateway.Offer{Model: "house/a", To: users.Audience{User: o.member.Email}})
	o.check(err)
	granted := told(ofMember)
	o.check(o.Withdraw(o.Context(), o.admin, grant.ID))
	if withdrawn, other := told(ofMember), told(ofAdmin); !granted || !withdrawn || other {
		t.Errorf("told of the grant: %v; of its end: %v; another was told: %v", granted, withdrawn, other)
	}
}
