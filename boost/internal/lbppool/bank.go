package lbppool

import (
	"math"

	"github.com/gridboost/gridboost/boost/internal/integral"
	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
	"github.com/gridboost/gridboost/boost/internal/lanes"
	"github.com/gridboost/gridboost/boost/lbp"
)

// narrowCell is the most pixels whose sum fits into 16 bits.
const narrowCell = math.MaxUint16 / math.MaxUint8

// Bank evaluates one feature of a pool on all images at once.
type Bank struct {
	isa      lanes.ISA
	pool     []lbp.Feature
	stride   int
	examples int
	// The integral images, by corner and then image. The wide ones are only for cells that need them.
	narrow [][]uint16
	wide   [][]uint32
}

func hasWideCells(width, height int) bool { return (width/3)*(height/3) > narrowCell }

// padded makes an odd number of cache lines, so that the corners of one image do not compete
// for a place in the cache.
func padded(images int) int { return (images+31)&^31 | 32 }

func byCorner[T uint16 | uint32](corners, images int) [][]T {
	all, rows := make([]T, corners*padded(images)), make([][]T, corners)
	for corner := range rows {
		rows[corner] = all[corner*padded(images):][:images]
	}
	return rows
}

func convert[T uint16 | uint32](dst []T, sums []int32) {
	for i, sum := range sums {
		dst[i] = T(sum)
	}
}

// NewBank computes the integral images. Pixels go image by image and row by row.
func NewBank(pool []lbp.Feature, pixels []uint8, width, height int, isa simd.ISA) *Bank {
	b := &Bank{isa: lanes.For(isa), pool: pool, stride: width + 1, examples: len(pixels) / (width * height)}
	corners := (width + 1) * (height + 1)
	if b.narrow = byCorner[uint16](corners, b.examples); hasWideCells(width, height) {
		b.wide = byCorner[uint32](corners, b.examples)
	}
	integral.UprightByCorner(pixels, width, height, func(corner, first int, sums []int32) {
		if convert(b.narrow[corner][first:], sums); b.wide != nil {
			convert(b.wide[corner][first:], sums)
		}
	})
	return b
}

// Examples is the number of images.
func (b *Bank) Examples() int { return b.examples }

// Features is the size of the pool.
func (b *Bank) Features() int { return len(b.pool) }

// Codes stores the feature's code on each image.
func (b *Bank) Codes(feature int, dst []uint8) {
	if f := b.pool[feature]; f[2]*f[3] > narrowCell {
		lanes.Codes(dst[:b.examples], new(grid(b.wide, Corners(f, b.stride))))
	} else {
		b.isa.Codes(dst[:b.examples], grid(b.narrow, Corners(f, b.stride)))
	}
}

func grid[T uint16 | uint32](sums [][]T, corners [16]int) (picked [16][]T) {
	for i, corner := range corners {
		picked[i] = sums[corner]
	}
	return picked
}
