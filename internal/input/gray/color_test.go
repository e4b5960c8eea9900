package gray

import (
	"bytes"
	"image"
	"math/rand/v2"
	"testing"
)

func TestColorIsTurnedAndResizedAsGreyIs(t *testing.T) {
	picture := image.NewGray(image.Rect(0, 0, 7, 5))
	_, _ = rand.NewChaCha8([32]byte{}).Read(picture.Pix) // It cannot fail.
	for code, turn := range exifOrientations {
		if !bytes.Equal(turn.uprightColor(OnWhite(picture)).Pix, OnWhite(turn.upright(picture)).Pix) {
			t.Errorf("orientation %d differs", code)
		}
	}
	size := image.Pt(4, 3)
	if !bytes.Equal(OnWhite(ResizeColor(OnWhite(picture), size)).Pix, OnWhite(Resize(picture, size)).Pix) {
		t.Error("resizing differs")
	}
}

func TestDecodeColor(t *testing.T) {
	translucent := &image.NRGBA{Pix: []uint8{255, 0, 0, 255, 0, 0, 0, 0}, Stride: 8, Rect: image.Rect(0, 0, 2, 1)}
	for _, file := range [][]byte{[]byte("P3 2 1 3 3 0 0 3 3 3\n"), encodePNG(t, translucent)} {
		picture, err := DecodeColor(file)
		if err != nil || !bytes.Equal(OnWhite(picture).Pix, []uint8{255, 0, 0, 255, 255, 255, 255, 255}) {
			t.Errorf("%q is not red and white, but %v: %v", file, picture, err)
		}
	}
}
