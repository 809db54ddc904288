package stream

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlySilenceCountsAsAStall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, w := watch(t.Context(), 0)
		defer w.stop()
		w.body = strings.NewReader("slow")
		began := time.Now()
		for _, pause := range []time.Duration{9 * time.Minute, 4 * time.Minute, 4 * time.Minute} {
			<-time.After(pause)
			if _, err := w.Read(make([]byte, 1)); err != nil {
				t.Fatal(err)
			}
			w.progress(w.size)
		}
		<-ctx.Done()
		if got, want := time.Since(began), (9+4+4+5)*time.Minute; got != want {
			t.Errorf("cut off after %s, want %s", got, want)
		}
	})
}
