// Package lbp is the family of multi-block local binary patterns, as OpenCV defines them.
package lbp

import "fmt"

// Feature is a grid of 3×3 cells: the x and y of its top left, then a cell's width and height.
// Its code has a bit for each outer cell whose pixel sum is at least the centre's.
type Feature [4]int

// outer lists the top left corners of the outer cells in the 4×4 grid, from the code's highest bit on.
var outer = [8]int{0, 1, 2, 6, 10, 9, 8, 4}

const centre = 5

// Check reports whether the feature lies inside the window.
func (f Feature) Check(width, height int) error {
	if x, y, w, h := f[0], f[1], f[2], f[3]; x < 0 || y < 0 || w < 1 || h < 1 || w > (width-x)/3 || h > (height-y)/3 {
		return fmt.Errorf("the LBP grid %v is not inside the %dx%d window", f, width, height)
	}
	return nil
}

// Corners are the places of the grid's corners, row by row, in an integral image.
func (f Feature) Corners(stride int) (corners [16]int) {
	for i := range corners {
		corners[i] = (f[1]+i/4*f[3])*stride + f[0] + i%4*f[2]
	}
	return corners
}

// Code is the pattern at those corners of an integral image.
func Code(integral []int32, corners *[16]int) (code uint8) {
	cell := func(i int) int32 {
		return integral[corners[i]] - integral[corners[i+1]] - integral[corners[i+4]] + integral[corners[i+5]]
	}
	middle := cell(centre)
	for _, i := range outer {
		code = code<<1 | uint8(^uint32(cell(i)-middle)>>31)
	}
	return code
}

// Pool lists the features of a window, by cell width, cell height, y and x.
func Pool(width, height int) (pool []Feature) {
	for w := 1; 3*w <= width; w++ {
		for h := 1; 3*h <= height; h++ {
			for y := range height - 3*h + 1 {
				for x := range width - 3*w + 1 {
					pool = append(pool, Feature{x, y, w, h})
				}
			}
		}
	}
	return pool
}

// Count is the length of Pool.
func Count(width, height int) int {
	along := func(side int) (places int) {
		for cell := 1; 3*cell <= side; cell++ {
			places += side - 3*cell + 1
		}
		return places
	}
	return along(width) * along(height)
}
