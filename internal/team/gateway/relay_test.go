package gateway_test

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"tidebreak/internal/model"
	"tidebreak/internal/team/gateway"
)

// occupy has a seat wait for so many replies, until the function it returns is called.
func (s seat) occupy(o *org, replies int) (free func()) {
	ctx, cancel := context.WithCancel(o.Context())
	var begun, ended sync.WaitGroup
	for range replies {
		begun.Add(1)
		ended.Go(func() {
			begin := sync.OnceFunc(begun.Done)
			defer begin()
			_, err := s.ask(ctx, "house/a", "=> say Well + hang", func(model.Delta) { begin() })
			o.refused(err, "canceled")
		})
	}
	begun.Wait()
	return func() { cancel(); ended.Wait() }
}

func TestASeventeenthRelayWaitsAndIsCheckedAgain(t *testing.T) {
	for name, want := range map[string]int32{"kept": 1, "revoked": 0} {
		t.Run(name, func(t *testing.T) {
			o := newOrg(t)
			o.grant(gateway.Offer{Model: "house/a"})
			o.grant(gateway.Offer{API: "crm", Operations: []string{"put"}})
			s := seat{o.laptop(), local}
			token, revision, busy := o.tokens()[0].ID, s.revision(o), seat{o.laptop(), local}
			free := busy.occupy(o, 16)
			defer free()

			sent, ended := make(chan struct{}), make(chan error, 1)
			o.proxy.Store(new(func(w http.ResponseWriter, r *http.Request, routes http.Handler) {
				if strings.HasSuffix(r.URL.Path, "/calls") {
					close(sent)
				}
				routes.ServeHTTP(w, r)
			}))
			go func() { _, err := s.call(o, revision, "put", "7"); ended <- err }()
			<-sent
			select {
			case err := <-ended:
				t.Fatalf("it didn't wait: %v", err)
			case <-time.After(300 * time.Millisecond):
			}
			if name == "revoked" {
				o.check(o.Users.Revoke(o.Context(), o.member.ID, token))
			}
			free()
			if err := <-ended; (err == nil) != (want == 1) || o.arrived.Load() != want {
				t.Errorf("%v; %d arrived", err, o.arrived.Load())
			}
		})
	}
}

func TestAConversationOverTheLimitIsTooLong(t *testing.T) {
	o := newOrg(t)
	o.grant(gateway.Offer{Model: "house/a"})
	s := seat{o.laptop(), local}
	// Reasoning that the server didn't seal is dropped there, so the provider's own limit plays no part.
	ask := func(size int) error {
		asked := model.Message{Role: model.User, Text: "=> say Yes."}
		said := model.Message{Role: model.Assistant, Text: "Yes.", Native: []byte(`"` + strings.Repeat("!", size) + `"`)}
		_, err := s.Model(local, "house/a").Reply(o.Context(), model.Request{Messages: []model.Message{asked, said, asked}}, ignore)
		return err
	}
	o.check(ask(47 << 20))
	for _, size := range []int{48 << 20, 80 << 20} {
		err := ask(size)
		if failure, _ := errors.AsType[*model.Error](err); failure == nil || !failure.TooLong || failure.Transient {
			t.Errorf("%d MiB: %#v", size>>20, err)
		}
	}
}
