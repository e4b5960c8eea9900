// Package lanes holds the inner loops of detectors, which take neighbouring windows side by side.
// Each has a pure-Go twin, which also says what the assembly for AVX2 computes.
package lanes

//go:generate go run -C ../../../internal/sys/_gen . lanes avx2

import "github.com/gridboost/gridboost/boost/internal/kernel/simd"

// Width is the number of windows in a block.
const Width = 8

// ISA is one implementation of the loops. All give the same results. The zero value is pure Go.
type ISA struct{ asm *routines }

// routines are the assembly functions. A *byte points to Blocks, Nodes, Trees or tapGroups, whose layouts the
// generator repeats.
type routines struct {
	haarStage, lbpStage  func(blocks *byte, n int, table *int32, nodes *byte, nodeCount int, least float64) int
	contrast             func(blocks *byte, n int, table *int32, corners *[8]int32, area, limit float64) int
	addRow, addSquareRow func(row, above *int32, pixels *uint8, n int)
	addTiltedRow         func(row, above, left, right *int32, pixels *uint8, n int)
	unzip                func(even, odd, row *int32, n int)
	blendRow             func(row, upper, lower *uint8, groups *byte, n int, weight uint32)
	codes                func(codes *uint8, corners *[16]*uint16, n int)

	gradients   func(sums *uint16, pixels *uint8, stride, rows, n int)
	addPairs    func(sums, items *uint16, n int)
	amplify     func(bytes *uint8, items, gains *uint16, n, shift int)
	smooth      func(smoothed, bytes *uint8, stride, n int)
	softCascade func(scores *int16, bytes *uint8, n int, trees *byte, count, floor int)
}

// For returns the loops of an instruction set. AVX-512 runs the code for AVX2, and NEON plain Go.
func For(isa simd.ISA) ISA {
	if isa == simd.Go {
		return ISA{}
	}
	return ISA{avx2()}
}

// Named takes the names that simd.Named does.
func Named(name string) (ISA, error) {
	isa, err := simd.Named(name)
	if err != nil {
		return ISA{}, err
	}
	return For(isa), nil
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }
