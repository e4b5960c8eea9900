package gray

import (
	"image"
	"testing"
)

func TestUprightFollowsThePixels(t *testing.T) {
	stored := image.NewGray(image.Rect(0, 0, 7, 4))
	stored.Pix[stored.PixOffset(2, 1)] = 1
	for code, o := range exifOrientations {
		moved := Header{Stored: stored.Rect.Size(), orientation: o}.Upright(image.Rect(2, 1, 3, 2))
		if moved.Size() != image.Pt(1, 1) || o.upright(stored).GrayAt(moved.Min.X, moved.Min.Y).Y != 1 {
			t.Errorf("orientation %d: %v misses the pixel", code, moved)
		}
	}
}
