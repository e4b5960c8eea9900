package lbp

import "github.com/gridboost/gridboost/boost/internal/integral"

// group is the number of images whose corners lie side by side.
const group = 64

// Bank evaluates one feature of a pool on all images at once.
type Bank struct {
	pool     []Feature
	stride   int
	examples int
	corners  [][][group]int32 // by group of images, then corner
}

// BankBytes is the memory that a Bank needs.
func BankBytes(width, height, images int) int64 {
	return 4 * int64((width+1)*(height+1)) * int64(images+group)
}

// NewBank computes the integral images. Pixels go image by image and row by row.
func NewBank(pool []Feature, pixels []uint8, width, height int) *Bank {
	b := &Bank{pool: pool, stride: width + 1, examples: len(pixels) / (width * height)}
	table := make([]int32, (width+1)*(height+1))
	for i := range b.examples {
		if i%group == 0 {
			b.corners = append(b.corners, make([][group]int32, len(table)))
		}
		integral.Upright(table, pixels[i*width*height:], width, height)
		for corner, sum := range table {
			b.corners[i/group][corner][i%group] = sum
		}
	}
	return b
}

// Examples is the number of images.
func (b *Bank) Examples() int { return b.examples }

// Features is the size of the pool.
func (b *Bank) Features() int { return len(b.pool) }

// Codes stores the feature's code on each image.
func (b *Bank) Codes(feature int, dst []uint8) {
	at := b.pool[feature].Corners(b.stride)
	for g, corners := range b.corners {
		var middle [group]int32
		var codes [group]uint8
		p, q, r, s := &corners[at[centre]], &corners[at[centre+1]], &corners[at[centre+4]], &corners[at[centre+5]]
		for i := range middle {
			middle[i] = p[i] - q[i] - r[i] + s[i]
		}
		for _, cell := range outer {
			p, q, r, s := &corners[at[cell]], &corners[at[cell+1]], &corners[at[cell+4]], &corners[at[cell+5]]
			for i := range codes {
				codes[i] = codes[i]<<1 | uint8(^uint32(p[i]-q[i]-r[i]+s[i]-middle[i])>>31)
			}
		}
		copy(dst[g*group:], codes[:])
	}
}
