package gray

import "image"

// Resize returns src at the given size, which must be positive.
// src may be a sub-image.
func Resize(src *image.Gray, size image.Point) *image.Gray {
	dst := image.NewGray(image.Rectangle{Max: size})
	NewResizer(src.Rect.Size(), size).Resize(dst.Pix, src.Pix, src.Stride)
	return dst
}

// A Resizer scales images of one size to another without allocating. Each axis
// is averaged by area if it shrinks and interpolated linearly if it grows; the
// exact result is rounded once. A Resizer is not safe for concurrent use.
type Resizer struct {
	columns, rows axis
	blended       []uint64 // the source rows behind one output row
}

// axis gives each output position as a weighted sum of source positions.
type axis struct {
	spans []span
	total uint64 // the sum of any one span's weights
}

type span struct {
	first   int
	weights []uint64
}

// NewResizer prepares to scale between two positive sizes.
func NewResizer(from, to image.Point) *Resizer {
	return &Resizer{columns: newAxis(from.X, to.X), rows: newAxis(from.Y, to.Y), blended: make([]uint64, from.X)}
}

// Resize fills dst, row by row, from src, whose rows start stride bytes apart.
func (r *Resizer) Resize(dst, src []uint8, stride int) {
	total := r.columns.total * r.rows.total
	for y, rows := range r.rows.spans {
		clear(r.blended)
		for i, weight := range rows.weights {
			for x, pixel := range src[(rows.first+i)*stride:][:len(r.blended)] {
				r.blended[x] += weight * uint64(pixel)
			}
		}
		out := dst[y*len(r.columns.spans):]
		for x, columns := range r.columns.spans {
			sum := total / 2
			for i, weight := range columns.weights {
				sum += weight * r.blended[columns.first+i]
			}
			out[x] = uint8(sum / total)
		}
	}
}

func newAxis(from, to int) axis {
	if to <= from {
		return areaAxis(from, to)
	}
	return linearAxis(from, to)
}

// areaAxis measures in units of 1/to source pixels, where all overlaps are whole.
func areaAxis(from, to int) axis {
	spans := make([]span, to)
	for i := range spans {
		start, end := i*from, (i+1)*from
		spans[i].first = start / to
		for pixel := start / to; pixel*to < end; pixel++ {
			overlap := min(end, (pixel+1)*to) - max(start, pixel*to)
			spans[i].weights = append(spans[i].weights, uint64(overlap))
		}
	}
	return axis{spans: spans, total: uint64(from)}
}

// linearAxis measures in units of 1/(2·to) source pixels, where all pixel centres are whole.
func linearAxis(from, to int) axis {
	unit := 2 * to
	spans := make([]span, to)
	for i := range spans {
		centre := min(max((2*i+1)*from-to, 0), (from-1)*unit)
		beyond := centre % unit
		spans[i] = span{first: centre / unit, weights: []uint64{uint64(unit - beyond)}}
		if beyond > 0 {
			spans[i].weights = append(spans[i].weights, uint64(beyond))
		}
	}
	return axis{spans: spans, total: uint64(unit)}
}
