package aggregate

import (
	"image"
	"math"
	"slices"

	"github.com/gridboost/gridboost/boost/internal/lanes"
)

const (
	colours   = 3
	gradients = 1 + lanes.Orientations
	// Channels is the number of values in a cell.
	Channels = colours + gradients

	// A cell's values depend on those up to margin away: two for its mean magnitude, and one for smoothing.
	margin = 3
	// A magnitude equal to the mean around it becomes unit. The mean is raised by faint, which is Sobel's magnitude of
	// a slope of two grey levels a pixel, so that noise in flat places stays small.
	unit, faint = 64, 16
	// An orientation gets about an eighth of the magnitude, which this shift makes up for.
	orientationShift = 3
)

// Region is a rectangle of cells. Cell (0, 0) has its top left at X, Y on the photo, and each pixel of a cell is Step
// of the photo's wide. A Mirrored region is flipped within its rectangle.
type Region struct {
	X, Y, Step float64
	Cells      image.Rectangle
	Mirrored   bool
}

// Grid computes and holds the channels of a region. It serves one goroutine.
type Grid struct {
	// Values has channel c of the region's cell x, y at c*Plane + y*Stride + x.
	// It has at least lanes.Row spare bytes at its end.
	Values        []uint8
	Stride, Plane int

	isa  lanes.ISA
	cell int

	resampler        resampler
	pixels, raw      []uint8
	sums, row, gains []uint16
	across           []uint32
}

// NewGrid takes the width of a cell, which is 2 or 4 pixels.
func NewGrid(isa lanes.ISA, cell int) *Grid {
	return &Grid{isa: isa, cell: cell, resampler: resampler{blender: lanes.Blender{ISA: isa}}}
}

func resized[T uint8 | uint16 | uint32](items []T, n int) []T { return slices.Grow(items[:0], n)[:n] }

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }

// Compute fills the grid.
func (g *Grid) Compute(p *Photo, r Region) {
	cells := r.Cells.Inset(-margin)
	size := cells.Size()
	g.Stride = roundUp(size.X, lanes.Row)
	g.Plane = g.Stride * size.Y
	g.Values = resized(g.Values, roundUp(Channels*g.Plane, 2*lanes.Row))
	g.raw = resized(g.raw, len(g.Values)+(margin+1)*(g.Stride+1))
	sample := func(to []uint8, stride int, size image.Point, from octaves, l lattice) {
		// Whole vectors are quicker than the few samples that are left over.
		whole := image.Rect(0, 0, min(stride, roundUp(size.X, lanes.Width)), size.Y)
		g.resampler.sample(&image.Gray{Pix: to, Stride: stride, Rect: whole}, from, l)
		for y := 0; r.Mirrored && y < size.Y; y++ {
			slices.Reverse(to[y*stride:][:size.X])
		}
	}
	for i, colour := range p {
		sample(g.raw[i*g.Plane:], g.Stride, size, colour, lattice{r.X, r.Y, r.Step * float64(g.cell), cells.Min})
	}
	stride, border := g.Stride*g.cell+lanes.Width, image.Pt(1, 1)
	g.pixels = resized(g.pixels, stride*(size.Y*g.cell+2))
	sample(g.pixels, stride, size.Mul(g.cell).Add(border.Mul(2)), p[0],
		lattice{r.X, r.Y, r.Step, cells.Min.Mul(g.cell).Sub(border)})
	g.sumGradients(stride, size.Y)
	g.normalize(size)
	g.isa.Smooth(g.Values, g.raw[(margin-1)*(g.Stride+1):], g.Stride)
}

// sumGradients fills sums with, for each row of cells, a row of each kind of gradient.
func (g *Grid) sumGradients(stride, rows int) {
	length := gradients * g.Stride
	g.sums, g.row = resized(g.sums, rows*length), resized(g.row, length*g.cell)
	for y := range rows {
		if g.isa.Gradients(g.row, g.pixels[y*g.cell*stride:], stride, g.cell); g.cell == 4 {
			g.isa.AddPairs(g.row[:2*length], g.row)
		}
		g.isa.AddPairs(g.sums[y*length:][:length], g.row)
	}
}

// normalize divides the gradients by the mean magnitude of 5x5 cells, weighted by 1 2 2 2 1 in both directions.
func (g *Grid) normalize(size image.Point) {
	const reach, weight = margin - 1, 8 * 8
	length, inner := gradients*g.Stride, size.X-2*reach
	g.across, g.gains = resized(g.across, size.Y*inner), resized(g.gains, g.Stride)
	for y := range size.Y {
		m, to := g.sums[y*length:][:size.X], g.across[y*inner:][:inner]
		for x := range to {
			to[x] = uint32(m[x]) + 2*(uint32(m[x+1])+uint32(m[x+2])+uint32(m[x+3])) + uint32(m[x+4])
		}
	}
	least := uint32(faint * g.cell * g.cell * weight)
	for y := reach; y < size.Y-reach; y++ {
		row := func(i int) []uint32 { return g.across[(y-reach+i)*inner:][:inner] }
		a, b, c, d, e, gains := row(0), row(1), row(2), row(3), row(4), g.gains[reach:][:inner]
		for x := range gains {
			gains[x] = uint16(min(unit*weight<<16/(a[x]+2*(b[x]+c[x]+d[x])+e[x]+least), math.MaxUint16))
		}
		for kind := range gradients {
			to := g.raw[(colours+kind)*g.Plane+y*g.Stride:][:g.Stride]
			g.isa.Amplify(to, g.sums[y*length+kind*g.Stride:], g.gains, min(kind, 1)*orientationShift)
		}
	}
}

// Offset is where a feature of a window of so many cells lies in Values, from the window's first cell.
// Features go by channel, then row, then column.
func (g *Grid) Offset(feature int, window image.Point) int {
	return feature/(window.X*window.Y)*g.Plane + feature/window.X%window.Y*g.Stride + feature%window.X
}

// Features copies those of a region that is one window, to places that lie stride apart.
func (g *Grid) Features(to []uint8, stride int, window image.Point) {
	at := 0
	for channel := range Channels {
		for y := range window.Y {
			for _, value := range g.Values[channel*g.Plane+y*g.Stride:][:window.X] {
				to[at], at = value, at+stride
			}
		}
	}
}
