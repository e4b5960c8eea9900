package lanes

import "math"

// Tree has two levels, and tests bytes at offsets from a window's first. A byte under a node's threshold goes left.
// Node 0 is the root, 1 its left child and 2 its right. The leaves go from left to right.
type Tree struct {
	Offsets    [3]int32
	Thresholds [3]int16
	Leaves     [4]int16
}

// Rejected is the score of a window whose sum has fallen to the floor.
const Rejected = math.MinInt16

// SoftCascade scores windows that start at neighbouring bytes. A sum saturates, and a window is rejected as soon as
// its sum is at most the floor. The number of scores is a multiple of Row. Every offset must be under reach.
func (isa ISA) SoftCascade(scores []int16, bytes []uint8, reach int, trees []Tree, floor int16) {
	if _ = bytes[len(scores)+reach-2]; isa.asm != nil && len(trees) > 0 {
		isa.asm.softCascade(&scores[0], &bytes[0], len(scores), bytesOf(trees), len(trees), int(floor))
		return
	}
	for i := range scores {
		sum, window := int32(0), bytes[i:]
		for k := range trees {
			t, node := &trees[k], 1
			if int16(window[t.Offsets[0]]) >= t.Thresholds[0] {
				node = 2
			}
			leaf := 2 * (node - 1)
			if int16(window[t.Offsets[node]]) >= t.Thresholds[node] {
				leaf++
			}
			if sum = min(sum+int32(t.Leaves[leaf]), math.MaxInt16); sum <= int32(floor) {
				sum = Rejected
				break
			}
		}
		scores[i] = int16(sum)
	}
}
