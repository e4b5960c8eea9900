package gray

import (
	"image"
	"os"
	"path/filepath"
	"runtime"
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

func TestTheHeaderOfALargeFileTakesLittleMemory(t *testing.T) {
	path, head := filepath.Join(t.TempDir(), "large.pgm"), "P5 8000 5000 255\n"
	if os.WriteFile(path, []byte(head), 0o666) != nil || os.Truncate(path, int64(len(head))+8000*5000) != nil {
		t.Fatal("cannot write the file")
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	header, err := LoadHeader(path)
	runtime.ReadMemStats(&after)
	if taken := after.TotalAlloc - before.TotalAlloc; header.Size() != image.Pt(8000, 5000) || taken > 20<<20 {
		t.Errorf("got %v and %v for %d bytes", header.Size(), err, taken)
	}
}
