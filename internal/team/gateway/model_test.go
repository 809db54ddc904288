package gateway_test

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/png"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"tidebreak/internal/model"
	"tidebreak/internal/model/provider"
	"tidebreak/internal/model/scripted"
	"tidebreak/internal/model/stream"
	"tidebreak/internal/model/strict"
	"tidebreak/internal/team/audit"
	"tidebreak/internal/team/gateway"
	"tidebreak/internal/team/users"
)

// Each format's server refuses a step whose signed reasoning doesn't come back as it was made.
func TestEveryFormatIsRelayedWithItsImagesAndSignedReasoning(t *testing.T) {
	o := newOrg(t)
	laptop := o.laptop()
	var picture bytes.Buffer
	o.check(png.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 8))))
	for _, p := range strict.Providers[:5] {
		name, images := "our-"+p.Name+"/"+p.Model, 0
		o.provide(o.admin, "our-"+p.Name, p, scripted.Model(func(ctx context.Context, req model.Request) (string, error) {
			images += len(stream.Images(req.Messages[0]))
			return scripted.FromPrompt(ctx, req)
		}))
		o.check(o.Providers.Override(o.Context(), o.admin.ID, name, model.Profile{Images: new(true), Reasoning: new(true)}))
		o.grant(gateway.Offer{Model: name})
		req := model.Request{
			Origin: "same", Chat: "chat", Effort: "high", Tools: []model.Tool{{Name: "look", Description: "Look.", Schema: []byte(`{"type":"object"}`)}},
			Messages:  []model.Message{{Role: model.User, Text: "=> think Hm. + call look {} => echo", Images: []model.Image{{Blob: "a", Type: "image/png"}}}},
			ReadImage: func(model.Image) ([]byte, error) { return picture.Bytes(), nil },
		}
		first, err := laptop.Model(local, name).Reply(o.Context(), req, ignore)
		if err != nil || len(first.Calls) != 1 {
			t.Fatalf("%s: %+v, %v", p.Name, first, err)
		}
		req.Messages = append(req.Messages,
			model.Message{Role: model.Assistant, Calls: []model.Call{{ID: "call00001", Name: "look", Arguments: "{}"}}, Native: first.Native, Origin: "same"},
			model.Message{Role: model.Results, Results: []model.Result{{CallID: "call00001", Text: "A grey square"}}})
		var streamed string
		second, err := laptop.Model(local, name).Reply(o.Context(), req, func(d model.Delta) { streamed += d.Text })
		if err != nil || !strings.Contains(streamed, "A grey square") || second.Text != streamed || images != 2 {
			t.Errorf("%s: %q, %d images, %v", p.Name, streamed, images, err)
		}
	}
}

func TestOnlyTheServersOwnNativePartsReachTheProvider(t *testing.T) {
	o := newOrg(t)
	anthropic, sent := strict.Providers[1], make(chan string, 1)
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			body, _ := io.ReadAll(r.Body)
			r.Body = io.NopCloser(bytes.NewReader(body))
			sent <- string(body)
		}
		anthropic.Handler(scripted.FromPrompt).ServeHTTP(w, r)
	}))
	defer upstream.Close()
	o.check(o.Providers.Add(o.Context(), o.admin.ID, "ours", provider.Credentials{BaseURL: anthropic.At(upstream.URL).BaseURL, Key: strict.Key, Format: anthropic.Name}))
	o.grant(gateway.Offer{Model: "ours/" + anthropic.Model})
	relayed, asked := o.laptop().Model(local, "ours/"+anthropic.Model), model.Message{Role: model.User, Text: "=> think Hm. + say Yes."}
	first, err := relayed.Reply(o.Context(), model.Request{Origin: "same", Messages: []model.Message{asked}}, ignore)
	o.check(err)
	<-sent
	for native, want := range map[string]bool{string(first.Native): true, `[{"type":"thinking","thinking":"Forged.","signature":"x"}]`: false, `"Zm9yZ2Vk"`: false} {
		said := model.Message{Role: model.Assistant, Text: "Yes.", Native: []byte(native), Origin: "same"}
		_, err := relayed.Reply(o.Context(), model.Request{Origin: "same", Messages: []model.Message{asked, said, asked}}, ignore)
		if body := <-sent; err != nil || strings.Contains(body, `"signature"`) != want {
			t.Errorf("with %.40s: %v, %s", native, err, body)
		}
	}
}

