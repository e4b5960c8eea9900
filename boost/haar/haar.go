// Package haar describes Haar-like features, which are weighted sums of pixels over rectangles,
// and holds the Images that packages boost and cascade train on.
package haar

import "fmt"

// MaxSide is the longest side of a window. It keeps every feature's sum exact in a float32.
const MaxSide = 256

// Rect is x, y, width, height and weight.
type Rect [5]int

// Feature is the sum over its rectangles of weight times pixel sum.
type Feature []Rect

// Images are grey images of one size.
type Images struct {
	Width, Height int
	// Pixels go image by image and row by row.
	Pixels []uint8
}

// Len is the number of images.
func (im Images) Len() int {
	if im.Width < 1 || im.Height < 1 {
		return 0
	}
	return len(im.Pixels) / (im.Width * im.Height)
}

// At returns the pixels of one image, without copying them.
func (im Images) At(i int) []uint8 { return im.Pixels[i*im.Width*im.Height:][:im.Width*im.Height] }

// Normalization says how a feature's sum becomes its value.
type Normalization string

const (
	// Variance divides by the window's contrast, as OpenCV's detector does.
	Variance Normalization = "variance"
	// None leaves the sum as it is.
	None Normalization = "none"
)

// CheckWindow reports whether features can be computed in such a window.
func CheckWindow(width, height int, norm Normalization) error {
	switch {
	case norm != Variance && norm != None:
		return fmt.Errorf("unknown normalization %q: choose variance or none", norm)
	case min(width, height) < 1 || max(width, height) > MaxSide:
		return fmt.Errorf("a window of %dx%d is out of range: its sides are 1 to %d pixels", width, height, MaxSide)
	case norm == Variance && (min(width, height) < 3 || max(width, height) < 4):
		return fmt.Errorf("a window of %dx%d is too small for variance normalization, "+
			"which leaves out a border of one pixel", width, height)
	}
	return nil
}

// Check reports whether the feature lies inside the window.
func (f Feature) Check(width, height int) error {
	for _, r := range f {
		if x, y, w, h := r[0], r[1], r[2], r[3]; x < 0 || y < 0 || w < 1 || h < 1 || w > width-x || h > height-y {
			return fmt.Errorf("rectangle %v is not inside the %dx%d window", r, width, height)
		}
	}
	return nil
}

// CheckTilted is Check for rectangles whose top corner is at x, y, and whose width runs down to
// the right and height down to the left.
func (f Feature) CheckTilted(width, height int) error {
	for _, r := range f {
		if x, y, w, h := r[0], r[1], r[2], r[3]; w < 1 || h < 1 || x < h || y < 0 || w > width-x || w+h > height-y {
			return fmt.Errorf("tilted rectangle %v is not inside the %dx%d window", r, width, height)
		}
	}
	return nil
}
