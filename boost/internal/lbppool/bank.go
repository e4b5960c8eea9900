package lbppool

import (
	"math"
	"slices"

	"github.com/gridboost/gridboost/boost/haar"
	"github.com/gridboost/gridboost/boost/internal/integral"
	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
	"github.com/gridboost/gridboost/boost/internal/lanes"
	"github.com/gridboost/gridboost/boost/internal/search"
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

// bankBytes is the size of the narrow integral images, and of the wide ones.
func bankBytes(width, height, images int) (narrow, wide int) {
	if narrow = 2 * (width + 1) * (height + 1) * padded(images); hasWideCells(width, height) {
		wide = 2 * narrow
	}
	return narrow, wide
}

func byCorner[T uint16 | uint32](memory []byte, images int) (rows [][]T) {
	for row := range slices.Chunk(simd.View[T](memory), padded(images)) {
		rows = append(rows, row[:images])
	}
	return rows
}

func convert[T uint16 | uint32](dst []T, sums []int32) {
	for i, sum := range sums {
		dst[i] = T(sum)
	}
}

// NewBank computes the integral images.
func NewBank(pool []lbp.Feature, images haar.Images, isa simd.ISA, alloc search.Alloc) (*Bank, error) {
	b := &Bank{isa: lanes.For(isa), pool: pool, stride: images.Width + 1, examples: images.Len()}
	narrow, wide := bankBytes(images.Width, images.Height, b.examples)
	layOut := func(memory []byte) {
		b.narrow, b.wide = byCorner[uint16](memory[:narrow], b.examples), byCorner[uint32](memory[narrow:], b.examples)
	}
	memory, err := alloc(narrow+wide, func(memory []byte) {
		layOut(memory)
		integral.UprightByCorner(images.Pixels, images.Width, images.Height, func(corner, first int, sums []int32) {
			if convert(b.narrow[corner][first:], sums); b.wide != nil {
				convert(b.wide[corner][first:], sums)
			}
		})
	})
	if err != nil {
		return nil, err
	}
	layOut(memory)
	return b, nil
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
