// Package transfer moves a job's data in pieces, so that a long transfer does not look like silence.
// The receiver first learns the size of each part, and then gets the pieces in order.
package transfer

import "slices"

const pieceBytes = 4 << 20

// Split returns the sizes of the parts, and pieces that share their memory. No piece spans two parts.
func Split(parts [][]byte) (sizes []int, pieces [][]byte) {
	for _, part := range parts {
		sizes, pieces = append(sizes, len(part)), slices.AppendSeq(pieces, slices.Chunk(part, pieceBytes))
	}
	return sizes, pieces
}

// Receiver puts the parts together again.
type Receiver struct {
	// Parts has the capacity of its final size in each part.
	Parts [][]byte
}

// Expect takes the sizes from Split.
func (r *Receiver) Expect(sizes []int) {
	for _, size := range sizes {
		r.Parts = append(r.Parts, make([]byte, 0, size))
	}
}

// Pending reports whether a piece is still to come.
func (r *Receiver) Pending() bool { return r.unfilled() >= 0 }

// Add takes the next piece, which must be pending.
func (r *Receiver) Add(piece []byte) {
	part := &r.Parts[r.unfilled()]
	*part = append(*part, piece...)
}

func (r *Receiver) unfilled() int {
	return slices.IndexFunc(r.Parts, func(part []byte) bool { return len(part) < cap(part) })
}
