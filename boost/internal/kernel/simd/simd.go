// Package simd holds the inner loops of the stump search. Each has a pure-Go twin, which
// also says what the assembly for AVX2, AVX-512 and NEON computes.
package simd

//go:generate go run -C ../../../../internal/sys/_gen . simd avx2
//go:generate go run -C ../../../../internal/sys/_gen . simd avx512

import (
	"fmt"
	"strings"
	"unsafe"
)

// Lanes is the number of 32-bit items in a stored vector.
const Lanes = 16

// Block is the multiple to which slices of examples are padded.
const Block = 32

// Padded rounds n up to a multiple of Block.
func Padded(n int) int { return (n + Block - 1) / Block * Block }

// ISA is one implementation of the loops. All give the same results.
type ISA struct {
	name string
	asm  *routines // nil for pure Go
}

// routines are the assembly functions of one instruction set.
// Where scan, pack, capped or track is nil, its twin runs.
type routines struct {
	// combine is indexed by whether the table is narrow, then by whether there are more than 6 terms.
	combine [2][2]func(dst, scale *float32, n int, table *byte, offsets *[9]int, factors *[9]int32, least int32)
	// scan is indexed by loss, then by whether the examples' numbers have 32 bits.
	scan [3][2]func(out *[3][16]uint32, order *byte, cuts *uint16, weights *int32, n int,
		totals *[2]int32, laneBits *[8]int32)
	bound  [3]func(bounds, byBin, sums *float32, skip *uint32, box *[7][16]float32, groups, parts int)
	tally  func(values *float32, weights *int32, n int, pivot float32) (signed, mass int32)
	filter func(keptValues, values *float32, keptWeights, weights *int32, n int,
		low, high float32, packing *[256][8]uint8) int
	// extract is nil where tally and filter are faster.
	extract func(keptValues, values *float32, keptWeights, weights *int32, n int,
		low, high float32, marks *uint64) (kept int, signed, mass int32)
	exchange  func(rows *[16]float32, pairs *[2]uint16, n int)
	transpose func(rows *[16]uint32, stride int)
	screen    func(histogram *[128]uint32, values *float32, weights *[3][16]uint32, n int, origin, scale float32,
		kept *uint32, packing *[256][8]uint8) (pos, neg int32)

	// These three are indexed by the number of planes beyond MinPlanes.
	encode [3]func(words *uint32, stride int, values *float32, blocks int, tree *float32)
	count  [3]func(counters, carries *[16]uint32, upper int, codes *[16]uint32, rows *uint32, blocks int)
	fold   [3]func(sums *float32, counters *[16]uint32, factors *[2][16]float32, groups int)

	// countStrip is indexed by the part of the bins.
	countStrip [4]func(counters, carries *[16]uint32, upper int, codes, rows *uint32, blocks int,
		absent *[3][8]uint32, saved *[16]uint32)
	pack   func(packed *uint64, weights *int32, n int)
	capped func(weights *int32, n int, most int32) (signed, mass int32)
	track  func(approx *float32, weights *int32, classes *int8, n int, rows *[8]uint32, factors *[5][16]float32,
		keptRows *uint32, keptUnits *int32, errors *[4][8]float32, packing *[256][8]uint8) (kept, strays int)
}

// hidden keeps an argument of a routine on the stack. No routine retains one, but the compiler cannot see that through
// a function value. The pointer is an ordinary one again on return, so a moving stack does no harm.
//
//go:nosplit
//go:nocheckptr
func hidden[T any](p *T) *T {
	address := uintptr(unsafe.Pointer(p))
	return *(**T)(unsafe.Pointer(&address))
}

// Go is the implementation that runs everywhere.
var Go = ISA{name: "go"}

func (isa ISA) String() string { return isa.name }

// CountsCheaply reports whether Count has an instruction for three inputs and whole vectors, which makes it
// three times as fast.
func (isa ISA) CountsCheaply() bool { return isa.name == "avx512" }

// Available lists what this processor runs, the widest vectors first.
func Available() []ISA { return append(accelerated(), Go) }

// Named returns the implementation called avx512, avx2, neon or go, or the first available for auto or "".
func Named(name string) (ISA, error) {
	var names []string
	for _, isa := range Available() {
		if name == isa.name || name == "auto" || name == "" {
			return isa, nil
		}
		names = append(names, isa.name)
	}
	return ISA{}, fmt.Errorf("instruction set %q is not available on this processor, which runs %s",
		name, strings.Join(names, ", "))
}
