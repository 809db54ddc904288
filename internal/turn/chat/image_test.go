package chat_test

import (
	"testing"

	"tidebreak/internal/model"
	"tidebreak/internal/turn/chat"
)

func TestARequestNeverCarriesTooManyImages(t *testing.T) {
	s, encoded := chat.New("chat"), new(model.Encoded)
	s.Apply(chat.TurnStarted{Message: &chat.Message{Text: "Look"}})
	s.Apply(chat.Prompted{})
	for n, step := range []struct{ images, size, want int }{{8, 1, 8}, {12, 1, 20}, {1, 1, 1}, {30, 1, 20}, {6, 3 << 20, 5}, {0, 0, 5}} {
		result := chat.Finished{Call: chat.CallID(n)}
		for range step.images {
			result.Images = append(result.Images, chat.Image{Image: model.Image{Size: step.size}, ForModel: true})
		}
		for _, event := range []chat.Event{chat.Replied{Calls: []chat.Call{{ID: result.Call}}}, result, chat.Prompted{}} {
			s.Apply(event)
		}
		request := s.Prompt().Request
		request.Encoded = encoded
		sent := request.Encode(func(list []byte, m model.Message) []byte {
			for _, r := range m.Results {
				list = append(list, make([]byte, len(r.Images))...)
			}
			return list
		})
		if len(sent) != step.want {
			t.Errorf("step %d sent %d images, want %d", n, len(sent), step.want)
		}
	}
}
