package strict_test

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"tidebreak/internal/model"
	"tidebreak/internal/model/stream"
	"tidebreak/internal/model/strict"
)

// Whatever a provider sends is a failure in words, or a reply whose text is what was shown as it came.
func FuzzStream(f *testing.F) {
	var answer atomic.Pointer[string]
	var models []model.Model
	request := model.Request{Tools: weather, Messages: []model.Message{user("Go")}}
	for i, p := range strict.Providers[:6] {
		var mediaType string
		whole := p.Handler(replying(model.Reply{Reasoning: "Hm.", Text: "Sleet.", Calls: []model.Call{{Name: "weather", Arguments: `{"city":"Oslo"}`}}}))
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if mediaType == "" { // The first answer is the seed.
				recorded := httptest.NewRecorder()
				whole.ServeHTTP(recorded, r)
				mediaType = recorded.Header().Get("Content-Type")
				answer.Store(new(recorded.Body.String()))
			}
			w.Header().Set("Content-Type", mediaType)
			_, _ = io.WriteString(w, *answer.Load())
		}))
		f.Cleanup(server.Close)
		models = append(models, p.New(p.At(server.URL), p.Model))
		if _, err := models[i].Reply(f.Context(), request, func(model.Delta) {}); err != nil {
			f.Fatal(err)
		}
		f.Add(uint8(i), *answer.Load())
	}
	f.Fuzz(func(t *testing.T, which uint8, sent string) {
		answer.Store(&sent)
		var shown strings.Builder
		reply, err := models[int(which)%len(models)].Reply(t.Context(), request, func(d model.Delta) { shown.WriteString(d.Text) })
		if e, ok := errors.AsType[*model.Error](err); err != nil && (!ok || e.Message == "") {
			t.Fatalf("it failed with %#v", err)
		}
		if err == nil && (reply.Text != shown.String() || reply.Native != nil && stream.Decode(reply.Native, new(any)) != nil) {
			t.Fatalf("%q was shown of %+v", &shown, reply)
		}
	})
}
