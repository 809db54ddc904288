package gateway_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"tidebreak/internal/team/audit"
	"tidebreak/internal/team/gateway"
	"tidebreak/internal/tool"
	"tidebreak/internal/tool/rest"
)

func TestACallNeedsItsGrantAndTheRevisionThatHadConsent(t *testing.T) {
	inBothPlaces(t, func(o *org, s seat) {
		grant := o.grant(gateway.Offer{API: "crm", Operations: []string{"get", "put"}})
		before := s.revision(o)
		if body, err := s.call(o, before, "put", "private-id"); !strings.Contains(body, "PUT /accounts/private-id Bearer") || strings.Contains(body, crmKey) {
			o.Errorf("%s, %v", body, err)
		}
		_, err := s.call(o, before, "erase", "1")
		o.refused(err, "doesn't grant you erase on crm")
		_, err = s.call(o, before, "get", "..")
		o.refused(err, "don't fit")

		_, err = o.REST.Edit(o.Context(), o.admin.ID, "crm", rest.Settings{Config: rest.Config{BaseURL: o.crm.URL + "/v2", Auth: "bearer"}, Secrets: rest.Secrets{Secret: crmKey}})
		o.check(err)
		_, err = s.call(o, before, "get", "1")
		o.refused(err, "reconfigured crm")
		after := s.revision(o)
		_, err = s.call(o, after, "get", "1")
		o.check(err)

		o.check(o.Withdraw(o.Context(), o.admin, grant))
		_, err = s.call(o, after, "get", "1")
		o.refused(err, "withdrawn")
		entries, _ := o.Audit.List(o.Context(), audit.Filter{})
		if got := o.logged(audit.Call); got != "done refused refused refused done refused" || o.arrived.Load() != 2 || strings.Contains(fmt.Sprint(entries), "private-id") {
			o.Errorf("%d arrived; the log has %v", o.arrived.Load(), entries)
		}
	})
}

func TestAWriteWithoutAnAnswerIsNotRepeated(t *testing.T) {
	inBothPlaces(t, func(o *org, s seat) {
		o.grant(gateway.Offer{API: "crm", Operations: []string{"put"}})
		if _, err := s.call(o, s.revision(o), "put", "lost"); !errors.Is(err, tool.ErrOutcomeUnknown) || o.arrived.Load() != 1 || o.logged(audit.Call) != "unknown" {
			o.Errorf("%v; %d arrived; logged as %s", err, o.arrived.Load(), o.logged(audit.Call))
		}
	})
}

func TestALostAnswerIsUnknownAndAnAbsentServerIsNot(t *testing.T) {
	o := newOrg(t)
	o.grant(gateway.Offer{API: "crm", Operations: []string{"put"}})
	s := seat{o.laptop(), local}
	revision := s.revision(o)
	for i, lose := range []func(http.ResponseWriter){
		func(http.ResponseWriter) { panic(http.ErrAbortHandler) },
		func(w http.ResponseWriter) { w.WriteHeader(http.StatusBadGateway) },
		func(w http.ResponseWriter) { fmt.Fprint(w, `{"response":{"sta`) },
	} {
		o.proxy.Store(new(func(w http.ResponseWriter, r *http.Request, routes http.Handler) {
			routes.ServeHTTP(httptest.NewRecorder(), r)
			w.Header().Set("Connection", "close")
			lose(w)
		}))
		if _, err := s.call(o, revision, "put", "1"); !errors.Is(err, tool.ErrOutcomeUnknown) || int(o.arrived.Load()) != i+1 {
			t.Errorf("loss %d: %v; %d arrived", i, err, o.arrived.Load())
		}
	}
	o.server.Close()
	if _, err := s.call(o, revision, "put", "1"); err == nil || errors.Is(err, tool.ErrOutcomeUnknown) {
		t.Errorf("with no server: %v", err)
	}
	_, _ = s.call(o, "", "put", "1") // A refusal has the catalogue asked for again.
	if s.revision(o) != revision {
		t.Error("the last catalogue doesn't stand")
	}
}

func TestTheAgentReadsOnlyGrantedOperations(t *testing.T) {
	inBothPlaces(t, func(o *org, s seat) {
		o.grant(gateway.Offer{API: "crm", Operations: []string{"get"}})
		tools, err := gateway.Tools(o.Context(), s.Source, s.owner)
		o.check(err)
		for arguments, want := range map[string]string{
			`{}`: "crm: 1 granted", `{"api":"crm"}`: "get: GET /accounts/{id}", `{"api":"crm","name":"get"}`: "id",
			`{"api":"crm","name":"erase"}`: "no type or granted operation", `{"api":"erp"}`: "It grants you crm",
		} {
			prepared, err := tools[0].Prepare(o.Context(), tool.Env{}, json.RawMessage(arguments))
			o.check(err)
			result, err := prepared.Run(o.Context())
			if got := fmt.Sprint(result.Text, err); !strings.Contains(got, want) || strings.Contains(got, "put") || strings.Contains(got, "DELETE") {
				o.Errorf("%s: %s", arguments, got)
			}
		}
	})
}
