// Package integral makes the tables from which a rectangle's pixel sum takes four look-ups.
// A table has a row and a column more than its image. Sums may wrap round, which differences undo.
package integral

// Upright stores the sum above and left of each corner. The table's first row and column stay zero.
func Upright(table []int32, pixels []uint8, width, height int) {
	stride := width + 1
	for y := range height {
		above, row, sum := table[y*stride+1:][:width], table[(y+1)*stride+1:][:width], int32(0)
		for x, pixel := range pixels[y*width:][:width] {
			sum += int32(pixel)
			row[x] = above[x] + sum
		}
	}
}

// UprightByCorner is Upright for many images, which lie one after another. It gives store the sums at one
// corner for a run of images at a time, and leaves out the corners whose sums are always zero.
func UprightByCorner(pixels []uint8, width, height int, store func(corner, firstImage int, sums []int32)) {
	const run = 512 // Shorter runs scatter the stores so widely that the processor cannot fetch their lines ahead.
	area, above := width*height, make([][run]int32, width)
	for first, images := 0, len(pixels)/area; first < images; first += run {
		count := min(run, images-first)
		clear(above)
		for y := range height {
			var inRow [run]int32
			for x := range width {
				addPixels(above[x][:count], inRow[:count], pixels[first*area+y*width+x:], area)
				store((y+1)*(width+1)+x+1, first, above[x][:count])
			}
		}
	}
}

// addPixels is kept apart so that all it uses stays in registers.
//
//go:noinline
func addPixels(sums, inRow []int32, pixels []uint8, area int) {
	sums = sums[:len(inRow)]
	at := 0
	for i, sum := range inRow {
		sum += int32(pixels[at])
		inRow[i], sums[i], at = sum, sums[i]+sum, at+area
	}
}

// Tilted stores for each corner the sum over the triangle that widens upwards from the pixel
// above and left of it. The table's first row stays zero.
func Tilted(table []int32, pixels []uint8, width, height int) {
	stride := width + 1
	// The sums along the two kinds of diagonal, down to the present row.
	diagonals := make([]int32, 2*(width+height+1))
	for y := range height {
		above, row := table[y*stride:][:stride], table[(y+1)*stride:][:stride]
		left, right := diagonals[height-y:][:stride], diagonals[width+height+1+y:][:stride]
		row[0] = above[0] + right[0]
		for x, pixel := range pixels[y*width:][:width] {
			left[x+1] += int32(pixel)
			row[x+1] = above[x+1] + left[x+1] + right[x+1]
			right[x+1] += int32(pixel)
		}
	}
}

// Corners are the places of a rectangle's corners in a table, with the signs + - - +.
// A tilted one has its top corner at x, y; w runs down to the right and h down to the left.
func Corners(x, y, w, h int, tilted bool, stride int) [4]int {
	top := y*stride + x
	across, down := w, h*stride
	if tilted {
		across, down = w*(stride+1), h*(stride-1)
	}
	return [4]int{top, top + across, top + down, top + across + down}
}

// Sum is the pixel sum within corners.
func Sum(table []int32, corners [4]int) int32 {
	return table[corners[0]] - table[corners[1]] - table[corners[2]] + table[corners[3]]
}
