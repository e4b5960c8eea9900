// Package transfer moves a job's data in pieces, so that a long transfer does not look like silence.
// The receiver first learns the size of each part, and then gets the pieces in order.
package transfer

// PieceBytes is the size of the largest piece.
const PieceBytes = 4 << 20

// Split returns the sizes of the parts, and pieces that share their memory. No piece spans two parts.
func Split(parts [][]byte) (sizes []int, pieces [][]byte) {
	for _, part := range parts {
		sizes = append(sizes, len(part))
		for ; len(part) > 0; part = part[len(pieces[len(pieces)-1]):] {
			pieces = append(pieces, part[:min(len(part), PieceBytes)])
		}
	}
	return sizes, pieces
}

// Receiver puts the parts together again.
type Receiver struct {
	Parts [][]byte
	sizes []int
}

// Expect takes the sizes from Split.
func (r *Receiver) Expect(sizes []int) { r.sizes, r.Parts = sizes, make([][]byte, len(sizes)) }

// Expected reports whether the sizes have come, and Pending whether a piece is still to come.
func (r *Receiver) Expected() bool { return r.sizes != nil }
func (r *Receiver) Pending() bool  { return r.unfilled() >= 0 }

// Add takes the next piece, which must be pending. Pieces that still lie in the sender's memory,
// as they do between ranks of one process, are not copied.
func (r *Receiver) Add(piece []byte) {
	i := r.unfilled()
	switch part, size := r.Parts[i], r.sizes[i]; {
	case len(part) == 0 && cap(piece) >= size:
		r.Parts[i] = piece[:len(piece):size]
	case len(part) == 0:
		r.Parts[i] = append(make([]byte, 0, size), piece...)
	case &part[:len(part)+1][len(part)] == &piece[0]:
		r.Parts[i] = part[:len(part)+len(piece)]
	default:
		r.Parts[i] = append(part, piece...)
	}
}

func (r *Receiver) unfilled() int {
	for i, part := range r.Parts {
		if len(part) < r.sizes[i] {
			return i
		}
	}
	return -1
}
