package lanes

import (
	"math"
	"math/bits"
	"unsafe"
)

// Block is a run of neighbouring windows.
type Block struct {
	// Scale is one over each window's contrast.
	Scale [Width]float32
	// At is the place of the first window's top left.
	At int32
	// Alive has a bit for each window that is not yet rejected.
	Alive uint32
}

// Stage is a list of trees, laid out for one Tables. All its features must lie inside the window.
type Stage struct {
	UsesLBP bool
	Nodes   []Node
	// Least is the lowest sum that passes.
	Least float64
}

// Step is where a window goes from a node. It holds the bits of a leaf's value, or a NaN that numbers a node.
type Step uint32

// ToLeaf takes a finite value.
func ToLeaf(value float32) Step { return Step(math.Float32bits(value)) }

// ToNode takes the number of a node in its tree.
func ToNode(number int) Step { return Step(0x7f800000 + number) }

// Node is a test in a tree. Its children follow it.
type Node struct {
	// Places are the corners of three Haar rectangles, or the four rows and four columns of an LBP grid.
	Places    [12]int32
	Weights   [3]float32
	Threshold float32
	// Codes is the set of LBP codes that go left.
	Codes       [8]uint32
	Left, Right Step
	// Self is the step that leads here, or zero for a root.
	Self Step
	// Last ends a tree, and Third says that the third rectangle counts.
	Last, Third bool
}

// leastContrast is one over the standard deviation that a window must exceed.
const leastContrast = 0.1

func bytesOf[T Block | Node | Tree | tapGroup](items []T) *byte {
	return (*byte)(unsafe.Pointer(&items[0]))
}

// Contrast sets the scales of windows of a size, and rejects the faint ones.
// It returns the blocks that are still alive, in order and in the same memory.
func (t *Tables) Contrast(blocks []Block, width, height int) []Block {
	var corners [8]int32
	*(*[4]int32)(corners[:]) = t.Corners(Upright, 1, 1, width-2, height-2)
	*(*[4]int32)(corners[4:]) = t.Corners(Squares, 1, 1, width-2, height-2)
	area := int64((width - 2) * (height - 2))
	if t.isa.asm != nil && len(blocks) > 0 {
		kept := t.isa.asm.contrast(bytesOf(blocks), len(blocks), &t.sums[0], &corners, float64(area), leastContrast)
		return blocks[:kept]
	}
	return filter(blocks, func(b *Block, lane int) bool {
		table := t.sums[int(b.At)+lane:]
		sum, squares := int64(rectangleSum(table, corners[:4])), int64(uint32(rectangleSum(table, corners[4:])))
		b.Scale[lane] = float32(1 / math.Sqrt(float64(area*squares-sum*sum)))
		return float64(area)*float64(b.Scale[lane]) < leastContrast
	})
}

// Run rejects the windows that fail a stage, and returns blocks as Contrast does.
func (t *Tables) Run(s *Stage, blocks []Block) []Block {
	if t.isa.asm == nil || len(blocks) == 0 {
		return filter(blocks, func(b *Block, lane int) bool { return t.Sum(s, b, lane) >= s.Least })
	}
	run := t.isa.asm.haarStage
	if s.UsesLBP {
		run = t.isa.asm.lbpStage
	}
	return blocks[:run(bytesOf(blocks), len(blocks), &t.sums[0], bytesOf(s.Nodes), len(s.Nodes), s.Least)]
}

// filter is the plain loop of Contrast and Run: it rejects the windows that fail, and drops the empty blocks.
func filter(blocks []Block, passes func(b *Block, lane int) bool) []Block {
	kept := blocks[:0]
	for i := range blocks {
		b := &blocks[i]
		for rest := b.Alive; rest != 0; rest &= rest - 1 {
			if lane := bits.TrailingZeros32(rest); !passes(b, lane) {
				b.Alive &^= 1 << lane
			}
		}
		if b.Alive != 0 {
			kept = append(kept, *b)
		}
	}
	return kept
}

// Sum adds up a stage's trees for one window.
func (t *Tables) Sum(s *Stage, b *Block, lane int) (sum float64) {
	table, scale := t.sums[int(b.At)+lane:], b.Scale[lane]
	var at Step
	for i := range s.Nodes {
		n := &s.Nodes[i]
		if n.Self == 0 || n.Self == at {
			var left bool
			if s.UsesLBP {
				left = n.hasCode(table)
			} else {
				value := float32(n.Weights[0]*float32(rectangleSum(table, n.Places[:4]))) +
					float32(n.Weights[1]*float32(rectangleSum(table, n.Places[4:8])))
				if n.Third {
					value += float32(n.Weights[2] * float32(rectangleSum(table, n.Places[8:])))
				}
				left = value*scale < n.Threshold
			}
			at = n.Right
			if step := n.Left; left { // Loading it first lets the compiler avoid a branch.
				at = step
			}
		}
		if n.Last {
			sum += float64(math.Float32frombits(uint32(at)))
		}
	}
	return sum
}

func rectangleSum(table, corners []int32) int32 {
	return table[corners[0]] - table[corners[1]] - table[corners[2]] + table[corners[3]]
}

func (n *Node) hasCode(table []int32) bool {
	across := func(row int32) (left, middle, right int32) {
		p, q, r, s := table[row+n.Places[4]], table[row+n.Places[5]], table[row+n.Places[6]], table[row+n.Places[7]]
		return q - p, r - q, s - r
	}
	a0, a1, a2 := across(n.Places[0])
	b0, b1, b2 := across(n.Places[1])
	c0, c1, c2 := across(n.Places[2])
	d0, d1, d2 := across(n.Places[3])
	bit := func(cell int32) uint32 { return ^uint32(cell-(c1-b1)) >> 31 }
	word := bit(b0-a0)<<2 | bit(b1-a1)<<1 | bit(b2-a2)
	return n.Codes[word]>>(bit(c2-b2)<<4|bit(d2-c2)<<3|bit(d1-c1)<<2|bit(d0-c0)<<1|bit(c0-b0))&1 != 0
}
