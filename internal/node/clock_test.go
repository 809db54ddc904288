package node

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"tidebreak/internal/api"
	"tidebreak/internal/model/tour"
	"tidebreak/internal/team/users"
	"tidebreak/internal/turn/chat"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Each bubble's clock starts in 2000, so one data folder sees it leap ahead and fall back.
func TestAClockThatJumpsLosesNothing(t *testing.T) {
	const year = 365 * 24 * time.Hour
	t.Setenv("TIDEBREAK_DATABASE_URL", "")
	dir := t.TempDir()
	var lasting, token string
	var chats []string
	for i, after := range []time.Duration{10 * year, 40 * year, 10 * year, 0} {
		synctest.Test(t, func(t *testing.T) {
			time.Sleep(after)
			n, err := Open(t.Context(), dir, slog.New(slog.DiscardHandler))
			must(t, err)
			defer func() { must(t, n.Close()) }()
			ctx, client := t.Context(), n.Client()
			made, err := api.CreateChat.Call(ctx, client, api.NewChat{Body: api.ChatSettings{Model: tour.Ref}})
			must(t, err)
			if chats = append(chats, made.ID); i == 0 {
				lasting = made.ID
				_, token, err = n.server.Users.Issue(ctx, users.OperatorID, users.Token{Name: "Laptop", Expires: time.Now().Add(time.Hour)})
				must(t, err)
			}
			if _, _, err := n.server.Users.Authenticate(ctx, token); (err == nil) != (after <= 10*year) {
				t.Errorf("in %d, the token gave %v", time.Now().Year(), err)
			}
			n.converse(t, lasting, "Ebb "+strings.Repeat("I", i+1))

			var listed []string
			for page := (api.ChatsPage{}); len(listed) == 0 || page.Next != ""; listed = append(listed, page.Chats[0].ID) {
				page, err = api.ListChats.Call(ctx, client, api.ChatsQuery{Limit: 1, Cursor: page.Next})
				must(t, err)
			}
			hits, err := api.SearchChats.Call(ctx, client, api.MessageQuery{Text: "ebb"})
			if must(t, err); len(hits) != i+1 || !slices.Equal(slices.Sorted(slices.Values(listed)), slices.Sorted(slices.Values(chats))) {
				t.Errorf("in %d, it finds %v and lists %v of %v", time.Now().Year(), hits, listed, chats)
			}
			page, err := api.GetTranscript.Call(ctx, client, api.TranscriptQuery{Chat: lasting})
			must(t, err)
			said := ""
			for _, item := range page.Items {
				if numeral, ok := strings.CutPrefix(item.Text, "Ebb "); ok {
					said += numeral + " "
				}
			}
			if want := strings.Join([]string{"I ", "II ", "III ", "IIII "}[:i+1], ""); said != want {
				t.Errorf("in %d, the chat has %q", time.Now().Year(), said)
			}
		})
	}
}

// converse runs a turn until it ends or asks, and stops it there. It doesn't watch for other
// processes, since a bubble's clock stands still while anything waits on the system.
func (n *Node) converse(t *testing.T, id, text string) {
	_, err := api.Send.Call(t.Context(), n.Client(), api.Sending{Chat: id, Body: api.NewMessage{Text: text, Delivery: "steer"}})
	must(t, err)
	ctx, done := context.WithCancel(t.Context())
	work, err := n.runner.Attend(ctx, n.server.Journal.Chat(owner, id))
	must(t, err)
	ended := make(chan error)
	go func() { ended <- work(ctx) }()
	defer func() { done(); must(t, <-ended) }()
	time.Sleep(10 * time.Second)
	now, err := api.GetChat.Call(ctx, n.Client(), api.ChatRef{Chat: id})
	if must(t, err); now.Status == chat.Running {
		t.Errorf("in %d, the turn is stuck", time.Now().Year())
	}
	_, err = api.Stop.Call(ctx, n.Client(), api.ChatRef{Chat: id})
	must(t, err)
	synctest.Wait()
}
