// Package backgrounds gets the pictures that negatives are mined from to the ranks that mine them.
//
// Rank 0 has every file decoded once, in [Read], and sends all ranks a [Catalog] without pixels. A rank's [Store]
// then loads the pictures that it is asked for, and gets from rank 0's [Set] those that it cannot see itself.
package backgrounds

import (
	"crypto/sha256"
	"encoding/binary"
	"image"
	"iter"
)

// Decode turns the bytes of a file into a picture. It must give the same pixels on every rank.
type Decode func(file []byte) (*image.Gray, error)

// Background is a file, or a picture that only rank 0 has.
type Background struct {
	// Path is empty for a picture without a file. Picture is nil for a file that rank 0 does not keep.
	Path    string
	Picture *image.Gray
	Size    image.Point
	Objects []image.Rectangle

	// These identify the file's content, once rank 0 has read it.
	length int
	sum    [sha256.Size]byte
}

// Catalog lists backgrounds without their pictures. It is read in place, so that the ranks of a host can share it.
// It starts with the offset of each record and of the end.
type Catalog []byte

const offsetBytes = 8

func newCatalog(all []Background) Catalog {
	var offsets, c []byte
	first := offsetBytes * (len(all) + 1)
	markOffset := func() { offsets = binary.LittleEndian.AppendUint64(offsets, uint64(first+len(c))) }
	for _, b := range all {
		markOffset()
		c = appendNumbers(c, b.Size.X, b.Size.Y, b.length, len(b.Objects))
		for _, r := range b.Objects {
			c = appendNumbers(c, r.Min.X, r.Min.Y, r.Max.X, r.Max.Y)
		}
		c = append(append(c, b.sum[:]...), b.Path...)
	}
	markOffset()
	return append(offsets, c...)
}

func (c Catalog) offset(i int) int { return int(binary.LittleEndian.Uint64(c[offsetBytes*i:])) }

func (c Catalog) record(i int) reader { return reader(c[c.offset(i):c.offset(i+1)]) }

// Sizes has the size of each background.
func (c Catalog) Sizes() []image.Point {
	sizes := make([]image.Point, c.offset(0)/offsetBytes-1)
	for i := range sizes {
		r := c.record(i)
		sizes[i] = r.point()
	}
	return sizes
}

func (c Catalog) at(i int) Background {
	r := c.record(i)
	b := Background{Size: r.point(), length: r.number()}
	for range r.number() {
		b.Objects = append(b.Objects, image.Rectangle{Min: r.point(), Max: r.point()})
	}
	b.sum, b.Path = [sha256.Size]byte(r), string(r[sha256.Size:])
	return b
}

func area(size image.Point) int { return size.X * size.Y }

// rows yields the pixels of a picture without padding.
func rows(picture *image.Gray) iter.Seq[[]uint8] {
	return func(yield func([]uint8) bool) {
		size := picture.Rect.Size()
		if picture.Stride == size.X {
			yield(picture.Pix[:area(size)])
			return
		}
		for y := 0; y < size.Y && yield(picture.Pix[y*picture.Stride:][:size.X]); y++ {
		}
	}
}

func pictureOf(pixels []uint8, size image.Point) *image.Gray {
	return &image.Gray{Pix: pixels, Stride: size.X, Rect: image.Rectangle{Max: size}}
}
