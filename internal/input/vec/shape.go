package vec

import (
	"fmt"
	"image"
	"math"
	"strings"
)

const (
	minSide       = 4
	maxAspect     = 16
	sampledPixels = 1 << 19
	// The winner's dip must be this deep, and so many times as deep as any other.
	minDip, minLead = 0.015, 1.15
	// A lead of sureLead leaves no doubt.
	sureLead = 2
	// chanceDip over the root of the number of pixels is more than noise gives.
	chanceDip = 4
)

// Shape finds the crops' width and height. A pixel resembles the one below it more than that
// one's neighbours, so the difference between pixels dips at a distance of one row.
func (f *File) Shape() (image.Point, error) {
	shape, _, err := f.guessShape()
	return shape, err
}

// guessShape is sure only of the sole shape that fits, or of a square that is far ahead: a pattern that repeats
// along a row also makes the difference dip.
func (f *File) guessShape() (best image.Point, sure bool, err error) {
	var deepest, second float64
	var names []string
	for width := minSide; width*minSide <= f.Area; width++ {
		height := f.Area / width
		if width*height != f.Area || max(width, height) > maxAspect*min(width, height) {
			continue
		}
		names = append(names, fmt.Sprintf("%dx%d", width, height))
		const floor = 0.01 // for crops without any difference
		dip := ((f.difference(width-1)+f.difference(width+1))/2+floor)/(f.difference(width)+floor) - 1
		if best == (image.Point{}) || dip > deepest {
			best, deepest, second = image.Pt(width, height), dip, deepest
		} else {
			second = max(second, dip)
		}
	}
	switch {
	case len(names) == 0:
		return best, false, fmt.Errorf("a .vec does not store the shape of its crops: "+
			"give a --window of %d pixels", f.Area)
	case len(names) > 1 && deepest < max(minDip, minLead*second, chanceDip/math.Sqrt(float64(len(f.Pixels)))):
		return image.Point{}, false, fmt.Errorf("a .vec does not store the shape of its crops, "+
			"and their %d pixels do not show it: give --window as one of %s", f.Area, strings.Join(names, ", "))
	}
	return best, len(names) == 1 || best.X == best.Y && deepest > sureLead*second, nil
}

// difference is the mean absolute difference of pixels so far apart, in crops from all over the file.
func (f *File) difference(distance int) float64 {
	var sum, pairs int
	for i := 0; i < f.Len(); i += 1 + len(f.Pixels)/sampledPixels {
		crop := f.Pixels[i*f.Area:][:f.Area]
		for at, pixel := range crop[distance:] {
			sum += int(max(pixel, crop[at]) - min(pixel, crop[at]))
		}
		pairs += f.Area - distance
	}
	return float64(sum) / float64(pairs)
}

// Warnings says what is doubtful about reading the crops in a shape, if the user gave that window or none.
func (f *File) Warnings(shape, window image.Point) (warnings []string) {
	switch {
	case f.Len() < f.Declared:
		warnings = append(warnings, fmt.Sprintf("it declares %d crops and holds %d", f.Declared, f.Len()))
	case f.Unread > 0:
		warnings = append(warnings,
			fmt.Sprintf("%d bytes after the %d crops that it declares are left out", f.Unread, f.Declared))
	}
	switch seen, sure, err := f.guessShape(); {
	case err != nil:
	case seen != shape:
		warnings = append(warnings, fmt.Sprintf("its crops are read as %dx%d, but they look like %dx%d",
			shape.X, shape.Y, seen.X, seen.Y))
	case shape != window && !sure:
		warnings = append(warnings, fmt.Sprintf("a .vec does not store the shape of its crops, "+
			"and %dx%d is a guess from their pixels; give --window to settle it", shape.X, shape.Y))
	}
	return warnings
}
