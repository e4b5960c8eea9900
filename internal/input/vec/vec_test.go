package vec

import (
	"bytes"
	"fmt"
	"image"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/gridboost/gridboost/boost/haar"
	"github.com/gridboost/gridboost/internal/input/gray"
)

// twoCrops has two crops of two pixels, spelt out from OpenCV's layout.
const twoCrops = "\x02\x00\x00\x00\x02\x00\x00\x00\x00\x00\x00\x00" + "\x00\x01\x00\xff\x00" + "\x00\x03\x00\x04\x00"

func read(content string) (*File, error) {
	return decode(strings.NewReader(content), int64(len(content)))
}

func TestWrite(t *testing.T) {
	var file bytes.Buffer
	if err := Write(&file, haar.Images{Width: 2, Height: 1, Pixels: []uint8{1, 255, 3, 4}}); err != nil ||
		file.String() != twoCrops {
		t.Errorf("got %q, %v", file.String(), err)
	}
}

func TestRead(t *testing.T) {
	for _, c := range []struct{ content, want string }{
		{twoCrops, "[1 255 3 4] []"},
		{twoCrops[:10] + "\xff\x00\x01" + twoCrops[13:], "[1 255 3 4] []"}, // as in OpenCV's own file of faces
		{"\xff\xff\xff\x7f" + twoCrops[4:], "[1 255 3 4] [it declares 2147483647 crops and holds 2]"},
		{twoCrops[:20], "[1 255] [it declares 2 crops and holds 1]"},
		{"\x01" + twoCrops[1:], "[1 255] [5 bytes after the 1 crops"},
		{twoCrops[:7], "truncated"},
		{twoCrops[:14], "its 14 bytes hold none"},
		{"\xff\xff\xff\xff" + twoCrops[4:], "declares -1 crops"},
		{twoCrops[:4] + "\xff\xff\xff\x7f" + twoCrops[8:], "claims crops of 2147483647 pixels"},
		{twoCrops[:21] + "\x01", "crop 1 is damaged: it holds 260"},
	} {
		f, err := read(c.content)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprintf("%d %s", f.Pixels, f.Warnings(image.Pt(2, 1), image.Pt(2, 1)))
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%q: got %s, want %s", c.content, got, c.want)
		}
	}
}

// blurred makes 40 crops of noise whose grains are so many pixels wide and high.
func blurred(shape, grain image.Point) *File {
	random, f := rand.NewChaCha8([32]byte{}), &File{Area: shape.X * shape.Y}
	for range 40 {
		noise := image.NewGray(image.Rect(0, 0, shape.X/grain.X, shape.Y/grain.Y))
		_, _ = random.Read(noise.Pix) // never fails
		f.Pixels = append(f.Pixels, gray.Resize(noise, shape).Pix...)
	}
	return f
}

func TestShape(t *testing.T) {
	for _, shape := range []image.Point{{24, 24}, {48, 24}, {24, 48}, {32, 18}, {20, 50}, {64, 12}} {
		for _, grain := range []image.Point{{2, 2}, {6, 3}, {2, 5}} {
			if got, err := blurred(shape, grain).Shape(); got != shape {
				t.Errorf("%v in grains of %v: got %v, %v", shape, grain, got, err)
			}
		}
	}
	for _, f := range []*File{blurred(image.Pt(8, 6), image.Pt(1, 1)), {Area: 48, Pixels: make([]uint8, 48)}} {
		if got, err := f.Shape(); !strings.HasSuffix(fmt.Sprint(err), "one of 4x12, 6x8, 8x6, 12x4") {
			t.Errorf("got %v, %v for crops without rows to see", got, err)
		}
	}
}

func TestAGuessedShapeIsSaid(t *testing.T) {
	square, oblong := image.Pt(24, 24), image.Pt(32, 18)
	for _, c := range []struct {
		shape, window image.Point
		warnings      int
	}{{square, image.Point{}, 0}, {oblong, image.Point{}, 1}, {oblong, square.Mul(2), 1}, {oblong, oblong, 0}} {
		if got := blurred(c.shape, image.Pt(3, 3)).Warnings(c.shape, c.window); len(got) != c.warnings {
			t.Errorf("%v with the window %v: got %q", c.shape, c.window, got)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(twoCrops)
	f.Add("\x01\x00\x00\x00\x18\x00\x00\x00" + strings.Repeat("\x00", 53))
	f.Fuzz(func(t *testing.T, content string) {
		file, err := read(content)
		if err != nil {
			return
		}
		if file.Len() == 0 || 2*cap(file.Pixels) > len(content) {
			t.Errorf("%d bytes gave room for %d pixels", len(content), cap(file.Pixels))
		}
		if shape, err := file.Shape(); err == nil && shape.X*shape.Y != file.Area {
			t.Errorf("%v has not %d pixels", shape, file.Area)
		}
	})
}
