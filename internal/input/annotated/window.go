package annotated

import (
	"image"
	"math"
	"slices"
)

const (
	usualArea = 24 * 24
	// smallArea is the largest that crops keep: the number of Haar features grows with its square.
	smallArea = 36 * 36
	// maxAspect leaves the shorter side 6 pixels.
	maxAspect = 16.0
)

// proposeWindow picks a window for objects of these sizes, of which there is at least one.
func proposeWindow(sizes []image.Point) image.Point {
	if area(sizes[0]) <= smallArea &&
		!slices.ContainsFunc(sizes, func(size image.Point) bool { return size != sizes[0] }) {
		return sizes[0]
	}
	aspects := make([]float64, len(sizes))
	for i, size := range sizes {
		aspects[i] = float64(size.X) / float64(size.Y)
	}
	slices.Sort(aspects)
	aspect := min(max(aspects[len(aspects)/2], 1/maxAspect), maxAspect)
	return image.Pt(pixel(math.Sqrt(usualArea*aspect)), pixel(math.Sqrt(usualArea/aspect)))
}
