package chat

import "tidebreak/internal/model"

// What one request may carry, within the strictest provider's limits.
const (
	maxImages     = 20
	maxImageBytes = 16 << 20
)

// An Image is a picture in a call's result, kept as a blob.
type Image struct {
	model.Image
	Width    int  `json:"width"`
	Height   int  `json:"height"`
	ForModel bool `json:"for_model,omitzero" doc:"It is within what providers take"`
}

// An album counts the images that the model sees, which start at a place in the history.
type album struct{ from, count, bytes int }

func (a album) overfull() bool { return a.count > maxImages || a.bytes > maxImageBytes }

// showImages gives a step's results as many of their images as fit. If the
// older ones are in the way they all go at once, so the prompt's prefix changes rarely.
func (s *State) showImages(calls []*call, results []model.Result) {
	step := album{from: len(s.history)}
	for i, c := range calls {
		for _, image := range c.result.Images {
			if more := (album{step.from, step.count + 1, step.bytes + image.Size}); image.ForModel && !more.overfull() {
				step, results[i].Images = more, append(results[i].Images, image.Image)
			}
		}
	}
	if s.album.count, s.album.bytes = s.album.count+step.count, s.album.bytes+step.bytes; s.album.overfull() {
		s.album = step
	}
}
