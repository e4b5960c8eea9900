package transfer

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestPartsArriveWhole(t *testing.T) {
	var parts [][]byte
	for _, size := range []int{0, 1, PieceBytes, 0, 2*PieceBytes + 3, 0} {
		part := make([]byte, size)
		_, _ = rand.NewChaCha8([32]byte{byte(size)}).Read(part)
		parts = append(parts, part)
	}
	sizes, pieces := Split(parts)
	for _, copied := range []bool{false, true} {
		var r Receiver
		r.Expect(sizes)
		for i, piece := range pieces {
			if !r.Pending() {
				t.Fatalf("piece %d of %d is not expected", i+1, len(pieces))
			}
			if copied {
				piece = slices.Clip(slices.Clone(piece))
			}
			r.Add(piece)
		}
		if len(pieces) != 5 || r.Pending() || !slices.EqualFunc(r.Parts, parts, bytes.Equal) {
			t.Errorf("%d pieces did not give the parts back", len(pieces))
		}
		if shared := &r.Parts[4][0] == &parts[4][0]; shared == copied {
			t.Errorf("with copied pieces %v, the memory is shared: %v", copied, shared)
		}
	}
}
