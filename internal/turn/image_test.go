package turn

import (
	"bytes"
	"image"
	"image/png"
	"strings"
	"testing"

	"tidebreak/internal/blob"
)

func TestOnlySoundImagesOfAFitSizeGoToTheModel(t *testing.T) {
	encode := func(width int) []byte {
		var out bytes.Buffer
		if err := png.Encode(&out, image.NewGray(image.Rect(0, 0, width, 2))); err != nil {
			t.Fatal(err)
		}
		return out.Bytes()
	}
	fit, blobs := encode(maxSide), blob.Dir(t.TempDir())
	images, text := keepImages(blobs, [][]byte{fit, encode(maxSide + 1), fit[:len(fit)-20], []byte("<svg onload=x>")})
	if len(images) != 3 || !images[0].ForModel || images[1].ForModel || images[2].ForModel || images[0].Type != "image/png" || strings.Count(text, "could not be used") != 1 {
		t.Fatalf("got %+v and %q", images, text)
	}
	if stored, err := blobs.Read(images[0].Blob); err != nil || !bytes.Equal(stored, fit) {
		t.Errorf("the image was not kept: %v", err)
	}
}