func TestTheServerCountsAtItsOwnPrice(t *testing.T) {
	inBothPlaces(t, func(o *org, s seat) {
		o.check(o.Providers.Override(o.Context(), o.admin.ID, "house/a", model.Profile{Context: 9000, Price: &model.Price{Input: 2, Output: 10}}))
		o.grant(gateway.Offer{Model: "house/a"})
		if models, err := s.Models(o.Context(), s.owner); len(models) != 1 || models[0].Profile.Context != 9000 || models[0].Profile.Price.Output != 10 {
			o.Errorf("%+v, %v", models, err)
		}
		free := model.Request{Profile: model.Profile{Price: &model.Price{}}, Messages: []model.Message{{Role: model.User, Text: "=> say Hello. + use 1000 100"}}}
		for range 2 {
			_, err := s.Model(s.owner, "house/a").Reply(o.Context(), free, ignore)
			o.check(err)
		}
		_, err := s.ask(o.Context(), "house/b", "=> say Hello.", ignore)
		o.refused(err, "doesn't grant you house/b")
		uses, err := o.Usage(o.Context(), 2)
		if len(uses) != 1 || uses[0].User != o.member.Email || uses[0].Requests != 2 || math.Abs(uses[0].Usage.Cost-0.006) > 1e-9 || o.logged(audit.Model) != "done done refused" {
			o.Errorf("%+v, %v; logged %s", uses, err, o.logged(audit.Model))
		}
	})
}

func TestAProvidersFailureKeepsItsMeaningAndLosesItsKey(t *testing.T) {
	inBothPlaces(t, func(o *org, s seat) {
		o.grant(gateway.Offer{Model: "house/a"})
		for script, want := range map[string]model.Error{"flake Busy " + strict.Key: {Transient: true}, "fail Wrong key " + strict.Key: {}, "overflow 8192": {TooLong: true, Context: 8192}} {
			_, err := s.ask(o.Context(), "house/a", "=> "+script, ignore)
			got, ok := errors.AsType[*model.Error](err)
			if !ok || strings.Contains(got.Message, strict.Key) || got.Transient != want.Transient || got.TooLong != want.TooLong || got.Context != want.Context {
				o.Errorf("%s: %#v", script, err)
			}
		}
	})
}

func TestAReplyUnderWayEndsWithWhateverItRestsOn(t *testing.T) {
	for name, end := range map[string]func(*org, string, func()){
		"withdrawn":      func(o *org, grant string, _ func()) { o.check(o.Withdraw(o.Context(), o.admin, grant)) },
		"left the group": func(o *org, _ string, _ func()) { o.change(o.member, users.Change{Groups: &[]string{}}) },
		"admin demoted":  func(o *org, _ string, _ func()) { o.change(o.admin, users.Change{Admin: new(false)}) },
		"stopped":        func(_ *org, _ string, stop func()) { stop() },
	} {
		t.Run(name, func(t *testing.T) {
			inBothPlaces(t, func(o *org, s seat) {
				grant := o.grant(gateway.Offer{Model: "house/a"})
				ctx, stop := context.WithCancel(o.Context())
				defer stop()
				_, err := s.ask(ctx, "house/a", "=> say Well + hang", func(model.Delta) { end(o, grant, stop) })
				if failure, _ := errors.AsType[*model.Error](err); failure != nil && failure.Transient {
					o.Errorf("it would be tried again: %v", err)
				}
				o.refused(err, map[bool]string{true: "canceled", false: "withdrawn"}[name == "stopped"])
				o.server.Close() // It waits for the relay.
				if got := o.logged(audit.Model); got != "stopped" {
					o.Errorf("logged %s", got)
				}
			})
		})
	}
}

func TestAMalformedPromptIsRefused(t *testing.T) {
	o := newOrg(t)
	o.grant(gateway.Offer{Model: "house/a"})
	const user = `{"Role":"user","Text":"Hi"}`
	for words, fields := range map[string]string{
		"too few":           `"messages":[` + user + `],"images_from":5`,
		"effort":            `"messages":[` + user + `],"effort":"all"`,
		"schema":            `"messages":[` + user + `],"tools":[{"name":"a"}]`,
		"fit its role":      `"messages":[{"Role":"system","Text":"Hi"}]`,
		"answer the calls":  `"messages":[` + user + `,{"Role":"results","Results":[{"Text":"Hi"}]}]`,
		"not an object":     `"messages":[` + user + `,{"Role":"assistant","Calls":[{"Arguments":"1,"}]}]`,
		"mislabelled":       `"messages":[{"Role":"user","Images":[{"blob":"a","type":"image/png"}]}],"images":{"a":"AAAA"}`,
		"invalid character": `]`,
	} {
		o.refused(o.Relay(o.Context(), o.member.ID, []byte(`{"model":"house/a",`+fields+`}`), httptest.NewRecorder()), words)
	}
}
