package turn

import (
	"bytes"
	"fmt"
	"image"
	_ "image/gif" // The formats that providers and browsers both take.
	_ "image/jpeg"
	_ "image/png"
	"slices"
	"strings"

	_ "golang.org/x/image/webp" // Likewise.

	"tidebreak/internal/blob"
	"tidebreak/internal/model"
	"tidebreak/internal/turn/chat"
)

const (
	maxImagesInResult = 20
	// Past these, a provider refuses the request, and so every later one.
	maxSide      = 2000
	maxImageSize = 3_700_000 // 5 MB in base64
)

// keepImages stores a result's pictures, by what they are and not what they claim to be, and describes them for the model.
func keepImages(blobs blob.Dir, pictures [][]byte) (images []chat.Image, description string) {
	var text strings.Builder
	for i, data := range pictures {
		if i == maxImagesInResult {
			fmt.Fprintf(&text, "\n[%d more images were left out.]", len(pictures)-i)
			break
		}
		kept, err := keepImage(blobs, data)
		switch {
		case err != nil:
			fmt.Fprintf(&text, "\n[An image of %d bytes could not be used: %v.]", len(data), err)
			continue
		case kept.ForModel:
			fmt.Fprintf(&text, "\n[The user was shown an image of %d×%d. Don't describe it unless you can see it.]", kept.Width, kept.Height)
		default:
			fmt.Fprintf(&text, "\n[The user was shown an image of %d×%d, which is too large or too damaged for you to see.]", kept.Width, kept.Height)
		}
		images = append(images, kept)
	}
	return images, text.String()
}

func keepImage(blobs blob.Dir, data []byte) (chat.Image, error) {
	config, format, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return chat.Image{}, err
	} else if !slices.Contains([]string{"gif", "jpeg", "png", "webp"}, format) { // Other packages teach image more formats.
		return chat.Image{}, image.ErrFormat
	}
	kept := chat.Image{Image: model.Image{Type: "image/" + format, Size: len(data)}, Width: config.Width, Height: config.Height}
	if max(config.Width, config.Height) <= maxSide && len(data) <= maxImageSize {
		// A browser shows what it can of a damaged one, but a provider would refuse it.
		_, _, err := image.Decode(bytes.NewReader(data))
		kept.ForModel = err == nil
	}
	kept.Blob, err = blobs.Put(data)
	return kept, err
}
