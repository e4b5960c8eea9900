package haarpool

import (
	"slices"

	"github.com/gridboost/gridboost/boost/haar"
	"github.com/gridboost/gridboost/boost/internal/integral"
	"github.com/gridboost/gridboost/boost/internal/kernel/simd"
	"github.com/gridboost/gridboost/boost/internal/search"
)

// Bank evaluates one feature of a pool on all images at once.
type Bank struct {
	pool     *Pool
	isa      simd.ISA
	examples int
	corners  *simd.Table // a row for each corner of the integral image
}

// corners counts the corners of the integral image, and then of the tilted one if the pool needs it.
func (p *Pool) corners() int {
	if p.Tilted(p.size - 1) {
		return 2 * (p.width + 1) * (p.height + 1)
	}
	return (p.width + 1) * (p.height + 1)
}

// NewBank computes the integral images. They have the pool's window.
func NewBank(pool *Pool, images haar.Images, norm haar.Normalization, isa simd.ISA, alloc search.Alloc) (*Bank, error) {
	n := images.Len()
	bankIn := func(memory []byte) *Bank { return &Bank{pool, isa, n, simd.TableIn(memory, pool.corners(), n)} }
	size := int(simd.TableBytes(pool.corners(), n))
	memory, err := alloc(size, func(memory []byte) { bankIn(memory).fill(images, norm) })
	if err != nil {
		return nil, err
	}
	return bankIn(memory), nil
}

func (b *Bank) fill(images haar.Images, norm haar.Normalization) {
	integral.UprightByCorner(images.Pixels, b.pool.width, b.pool.height, b.corners.Set)
	window := NewWindow(b.pool.width, b.pool.height, norm)
	for i := range b.examples {
		b.corners.Scales[i] = window.scaleOf(images.At(i))
	}
	if b.pool.Tilted(b.pool.size - 1) {
		b.addTilted(images)
	}
}

// addTilted fills the second half of the corners. Going by blocks of images writes whole cache lines.
func (b *Bank) addTilted(images haar.Images) {
	corners := b.pool.corners() / 2
	table, block := make([]int32, corners), make([][simd.Block]int32, corners)
	for first := 0; first < b.examples; first += simd.Block {
		count := min(simd.Block, b.examples-first)
		for i := range count {
			integral.Tilted(table, images.At(first+i), images.Width, images.Height)
			for corner, sum := range table {
				block[corner][i] = sum
			}
		}
		for corner := range block {
			b.corners.Set(corners+corner, first, block[corner][:count])
		}
	}
}

// Examples is the number of images.
func (b *Bank) Examples() int { return b.examples }

// Features is the size of the pool.
func (b *Bank) Features() int { return b.pool.size }

// Values stores the feature's value on each image. The length of dst is the number of images,
// rounded up to a multiple of 32.
func (b *Bank) Values(feature int, dst []float32) { b.ValuesFrom(feature, 0, dst) }

// ValuesFrom implements search.Source.
func (b *Bank) ValuesFrom(feature, first int, dst []float32) {
	located := b.corners.Locate(b.Combination(feature))
	b.isa.Combine(dst, &located, first)
}

// Table implements kernel.Combiner.
func (b *Bank) Table() *simd.Table { return b.corners }

// Combination implements kernel.Combiner.
func (b *Bank) Combination(feature int) simd.Combination {
	var rects [3]haar.Rect
	r := b.pool.runOf(feature)
	return b.pool.combination(r.append(rects[:0], feature), r.shape.tilted)
}

// combination merges the corners that a shape's rectangles share.
func (p *Pool) combination(f haar.Feature, tilted bool) (c simd.Combination) {
	first, brightest := 0, int32(255) // the largest sum for each unit of width times height
	if tilted {
		first, brightest = p.corners()/2, 2*255
	}
	for _, r := range f {
		for k, corner := range cornersOf(r, p.width, tilted) {
			corner += first
			at := slices.Index(c.Rows[:c.Terms], corner)
			if at < 0 {
				at, c.Rows[c.Terms] = c.Terms, corner
				c.Terms++
			}
			c.Factors[at] += int32(r[4]) * [...]int32{1, -1, -1, 1}[k]
		}
	}
	// Marked cells lie inside the footprint, so their weight there is one less.
	c.Least = -brightest * int32(f[0][2]*f[0][3])
	for _, r := range f[1:] {
		c.Least += brightest * int32(r[2]*r[3])
		c.Most += brightest * int32(r[2]*r[3]*(r[4]-1))
	}
	return c
}
